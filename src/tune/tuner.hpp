// `eigen-cl tune`: climbs from the configs in force to faster ones, one scalar type and class after another.
#pragma once

#include <eigen_cl/options.hpp>

#include <ostream>
#include <vector>

#include "launch/kernel_config.hpp"

namespace eigen_cl::detail {

struct TuneSettings {
  std::vector<ScalarType> scalars;
  std::vector<KernelClass> classes;
  double seconds = 120;
  bool verbose = false;  // print every candidate
};

/// Writes each gain to the user's tuning file at once, so an interruption loses nothing. Throws Error.
void tune(const Options& options, const TuneSettings& settings, std::ostream& out);

}  // namespace eigen_cl::detail
