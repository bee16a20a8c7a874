#pragma once

#include <eigen_cl/options.hpp>

#include <vector>

#include "contender.hpp"
#include "report.hpp"

namespace eigen_cl::bench {

/// Random, and large enough for the case.
Operands operands_for(const Case& test, std::uint64_t seed);

/// Runs the attempt once, into a C full of NaN.
ProductErrors errors_of(const Case& test, const Attempt& attempt, Operands& operands);

/// Throws Error if the attempt gives a wrong result.
void expect_right(const Case& test, const Attempt& attempt, Operands& operands);

/// Changes these two options, and leaves the others.
void use_mode(Mode mode, std::optional<std::uint64_t> memory_limit = std::nullopt);

/// The median time of each. They take turns, so that all meet the same clocks and temperatures.
std::vector<double> time_in_turns(const std::vector<Attempt>& attempts, int rounds, double round_seconds);

/// The same for two that should be level. The worst of many brief timings is mostly noise, so if ours looks 5% slower,
/// one that is five times as long replaces it.
std::vector<double> time_against(const Attempt& ours, const Attempt& eigen, int rounds, double round_seconds);

/// Checks and times those of the contenders that do the case.
std::vector<Measurement> measure(const Case& test, Operands& operands, const std::vector<Contender>& contenders);

}  // namespace eigen_cl::bench
