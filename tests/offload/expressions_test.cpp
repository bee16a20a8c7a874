// offload(expression) means what the expression means, and its products run on the device.
#include <Eigen/SparseCore>

#include "support/offload.hpp"

namespace eigen_cl::test {
namespace {

template <class Expression>
testing::AssertionResult offloads(std::uint64_t products, const Expression& expression) {
  using Plain = Dense<typename Expression::Scalar>;
  Plain actual;
  const std::uint64_t ran = stats_of([&] { actual = offload(expression); }).device_products;
  if (ran != products) return testing::AssertionFailure() << ran << " products ran on the device";
  const std::string lines = explain(expression);
  const auto explained = lines.starts_with("device") ? std::ranges::count(lines, '\n') : 0;
  if (static_cast<std::uint64_t>(explained) != products)
    return testing::AssertionFailure() << "explain() says " << lines;
  return same(actual, Plain(expression));
}

class Expressions : public OnDevice {
 protected:
  const MatrixXf a = integers(24, 24, 1);
  const MatrixXf b = integers(24, 24, 2);
  const MatrixXf d = integers(24, 24, 3);
  const VectorXf x = integers(24, 1, 4);
};

TEST_F(Expressions, TakeScaledAndTransposedOperands) {
  EXPECT_TRUE(offloads(1, a * b));
  EXPECT_TRUE(offloads(1, 2 * a.transpose() * (-b * 3)));
  EXPECT_TRUE(offloads(1, 2 * (a * b.transpose())));
  EXPECT_TRUE(offloads(1, (a * b).transpose()));
}

TEST_F(Expressions, TakeConjugatesAndComplexScales) {
  const auto p = integers<Eigen::MatrixXcf>(20, 20, 1);
  const auto q = integers<Eigen::MatrixXcf>(20, 20, 2);
  const std::complex<float> scale(2, -1);
  EXPECT_TRUE(offloads(1, p.adjoint() * q));
  EXPECT_TRUE(offloads(1, (scale * p).adjoint() * q.conjugate()));
  EXPECT_TRUE(offloads(1, p.adjoint() * p));
  EXPECT_TRUE(offloads(1, (p * q).real()));
}

TEST_F(Expressions, TakeVectorsOnEitherSide) {
  EXPECT_TRUE(offloads(1, a * x));
  EXPECT_TRUE(offloads(1, x.transpose() * a));
  EXPECT_TRUE(offloads(1, a * b.row(3).transpose()));
  EXPECT_TRUE(offloads(1, (a * x).segment(2, 9)));
}

TEST_F(Expressions, TakeBlocksRefsAndComputedOperands) {
  const Eigen::Ref<const MatrixXf> ref = a.block(1, 2, 20, 9);
  EXPECT_TRUE(offloads(1, ref * b.block(3, 1, 9, 17)));
  EXPECT_TRUE(offloads(1, (a + d) * b.reverse()));
  EXPECT_TRUE(offloads(1, a * x.asDiagonal() * b));
}

TEST_F(Expressions, FindProductsInsideOtherNodes) {
  EXPECT_TRUE(offloads(2, a * b * d));
  EXPECT_TRUE(offloads(2, a.transpose() * (a * x)));
  EXPECT_TRUE(offloads(2, a * b - d * a + d));
  EXPECT_TRUE(offloads(1, (a * b).array().abs().matrix().block(1, 1, 9, 9)));
  EXPECT_TRUE(offloads(1, (a * b).colwise().sum().replicate(2, 1)));
  EXPECT_TRUE(offloads(1, (d.array() > 0).select(a * b, d)));
  EXPECT_TRUE(offloads(1, (a * b).cast<double>().reshaped(12, 48)));
  EXPECT_TRUE(offloads(1, (a * x).asDiagonal() * d));
  EXPECT_TRUE(offloads(1, (a * b).triangularView<Eigen::Upper>()));
}

TEST_F(Expressions, TakeSlices) {
  const auto even = Eigen::seq(0, 23, 2);
#if EIGEN_VERSION_AT_LEAST(3, 4, 90)  // earlier, Eigen itself cannot multiply one
  EXPECT_TRUE(offloads(1, b(3, even) * a.topRows(12)));
#endif
  EXPECT_TRUE(offloads(1, d(Eigen::seq(0, 23), even) + a * b.leftCols(12)));
  MatrixXf actual = d;
  MatrixXf expected = d;
  actual(3, even) = offload(x.transpose() * a.leftCols(12));
  expected(3, even) = x.transpose() * a.leftCols(12);
  EXPECT_TRUE(same(actual, expected));
}

TEST_F(Expressions, KeepTheirMeaningWhereEigenRearrangesThem) {
  const std::complex<float> scale(2, -1);
  EXPECT_TRUE(same(Eigen::MatrixXcf(offload(scale * (a * b))), scale * by_loops(a, b)));
  const auto identity = MatrixXf::Identity(24, 24).eval();
  EXPECT_TRUE(same(MatrixXf(offload(identity.triangularView<Eigen::Lower>().solve(a * b))), by_loops(a, b)));
  EXPECT_TRUE(offloads(0, (a * b).diagonal()));
}

TEST_F(Expressions, WorkInsideLargerExpressions) {
  MatrixXf c;
  float sum = 0;
  const Stats used = stats_of([&] {
    c = d + 2 * offload(a * b).transpose();
    sum = offload(a * x).sum();
  });
  EXPECT_EQ(used.device_products, 2U);
  EXPECT_TRUE(same(c, d + 2 * by_loops(a, b).transpose()));
  EXPECT_EQ(sum, by_loops(a, x).sum());
}

TEST_F(Expressions, LeaveEverythingElseToEigen) {
  const Eigen::MatrixXi whole = a.cast<int>();
  const Eigen::Matrix4f fixed = a.topLeftCorner<4, 4>();
  const Eigen::SparseMatrix<float> sparse = a.sparseView();
  const auto complex = integers<Eigen::MatrixXcf>(24, 24, 1);
  EXPECT_TRUE(offloads(0, a));
  EXPECT_TRUE(offloads(0, a + b));
  EXPECT_TRUE(offloads(0, whole * whole));
  EXPECT_TRUE(offloads(0, fixed * fixed));
  EXPECT_TRUE(offloads(0, sparse * b));
  EXPECT_TRUE(offloads(0, a * complex));
  EXPECT_TRUE(offloads(0, x * x.transpose()));
  EXPECT_TRUE(offloads(0, a.lazyProduct(b)));
}

}  // namespace
}  // namespace eigen_cl::test
