// Chains and kept matrices: what crosses the link, and that no copy goes stale.
#include <thread>

#include "support/offload.hpp"
#include "support/scratch.hpp"

namespace eigen_cl::test {
namespace {

constexpr Index n = 48;
constexpr std::uint64_t matrix_bytes = n * n * sizeof(float);
constexpr std::uint64_t vector_bytes = n * sizeof(float);

class Resident : public testing::Test {
 protected:
  void SetUp() override { use(Transfer::staged); }

  static void use(Transfer transfer, std::optional<std::uint64_t> memory_limit = std::nullopt) {
    Options settings = on_device();
    settings.transfer = transfer;
    settings.memory_limit = memory_limit;
    configure(settings);
  }

  /// Whether `assign` leaves `expected` in C, after uploading so much and downloading only C.
  template <class Assign>
  testing::AssertionResult gives(const MatrixXf& expected, std::uint64_t uploaded, const Assign& assign) {
    const Stats used = stats_of(assign);
    if (used.bytes_uploaded != uploaded ||
        used.bytes_downloaded != sizeof(float) * static_cast<std::size_t>(c.size())) {
      return testing::AssertionFailure() << used.bytes_uploaded << " bytes went up and " << used.bytes_downloaded
                                         << " down";
    }
    return same(c, expected);
  }

  MatrixXf a = integers(n, n, 1);
  const MatrixXf b = integers(n, n, 2);
  const MatrixXf d = integers(n, n, 3);
  const VectorXf x = integers(n, 1, 4);
  MatrixXf c = d;
};

using Chains = Resident;
using KeptMatrices = Resident;

TEST_F(Chains, UploadEachOperandOnceAndDownloadOnlyTheResult) {
  const MatrixXf ab = by_loops(a, b);
  EXPECT_TRUE(gives(by_loops(ab, d), 3 * matrix_bytes, [&] { c = offload(a * b * d); }));
  EXPECT_TRUE(gives(ab - 2 * by_loops(d, a), 3 * matrix_bytes, [&] { c = MatrixXf(offload(a * b - 2 * d * a)); }));
  c = d;
  EXPECT_TRUE(gives(d - ab - by_loops(b, a), 2 * matrix_bytes, [&] { c.noalias() -= offload(a * b + b * a); }));
  EXPECT_TRUE(gives(by_loops(a.transpose(), by_loops(a, x)), matrix_bytes + vector_bytes,
                    [&] { c = offload(a.transpose() * (a * x)); }));
}

TEST_F(Chains, ScaleByADiagonalWithNoHostTemporary) {
  EXPECT_TRUE(gives(by_loops(MatrixXf(a * x.asDiagonal()), b), 2 * matrix_bytes + vector_bytes, [&] {
    Eigen::internal::set_is_malloc_allowed(false);
    c = offload(a * x.asDiagonal() * b);
    Eigen::internal::set_is_malloc_allowed(true);
  }));
}

TEST_F(Chains, TakeRowMajorAliasedAndComplexForms) {
  using Complex = Dense<std::complex<float>, Eigen::RowMajor>;
  auto p = integers<Complex>(20, 20, 1);
  const auto q = integers<Complex>(20, 20, 2);
  const std::complex<float> scale(1, 2);
  const Complex expected = by_loops((scale * by_loops(p, q)).adjoint().eval(), q);
  EXPECT_EQ(stats_of([&] { p = offload((scale * p * q).adjoint() * q); }).device_products, 2U);
  EXPECT_TRUE(same(p, expected));
}

TEST_F(Chains, KeepTheOrderThatWasWritten) {
  const MatrixXf huge = 1e30F * MatrixXf::Identity(n, n);
  const MatrixXf tiny = 1e-30F * MatrixXf::Identity(n, n);
  const Stats used = stats_of([&] {
    EXPECT_TRUE(MatrixXf(offload(huge * (huge * tiny))).allFinite());
    EXPECT_FALSE(MatrixXf(offload(huge * huge * tiny)).allFinite());
  });
  EXPECT_EQ(used.device_products, 4U);
}

TEST_F(Chains, ThatDoNotFitRunProductByProduct) {
  use(Transfer::staged, 1 << 20);
  const MatrixXf tall = integers(8000, n, 1);
  EXPECT_GE(stats_of([&] { c = offload(tall * a * b); }).device_products, 2U);
  EXPECT_TRUE(same(c, by_loops(tall, by_loops(a, b))));
}

TEST_F(KeptMatrices, ServeTheirTransposesBlocksAndOtherThreads) {
  {
    const Kept kept = keep_on_device(a);
    EXPECT_TRUE(kept.is_on_device());
    EXPECT_TRUE(gives(by_loops(a, x), vector_bytes, [&] { c = offload(a * x); }));
    EXPECT_TRUE(gives(by_loops(b, a.transpose()), matrix_bytes, [&] { c = offload(b * a.transpose()); }));
    EXPECT_TRUE(gives(by_loops(a.row(5), a), 0, [&] { c = offload(a.row(5) * a); }));
    EXPECT_TRUE(gives(by_loops(a.block(1, 2, 9, 7), a.block(3, 0, 7, 5)), 0,
                      [&] { c = offload(a.block(1, 2, 9, 7) * a.block(3, 0, 7, 5)); }));
    EXPECT_TRUE(gives(by_loops(a.transpose(), by_loops(a, x)), vector_bytes,
                      [&] { std::thread([&] { c = offload(a.transpose() * (a * x)); }).join(); }));
  }
  EXPECT_TRUE(gives(by_loops(a, x), matrix_bytes + vector_bytes, [&] { c = offload(a * x); }));
}

TEST_F(KeptMatrices, FollowWhatEigenClWritesToThem) {
  const Kept kept = keep_on_device(a);
  const auto expect_current = [&] {
    EXPECT_TRUE(same(MatrixXf(offload(a.bottomRows(7) * b)), by_loops(a.bottomRows(7), b)));
    EXPECT_TRUE(same(MatrixXf(offload(a * b)), by_loops(a, b)));
    EXPECT_TRUE(gives(by_loops(a, x), vector_bytes, [&] { c = offload(a * x); }));
  };
  const std::string messages = stderr_of([&] {
    a = offload(a * b);
    expect_current();
    a.block(1, 1, 2, 2).noalias() += offload(b.topRows(2) * d.leftCols(2));
    expect_current();
    a = offload(b * d + d).transpose();
    expect_current();
    a.col(3).noalias() = offload(b * x + x);
    expect_current();
    a.col(3) += offload(DeviceMatrix<float>(b) * x);
    expect_current();
    a.col(3) = offload((b * d).col(5));
    expect_current();
    a(Eigen::seq(1, 3, 2), Eigen::seqN(0, n)) = offload(b.topRows(2) * d);
    expect_current();
    Options small_stays = on_device_or_cpu();
    small_stays.transfer = Transfer::staged;
    small_stays.threshold = n * n;
    configure(small_stays);
    expect_current();
    a.block(1, 1, 2, 2).noalias() = offload(b.topRows(2) * d.leftCols(2));
    expect_current();
  });
  EXPECT_EQ(messages, "");
}

TEST_F(KeptMatrices, FollowRefreshAndReportOtherChanges) {
  use(Transfer::mapped);
  Kept kept = keep_on_device(a);
  a(3, 5) += 1;
  kept.refresh();
  EXPECT_EQ(stderr_of([&] { c = offload(a * b); }), "");
  EXPECT_TRUE(same(c, by_loops(a, b)));
  a(5, 3) += 1;
  EXPECT_THAT(stderr_of([&] { c = offload(a * b); }), HasSubstr("call refresh()"));
  EXPECT_TRUE(same(c, by_loops(a, b)));
}

TEST_F(KeptMatrices, FollowTheirMatrixToNewStorage) {
  Kept kept = keep_on_device(a);
  MatrixXf other = b;
  a.swap(other);
  EXPECT_TRUE(gives(by_loops(other, x), matrix_bytes + vector_bytes, [&] { c = offload(other * x); }));
  other.resize(0, 0);
  kept.refresh();
  EXPECT_TRUE(gives(by_loops(b, x), vector_bytes, [&] { c = offload(a * x); }));
}

TEST_F(KeptMatrices, ThatAreSmallLeaveSmallProductsInlineUnderTheCostModel) {
  Options settings = on_device_or_cpu();
  settings.threshold.reset();
  configure(settings);
  Kept kept = keep_on_device(a);
  EXPECT_FALSE(kept.is_on_device());
  EXPECT_FALSE(detail::is_considered(8));
  a = integers(800, 800, 1);
  EXPECT_EQ(stats_of([&] { kept.refresh(); }).bytes_uploaded, 0U);
  EXPECT_TRUE(kept.is_on_device());
  EXPECT_TRUE(detail::is_considered(8));

  use(Transfer::staged);
  const VectorXf column = integers(800, 1, 2);
  const std::size_t column_bytes = 800 * sizeof(float);
  EXPECT_TRUE(gives(by_loops(a.topRows(9), column), 801 * column_bytes, [&] { c = offload(a.topRows(9) * column); }));
  EXPECT_TRUE(gives(by_loops(a, column), column_bytes, [&] { c = offload(a * column); }));
}

TEST_F(KeptMatrices, WithNoRoomOrNoDeviceChangeNothing) {
  use(Transfer::staged, 1 << 20);
  const MatrixXf tall = integers(8000, n, 1);
  const Kept kept = keep_on_device(tall);
  EXPECT_FALSE(kept.is_on_device());
  EXPECT_EQ(stats_of([&] { c = offload(tall * x); }).device_products, 1U);
  EXPECT_TRUE(same(c, by_loops(tall, x)));
  Options settings = on_device();
  settings.mode = Mode::cpu;
  configure(settings);
  EXPECT_FALSE(keep_on_device(a).is_on_device());
}

}  // namespace
}  // namespace eigen_cl::test
