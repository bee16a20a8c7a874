// Each kind of product that Eigen has a routine for. offload() and the hooks must both get all of them right.
#pragma once

#include "support/offload.hpp"

namespace eigen_cl::test {

using Eigen::MatrixXcf;
using Eigen::VectorXcf;

/// `FrontEnd::of` takes an expression as a user of that front end would write it.
template <class FrontEnd>
class Forms : public OnDevice {
 protected:
  template <class Actual, class Assign>
  static void expect_once(const Actual& actual, const MatrixXcf& expected, const Assign& assign) {
    EXPECT_EQ(stats_of(assign).device_products, 1U);
    EXPECT_TRUE(same(actual, expected));
  }

  /// Into a new matrix, and then subtracted from it twice over.
  template <class Result = MatrixXcf, class Lhs, class Rhs>
  void expect_product(const Lhs& lhs, const Rhs& rhs) const {
    const MatrixXcf expected = by_loops(MatrixXcf(lhs), MatrixXcf(rhs));
    Result result;
    expect_once(result, expected, [&] { result = FrontEnd::of(lhs * rhs); });
    expect_once(result, 0 * expected, [&] { result.noalias() -= FrontEnd::of(lhs * rhs); });
  }

  const std::complex<float> scale{1, 2};
  const MatrixXcf square = integers<MatrixXcf>(36, 36, 1);
  const MatrixXcf tall = integers<MatrixXcf>(36, 21, 2);
  const VectorXcf vector = integers<VectorXcf>(36, 1, 3);
};

TYPED_TEST_SUITE_P(Forms);

#define FORM(...)               \
  {                             \
    SCOPED_TRACE(#__VA_ARGS__); \
    __VA_ARGS__;                \
  }

TYPED_TEST_P(Forms, General) {
  const auto &a = this->square, &b = this->tall;
  FORM(this->expect_product(a, b));
  FORM(this->expect_product(this->scale * b.adjoint(), a.transpose()));
  FORM(this->template expect_product<Dense<std::complex<float>, Eigen::RowMajor>>(a.topRows(9), b.conjugate()));
  FORM(this->template expect_product<VectorXcf>(a.conjugate(), a.row(3).transpose()));
  FORM(this->template expect_product<VectorXcf>(b.transpose(), this->vector.conjugate()));
}

TYPED_TEST_P(Forms, SelfAdjoint) {
  const auto &a = this->square, &b = this->tall;
  // Eigen's products ignore the imaginary parts of the diagonal, but its copies keep them.
  MatrixXcf h = a;
  h.diagonal().imag().setZero();
  FORM(this->expect_product(h.template selfadjointView<Eigen::Lower>(), this->scale * b));
  FORM(this->expect_product(b.adjoint(), h.conjugate().template selfadjointView<Eigen::Upper>()));
  FORM(this->template expect_product<VectorXcf>(h.template selfadjointView<Eigen::Upper>(), this->vector.conjugate()));
  FORM(this->template expect_product<VectorXcf>(h.adjoint().template selfadjointView<Eigen::Lower>(),
                                                this->scale * a.col(2)));
}

TYPED_TEST_P(Forms, Triangular) {
  const auto &a = this->square, &b = this->tall;
  FORM(this->expect_product(b.adjoint().template triangularView<Eigen::UnitUpper>(), a));
  FORM(this->expect_product(this->scale * a, b.template triangularView<Eigen::StrictlyLower>()));
  FORM(
      this->template expect_product<VectorXcf>(b.template triangularView<Eigen::Lower>(), a.row(1).head(21).adjoint()));
  FORM(this->template expect_product<VectorXcf>(a.adjoint().template triangularView<Eigen::UnitLower>(), this->vector));
}

TYPED_TEST_P(Forms, TriangularResult) {
  const MatrixXcf& b = this->tall;
  const MatrixXcf gram = by_loops(b, MatrixXcf(b.adjoint()));
  MatrixXcf c = this->square, expected = c;
  expected.template triangularView<Eigen::StrictlyUpper>() = gram;
  this->expect_once(c, expected,
                    [&] { c.template triangularView<Eigen::StrictlyUpper>() = TypeParam::of(b * b.adjoint()); });
  expected.template triangularView<Eigen::Lower>() -= 2 * gram;
  this->expect_once(c, expected, [&] { TypeParam::of(c.template selfadjointView<Eigen::Lower>()).rankUpdate(b, -2); });
}

#undef FORM

REGISTER_TYPED_TEST_SUITE_P(Forms, General, SelfAdjoint, Triangular, TriangularResult);

}  // namespace eigen_cl::test
