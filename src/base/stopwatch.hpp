#pragma once

#include <algorithm>
#include <chrono>
#include <vector>

namespace eigen_cl::detail {

class Stopwatch {
 public:
  [[nodiscard]] double seconds() const {
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count();
  }

 private:
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

inline double median(std::vector<double> values) {
  std::ranges::sort(values);
  return values[values.size() / 2];
}

/// The median time of `work` over as many runs as fit in the budget, within the given bounds on their number.
template <class Work>
double median_seconds(const Work& work, double budget_seconds, std::size_t least_runs, std::size_t most_runs) {
  std::vector<double> times;
  for (const Stopwatch all;
       times.size() < least_runs || (times.size() < most_runs && all.seconds() < budget_seconds);) {
    const Stopwatch one;
    work();
    times.push_back(one.seconds());
  }
  return median(times);
}

}  // namespace eigen_cl::detail
