// What DeviceMatrix calls in the compiled library. All of it throws Error on failure.
#pragma once

#include <eigen_cl/detail/backend.hpp>
#include <eigen_cl/detail/offer.hpp>
#include <eigen_cl/detail/scalars.hpp>
#include <eigen_cl/detail/term.hpp>

#include <Eigen/Core>

namespace eigen_cl::detail {

/// A whole new array, whose elements are unset.
EIGEN_CL_EXPORT Term new_array(const HostCode& code, Index rows, Index cols);

/// destination = source + beta · destination. The destination is a block of an array, with the source's shape.
EIGEN_CL_EXPORT void assign_array(const HostCode& code, const Term& destination, const Term& source, double beta);

/// These two wait.
EIGEN_CL_EXPORT void copy_to_host(const HostCode& code, const Term& source, const View<void>& destination);
EIGEN_CL_EXPORT std::complex<double> dot_product(const HostCode& code, const Term& left, const Term& right);

/// The cl_mem and cl_command_queue of an array; null if it is in host memory.
struct NativeHandles {
  void* buffer = nullptr;
  void* queue = nullptr;
};
EIGEN_CL_EXPORT NativeHandles native_handles(const Array& array);

template <class Scalar, int Order>
using MapWithPitch =
    Eigen::Map<const Eigen::Matrix<Scalar, Eigen::Dynamic, Eigen::Dynamic, Order>, 0, Eigen::OuterStride<>>;

/// Calls use() with the view as an Eigen expression. One of its strides is 1.
template <class Scalar, class Use>
void with_map(const View<const void>& view, const Use& use) {
  const Scalar* const data = static_cast<const Scalar*>(view.storage) + view.offset;
  const auto use_conjugated = [&](const auto& map) { view.conjugated ? use(map.conjugate()) : use(map); };
  if (view.row_stride == 1 && (view.col_stride != 1 || view.cols == 1)) {
    use_conjugated(MapWithPitch<Scalar, Eigen::ColMajor>(data, view.rows, view.cols, view.col_stride));
  } else {
    use_conjugated(MapWithPitch<Scalar, Eigen::RowMajor>(data, view.rows, view.cols, view.row_stride));
  }
}

/// For a column-major C and a beta of 0 or 1.
template <class Scalar>
void multiply_in_place(const HostProduct& product) {
  Eigen::Map<Eigen::Matrix<Scalar, Eigen::Dynamic, Eigen::Dynamic>, 0, Eigen::OuterStride<>> c(
      static_cast<Scalar*>(product.c.storage) + product.c.offset, product.c.rows, product.c.cols, product.c.col_stride);
  if (product.beta == 0.0) c.setZero();
  with_map<Scalar>(product.a, [&](const auto& a) {
    with_map<Scalar>(product.b, [&](const auto& b) { c.noalias() += from_complex<Scalar>(product.alpha) * a * b; });
  });
}

template <class Scalar>
std::complex<double> dot_of_arrays(const void* left, const void* right, Index size) {
  const auto vector = [&](const void* data) {
    return Eigen::Map<const Eigen::Matrix<Scalar, Eigen::Dynamic, 1>>(static_cast<const Scalar*>(data), size);
  };
  return to_complex(vector(left).template cast<SumOf<Scalar>>().dot(vector(right).template cast<SumOf<Scalar>>()));
}

template <class Scalar>
HostCode host_code_for() {
  HostCode code{ScalarTraits<Scalar>::type, team<Scalar>(), multiply_arrays<SumOf<Scalar>>, nullptr,
                dot_of_arrays<Scalar>};
  // Narrow types are summed in float, as on the device.
  if constexpr (std::is_same_v<SumOf<Scalar>, Scalar>) code.multiply = multiply_in_place<Scalar>;
  return code;
}

}  // namespace eigen_cl::detail
