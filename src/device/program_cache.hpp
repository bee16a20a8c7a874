// Builds programs, and keeps their binaries on disk for later processes.
#pragma once

#include <filesystem>
#include <string>

#include "device/context.hpp"

namespace eigen_cl::detail {

struct ProgramRecipe {
  std::string source;
  std::string options;
  bool needs_sm_90a = false;  // the source has lines for that target, commented out with "//sm_90a "
};

/// With an empty or unusable folder it simply builds from source.
Program load_or_build(const Context& context, const ProgramRecipe& recipe, const std::filesystem::path& cache_folder);

}  // namespace eigen_cl::detail
