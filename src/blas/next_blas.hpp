// The BLAS that the program would have called without this library.
#pragma once

#include <eigen_cl/detail/backend.hpp>

#include <atomic>

namespace eigen_cl::blas {

/// It needs no lock and no initialisation at run time, so any thread may call it at any time, in a forked child too.
class NextRoutine {
 public:
  constexpr explicit NextRoutine(const char* name) : name_(name) {}

  /// Finds it now if the program was linked with it. Later, another thread may hold the loader's lock.
  bool look_ahead() const;

  /// Ends the program with a message if no library has the routine: its callers cannot be told of a failure.
  [[nodiscard]] void* address() const {
    void* const known = address_.load(std::memory_order_acquire);
    return known != nullptr ? known : search();
  }

  template <class... Arguments>
  void operator()(Arguments... arguments) const {
    reinterpret_cast<void (*)(Arguments...)>(address())(arguments...);
  }

 private:
  void* search() const;

  const char* name_;
  mutable std::atomic<void*> address_{nullptr};
};

/// Fortran passes the length of each string after the other arguments.
constexpr std::size_t one_letter = 1;

/// Describes that BLAS as the CPU side. The type is one of BLAS's four.
detail::Offer offer_of_next_blas(detail::ScalarType scalar);

}  // namespace eigen_cl::blas
