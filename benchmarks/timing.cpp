#include "timing.hpp"

#include <eigen_cl/error.hpp>

#include <algorithm>
#include <cstring>

#include "base/numbers.hpp"
#include "base/scalar.hpp"
#include "base/stopwatch.hpp"

namespace eigen_cl::bench {

Operands operands_for(const Case& test, std::uint64_t seed) {
  const auto [m, n, k] = test.shape;
  return {HostArray::random(test.scalar, m * k, seed), HostArray::random(test.scalar, k * n, seed + 1),
          HostArray(test.scalar, m * n)};
}

ProductErrors errors_of(const Case& test, const Attempt& attempt, Operands& operands) {
  constexpr Index samples = 200;
  const auto [m, n, k] = test.shape;
  std::memset(operands.c.data(), 0xff, as_size(m * n * info(test.scalar).bytes));
  attempt.run();
  attempt.collect();
  return measure_errors(
      {test.scalar, 1, dense_view<const void>(operands.a.data(), m, k, test.a_transposed),
       dense_view<const void>(operands.b.data(), k, n, test.b_transposed), 0, dense_view(operands.c.data(), m, n)},
      samples);
}

void expect_right(const Case& test, const Attempt& attempt, Operands& operands) {
  if (!errors_of(test, attempt, operands).is_rounding_only()) throw Error("WRONG RESULT for " + test.describe());
}

void use_mode(Mode mode, std::optional<std::uint64_t> memory_limit) {
  Options settings = options();
  settings.mode = mode;
  settings.memory_limit = memory_limit;
  configure(settings);
}

std::vector<double> time_in_turns(const std::vector<Attempt>& attempts, int rounds, double round_seconds) {
  std::vector<std::vector<double>> times(attempts.size());
  for (int round = 0; round < rounds; ++round) {
    for (std::size_t i = 0; i < attempts.size(); ++i) {
      const Stopwatch turn;
      do {
        attempts[i].reset();
        const Stopwatch one;
        attempts[i].run();
        times[i].push_back(one.seconds());
      } while (turn.seconds() < round_seconds);
    }
  }
  std::vector<double> medians(times.size());
  std::ranges::transform(times, medians.begin(), median);
  return medians;
}

std::vector<double> time_against(const Attempt& ours, const Attempt& eigen, int rounds, double round_seconds) {
  const std::vector<double> seconds = time_in_turns({ours, eigen}, rounds, round_seconds);
  return seconds[0] > 1.05 * seconds[1] ? time_in_turns({ours, eigen}, 5 * rounds, round_seconds) : seconds;
}

std::vector<Measurement> measure(const Case& test, Operands& operands, const std::vector<Contender>& contenders) {
  std::vector<Attempt> attempts;
  std::vector<Measurement> results;
  for (const Contender& contender : contenders) {
    if (const std::optional<Attempt> attempt = contender.prepare(test, operands)) {
      attempts.push_back(*attempt);
      results.push_back({contender.name, 0, errors_of(test, *attempt, operands), attempt->note});
    }
  }
  const std::vector<double> seconds = time_in_turns(attempts, 3, 0.05);
  for (std::size_t i = 0; i < results.size(); ++i) results[i].seconds = seconds[i];
  return results;
}

}  // namespace eigen_cl::bench
