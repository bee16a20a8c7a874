#pragma once

#include <type_traits>

namespace eigen_cl::detail {

/// Lets the compiled library call a lambda without allocating. It does not own the lambda.
template <class... Arguments>
class FunctionRef {
 public:
  template <class Function, class = std::enable_if_t<!std::is_same_v<Function, FunctionRef>>>
  FunctionRef(const Function& function)  // NOLINT(google-explicit-constructor): stands in for the lambda
      : function_(&function), call_([](const void* erased, Arguments... arguments) {
          (*static_cast<const Function*>(erased))(arguments...);
        }) {}

  void operator()(Arguments... arguments) const { call_(function_, arguments...); }

 private:
  const void* function_;
  void (*call_)(const void*, Arguments...);
};

}  // namespace eigen_cl::detail
