// `eigen-cl info`: the devices, the chosen one, or why there is none and how to mend that.
#pragma once

#include <eigen_cl/options.hpp>

#include <ostream>

namespace eigen_cl::detail {

/// Returns whether a device is usable.
bool print_info(const Options& options, std::ostream& out);

}  // namespace eigen_cl::detail
