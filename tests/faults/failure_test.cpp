// Whichever OpenCL call fails, the result is right or an exception says what happened.
#include "support/offload.hpp"
#include "support/scratch.hpp"
#include "support/shim.hpp"

namespace eigen_cl::test {
namespace {

constexpr long for_ever = 1L << 40;

std::uint64_t lines_in(const std::string& text) {
  return static_cast<std::uint64_t>(std::count(text.begin(), text.end(), '\n'));
}

class Failures : public testing::TestWithParam<Transfer> {
 protected:
  static Options tiled(Options settings) {
    settings.transfer = GetParam();
    settings.memory_limit = 1 << 20;
    return settings;
  }

  void TearDown() override { shim.stop_failing(); }

  /// Fails the first call of `assign`, then the second, and so on until it gets through.
  template <class Assign>
  void sweep(const MatrixXf& expected, long failing_calls, const Assign& assign) {
    const Options settings = tiled(on_device_or_cpu());
    configure(settings);
    assign();  // builds the kernels
    long partly_done = 0;
    for (long nth = 1;; ++nth) {
      configure(settings);
      c = old;
      Stats used;
      shim.fail(nth, failing_calls);
      const std::string messages = stderr_of([&] { used = stats_of(assign); });
      shim.stop_failing();
      ASSERT_TRUE(same(c, expected)) << "call " << nth << ": " << messages;
      if (shim.failed_function == nullptr) break;
      // Boost.Compute does without the answers to some queries.
      ASSERT_EQ(used.device_failures + used.device_products, 1U) << shim.failed_function << ", call " << nth;
      ASSERT_EQ(lines_in(messages), used.device_failures) << messages;
      partly_done +=
          used.bytes_downloaded > 0 && used.bytes_downloaded < sizeof(float) * static_cast<std::size_t>(c.size()) ? 1
                                                                                                                  : 0;
    }
    EXPECT_GT(partly_done, 0);
  }

  const MatrixXf a = integers(512, 8, 1);
  const MatrixXf b = integers(8, 512, 2);
  const MatrixXf old = integers(512, 512, 3);
  MatrixXf c = old;
};

TEST_P(Failures, AddATiledProductExactlyOnce) {
  sweep(old + 2 * by_loops(a, b), 1, [&] { c += offload((a + a) * b); });
}

TEST_P(Failures, LeaveAnAliasedAssignmentRightWhenTheDeviceIsLost) {
  sweep(by_loops(old.leftCols(8), b), for_ever, [&] { c = offload(c.leftCols(8) * b); });
}

TEST_P(Failures, AddATriangularResultExactlyOnce) {
  MatrixXf expected = old;
  expected.triangularView<Eigen::Lower>() += by_loops(a, b);
  sweep(expected, 1, [&] { c.triangularView<Eigen::Lower>() += offload(a * b); });
}

TEST_P(Failures, AddBothTrianglesOfASelfAdjointOperandExactlyOnce) {
  const MatrixXf half = integers(512, 512, 4);
  const MatrixXf whole = half.selfadjointView<Eigen::Upper>();
  MatrixXf expected = old;
  expected.leftCols(8) += by_loops(whole, a);
  sweep(expected, 1, [&] { c.leftCols(8) += offload(half.selfadjointView<Eigen::Upper>() * a); });
}

TEST_P(Failures, AddAChainExactlyOnce) {
  Options settings = on_device_or_cpu();
  settings.transfer = GetParam();
  const MatrixXf wide = integers(8, 1100, 4);  // its result comes back in several chunks
  const MatrixXf expected = by_loops(a, by_loops(by_loops(b, a), wide)).array() + 1;
  for (long nth = 1; nth == 1 || shim.failed_function != nullptr; ++nth) {
    configure(settings);
    const Kept kept = keep_on_device(b);
    c.setOnes(512, 1100);
    shim.fail(nth, for_ever);
    const std::string messages = stderr_of([&] { c += offload(a * (b * a) * wide); });
    shim.stop_failing();
    ASSERT_TRUE(same(c, expected)) << "call " << nth << ": " << messages;
    ASSERT_LE(lines_in(messages), 1U) << messages;
  }
}

TEST_P(Failures, ThrowInDeviceModeAndNameTheCallTheErrorAndTheDevice) {
  configure(tiled(on_device()));
  const std::string device = device_name();
  c = offload(a * b);
  for (long nth = 1; nth <= 20; ++nth) {
    shim.fail(nth);
    try {
      c = offload(a * b);
      FAIL() << "call " << nth << " did not throw";
    } catch (const Error& error) {
      EXPECT_THAT(error.what(),
                  testing::AllOf(HasSubstr(shim.failed_function.load()), HasSubstr("-5"), HasSubstr(device)));
    }
  }
  EXPECT_TRUE(multiplies_on_device());
}

TEST_P(Failures, MakeTheLibraryGiveUpOnTheDeviceWithOneMessage) {
  configure(tiled(on_device_or_cpu()));
  ASSERT_TRUE(multiplies_on_device());
  shim.fail(1, for_ever);
  const std::string messages = stderr_of([] {
    for (int product = 0; product < 3; ++product) EXPECT_FALSE(multiplies_on_device());
  });
  EXPECT_EQ(lines_in(messages), 1U) << messages;
  const long calls = shim.calls;
  EXPECT_FALSE(multiplies_on_device());
  EXPECT_EQ(shim.calls, calls);
  EXPECT_THAT(explain(a * b), HasSubstr("keeps failing"));
}

INSTANTIATE_TEST_SUITE_P(, Failures, testing::Values(Transfer::staged, Transfer::mapped),
                         [](const auto& each) { return each.param == Transfer::staged ? "Staged" : "Mapped"; });

TEST(StartFailures, LeaveTheResultRight) {
  Options settings = on_device_or_cpu();
  long on_cpu = 0;
  // Discovery, the context, loading kernels, and on Hopper their check.
  for (long nth = 1; nth == 1 || shim.failed_function != nullptr; ++nth) {
    settings.device += ' ';  // a new name starts the device again
    configure(settings);
    shim.fail(nth);
    const std::string messages = stderr_of([&] { on_cpu += multiplies_on_device() ? 0 : 1; });
    shim.stop_failing();
    ASSERT_LE(lines_in(messages), 1U) << messages;
  }
  EXPECT_GT(on_cpu, 20);
}

}  // namespace
}  // namespace eigen_cl::test
