// Every way of assigning an offloaded product keeps Eigen's meaning.
#include "support/offload.hpp"

namespace eigen_cl::test {
namespace {

class Assignment : public OnDevice {
 protected:
  const MatrixXf a = integers(24, 24, 1);
  const MatrixXf b = integers(24, 24, 2);
  const MatrixXf old = integers(24, 24, 3);
  const MatrixXf product = by_loops(a, b);
  MatrixXf c = old;

  /// Runs `assign` on a fresh C.
  template <class Assign>
  testing::AssertionResult gives(const MatrixXf& expected, const Assign& assign) {
    c = old;
    if (stats_of(assign).device_products != 1) return testing::AssertionFailure() << "the device did not run once";
    return same(c, expected);
  }
};

TEST_F(Assignment, TakesEveryOperator) {
  EXPECT_TRUE(gives(product, [&] { c = offload(a * b); }));
  EXPECT_TRUE(gives(old + product, [&] { c += offload(a * b); }));
  EXPECT_TRUE(gives(old - product, [&] { c -= offload(a * b); }));
  EXPECT_TRUE(gives(product, [&] { c.noalias() = offload(a * b); }));
  EXPECT_TRUE(gives(old + 2 * product, [&] { c.noalias() += offload(2 * a * b); }));
  EXPECT_TRUE(gives(product, [&] { c = MatrixXf(offload(a * b)); }));
  EXPECT_TRUE(gives(product.transpose(), [&] { c.transpose() = offload(a * b); }));
  EXPECT_TRUE(gives(product.reverse(), [&] { c.reverse() = offload(a * b); }));
}

TEST_F(Assignment, IsSafeWhenTheDestinationIsAnOperand) {
  EXPECT_TRUE(gives(by_loops(old, b), [&] { c = offload(c * b); }));
  EXPECT_TRUE(gives(old + by_loops(old, old), [&] { c += offload(c * c); }));
  EXPECT_TRUE(gives(old.transpose() + product, [&] { c = offload(c.transpose() + a * b); }));
  EXPECT_TRUE(gives(by_loops(old.topRows(5), b), [&] { c = offload(c.topRows(5) * b); }));
  MatrixXf expected = old;
  expected.topRows(9) = by_loops(old.middleRows(4, 9), b);
  EXPECT_TRUE(gives(expected, [&] { c.topRows(9) = offload(c.middleRows(4, 9) * b); }));
}

TEST_F(Assignment, WritesOnlyInsideABlock) {
  MatrixXf expected = old;
  expected.block(3, 2, 17, 19) = product.topLeftCorner(17, 19);
  EXPECT_TRUE(gives(expected, [&] { c.block(3, 2, 17, 19) = offload(a.topRows(17) * b.leftCols(19)); }));
  expected = old;
  expected.row(5) = product.row(2);
  EXPECT_TRUE(gives(expected, [&] { c.row(5) = offload(a.row(2) * b); }));
}

TEST_F(Assignment, LeavesTheOtherHalfOfATriangularResult) {
  MatrixXf expected = old;
  expected.triangularView<Eigen::Lower>() = product;
  c.triangularView<Eigen::Lower>() = offload(a * b);
  EXPECT_TRUE(same(c, expected));
}

TEST_F(Assignment, NeverReadsTheOldResult) {
  const MatrixXf nans = MatrixXf::Constant(24, 24, NAN);
  c = offload(nans * nans);  // leaves NaN in the pooled buffers too
  ASSERT_TRUE(c.array().isNaN().all());
  EXPECT_EQ(stats_of([&] { c = offload(a * b); }).device_products, 1U);
  EXPECT_TRUE(same(c, product));
}

TEST_F(Assignment, TakesEmptyProducts) {
  c += offload(a.leftCols(0) * b.topRows(0));
  EXPECT_TRUE(same(c, old));
  c = offload(a.leftCols(0) * b.topRows(0));
  EXPECT_TRUE(same(c, MatrixXf::Zero(24, 24)));
  c = offload(a.topRows(0) * b);
  EXPECT_TRUE(same(c, MatrixXf(0, 24)));
}

TEST_F(Assignment, MakesNoHostCopy) {
  const float* const storage = c.data();
  EXPECT_TRUE(gives(2 * by_loops(a.transpose(), b), [&] {
    Eigen::internal::set_is_malloc_allowed(false);
    c = offload(2 * a.transpose() * b.block(0, 0, 24, 24));
    Eigen::internal::set_is_malloc_allowed(true);
  }));
  EXPECT_EQ(c.data(), storage);
}

TEST_F(Assignment, FailsEigensOwnAssertionOnMismatchedShapes) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  EXPECT_DEATH(c = offload(a * b.topRows(5)), "invalid matrix product");
  EXPECT_DEATH(c.noalias() += offload(a * b.leftCols(5)), "cols");
}

}  // namespace
}  // namespace eigen_cl::test
