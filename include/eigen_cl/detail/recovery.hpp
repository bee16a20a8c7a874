// Finishes on the CPU what a failed device left undone. It is compiled with the caller's flags, once per scalar type.
#pragma once

#include <eigen_cl/detail/product.hpp>
#include <eigen_cl/detail/scalars.hpp>

#include <Eigen/Core>
#include <algorithm>

namespace eigen_cl::detail {

template <class Scalar>
using SumMatrix = Eigen::Matrix<SumOf<Scalar>, Eigen::Dynamic, Eigen::Dynamic>;

template <class Scalar>
SumMatrix<Scalar> gathered(const View<const void>& view) {
  const auto* const data = static_cast<const Scalar*>(view.storage);
  SumMatrix<Scalar> matrix(view.rows, view.cols);
  for (Index col = 0; col < view.cols; ++col) {
    for (Index row = 0; row < view.rows; ++row) {
      const auto value = static_cast<SumOf<Scalar>>(data[view.index_of(row, col)]);
      matrix(row, col) = view.conjugated ? Eigen::numext::conj(value) : value;
    }
  }
  return matrix;
}

template <class Scalar>
void multiply_on_cpu(const HostProduct& product) {
  using Sum = SumOf<Scalar>;
  const auto block_at = [](Index start, Index size) { return Range{start, std::min<Index>(1024, size - start)}; };
  const Shape shape = product.shape();
  const auto alpha = from_complex<Sum>(product.alpha);
  const auto beta = from_complex<Sum>(product.beta);
  // Blocks keep the copies small, whatever the strides.
  for (Range cols = block_at(0, shape.n); cols.size > 0; cols = block_at(cols.end(), shape.n)) {
    for (Range rows = block_at(0, shape.m); rows.size > 0; rows = block_at(rows.end(), shape.m)) {
      SumMatrix<Scalar> sums = SumMatrix<Scalar>::Zero(rows.size, cols.size);
      for (Range depth = block_at(0, shape.k); depth.size > 0; depth = block_at(depth.end(), shape.k)) {
        sums.noalias() +=
            gathered<Scalar>(product.a.block(rows, depth)) * gathered<Scalar>(product.b.block(depth, cols));
      }
      const View<void> c = product.c.block(rows, cols);
      for (Index col = 0; col < c.cols; ++col) {
        for (Index row = 0; row < c.rows; ++row) {
          Scalar& element = static_cast<Scalar*>(c.storage)[c.index_of(row, col)];
          const Sum old = beta == Sum(0) ? Sum(0) : beta * static_cast<Sum>(element);
          element = static_cast<Scalar>(alpha * sums(row, col) + old);
        }
      }
    }
  }
}

}  // namespace eigen_cl::detail
