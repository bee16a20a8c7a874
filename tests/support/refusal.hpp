#pragma once

#include "support/offload.hpp"
#include "support/scratch.hpp"

namespace eigen_cl::test {

/// `multiply` has one product of under a million multiply-adds, which must be routed once, and to the CPU.
template <class Multiply>
void expect_refused_once(const Multiply& multiply) {
  Options settings = on_device_or_cpu();
  settings.threshold = 1'000'000;
  settings.log = true;
  configure(settings);
  EXPECT_THAT(stderr_of(multiply), testing::MatchesRegex("eigen_cl: cpu [^\n]*\n"));
}

}  // namespace eigen_cl::test
