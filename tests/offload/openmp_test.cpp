// A program built with OpenMP lends its threads to the transfers.
#include "support/offload.hpp"
#include "support/shim.hpp"

namespace eigen_cl::test {
namespace {

class OpenMp : public testing::Test {
 protected:
  void SetUp() override {
    Options settings = on_device();
    settings.transfer = Transfer::staged;
    configure(settings);
    Eigen::setNbThreads(4);
  }
};

TEST_F(OpenMp, ThreadsCopyTheOperands) { EXPECT_TRUE(multiplies_on_device(2000, 1000, 16)); }

TEST_F(OpenMp, ThreadsMayEachOffload) {
  const Stats used = stats_of([] {
#pragma omp parallel for num_threads(4)
    for (unsigned seed = 0; seed < 8; ++seed) multiplies_on_device(600, 600, 16, seed);
  });
  EXPECT_EQ(used.device_products, 8U);
}

TEST_F(OpenMp, RegionLetsAFailureOut) {
  ASSERT_TRUE(multiplies_on_device(1000, 1000, 16));
  shim.fail(3);
  EXPECT_THROW(multiplies_on_device(1000, 1000, 16), Error);
  EXPECT_TRUE(multiplies_on_device(1000, 1000, 16));
}

}  // namespace
}  // namespace eigen_cl::test
