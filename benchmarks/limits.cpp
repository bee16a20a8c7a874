// eigen_cl with little memory, many callers and a very large matrix.
#include <sys/resource.h>

#include <eigen_cl/runtime.hpp>

#include <future>

#include "base/numbers.hpp"
#include "studies.hpp"
#include "timing.hpp"

namespace eigen_cl::bench {
namespace {

Case float_case(const Shape& shape) { return {ScalarType::float32, shape, Form::assign, {}}; }

double checked_seconds(const Case& test, Operands& operands) {
  const Attempt attempt = prepare_offload(test, operands).value();
  expect_right(test, attempt, operands);
  return time_in_turns({attempt}, 3, 0.05)[0];
}

double peak_memory_mib() {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  return as_double(usage.ru_maxrss) / 1024;
}

void study_memory_limit(std::uint64_t seed, Report& report) {
  const Case test = float_case({16384, 16384, 16384});
  Operands operands = operands_for(test, seed);
  use_mode(Mode::device, gib);
  const double limited = checked_seconds(test, operands);
  use_mode(Mode::device);
  report.add_figure("float 16384^3: speed in 1 GiB / speed without a limit", checked_seconds(test, operands) / limited,
                    Bound::at_least, 0.6);
}

void study_huge_matrix(std::uint64_t seed, Report& report) {
  const Case test = float_case({50000, 16, 45000});
  Operands operands = operands_for(test, seed);
  report.add_figure("float 50000x16x45000, with over 2^31 elements in A: ms", 1e3 * checked_seconds(test, operands));
}

}  // namespace

void study_memory(std::uint64_t seed, Report& report) {
  const Case test = float_case({8192, 8192, 8192});
  Operands operands = operands_for(test, seed);
  const double before = peak_memory_mib();
  use_mode(Mode::device);
  checked_seconds(test, operands);
  report.add_figure("float 8192^3: extra host memory at its peak, driver included, MiB", peak_memory_mib() - before,
                    Bound::at_most, 256);
}

void study_callers(std::uint64_t seed, Report& report) {
  constexpr std::size_t callers = 8, products = 30;
  use_mode(Mode::device);
  const Case test = float_case({2048, 2048, 2048});
  std::vector<Operands> operands(callers, operands_for(test, seed));
  const auto multiply_often = [&](Operands& own) {
    const Attempt attempt = prepare_offload(test, own).value();
    for (std::size_t product = 0; product < products; ++product) attempt.run();
  };
  const auto on_threads = [&](std::launch policy) {
    return Attempt{[&, policy] {
      std::vector<std::future<void>> work(callers);
      for (std::size_t i = 0; i < callers; ++i) work[i] = std::async(policy, multiply_often, std::ref(operands[i]));
      for (std::future<void>& each : work) each.get();
    }};
  };
  expect_right(test, on_threads(std::launch::async), operands.back());
  const std::vector<double> seconds =
      time_in_turns({on_threads(std::launch::deferred), on_threads(std::launch::async)}, 5, 0);
  report.add_figure("float 2048^3: ms for each on one thread", 1e3 * seconds[0] / (callers * products));
  report.add_figure("float 2048^3: throughput of 8 threads / of one", seconds[0] / seconds[1], Bound::at_least, 1);
}

void study_limits(std::uint64_t seed, Report& report) {
  study_memory_limit(seed, report);
  study_huge_matrix(seed, report);
}

}  // namespace eigen_cl::bench
