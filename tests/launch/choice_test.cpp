#include "launch/choice.hpp"

#include <gtest/gtest.h>

#include <random>

#include "base/text.hpp"
#include "support/devices.hpp"
#include "tune/search_space.hpp"

namespace eigen_cl::detail {
namespace {

Choice choice_on(const DeviceInfo& device, const Shape& shape, ScalarType scalar = ScalarType::float32) {
  return choose({device, shipped_tuning(), {}}, {scalar, shape, {false, true, 16}}, device);
}

TEST(Choice, SuitsTheShape) {
  EXPECT_EQ(choice_on(hopper(), {4096, 4096, 4096}).spec.family(), Family::hopper_wgmma);
  EXPECT_EQ(choice_on(hopper(), {4096, 4096, 4096}, ScalarType::float64).spec.family(), Family::hopper_mma);
  EXPECT_EQ(choice_on(some_gpu(), {4096, 4096, 4096}).spec.kernel_class, KernelClass::large);
  EXPECT_EQ(choice_on(hopper(), {96, 96, 96}).spec.kernel_class, KernelClass::small);
  EXPECT_EQ(choice_on(hopper(), {4096, 1, 4096}).spec.kernel_class, KernelClass::gemv);
}

TEST(Choice, KeepsShortFloatSumsOffTheTensorCores) {
  EXPECT_EQ(choice_on(hopper(), {8192, 8192, 255}).spec.family(), Family::gemm);
}

TEST(Choice, SplitsTheDepthOfNarrowProducts) {
  EXPECT_GT(choice_on(hopper(), {256, 256, 262144}).slices(262144), 16);
  EXPECT_GT(choice_on(hopper(), {128, 1, 1000000}).slices(1000000), 16);
  EXPECT_EQ(choice_on(hopper(), {4096, 4096, 4096}).slices(4096), 1);
}

TEST(Choice, CutsAHugeProductOnASlowDeviceIntoShortLaunches) {
  DeviceInfo slow = some_gpu();
  slow.compute_units = 2;
  slow.clock_mhz = 500;
  EXPECT_LT(choice_on(slow, {30000, 30000, 30000}).piece.multiply_adds(), 4e9);
}

TEST(Choice, StaysWithinTheWorkspaceAnd32BitsForRandomShapes) {
  std::mt19937 engine(1);
  const KernelTable table(hopper(), shipped_tuning(), {});
  const auto up_to = [&](double bits) {
    return std::lround(std::exp2(std::uniform_real_distribution<>(0, bits)(engine)));
  };
  for (int round = 0; round < 2000; ++round) {
    const Request request{all_scalars[engine() % 6].type, {up_to(22), up_to(22), up_to(33)}, {}, true, kib + up_to(32)};
    const Choice choice = choose(table, request, hopper());
    ASSERT_LE(choice.workspace().bytes, request.workspace_limit) << request.shape;
    ASSERT_LT(std::max(choice.piece.m * choice.piece.n, choice.piece.k), 2 * gib) << request.shape;
  }
}

TEST(Configs, ShrinkToFitSmallDevices) {
  for (const Index group_size : {1, 32, 256}) {
    DeviceInfo device = some_gpu();
    device.max_group_size = group_size;
    device.local_memory = 16 * kib;
    const KernelTable table(device, shipped_tuning(), {});
    for (const ScalarInfo& scalar : all_scalars) {
      for (const KernelClass kernel_class : {KernelClass::large, KernelClass::gemv, KernelClass::gemv_transposed}) {
        const std::optional<KernelSpec>& spec = table.at(scalar.type, kernel_class);
        ASSERT_TRUE(spec) << scalar.name << ' ' << name_of(kernel_class) << ' ' << group_size;
        EXPECT_LE(spec->threads(), group_size);
      }
    }
  }
}

TEST(Configs, HaveNeighboursThatFit) {
  const KernelTable table(hopper(), shipped_tuning(), {});
  for (const auto& [kernel_class, name] : all_classes) {
    const std::vector<KernelSpec> neighbours =
        neighbours_of(table.at(ScalarType::float64, kernel_class).value(), hopper());
    EXPECT_FALSE(neighbours.empty()) << name;
    for (const KernelSpec& spec : neighbours) EXPECT_FALSE(misfit(spec, hopper())) << spec.describe();
  }
}

}  // namespace
}  // namespace eigen_cl::detail
