#include <gmock/gmock.h>

#include <map>
#include <random>

#include "base/text.hpp"
#include "plan/cost.hpp"
#include "plan/device_choice.hpp"
#include "plan/tiling.hpp"
#include "support/devices.hpp"

namespace eigen_cl::detail {
namespace {

constexpr ScalarType f32 = ScalarType::float32;

TEST(Tiles, CoverRandomProductsOnceWithinTheBudget) {
  std::mt19937 engine(1);
  const auto up_to = [&](double bits) {
    return std::lround(std::exp2(std::uniform_real_distribution<>(0, bits)(engine)));
  };
  for (int round = 0; round < 500; ++round) {
    const Shape shape{up_to(13), up_to(13), up_to(13)};
    const MemoryBudget budget{mib * up_to(10), mib * up_to(8)};
    const TilePlan plan = plan_tiles(normalised(product_of_shape(all_scalars[engine() % 6].type, shape)), budget,
                                     round % 2 == 0 ? Overlap::none : Overlap::transfers_with_kernels);
    ASSERT_LE(plan.bytes(), budget.bytes) << shape;
    ASSERT_LE(std::max({plan.a.bytes, plan.b.bytes, plan.c.bytes}), budget.largest_buffer) << shape;
    Index volume = 0;
    Index finished = 0;
    std::vector<std::pair<Index, Index>> in_a_slot(as_size(plan.a.count));
    for (const Step& step : plan.steps()) {
      const std::pair tile(step.rows.start, step.depth.start);
      if (step.loads_a) in_a_slot[as_size(step.a_slot)] = tile;
      ASSERT_EQ(in_a_slot[as_size(step.a_slot)], tile) << shape;
      volume += step.rows.size * step.cols.size * step.depth.size;
      finished += step.finishes_c ? step.rows.size * step.cols.size : 0;
    }
    ASSERT_EQ(volume, shape.m * shape.n * shape.k) << shape;
    ASSERT_EQ(finished, shape.m * shape.n) << shape;
  }
}

TEST(Tiles, ReachPastTwoToThe31Elements) {
  const Shape shape{65536, 8, 40000};
  const TilePlan plan =
      plan_tiles(normalised(product_of_shape(f32, shape)), {gib, 256 * mib}, Overlap::transfers_with_kernels);
  const Step last = plan.steps().back();
  EXPECT_EQ(last.rows.end() * last.depth.end(), shape.m * shape.k);
  EXPECT_GT(plan.traffic, 4 * 0x1p31);
}

TEST(Cost, GivesAPlainAndAThreadedBuildDifferentAnswers) {
  const auto device_wins = [](const Shape& shape, const CpuBuild& build) {
    return device_seconds({f32, shape, {}}, hopeful_rates()) <
           cpu_seconds({f32, shape, build}, typical_rates(f32, build, 16), 16);
  };
  const CpuBuild plain{4, 1, false};
  const CpuBuild threaded{16, 16, true};
  EXPECT_TRUE(device_wins({256, 256, 256}, plain));
  EXPECT_FALSE(device_wins({256, 256, 256}, threaded));
  EXPECT_FALSE(device_wins({8192, 8, 8192}, {16, 1, true, true}));  // a threaded BLAS outruns the link
  EXPECT_TRUE(device_wins({2048, 2048, 2048}, threaded));
}

TEST(Cost, ChargesOnlyTeamsThatWaitAsTheMeasuredOneDid) {
  const CpuBuild build{16, 16, true};
  CpuRates rates = typical_rates(f32, build, 16);
  rates.waiting_seconds_per_depth = rates.sharing_seconds_per_mib = 1;
  const auto is_charged = [&](Index threads, unsigned processors) {
    return cpu_seconds({f32, {32, threads * columns_per_thread, 1000}, build}, rates, processors) > 1;
  };
  EXPECT_FALSE(is_charged(1, 16));
  EXPECT_TRUE(is_charged(2, 16));
  EXPECT_FALSE(is_charged(4, 4));
  EXPECT_TRUE(is_charged(8, 4));
}

TEST(Cost, ChargesForGatheringThreadsThatEigenLeavesIdle) {
  const auto device_wins = [](const Shape& shape, int team_size) {
    Offer offer{ScalarType::float64, shape, {8, 1, true}};
    offer.team.size = team_size;
    return device_seconds(offer, hopeful_rates()) <
           cpu_seconds(offer, typical_rates(offer.scalar, offer.build, 16), 16);
  };
  EXPECT_TRUE(device_wins({156, 300, 144}, 1));
  EXPECT_FALSE(device_wins({156, 300, 144}, 16));
  EXPECT_TRUE(device_wins({512, 1024, 512}, 16));
  EXPECT_TRUE(device_wins({1024, 1, 1024}, 16));
}

TEST(Cost, RisesWhenLittleMemoryForcesRepeatedUploads) {
  DeviceRates tight = hopeful_rates();
  tight.budget = {mib, mib};
  EXPECT_GT(device_seconds({f32, {4096, 4096, 4096}, {}}, tight),
            3 * device_seconds({f32, {4096, 4096, 4096}, {}}, hopeful_rates()));
}

TEST(Cost, InterpolatesItsCurves) {
  const Curve curve{{1, 2, 3, 4, 8}};
  EXPECT_EQ(curve.seconds_for(1), 1);
  EXPECT_EQ(curve.seconds_for(18 * mib), 3.5);
  EXPECT_EQ(curve.seconds_for(gib), 32);
}

TEST(DeviceChoice, TakesTheBestGpuOrTheNamedDevice) {
  DeviceInfo cpu = hopper();
  cpu.name = "Some CPU";
  cpu.kind = DeviceKind::cpu;
  const auto choice_for = [&](const std::vector<DeviceInfo>& devices, const std::string& wanted,
                              Mode mode = Mode::automatic) {
    Options options;
    options.device = wanted;
    options.mode = mode;
    return choose_device(devices, options);
  };
  const std::vector<DeviceInfo> all{cpu, some_gpu(), hopper()};
  EXPECT_EQ(choice_for(all, "").index, 2U);
  EXPECT_EQ(choice_for(all, "0").index, 0U);
  EXPECT_EQ(choice_for(all, " some gpu ").index, 1U);
  EXPECT_EQ(choice_for(all, "200").index, 2U);
  EXPECT_THAT(choice_for(all, "7").reason, testing::HasSubstr("EIGEN_CL_DEVICE"));
  EXPECT_FALSE(choice_for({cpu}, "").index);
  EXPECT_EQ(choice_for({cpu}, "", Mode::device).index, 0U);
}

TEST(DeviceChoice, SharesTheDiscreteGpusAmongTheRanksOfAHost) {
  DeviceInfo integrated = some_gpu();
  integrated.shares_host_memory = true;
  const std::vector<DeviceInfo> all{integrated, hopper(), hopper()};
  for (const unsigned rank : {0U, 1U, 2U, 3U}) EXPECT_EQ(choose_device(all, {}, {rank, 4}).index, 1 + rank % 2);
  Options first;
  first.device = "1";
  EXPECT_EQ(choose_device(all, first, {1, 4}).index, 1U);
}

TEST(LocalRank, IsReadFromTheLaunchersVariables) {
  const auto rank_with = [](const std::map<std::string, std::string>& variables) {
    const LocalRank rank = local_rank(
        [&](const char* name) { return variables.count(name) > 0 ? std::optional(variables.at(name)) : std::nullopt; });
    return std::pair(rank.index, rank.count);
  };
  EXPECT_EQ(rank_with({}), std::pair(0U, 1U));
  EXPECT_EQ(rank_with({{"SLURM_LOCALID", "3"}, {"SLURM_STEP_TASKS_PER_NODE", "4(x2),3"}}), std::pair(3U, 4U));
  EXPECT_EQ(rank_with({{"SLURM_LOCALID", "0"}, {"MPI_LOCALRANKID", "1"}, {"MPI_LOCALNRANKS", "2"}}), std::pair(1U, 2U));
  EXPECT_EQ(rank_with({{"OMPI_COMM_WORLD_LOCAL_RANK", "2"}, {"OMPI_COMM_WORLD_LOCAL_SIZE", "0"}}), std::pair(2U, 1U));
}

TEST(LocalRank, TakesItsShareOfTheProcessors) {
  setenv("MPI_LOCALRANKID", "0", 1);
  setenv("MPI_LOCALNRANKS", "2", 1);
  const unsigned share = own_processor_count();
  unsetenv("MPI_LOCALRANKID");
  EXPECT_EQ(share, std::clamp(permitted_processors() / 2, 1U, usable_processors()));
  EXPECT_EQ(own_processor_count(), usable_processors());
}

}  // namespace
}  // namespace eigen_cl::detail
