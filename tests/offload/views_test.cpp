// offload() on triangular and self-adjoint views.
#include "support/forms.hpp"

namespace eigen_cl::test {
namespace {

struct Offload {
  template <class Expression>
  static auto of(const Expression& expression) {
    return offload(expression);
  }
};

class Views : public OnDevice {
 protected:
  const MatrixXf a = integers(30, 30, 1);
  const MatrixXf lower = a.triangularView<Eigen::Lower>();
  MatrixXf b = integers(30, 30, 2);
};

TEST_F(Views, MayBeOverwrittenByTheirProduct) {
  const MatrixXf expected = by_loops(MatrixXf(b.triangularView<Eigen::Lower>()), a);
  EXPECT_EQ(stats_of([&] { b = offload(b.triangularView<Eigen::Lower>() * a); }).device_products, 1U);
  EXPECT_TRUE(same(b, expected));
}

TEST_F(Views, StayWithEigenIfAUnitDiagonalIsScaled) {
  EXPECT_THAT(explain((2 * a).triangularView<Eigen::UnitLower>() * b), testing::StartsWith("cpu"));
  const MatrixXf c = offload((2 * a).triangularView<Eigen::UnitLower>() * b);
  EXPECT_TRUE(same(c, by_loops(MatrixXf((2 * a).triangularView<Eigen::UnitLower>()), b)));
}

TEST_F(Views, TimesAVectorMayBeAssignedToAMatrix) {
  MatrixXf c;
  EXPECT_EQ(stats_of([&] { c = offload(a.triangularView<Eigen::Lower>() * b.col(0)); }).device_products, 1U);
  EXPECT_TRUE(same(c, by_loops(lower, b.col(0))));
}

TEST_F(Views, MayHoldAndFeedOtherProducts) {
  MatrixXf c;
  EXPECT_EQ(stats_of([&] { c = b + offload(a * (a * b).triangularView<Eigen::Lower>() * b); }).device_products, 3U);
  EXPECT_TRUE(same(c, b + by_loops(by_loops(a, MatrixXf(by_loops(a, b).triangularView<Eigen::Lower>())), b)));
}

TEST_F(Views, StayWithEigenInCpuMode) {
  Options settings = on_device();
  settings.mode = Mode::cpu;
  configure(settings);
  MatrixXf c, expected = by_loops(b, lower);
  expected.triangularView<Eigen::Upper>() += by_loops(a, a.transpose()) + by_loops(a, b);
  const Stats used = stats_of([&] {
    c = offload(b * a.triangularView<Eigen::Lower>());
    offload(c.selfadjointView<Eigen::Upper>()).rankUpdate(a);
    c.triangularView<Eigen::Upper>() += offload(a * b);
  });
  EXPECT_EQ(used.device_products, 0U);
  EXPECT_TRUE(same(c, expected));
}

TEST_F(Views, AreNamedByExplain) {
  EXPECT_THAT(explain(a.selfadjointView<Eigen::Lower>() * b), HasSubstr("self-adjoint"));
  EXPECT_THAT(explain(b * a.triangularView<Eigen::Lower>()), HasSubstr("triangular"));
}

}  // namespace

INSTANTIATE_TYPED_TEST_SUITE_P(Offload, Forms, Offload, );

}  // namespace eigen_cl::test
