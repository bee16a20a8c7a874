#include "runtime/settings.hpp"

#include <gmock/gmock.h>

#include <eigen_cl/error.hpp>

namespace eigen_cl::detail {
namespace {

ParsedOptions with(const std::string& name, const std::string& value) {
  return parse_options([&](const char* asked) { return asked == name ? std::optional(value) : std::nullopt; });
}

TEST(Settings, AreReadAsPeopleTypeThem) {
  EXPECT_EQ(with("EIGEN_CL_MODE", " Device\r\n").options.mode, Mode::device);
  EXPECT_EQ(with("EIGEN_CL_KERNELS", "PORTABLE").options.kernels, Kernels::portable);
  EXPECT_EQ(with("EIGEN_CL_TRANSFER", "mapped").options.transfer, Transfer::mapped);
  EXPECT_EQ(with("EIGEN_CL_THRESHOLD", "1e10").options.threshold, 10000000000U);
  EXPECT_EQ(with("EIGEN_CL_THREADS", "4 ").options.threads, 4U);
  EXPECT_TRUE(with("EIGEN_CL_LOG", "On").options.log);
  for (const char* size : {"1.5G", "1536 mb", "1536MiB", "1610612736"}) {
    EXPECT_EQ(with("EIGEN_CL_MEMORY_LIMIT", size).options.memory_limit, 1610612736U) << size;
  }
}

TEST(Settings, ThatAreBadNameTheVariableAndWhatItAccepts) {
  const std::vector<std::array<std::string, 3>> cases{{"EIGEN_CL_MODE", "gpu", "auto, device or cpu"},
                                                      {"EIGEN_CL_THRESHOLD", "-1", "whole number"},
                                                      {"EIGEN_CL_THRESHOLD", "1,000", "whole number"},
                                                      {"EIGEN_CL_THRESHOLD", "nan", "whole number"},
                                                      {"EIGEN_CL_MEMORY_LIMIT", "512", "at least 1M"},
                                                      {"EIGEN_CL_MEMORY_LIMIT", "1e30G", "K, M or G"},
                                                      {"EIGEN_CL_THREADS", "0", "from 1"},
                                                      {"EIGEN_CL_LOG", "2", "1 or 0"}};
  for (const auto& [name, value, accepted] : cases) {
    using testing::HasSubstr;
    EXPECT_THAT(with(name, value).complaints,
                testing::ElementsAre(testing::AllOf(HasSubstr(name), HasSubstr(value), HasSubstr(accepted))));
  }
}

TEST(Settings, InCodeAreValidated) {
  Options options;
  options.threads = 0;
  EXPECT_THROW(validate(options), Error);
  options = {};
  options.memory_limit = 1000;
  EXPECT_THROW(validate(options), Error);
}

}  // namespace
}  // namespace eigen_cl::detail
