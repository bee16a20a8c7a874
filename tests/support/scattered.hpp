#pragma once

#include "support/offload.hpp"

namespace eigen_cl::test {

using Strides = Eigen::Stride<Eigen::Dynamic, Eigen::Dynamic>;

/// A matrix with random strides of either sign, amid other values.
template <class Scalar>
class Scattered {
 public:
  using Map = Eigen::Map<Dense<Scalar>, 0, Strides>;

  Scattered(Index rows, Index cols, std::mt19937& engine) : rows_(rows), cols_(cols) {
    const auto pick = [&](unsigned count) { return static_cast<Index>(engine() % count); };
    const bool is_row_major = pick(2) == 0;
    const Index inner = pick(4) == 0 ? 2 : 1;
    const Index outer = inner * (is_row_major ? cols : rows) + pick(3);
    row_stride_ = (is_row_major ? outer : inner) * (pick(8) == 0 ? -1 : 1);
    col_stride_ = (is_row_major ? inner : outer) * (pick(8) == 0 ? -1 : 1);
    first_ = pick(5) + std::max<Index>(0, -row_stride_ * rows) + std::max<Index>(0, -col_stride_ * cols);
    storage = integers<Dense<Scalar>>(std::abs(row_stride_) * rows + std::abs(col_stride_) * cols + 5, 1,
                                      static_cast<unsigned>(engine()));
  }

  Map map() { return Map(storage.data() + first_, rows_, cols_, Strides(col_stride_, row_stride_)); }

  Dense<Scalar> storage;

 private:
  Index rows_, cols_, row_stride_ = 0, col_stride_ = 0, first_ = 0;
};

}  // namespace eigen_cl::test
