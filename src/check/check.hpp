// `eigen-cl check`: runs the accuracy cases on each kernel family that a device would use.
#pragma once

#include <ostream>
#include <vector>

#include "launch/kernel_cache.hpp"
#include "launch/tuning.hpp"

namespace eigen_cl::detail {

struct CheckSettings {
  std::vector<ScalarType> scalars;
  Index deepest = 1000000;
  bool verbose = false;  // print the cases that pass too
};

struct CheckCounts {
  int passed = 0;
  int failed = 0;
};

CheckCounts check_accuracy(KernelCache& kernels, const KernelTable& table, const CheckSettings& settings,
                           std::ostream& out);

}  // namespace eigen_cl::detail
