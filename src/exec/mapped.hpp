// Runs a product on a device that shares the host's memory. Operands are read where they lie, unless their strides
// or an overlap between them forbid it. C is written by the host, so that a failure cannot leave a tile half updated.
#pragma once

#include "exec/execution.hpp"
#include "exec/lanes.hpp"

namespace eigen_cl::detail {

/// The alignment that the lines of the product's tiles will have.
Index mapped_alignment(const HostProduct& product);

/// Throws Error. By then nothing uses the product's memory any more.
void run_mapped(const Execution& execution, const Context& context, Lane& lane, Crew& crew, Progress& progress);

}  // namespace eigen_cl::detail
