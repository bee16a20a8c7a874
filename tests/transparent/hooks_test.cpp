// Plain Eigen code, compiled with the hooks and OpenMP.
#include <Eigen/LU>
#include <optional>

#include "support/forms.hpp"
#include "support/refusal.hpp"
#include "transparent/unhooked.hpp"

namespace eigen_cl::test {
namespace {

namespace values = detail::eigen;
static_assert(values::dynamic == Eigen::Dynamic && values::col_major == Eigen::ColMajor &&
              values::row_major == Eigen::RowMajor && values::row_major == Eigen::RowMajorBit &&
              values::direct_access_bit == Eigen::DirectAccessBit && values::lower == Eigen::Lower &&
              values::upper == Eigen::Upper && values::unit_diagonal == Eigen::UnitDiag &&
              values::zero_diagonal == Eigen::ZeroDiag && values::self_adjoint == Eigen::SelfAdjoint &&
              values::on_the_left == Eigen::OnTheLeft && values::specialised == Eigen::Specialized &&
              values::built_in == Eigen::BuiltIn && values::no_unrolling == Eigen::NoUnrolling &&
              values::gemm_product == Eigen::GemmProduct);

struct Unchanged {
  template <class Expression>
  static Expression of(const Expression& expression) {
    return expression;
  }
};

class Hooks : public OnDevice {
 protected:
  const MatrixXf a = integers(90, 90, 1);
  const MatrixXf b = integers(90, 90, 2);
  const MatrixXf product = by_loops(a, b);
  MatrixXf c = MatrixXf::Constant(90, 90, NAN);
};

TEST_F(Hooks, SeeAProductOnceHoweverManyThreadsEigenHas) {
  Eigen::setNbThreads(4);
  EXPECT_EQ(stats_of([&] { c.noalias() = a * b; }).device_products, 1U);
  EXPECT_EQ(stats_of([&] { c.noalias() += a * b; }).device_products, 1U);
  EXPECT_TRUE(same(c, 2 * product));
}

TEST_F(Hooks, WorkInsideAParallelRegion) {
  const Stats used = stats_of([&] {
#pragma omp parallel for num_threads(3)
    for (Index first = 0; first < 90; first += 30) c.middleCols(first, 30).noalias() = a * b.middleCols(first, 30);
  });
  EXPECT_EQ(used.device_products, 3U);
  EXPECT_TRUE(same(c, product));
}

TEST_F(Hooks, DoNotRouteAgainWhatOffloadHasLeftToEigen) {
  expect_refused_once([&] { c = offload(a * b); });
  expect_refused_once([&] { c = a * b; });
  EXPECT_TRUE(same(c, product));
}

TEST_F(Hooks, UseKeptMatrices) {
  const Kept kept = keep_on_device(a);
  const VectorXf x = b.col(0);
  VectorXf y, z;
  const Stats used = stats_of([&] {
    y = a * x;
    z = a.selfadjointView<Eigen::Lower>() * x;
  });
  EXPECT_EQ(used.device_products, 2U);
  EXPECT_LT(used.bytes_uploaded, 4 * sizeof(float) * 90);
  EXPECT_TRUE(same(y, product.col(0)));
  EXPECT_TRUE(same(z, by_loops(MatrixXf(a.selfadjointView<Eigen::Lower>()), x)));
}

TEST_F(Hooks, TakeNegativeAndOverlappingStrides) {
  using Map = Eigen::Map<const MatrixXf, 0, Eigen::OuterStride<>>;
  const Map windows(a.data(), 90, 90, 1), backwards(&b(0, 89), 90, 90, -90);
  EXPECT_EQ(stats_of([&] { c = windows * backwards; }).device_products, 1U);
  EXPECT_TRUE(same(c, by_loops(windows, backwards)));
}

TEST_F(Hooks, TakeTheRealPartOfABlock) {
  MatrixXcf z = integers<MatrixXcf>(100, 100, 3);
  const auto view = z.topLeftCorner(90, 90).real().selfadjointView<Eigen::Lower>();
  EXPECT_EQ(stats_of([&] { c = view * b; }).device_products, 1U);
  const MatrixXf real = z.topLeftCorner(90, 90).real();
  EXPECT_TRUE(same(c, by_loops(MatrixXf(real.selfadjointView<Eigen::Lower>()), b)));
}

TEST_F(Hooks, StayInlineForSmallProductsWhileAMatrixIsKept) {
  Options settings = on_device_or_cpu();
  settings.threshold = 1000;
  configure(settings);
  const Kept kept = keep_on_device(a);
  EXPECT_TRUE(kept.is_on_device());
  EXPECT_FALSE(detail::is_routed(999));
}

TEST_F(Hooks, LeaveRealTimeCodeAlone) {
  const Eigen::Matrix<float, 40, 40> fixed = a.topLeftCorner(40, 40);
  Eigen::Matrix<float, 40, 40> square;
  const Stats used = stats_of([&] {
    square.noalias() = fixed * fixed;
    Eigen::setNbThreads(1);
    Eigen::internal::set_is_malloc_allowed(false);
    c.noalias() = a * b;
    Eigen::internal::set_is_malloc_allowed(true);
  });
  EXPECT_EQ(used.device_products, 0U);
  EXPECT_TRUE(same(square, by_loops(fixed, fixed)));
  EXPECT_TRUE(same(c, product));
}

TEST_F(Hooks, LeaveOtherScalarTypesAlone) {
  const Eigen::MatrixXi whole = a.cast<int>();
  Eigen::MatrixXi square;
  EXPECT_EQ(stats_of([&] { square = whole * whole; }).device_products, 0U);
  EXPECT_TRUE(same(square.cast<float>(), by_loops(a, a)));
}

TEST_F(Hooks, MayBeMissingFromSomeFiles) {
  const VectorXf x = b.col(0);
  EXPECT_TRUE(same(square_times_without_hooks(a, x), by_loops(a, by_loops(a, x))));
}

/// Solves in place, and expects the backward error of substitution, although the triangle is all but singular.
template <int Side, int Mode, class Triangle, class Sides>
void expect_stable_solve(const Triangle& t, Sides x) {
  using Wide = Dense<std::complex<double>>;
  const Wide b = x.template cast<std::complex<double>>();
  EXPECT_GT(stats_of([&] { t.template triangularView<Mode>().template solveInPlace<Side>(x); }).device_products, 2U);
  const Wide triangle = t.template cast<std::complex<double>>().template triangularView<Mode>();
  const Wide solution = x.template cast<std::complex<double>>();
  const auto times = [](const auto& matrix, const auto& sides) {
    return Side == Eigen::OnTheLeft ? by_loops(matrix, sides) : by_loops(sides, matrix);
  };
  const Dense<double> magnitudes = times(triangle.cwiseAbs().eval(), solution.cwiseAbs().eval());
  EXPECT_GT(solution.cwiseAbs().maxCoeff(), 1e6);
  EXPECT_LT((times(triangle, solution) - b).cwiseAbs().cwiseQuotient(magnitudes).maxCoeff(), 5e-7);
}

TEST_F(Hooks, SolveAsStablyAsEigen) {
  using Complex = Dense<std::complex<float>>;
  std::srand(1);
  Complex t = Complex::Random(100, 100);
  t.diagonal().array() += 1;
  expect_stable_solve<Eigen::OnTheLeft, Eigen::Lower>(t, Complex(Complex::Random(100, 30)));
  expect_stable_solve<Eigen::OnTheRight, Eigen::UnitLower>(t.adjoint(), Complex(Complex::Random(30, 100)));
  expect_stable_solve<Eigen::OnTheLeft, Eigen::Upper>(
      t, Dense<std::complex<float>, Eigen::RowMajor>(Complex::Random(100, 30)));
}

TEST_F(Hooks, SolveOnAllThreads) {
  Eigen::setNbThreads(3);
  const MatrixXf t = integers(260, 260, 1).triangularView<Eigen::UnitLower>();
  const MatrixXf solution = integers(260, 1030, 2);  // enough to gather the threads
  MatrixXf left = t * solution, right = left.transpose();
  const Stats used = stats_of([&] {
    t.triangularView<Eigen::UnitLower>().solveInPlace(left);
    t.transpose().triangularView<Eigen::UnitUpper>().solveInPlace<Eigen::OnTheRight>(right);
  });
  EXPECT_GT(used.device_products, 4U);
  EXPECT_TRUE(same(left, solution));
  EXPECT_TRUE(same(right.transpose(), solution));
}

/// The same pivots and factors as Eigen's own code gives, whose LU for fixed sizes has no hook.
template <int Order>
void expect_eigens_lu(Dense<double, Order> a, bool is_kept) {
  using Ref = Eigen::Ref<Dense<double, Order>>;
  const Index n = a.rows();
  Dense<double, Order> expected = a;
  Eigen::Transpositions<Eigen::Dynamic> pivots(n);
  int swaps = 0;
  Eigen::setNbThreads(1);
  Eigen::internal::set_is_malloc_allowed(false);  // keeps its products on the CPU
  Eigen::internal::partial_lu_impl<double, Order, int, 17>::blocked_lu(n, n, expected.data(), n,
                                                                       pivots.indices().data(), swaps);
  Eigen::internal::set_is_malloc_allowed(true);

  const std::optional<Kept> kept = is_kept ? std::optional(keep_on_device(a)) : std::nullopt;
  std::optional<Eigen::PartialPivLU<Ref>> lu;
  Eigen::setNbThreads(3);
  EXPECT_GT(stats_of([&] { lu.emplace(a); }).device_products, 0U);
  EXPECT_EQ(lu->permutationP().indices(), Eigen::PermutationMatrix<Eigen::Dynamic>(pivots).indices());
  EXPECT_LT((a - expected).norm(), 1e-11 * expected.norm());
  const double determinant = (swaps % 2 == 0 ? 1 : -1) * expected.diagonal().prod();
  EXPECT_NEAR(lu->determinant(), determinant, 1e-9 * std::abs(determinant));
}

TEST_F(Hooks, FactoriseAsEigenDoes) {
  std::srand(2);
  for (const Index n : {64, 97, 120}) {
    Dense<double> matrix = Dense<double>::Random(n, n);
    if (n == 97) matrix.col(70).setZero();
    expect_eigens_lu<Eigen::ColMajor>(matrix, n == 64);
    expect_eigens_lu<Eigen::RowMajor>(matrix, n == 120);
  }
}

TEST_F(Hooks, FactoriseRefusedPanelsOnAllThreads) {
  Options settings = on_device_or_cpu();
  settings.threshold = 1 << 21;  // only the update between the two halves reaches it
  configure(settings);
  std::srand(3);
  Dense<double> matrix = Dense<double>::Random(300, 300);
  expect_eigens_lu<Eigen::ColMajor>(matrix, true);
  matrix.col(170).setZero();
  expect_eigens_lu<Eigen::RowMajor>(matrix, false);
}

}  // namespace

INSTANTIATE_TYPED_TEST_SUITE_P(Transparent, Forms, Unchanged, );

}  // namespace eigen_cl::test
