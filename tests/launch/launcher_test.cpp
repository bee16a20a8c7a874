// The launcher on the real device.
#include "launch/launcher.hpp"

#include <gmock/gmock.h>

#include "check/cases.hpp"
#include "launch/trial.hpp"
#include "support/devices.hpp"
#include "support/scratch.hpp"

namespace eigen_cl::detail {
namespace {

constexpr ScalarType f32 = ScalarType::float32;

ProductErrors errors_with(Launcher& launcher, const Shape& shape) {
  Trial trial = Trial::random(real_kernels()->context(), f32, shape);
  const DeviceProduct product = trial.product(shape, {});
  return trial.check(launcher.prepare(request_for(product)), product, 500);
}

TEST(Launcher, RunsThePortableKernelWhenTheTensorCoreOneCannotBeBuilt) {
  KernelTable table(real_device(), shipped_tuning(), {});
  KernelSpec unbuildable = KernelTable(hopper(), shipped_tuning(), {}).at(f32, KernelClass::tensor_large).value();
  unbuildable.config.stages = 8;  // more local memory than any device has
  table.at(f32, KernelClass::tensor_large) = table.at(f32, KernelClass::tensor_small) = unbuildable;
  Launcher launcher(real_kernels(), table);
  const std::string messages =
      test::stderr_of([&] { EXPECT_TRUE(errors_with(launcher, {2048, 1024, 512}).is_rounding_only()); });
  EXPECT_THAT(messages, testing::HasSubstr("so the portable one runs"));
}

TEST(Launcher, TakesTheSwitchesOfOtherVendors) {
  const Tuning switches = Tuning::parse(R"({"version": 1, "entries": [{"records": [{"parameters":
      {"mad": 1, "stagger": 1, "global_fence": 1, "stages": 2, "pad": 1, "paired_n": 2, "vector": 4,
       "tile_m": 32, "tile_n": 32, "tile_k": 8, "unroll_k": 2, "threads_m": 8, "threads_n": 8}}]}]})");
  Launcher launcher(real_kernels(), {real_device(), {}, switches});
  EXPECT_TRUE(errors_with(launcher, {301, 99, 35}).is_rounding_only());
}

TEST(Reference, NoticesAWrongElement) {
  const HostArray a = HostArray::random(f32, 64, 1);
  HostArray identity(f32, 64);
  for (Index i = 0; i < 64; i += 9) identity.set(i, 1);
  HostArray c = a;
  const Reference reference({f32, 1, dense_view(a.data(), 8, 8), dense_view<const void>(identity.data(), 8, 8), 0,
                             dense_view(c.data(), 8, 8)},
                            64);
  EXPECT_TRUE(meets(Demand::exact, reference.errors_of(dense_view(c.data(), 8, 8))));
  for (const double factor : {1 + 1e-5, double{NAN}}) {
    c.set(10, a.get(10) * factor);
    for (const Demand demand : {Demand::exact, Demand::rounding_only, Demand::no_worse_than_fma}) {
      EXPECT_FALSE(meets(demand, reference.errors_of(dense_view(c.data(), 8, 8))));
    }
  }
}

}  // namespace
}  // namespace eigen_cl::detail
