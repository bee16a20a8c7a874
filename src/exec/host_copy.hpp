// Moves blocks between the user's matrices and memory that the device can reach, on all the crew's threads.
#pragma once

#include <eigen_cl/detail/product.hpp>

#include <memory>
#include <vector>

#include "base/scalar.hpp"
#include "exec/crew.hpp"

namespace eigen_cl::detail {

struct Region {
  Range rows, cols;
};

/// A host matrix that is to become c = incoming + beta · c.
struct Result {
  ScalarType scalar = ScalarType::float32;
  View<void> c = {};
  std::complex<double> beta = 0;
  bool takes_sums = false;  // what comes in has the type of the sums, not C's

  [[nodiscard]] Index incoming_bytes() const { return takes_sums ? sum_bytes(scalar) : info(scalar).bytes; }
  [[nodiscard]] Result part(const Region& region) const {
    return {scalar, c.block(region.rows, region.cols), beta, takes_sums};
  }
};

inline Result result_of(const HostProduct& product) { return {product.scalar, product.c, product.beta, true}; }

/// Cuts a column-major matrix with the given pitch into consecutive stretches of at most `most_elements`.
std::vector<Region> stretches(Index rows, Index cols, Index pitch, Index most_elements);

/// Starts copying `from` into columns that are `pitch` elements apart.
std::unique_ptr<Crew::Job> start_packing(Crew& crew, ScalarType scalar, const View<const void>& from, void* to,
                                         Index pitch);

/// Starts writing the result from columns that are `pitch` elements apart.
std::unique_ptr<Crew::Job> start_committing(Crew& crew, const Result& result, const void* incoming, Index pitch);

bool is_finite(Crew& crew, ScalarType scalar, const View<const void>& view);

/// If the result is new memory that will be overwritten, faults its pages in, which is much faster in bulk.
void prefault(Crew& crew, const Result& result);

}  // namespace eigen_cl::detail
