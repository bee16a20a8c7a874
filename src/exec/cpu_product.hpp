// Any product on the CPU, through the one plain routine that each front end lends to the library.
#pragma once

#include <eigen_cl/detail/backend.hpp>

namespace eigen_cl::detail {

/// `multiply_sums` works on the type in which the product is added up.
void multiply_on_cpu(const HostProduct& product, MultiplyArrays multiply_sums, bool on_threads);

}  // namespace eigen_cl::detail
