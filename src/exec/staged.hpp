// Runs a product on a device with memory of its own. Copying ordinary memory is the bottleneck, so the crew packs it
// into a pinned ring while the link, the kernels and the way back all work on earlier parts.
#pragma once

#include "exec/execution.hpp"
#include "exec/lanes.hpp"

namespace eigen_cl::detail {

/// Throws Error. By then nothing uses the product's memory any more.
void run_staged(const Execution& execution, Lane& lane, Crew& crew, Progress& progress);

}  // namespace eigen_cl::detail
