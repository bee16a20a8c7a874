// Operands of any shape, strides and type reach the device and come back, staged or mapped.
#include <sys/mman.h>

#include "support/offload.hpp"
#include "support/scattered.hpp"
#include "support/shim.hpp"

namespace eigen_cl::test {
namespace {

class Transfers : public testing::TestWithParam<Transfer> {
 protected:
  void SetUp() override { use(std::nullopt); }

  static void use(std::optional<std::uint64_t> memory_limit) {
    Options settings = on_device();
    settings.transfer = GetParam();
    settings.memory_limit = memory_limit;
    configure(settings);
  }

  template <class Scalar>
  static void expect_random_products_exact(unsigned count, double longest_side) {
    for (unsigned seed = 0; seed < count; ++seed) {
      std::mt19937 engine(seed);
      const auto side = [&] {
        return std::lround(std::pow(longest_side, std::sqrt(std::uniform_real_distribution<>()(engine))));
      };
      const Index m = side();
      const Index n = side();
      const Index k = side();
      Scattered<Scalar> a(m, k, engine);
      Scattered<Scalar> b(k, n, engine);
      Scattered<Scalar> c(m, n, engine);
      Scattered<Scalar> expected = c;
      const bool adds = seed % 2 == 0;
      expected.map() = Scalar(adds ? 1 : 0) * c.map() + Scalar(2) * by_loops(a.map(), b.map());
      const auto product = offload(Scalar(2) * a.map() * b.map());
      const Stats used = stats_of([&] { adds ? c.map() += product : c.map() = product; });
      ASSERT_EQ(used.device_products, 1U) << "seed " << seed;
      ASSERT_TRUE(same(c.storage, expected.storage)) << "seed " << seed << ": " << m << 'x' << n << 'x' << k;
    }
  }

  template <class Narrow>
  static void expect_sums_in_float() {
    // In the narrow type itself, a sum of ones would stop growing at 2048 or sooner.
    const Dense<Narrow> a = Dense<Narrow>::Ones(20, 4096);
    const Dense<Narrow> b = Dense<Narrow>::Ones(4096, 20);
    Dense<Narrow> c;
    EXPECT_EQ(stats_of([&] { c = offload(a * b); }).device_products, 1U);
    EXPECT_TRUE(same(c.template cast<float>(), MatrixXf::Constant(20, 20, 4096)));
  }
};

TEST_P(Transfers, GiveExactFloatProductsForRandomShapesAndStrides) { expect_random_products_exact<float>(60, 300); }

TEST_P(Transfers, GiveExactComplexProductsInTilesUnderAMemoryLimit) {
  use(1 << 20);
  expect_random_products_exact<std::complex<double>>(12, 400);
}

TEST_P(Transfers, TakeTheOtherScalarTypes) {
  EXPECT_TRUE(multiplies_on_device<Eigen::MatrixXd>());
  EXPECT_TRUE((multiplies_on_device<Dense<float, Eigen::RowMajor>>()));
  expect_sums_in_float<Eigen::half>();
  expect_sums_in_float<Eigen::bfloat16>();
}

TEST_P(Transfers, StreamLargeOperandsThroughSmallBuffers) {
  use(1 << 20);
  warm_up();
  shim.largest_allocation = 0;
  EXPECT_TRUE(multiplies_on_device(700, 600, 500));
  EXPECT_TRUE(multiplies_on_device(8, 8, 100000));
  EXPECT_TRUE(multiplies_on_device(400000, 1, 3));
  EXPECT_LT(shim.largest_allocation, 1 << 20);
}

TEST_P(Transfers, GoRoundTheRings) {
  EXPECT_TRUE(multiplies_on_device(3001, 4, 1600));
  EXPECT_TRUE(multiplies_on_device(3001, 3000, 2));
}

TEST_P(Transfers, UploadTheOperandOfAGramMatrixOnce) {
  const MatrixXf a = integers(300, 40, 1);
  MatrixXf c;
  const Stats used = stats_of([&] { c = offload(a.transpose() * a); });
  EXPECT_TRUE(same(c, by_loops(a.transpose(), a)));
  EXPECT_EQ(used.bytes_uploaded, GetParam() == Transfer::staged ? sizeof(float) * 300 * 40 : 0);
  EXPECT_EQ(used.bytes_downloaded, sizeof(float) * 40 * 40);
}

TEST_P(Transfers, ReadNothingPastAnOperandThatEndsAtAPageEdge) {
  constexpr std::size_t guard = 1 << 16;
  auto* const pages =
      static_cast<float*>(mmap(nullptr, 2 * guard, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  float* const end = pages + guard / sizeof(float);
  ASSERT_EQ(mprotect(end, guard, PROT_NONE), 0);
  Eigen::Map<MatrixXf> a(end - Index{37} * 131, 37, 131);
  a = integers(37, 131, 1);
  const MatrixXf b = integers(131, 19, 2);
  MatrixXf c;
  MatrixXf y;
  const Stats used = stats_of([&] {
    c = offload(a * b);
    y = offload(a * b.col(0));
  });
  EXPECT_EQ(used.device_products, 2U);
  EXPECT_TRUE(same(c, by_loops(a, b)));
  EXPECT_TRUE(same(y, c.col(0)));
  munmap(pages, 2 * guard);
}

INSTANTIATE_TEST_SUITE_P(, Transfers, testing::Values(Transfer::staged, Transfer::mapped),
                         [](const auto& each) { return each.param == Transfer::staged ? "Staged" : "Mapped"; });

}  // namespace
}  // namespace eigen_cl::test
