// What front ends call in the compiled library.
#pragma once

#include <eigen_cl/detail/export.hpp>
#include <eigen_cl/detail/product.hpp>

#include <atomic>

namespace eigen_cl::detail {

/// Products with fewer multiply-adds stay on the CPU without a call into the library. It is zero until the options
/// have been read, and whenever the library must see every product.
EIGEN_CL_EXPORT extern std::atomic<double> smallest_considered;

inline bool is_considered(const Shape& shape) {
  return shape.multiply_adds() >= smallest_considered.load(std::memory_order_relaxed);
}

/// Decides where a product runs, before its operands are evaluated. May start the device.
EIGEN_CL_EXPORT bool routes_to_device(ScalarType scalar, const Shape& shape);

/// Lets the caller run a refused product, and writes its line in the log.
EIGEN_CL_EXPORT void run_on_cpu(ScalarType scalar, const Shape& shape, void (*run)(void* context), void* context);

/// Multiplies on the CPU, with the caller's own Eigen and compiler flags.
using CpuMultiply = void (*)(const HostProduct&);

/// Completes a product that routes_to_device() accepted. If the device fails, `recover` gets the parts that are left.
EIGEN_CL_EXPORT void run_on_device(const HostProduct& product, CpuMultiply recover);

}  // namespace eigen_cl::detail
