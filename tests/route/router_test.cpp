// The decision, with the real device against a mock CPU that is very slow or very fast.
#include "route/router.hpp"

#include <gmock/gmock.h>

#include <thread>

#include "support/devices.hpp"
#include "support/scratch.hpp"

namespace eigen_cl::detail {
namespace {

using testing::HasSubstr;

int probes = 0;

void slow_cpu(const Shape& shape, const void* /*a*/, const void* /*b*/, void* /*c*/, bool /*on_threads*/) {
  ++probes;
  std::this_thread::sleep_for(std::chrono::duration<double>(shape.multiply_adds() / 1e7));
}

void fast_cpu(const Shape& /*shape*/, const void* /*a*/, const void* /*b*/, void* /*c*/, bool /*on_threads*/) {
  ++probes;
}

Offer slow(Index side) { return {ScalarType::float32, {side, side, side}, {4, 1}, slow_cpu}; }
Offer fast(Index side) { return {ScalarType::float32, {side, side, side}, {16, 16, true}, fast_cpu}; }

class Routing : public testing::Test {
 protected:
  Route decide(Router& router, const Offer& offer) {
    const auto start = [&] {
      ++starts;
      return &engine;
    };
    return router.decide({offer}, start).value();
  }

  /// How many products of a new program stay on the CPU before the first that does not.
  int products_before_offloading(const Offer& offer) {
    Router router(options, folder.path());
    int count = 0;
    while (count < 1000000 && !decide(router, offer).on_device) ++count;
    return count;
  }

  const test::ScratchFolder folder;
  const Options options = device_options();
  Engine engine{real_kernels(), load_kernel_table(real_device(), options), options};
  int starts = 0;
};

TEST_F(Routing, NoticesASlowBlasBeforeItIsMeasured) {
  Router router(options, folder.path());
  Offer offer = slow(256);
  offer.build.uses_blas = true;
  const Route first = decide(router, offer);
  ASSERT_FALSE(first.on_device);
  {
    const Router::Occupation running(router, first);
    std::this_thread::sleep_for(std::chrono::milliseconds(1100));
  }
  // Nothing is corrected until the store has been read, so that a stored profile decides alone.
  const double guess = first.estimates->cpu_seconds;
  EXPECT_EQ(decide(router, offer).estimates->cpu_seconds, guess);
  double seconds_on_cpu = 0;
  while (seconds_on_cpu < 1 && !decide(router, offer).on_device) seconds_on_cpu += guess;
  EXPECT_LT(seconds_on_cpu, 0.06);
}

TEST_F(Routing, ExpectsARefusedSolveToTakeLongerThanItsProduct) {
  Router router(options, folder.path());
  Offer offer = slow(256);
  offer.build.uses_blas = true;
  offer.work_if_refused = 2;
  const Estimates estimates = decide(router, offer).estimates.value();
  EXPECT_EQ(estimates.guessed_seconds, 2 * estimates.cpu_seconds);
}

TEST_F(Routing, StartsNothingAndMeasuresNothingForAShortProgram) {
  Router router(options, folder.path());
  probes = 0;
  for (int product = 0; product < 20; ++product)
    EXPECT_THAT(decide(router, slow(512)).reason, HasSubstr("does not pay"));
  EXPECT_EQ(starts + probes, 0);
}

TEST_F(Routing, CountsTheProductItselfTowardsTheStart) { EXPECT_EQ(products_before_offloading(slow(4096)), 0); }

TEST_F(Routing, FollowsTheMeasuredSpeedOfEachBuildAfterWarmUp) {
  Router router(options, folder.path());
  router.waive_start();
  const Route offloaded = decide(router, slow(512));
  EXPECT_TRUE(offloaded.on_device);
  EXPECT_TRUE(offloaded.estimates.value().are_measured);
  EXPECT_FALSE(decide(router, fast(2048)).on_device);
  EXPECT_TRUE(router.preview({slow(512)}, engine).on_device);

  const Router::Occupation long_product(router, {true, "", Estimates{0, 1000}});
  EXPECT_THAT(decide(router, slow(512)).reason, HasSubstr("busy"));
}

TEST_F(Routing, MeasuresHowLongEigensThreadsWaitForEachOther) {
  Offer offer = fast(2048);
  offer.multiply_arrays = [](const Shape& shape, const void*, const void*, void*, bool /*on_threads*/) {
    const bool is_narrow_product = shape.n > 1 && shape.n < shape.k;
    if (is_narrow_product) std::this_thread::sleep_for(std::chrono::microseconds(10 * shape.k));
  };
  Router(options, folder.path()).preview({offer}, engine);
  offer.shape = {32, 64, 100000};
  offer.multiply_arrays = nullptr;  // the profile is stored
  const double seconds = Router(options, folder.path()).preview({offer}, engine).estimates.value().cpu_seconds;
  EXPECT_GT(seconds, 0.9);
}

TEST_F(Routing, RepeatsItselfFromAStoredProfileAndReplacesADamagedOne) {
  EXPECT_GT(products_before_offloading(slow(100)), 0);
  probes = 0;
  const int with_profile = products_before_offloading(slow(100));
  EXPECT_GT(with_profile, 0);
  EXPECT_EQ(products_before_offloading(slow(100)), with_profile);
  EXPECT_EQ(probes, 0);

  for (const auto& file : std::filesystem::directory_iterator(folder.path() / "profile")) {
    test::write_text(file, R"({"subject": "", "values": [0, 0, 0, 0, 0, 0]})");
  }
  EXPECT_EQ(products_before_offloading(slow(4096)), 0);
  EXPECT_GT(probes, 0);
}

}  // namespace
}  // namespace eigen_cl::detail
