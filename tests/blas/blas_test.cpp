// A program that has EIGEN_USE_BLAS and the hooks, and links the BLAS library. Netlib's testers cover the arguments.
#define EIGEN_USE_BLAS
#include <cblas.h>

#include <Eigen/Cholesky>

#include "support/offload.hpp"
#include "support/refusal.hpp"
#include "support/scratch.hpp"
#include "support/shim.hpp"

namespace eigen_cl::test {
namespace {

class Blas : public OnDevice {
 protected:
  static constexpr int n = 96;

  void TearDown() override { shim.stop_failing(); }

  void add_product() {
    cblas_sgemm(CblasColMajor, CblasNoTrans, CblasNoTrans, n, n, n, 1, a.data(), n, b.data(), n, 1, c.data(), n);
  }

  const MatrixXf a = integers(n, n, 1);
  const MatrixXf b = integers(n, n, 2);
  const MatrixXf product = by_loops(a, b);
  MatrixXf c = MatrixXf::Zero(n, n);
};

TEST_F(Blas, TakesWhatEigenGivesToBlas) {
  VectorXf y;
  EXPECT_EQ(stats_of([&] { c = a * b; }).device_products, 1U);
  EXPECT_EQ(stats_of([&] { y = a * b.col(0); }).device_products, 1U);
  EXPECT_TRUE(same(c, product));
  EXPECT_TRUE(same(y, product.col(0)));

  const MatrixXf definite = by_loops(a, a.transpose()) + MatrixXf::Identity(n, n);
  EXPECT_GT(stats_of([&] { c = definite.llt().matrixL(); }).device_products, 0U);
  EXPECT_TRUE(by_loops(c, c.transpose()).isApprox(definite));
}

TEST_F(Blas, MultipliesAndSolvesInPlaceOnTheDevice) {
  MatrixXf t = MatrixXf::Identity(n, n);
  t.bottomLeftCorner(n / 2, n / 2) = a.topLeftCorner(n / 2, n / 2);
  c = b;
  const auto on_device = [&](auto routine, float alpha) {
    return stats_of([&] {
             routine(CblasColMajor, CblasRight, CblasLower, CblasNoTrans, CblasUnit, n, n, alpha, t.data(), n, c.data(),
                     n);
           })
        .device_products;
  };
  EXPECT_GT(on_device(cblas_strmm, 2), 0U);
  EXPECT_TRUE(same(c, 2 * by_loops(b, t)));
  EXPECT_GT(on_device(cblas_strsm, 0.5F), 0U);
  EXPECT_TRUE(same(c, b));
}

TEST_F(Blas, RoutesARefusedProductOnce) {
  expect_refused_once([&] { add_product(); });
  expect_refused_once([&] { c.noalias() += a * b; });
  EXPECT_TRUE(same(c, 2 * product));
}

TEST_F(Blas, IsWeighedAgainstTheNextBlas) {
  Options settings = on_device_or_cpu();
  settings.threshold.reset();
  settings.log = true;
  configure(settings);
  ASSERT_TRUE(warm_up());
  const MatrixXf large = integers(700, 700, 3);
  MatrixXf square(700, 700);
  const std::string log = stderr_of([&] {
    cblas_sgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, 700, 700, 700, 1, large.data(), 700, large.data(), 700, 0,
                square.data(), 700);
  });
  EXPECT_THAT(log, testing::MatchesRegex("eigen_cl: [a-z]+ float 700x700x700 [^\n]*estimates[^\n]*\n"));
  const MatrixXf expected = by_loops(large, large);
  EXPECT_TRUE(same(square, expected));
  EXPECT_THAT(stderr_of([&] { square += large * large; }), testing::MatchesRegex("eigen_cl: [^\n]*estimates[^\n]*\n"));
  EXPECT_TRUE(same(square, 2 * expected));
}

TEST_F(Blas, FinishesOnTheCpuWhereOffloadWouldThrow) {
  add_product();
  shim.fail(2);
  EXPECT_THAT(stderr_of([&] { add_product(); }), HasSubstr("the CPU takes over"));
  Options settings = on_device();
  settings.device = "no such device";
  configure(settings);
  EXPECT_THAT(stderr_of([&] { add_product(); }), HasSubstr("no such device"));
  EXPECT_TRUE(same(c, 3 * product));
}

}  // namespace
}  // namespace eigen_cl::test
