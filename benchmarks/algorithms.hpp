// Plain Eigen code for the transparent study. One source is built into two libraries, with and without the hooks.
#pragma once

#include <eigen_cl/detail/export.hpp>

#include <cstddef>
#include <functional>
#include <string>
#include <vector>

namespace eigen_cl::bench {

struct Algorithm {
  std::string name;
  std::ptrdiff_t large_size = 0;
  double target = 0;  // the speed-up at that size
  /// Makes the data, the same for each seed and size. The function that it returns is timed, and gives a few elements
  /// of its result.
  std::function<std::function<std::vector<double>()>(std::ptrdiff_t size, unsigned seed)> prepare;
};

EIGEN_CL_EXPORT std::vector<Algorithm> algorithms_with_hooks();
EIGEN_CL_EXPORT std::vector<Algorithm> algorithms_without_hooks();

}  // namespace eigen_cl::bench
