// For tests that use only the public interface.
#pragma once

#include <gmock/gmock.h>

#include <eigen_cl/eigen_cl.hpp>

#include <Eigen/Core>
#include <random>

namespace eigen_cl::test {

using Eigen::Index;
using Eigen::MatrixXf;
using Eigen::VectorXf;
using testing::HasSubstr;

template <class Scalar, int Order = Eigen::ColMajor>
using Dense = Eigen::Matrix<Scalar, Eigen::Dynamic, Eigen::Dynamic, Order>;

/// Products of small integers are exact in any order of summation.
template <class Matrix = MatrixXf>
Matrix integers(Index rows, Index cols, unsigned seed) {
  using Scalar = typename Matrix::Scalar;
  std::mt19937 engine(seed);
  const auto next = [&] { return static_cast<float>(engine() % 7) - 3; };
  Matrix matrix(rows, cols);
  for (Index index = 0; index < matrix.size(); ++index) {
    if constexpr (Eigen::NumTraits<Scalar>::IsComplex) {
      matrix(index) = Scalar{next(), next()};
    } else {
      matrix(index) = Scalar(next());
    }
  }
  return matrix;
}

template <class Lhs, class Rhs>
Dense<typename Lhs::Scalar> by_loops(const Lhs& a, const Rhs& b) {
  using Scalar = typename Lhs::Scalar;
  // Raw loops stay quick in the unoptimised builds of the sanitizers.
  const Dense<Scalar> left = a;  // NOLINT(performance-unnecessary-copy-initialization): a may have any strides
  Dense<Scalar> c = Dense<Scalar>::Zero(a.rows(), b.cols());
  for (Index col = 0; col < b.cols(); ++col) {
    for (Index depth = 0; depth < a.cols(); ++depth) {
      const Scalar factor = b(depth, col);
      const Scalar* const from = left.data() + depth * a.rows();
      Scalar* const to = c.data() + col * a.rows();
      for (Index row = 0, rows = a.rows(); row < rows; ++row) to[row] += from[row] * factor;
    }
  }
  return c;
}

template <class Actual, class Expected>
testing::AssertionResult same(const Actual& actual, const Expected& expected) {
  if (actual.rows() != expected.rows() || actual.cols() != expected.cols()) {
    return testing::AssertionFailure() << "the shape is " << actual.rows() << 'x' << actual.cols();
  }
  for (Index col = 0; col < actual.cols(); ++col) {
    for (Index row = 0; row < actual.rows(); ++row) {
      if (actual(row, col) == expected(row, col)) continue;
      return testing::AssertionFailure() << '(' << row << ", " << col << ") is " << actual(row, col) << ", not "
                                         << expected(row, col);
    }
  }
  return testing::AssertionSuccess();
}

/// The options of the environment, with every product on the device.
inline Options on_device() {
  static const Options initial = options();
  Options result = initial;
  result.mode = Mode::device;
  return result;
}

/// The same through the automatic mode, which recovers from failures.
inline Options on_device_or_cpu() {
  configure(on_device());
  Options result = on_device();
  result.device = device_name();
  result.mode = Mode::automatic;
  result.threshold = 0;
  return result;
}

/// How the counters grow while `work` runs.
template <class Work>
Stats stats_of(const Work& work) {
  const Stats before = stats();
  work();
  const Stats after = stats();
  return {after.device_products - before.device_products, after.device_failures - before.device_failures,
          after.bytes_uploaded - before.bytes_uploaded, after.bytes_downloaded - before.bytes_downloaded};
}

/// Multiplies two matrices, and expects the right result. Returns whether the device computed it.
template <class Matrix = MatrixXf>
bool multiplies_on_device(Index m = 40, Index n = 24, Index k = 32, unsigned seed = 1) {
  const auto a = integers<Matrix>(m, k, seed);
  const auto b = integers<Matrix>(k, n, seed + 1);
  Matrix c;
  const Stats used = stats_of([&] { c = offload(a * b); });
  EXPECT_TRUE(same(c, by_loops(a, b)));
  return used.device_products > 0;
}

class OnDevice : public testing::Test {
 protected:
  void SetUp() override { configure(on_device()); }
};

}  // namespace eigen_cl::test
