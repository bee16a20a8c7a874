// The transparent mode beside the same source without it.
#include <eigen_cl/error.hpp>
#include <eigen_cl/runtime.hpp>

#include <algorithm>
#include <cmath>
#include <random>

#include "algorithms.hpp"
#include "base/text.hpp"
#include "studies.hpp"
#include "timing.hpp"

namespace eigen_cl::bench {
namespace {

/// The times with and without the hooks. Throws Error if their results differ.
std::vector<double> time_both(std::size_t algorithm, Index size, std::uint64_t seed, Report& report) {
  const std::array<Algorithm, 2> both{algorithms_with_hooks()[algorithm], algorithms_without_hooks()[algorithm]};
  const std::string& name = both[0].name;
  const std::shared_ptr<void> data = both[0].make_data(size, static_cast<unsigned>(seed));
  std::array<std::vector<double>, 2> results;
  const auto attempt = [&](std::size_t which) {
    return Attempt{[&, which] { results[which] = both[which].run(data.get()); }};
  };
  attempt(0).run();  // builds the kernels
  std::vector<double> seconds = size > 2048 ? time_in_turns({attempt(0), attempt(1)}, 1, 0.5)
                                            : time_against(attempt(0), attempt(1), size > 1024 ? 3 : 15, 0.005);
  const auto are_close = [](double a, double b) { return std::abs(a - b) <= 1e-4 * (1 + std::abs(b)); };
  if (!std::ranges::equal(results[0], results[1], are_close)) {
    throw Error(text("WRONG RESULT for ", name, ", n = ", size));
  }
  report.add_detail("transparent", {{"case", name}, {"n", size}, {"hooks", seconds[0]}, {"Eigen", seconds[1]}});
  return seconds;
}

/// The powers of two, and random sizes between them where the device starts to pay.
std::vector<Index> sizes_to_time(std::uint64_t seed) {
  constexpr Index parts = 3;
  std::mt19937_64 random(seed);
  std::vector<Index> sizes;
  for (Index power = 16; power <= 4096; power *= 2) {
    sizes.push_back(power);
    if (power < 128 || power > 1024) continue;
    std::uniform_int_distribution<Index> within_part(1, power / parts - 1);
    for (Index part = 0; part < parts; ++part) sizes.push_back(power + part * power / parts + within_part(random));
  }
  return sizes;
}

}  // namespace

void study_transparent(std::uint64_t seed, Report& report) {
  use_mode(Mode::automatic);
  warm_up();
  const std::vector<Algorithm> algorithms = algorithms_with_hooks();
  std::vector<double> product_seconds;
  for (std::size_t index = 0; index < algorithms.size(); ++index) {
    const Algorithm& algorithm = algorithms[index];
    const std::vector<double> seconds = time_both(index, algorithm.large_size, seed, report);
    report.add_figure(text(algorithm.name, ", n = ", algorithm.large_size, ", speed-up"), seconds[1] / seconds[0],
                      Bound::at_least, algorithm.target);
    if (index == 0) product_seconds = seconds;
  }
  const Index n = algorithms.front().large_size;
  const Case test{ScalarType::float32, {n, n, n}, Form::noalias, {}};
  Operands operands = operands_for(test, seed);
  const Attempt offloaded = *prepare_offload(test, operands);
  expect_right(test, offloaded, operands);
  report.add_figure("float product, time over offload()'s",
                    product_seconds[0] / time_in_turns({offloaded}, 3, 0.05)[0]);
}

void study_transparent_sizes(std::uint64_t seed, Report& report) {
  use_mode(Mode::automatic);
  warm_up();
  const std::vector<Algorithm> algorithms = algorithms_with_hooks();
  for (const Index size : sizes_to_time(seed)) {
    for (std::size_t index = 0; index < algorithms.size(); ++index) {
      const std::vector<double> seconds = time_both(index, size, seed, report);
      report.add_figure(text(algorithms[index].name, ", n = ", size, ", time over Eigen's"), seconds[0] / seconds[1],
                        Bound::at_most, 1.05);
    }
  }
}

}  // namespace eigen_cl::bench
