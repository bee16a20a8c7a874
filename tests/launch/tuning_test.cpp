#include "launch/tuning.hpp"

#include <gmock/gmock.h>

#include "base/files.hpp"
#include "base/text.hpp"
#include "support/devices.hpp"
#include "support/scratch.hpp"

namespace eigen_cl::detail {
namespace {

using testing::HasSubstr;

std::string entry(const std::string& scope, const std::string& parameters) {
  return text('{', scope, R"("records": [{"classes": ["gemv"], "parameters": {)", parameters, "}}]}");
}

std::string file_with(const std::string& entries) { return text(R"({"version": 1, "entries": [)", entries, "]}"); }

KernelConfig gemv_config(const KernelTable& table) {
  return table.at(ScalarType::float32, KernelClass::gemv).value().config;
}

TEST(Tuning, PrefersTheUserThenDeviceArchitectureVendorAndDefault) {
  const std::vector<std::string> scopes{R"("device": " nvidia h200",)", R"("architecture": "sm_90",)",
                                        R"("vendor": "NVIDIA",)", ""};
  std::string entries = entry(R"("device": "another",)", R"("groups_per_unit": 32)");
  for (std::size_t rank = scopes.size(); rank-- > 0;) {
    entries = entry(scopes[rank], text(R"("groups_per_unit": )", 1U << rank)) + ',' + entries;
    EXPECT_EQ(gemv_config({hopper(), Tuning::parse(file_with(entries)), {}}).groups_per_unit, 1 << rank);
  }
  const Tuning user = Tuning::parse(file_with(entry("", R"("groups_per_unit": 64)")));
  EXPECT_EQ(gemv_config({hopper(), Tuning::parse(file_with(entries)), user}).groups_per_unit, 64);
}

TEST(Tuning, GivesVendorsTheirSwitchesAndSaysTheyAreUnmeasured) {
  DeviceInfo device = some_gpu();
  device.vendor = "amd";
  const KernelTable amd(device, shipped_tuning(), {});
  EXPECT_EQ(gemv_config(amd).mad + gemv_config(amd).stagger, 2);
  EXPECT_THAT(amd.origin(), HasSubstr("unmeasured"));
  device.vendor = "arm";
  EXPECT_EQ(gemv_config({device, shipped_tuning(), {}}).global_fence, 1);
  EXPECT_THAT(KernelTable(hopper(), shipped_tuning(), {}).origin(), HasSubstr("measured on"));
}

TEST(Tuning, KeepsOtherDevicesThroughARoundTrip) {
  Tuning user = Tuning::parse(file_with(entry(R"("device": "Some GPU",)", R"("groups_per_unit": 32)")));
  KernelSpec spec = KernelTable(hopper(), shipped_tuning(), {}).at(ScalarType::float32, KernelClass::gemv).value();
  for (const int groups : {1, 2}) {
    spec.config.groups_per_unit = groups;
    user.record(hopper(), spec);
  }
  user = Tuning::parse("\xEF\xBB\xBF" + user.to_json() + "\r\n");
  EXPECT_EQ(user.entries.back().records.size(), 1U);
  EXPECT_EQ(gemv_config({hopper(), shipped_tuning(), user}).groups_per_unit, 2);
  EXPECT_EQ(gemv_config({some_gpu(), shipped_tuning(), user}).groups_per_unit, 32);
}

TEST(Tuning, ReportsADamagedFileOnceAndLeavesItAlone) {
  const std::vector<std::pair<std::string, std::string>> causes{
      {"", "end of input"},
      {R"({"version": 1, "entr)", "line 1"},
      {R"({"version": 2})", "version is 2"},
      {file_with(entry("", R"("tile_m": 48)")), "tile_m is 48"},
      {file_with(entry("", R"("tile": 8)")), "no parameter \"tile\""},
      {std::string(100000, '['), "nested too deeply"},
      {std::string(5 * mib, ' '), "larger than 4 MiB"}};
  const test::ScratchFolder folder;
  const std::filesystem::path file = user_tuning_file(folder.path());
  Options options;
  options.cache_dir = folder.path();
  for (const auto& [content, cause] : causes) {
    test::write_text(file, content);
    const std::string message =
        test::stderr_of([&] { EXPECT_THAT(load_kernel_table(hopper(), options).origin(), HasSubstr("shipped")); });
    EXPECT_THAT(message, testing::AllOf(HasSubstr(file.string()), HasSubstr(cause)));
    EXPECT_EQ(std::count(message.begin(), message.end(), '\n'), 1);
    EXPECT_TRUE(read_file(file) == content);
  }
}

TEST(Tuning, DropsTensorCoresWhenPortableKernelsAreForced) {
  const test::ScratchFolder folder;
  Options options;
  options.cache_dir = folder.path();
  EXPECT_TRUE(load_kernel_table(hopper(), options).at(ScalarType::float64, KernelClass::tensor_large));
  options.kernels = Kernels::portable;
  EXPECT_FALSE(load_kernel_table(hopper(), options).at(ScalarType::float64, KernelClass::tensor_large));
}

}  // namespace
}  // namespace eigen_cl::detail
