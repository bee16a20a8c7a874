// The eigen-cl command, as users run it.
#include <gmock/gmock.h>
#include <sys/wait.h>

#include <array>
#include <cstdio>

#include "base/files.hpp"
#include "launch/tuning.hpp"
#include "support/scratch.hpp"

namespace eigen_cl::detail {
namespace {

using testing::AllOf;
using testing::HasSubstr;

class Command : public testing::Test {
 protected:
  /// Returns its output. `before` goes in front of the command, for variables.
  static std::string run(const std::string& before, const std::string& arguments, int expected_status) {
    std::FILE* const pipe = popen((before + " eigen-cl " + arguments + " 2>&1").c_str(), "r");
    std::string output;
    for (std::array<char, 256> line{}; std::fgets(line.data(), line.size(), pipe) != nullptr;) output += line.data();
    const int status = pclose(pipe);
    EXPECT_EQ(WEXITSTATUS(status), expected_status) << output;
    return output;
  }

  /// A kernel with one work-item, which is easy to beat.
  void write_poor_tuning() const {
    test::write_text(file, R"({"version": 1, "entries": [{"records": [{"parameters": {"tile_m": 1, "tile_n": 1,
        "tile_k": 1, "threads_m": 1, "threads_n": 1, "vector": 1, "unroll_k": 1, "paired_n": 1, "stages": 1}}]}]})");
  }

  const test::ScratchFolder folder;
  const std::filesystem::path file = user_tuning_file(folder.path());
  const std::string own_cache = "EIGEN_CL_CACHE_DIR='" + folder.path().string() + "'";
};

TEST_F(Command, InfoNamesTheChosenDeviceOrTheMend) {
  EXPECT_THAT(run("EIGEN_CL_DEVICE=0", "info", 0), AllOf(HasSubstr("Chosen: 0"), HasSubstr("Tuning:")));
  EXPECT_THAT(run("EIGEN_CL_DEVICE=absent", "info", 1),
              AllOf(HasSubstr("Chosen: none"), HasSubstr("Set EIGEN_CL_DEVICE")));
}

TEST_F(Command, NamesWhatItAccepts) { EXPECT_THAT(run("", "check --scalar int", 1), HasSubstr("complex-float")); }

TEST_F(Command, CheckPassesTheAccuracyCases) {
  EXPECT_THAT(run("", "check --depth 1024", 0), testing::ContainsRegex("\n[0-9]{3,} passed, 0 failed"));
}

TEST_F(Command, TuneKeepsItsGainsWhenInterrupted) {
  write_poor_tuning();
  // Stops the tuner as soon as it has saved something.
  const std::string interrupt =
      " & until grep -q small '" + file.string() + "' || ! kill -0 $!; do sleep 0.1; done; kill $!";
  EXPECT_THAT(run(own_cache, "tune --scalar Float --class small --seconds 200" + interrupt, 0),
              HasSubstr("[1/1] float small"));
  EXPECT_EQ(read_tuning(file).entries.size(), 2U);
  EXPECT_THAT(run(own_cache + " EIGEN_CL_MODE=device", "info", 0),
              testing::ContainsRegex("your entry for .*measured on"));
}

TEST_F(Command, TuneEndsWithItsBudget) {
  write_poor_tuning();
  EXPECT_THAT(run(own_cache, "tune --scalar float --class small --seconds 3", 0),
              AllOf(HasSubstr("GFLOP/s"), HasSubstr(file.string())));
}

TEST_F(Command, TuneLeavesADamagedFileAlone) {
  test::write_text(file, "{ damaged");
  EXPECT_THAT(run(own_cache, "tune", 1), HasSubstr("Mend or delete it"));
  EXPECT_EQ(read_file(file), "{ damaged");
}

}  // namespace
}  // namespace eigen_cl::detail
