// Runs a product's tiles through the pipeline.
#pragma once

#include "exec/execution.hpp"
#include "exec/lanes.hpp"

namespace eigen_cl::detail {

/// Throws Error. By then nothing uses the product's memory any more.
void run_staged(const Execution& execution, Lane& lane, Crew& crew, Progress& progress);

}  // namespace eigen_cl::detail
