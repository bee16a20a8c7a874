// The BLAS that the program would have called without this library.
#pragma once

#include <eigen_cl/detail/backend.hpp>

namespace eigen_cl::blas {

class NextRoutine {
 public:
  /// Ends the program with a message if no BLAS has the routine: its callers cannot be told of a failure.
  explicit NextRoutine(const char* name);

  template <class... Arguments>
  void operator()(Arguments... arguments) const {
    reinterpret_cast<void (*)(Arguments...)>(address_)(arguments...);
  }

  [[nodiscard]] const void* address() const { return address_; }

 private:
  void* address_;
};

/// Fortran passes the length of each string after the other arguments.
constexpr std::size_t one_letter = 1;

/// Describes that BLAS as the CPU side. The type is one of BLAS's four.
const detail::Offer& offer_of_next_blas(detail::ScalarType scalar);

}  // namespace eigen_cl::blas
