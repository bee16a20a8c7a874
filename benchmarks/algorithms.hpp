// Plain Eigen code for the transparent study. One source is built into two libraries, with and without the hooks.
#pragma once

#include <eigen_cl/detail/export.hpp>

#include <cstddef>
#include <functional>
#include <memory>
#include <string>
#include <vector>

namespace eigen_cl::bench {

struct Algorithm {
  std::string name;
  std::ptrdiff_t large_size = 0;
  double target = 0;  // the speed-up at that size
  /// Either library's data suits both. They are timed on the same, since where it lies in memory changes the time.
  std::shared_ptr<void> (*make_data)(std::ptrdiff_t size, unsigned seed) = nullptr;
  /// Returns a few elements of its result.
  std::function<std::vector<double>(void* data)> run;
};

EIGEN_CL_EXPORT std::vector<Algorithm> algorithms_with_hooks();
EIGEN_CL_EXPORT std::vector<Algorithm> algorithms_without_hooks();

}  // namespace eigen_cl::bench
