// Moves blocks between the user's matrices and memory that the device can reach, on all the crew's threads.
#pragma once

#include <eigen_cl/detail/product.hpp>

#include <memory>
#include <vector>

#include "exec/crew.hpp"

namespace eigen_cl::detail {

struct Region {
  Range rows, cols;
};

/// Cuts a column-major matrix with the given pitch into consecutive stretches of at most `most_elements`.
std::vector<Region> stretches(Index rows, Index cols, Index pitch, Index most_elements);

/// Starts copying `from` into columns that are `pitch` elements apart.
std::unique_ptr<Crew::Job> start_packing(Crew& crew, ScalarType scalar, const View<const void>& from, void* to,
                                         Index pitch);

/// Starts c = sums + beta · c, where the sums are columns of the product's sum type, `pitch` elements apart.
std::unique_ptr<Crew::Job> start_committing(Crew& crew, const HostProduct& product, const void* sums, Index pitch);

/// If C is new memory that the product will overwrite, faults its pages in, which is much faster in bulk.
void prefault(Crew& crew, const HostProduct& product);

}  // namespace eigen_cl::detail
