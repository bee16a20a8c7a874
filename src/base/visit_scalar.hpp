// From a run-time scalar type to the C++ one. The library uses Eigen for these types only: a product compiled here
// could be merged by the linker with the user's own, which has other flags.
#pragma once

#include <eigen_cl/detail/scalars.hpp>

#include <Eigen/Core>

namespace eigen_cl::detail {

/// Calls visit(Scalar()).
template <class Visit>
auto visit_scalar(ScalarType scalar, const Visit& visit) {
  // NOLINTBEGIN(bugprone-branch-clone): the branches differ in type
  switch (scalar) {
    case ScalarType::float64: return visit(double());
    case ScalarType::complex64: return visit(std::complex<float>());
    case ScalarType::complex128: return visit(std::complex<double>());
    case ScalarType::float16: return visit(Eigen::half(0));
    case ScalarType::bfloat16: return visit(Eigen::bfloat16(0));
    case ScalarType::float32: break;
  }
  // NOLINTEND(bugprone-branch-clone)
  return visit(float());
}

}  // namespace eigen_cl::detail
