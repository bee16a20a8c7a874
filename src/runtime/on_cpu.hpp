// Hooks and BLAS symbols also see the products that the library itself leaves to the CPU, and must let them pass.
#pragma once

#include <eigen_cl/detail/backend.hpp>

#include <utility>

namespace eigen_cl::detail {

/// While it lives, products that are intercepted on this thread are not routed again.
class OnCpu {
 public:
  /// With an offer, only products of its size: Eigen may have others to evaluate first.
  explicit OnCpu(const Offer* only = nullptr) : only_(only), outer_(std::exchange(innermost, this)) {}
  OnCpu(const OnCpu&) = delete;
  OnCpu& operator=(const OnCpu&) = delete;
  ~OnCpu() { innermost = outer_; }

  static bool covers(const Offer& offer) {
    if (!offer.is_intercepted || innermost == nullptr) return false;
    const Offer* const only = innermost->only_;
    return only == nullptr ||
           (only->scalar == offer.scalar && only->shape.multiply_adds() == offer.shape.multiply_adds());
  }

 private:
  static inline thread_local const OnCpu* innermost = nullptr;
  const Offer* only_;
  const OnCpu* outer_;
};

}  // namespace eigen_cl::detail
