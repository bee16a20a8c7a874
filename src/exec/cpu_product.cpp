#include "exec/cpu_product.hpp"

#include <vector>

#include "base/visit_scalar.hpp"
#include "plan/halves.hpp"
#include "plan/tiling.hpp"

namespace eigen_cl::detail {
namespace {

// Blocks keep the copies small, whatever the strides.
constexpr Index block_side = 1024;
constexpr Index elements_in_cache = 32 * block_side;
// A row-major operand is read in bands of this many rows.
constexpr Index rows_in_cache = 8;

template <class Scalar>
SumOf<Scalar> element_of(const View<const void>& view, Index row, Index col) {
  using Sum = SumOf<Scalar>;
  const auto stored = [&](Index index, bool conjugated) -> Sum {
    const auto value = static_cast<Sum>(static_cast<const Scalar*>(view.storage)[index]);
    return conjugated ? Eigen::numext::conj(value) : value;
  };
  const Structure& structure = view.structure;
  const Index above = col - row - structure.shift;
  if (structure.is_general() || (structure.half == Structure::Half::lower ? above < 0 : above > 0) ||
      (above == 0 && structure.diagonal == Structure::Diagonal::stored)) {
    return stored(view.index_of(row, col), view.conjugated);
  }
  if (above == 0) {
    return structure.diagonal == Structure::Diagonal::unit ? 1 : std::real(stored(view.index_of(row, col), false));
  }
  if (!structure.is_mirrored()) return 0;
  return stored(view.index_of(row + above, col - above),
                view.conjugated != (structure.rest == Structure::Rest::adjoint));
}

template <class Scalar>
void gather(const View<const void>& view, std::vector<SumOf<Scalar>>& values) {
  values.resize(as_size(view.size()));
  const auto fill = [&](Index band, const auto& element_at) {
    for (const Range rows : ranges(view.rows, band)) {
      for (Index col = 0; col < view.cols; ++col) {
        SumOf<Scalar>* const column = values.data() + col * view.rows;
        for (Index row = rows.start; row < rows.end(); ++row) column[row] = element_at(row, col);
      }
    }
  };
  if (!view.structure.is_general() || view.conjugated) {
    return fill(view.rows, [&](Index row, Index col) { return element_of<Scalar>(view, row, col); });
  }
  fill(is_column_major(view) ? view.rows : rows_in_cache, [view](Index row, Index col) {
    return static_cast<SumOf<Scalar>>(static_cast<const Scalar*>(view.storage)[view.index_of(row, col)]);
  });
}

template <class Scalar>
void multiply_block(const HostProduct& block, MultiplyArrays multiply_sums, bool on_threads) {
  using Sum = SumOf<Scalar>;
  const auto [m, n, k] = block.shape();
  std::vector<Sum> a, b, terms(as_size(m * n)), sums(terms.size());
  // A matrix that meets one vector is read once, so its copy should not leave the cache.
  for (const Range depth : ranges(k, n == 1 ? elements_in_cache / m : block_side)) {
    gather<Scalar>(block.a.block({0, m}, depth), a);
    gather<Scalar>(block.b.block(depth, {0, n}), b);
    multiply_sums({m, n, depth.size}, a.data(), b.data(), terms.data(), on_threads);
    for (std::size_t index = 0; index < sums.size(); ++index) sums[index] += terms[index];
  }
  const auto alpha = from_complex<Sum>(block.alpha);
  const auto beta = from_complex<Sum>(block.beta);
  for (Index col = 0; col < n; ++col) {
    const Range rows = stored_rows(block.c, {col, 1});
    for (Index row = rows.start; row < rows.end(); ++row) {
      Scalar& element = static_cast<Scalar*>(block.c.storage)[block.c.index_of(row, col)];
      const Sum old = beta == Sum(0) ? Sum(0) : beta * static_cast<Sum>(element);
      element = static_cast<Scalar>(alpha * sums[as_size(row + col * m)] + old);
    }
  }
}

/// Memory sets the pace of a matrix × vector product, so its blocks are long in the direction that the matrix is
/// stored.
Index block_height(const HostProduct& product) {
  if (product.c.cols > 1) return block_side;
  return is_column_major(product.a) ? 4 * block_side : block_side / 16;
}

}  // namespace

void multiply_on_cpu(const HostProduct& any_product, MultiplyArrays multiply_sums, bool on_threads) {
  const HostProduct product = normalised(any_product);
  for (const Range cols : ranges(product.c.cols, block_side)) {
    for (const Range rows : ranges(product.c.rows, block_height(product))) {
      const HostProduct block = product.part(rows, cols, {0, product.a.cols});
      if (stored_rows(block.c, {0, cols.size}).size == 0) continue;
      visit_scalar(product.scalar,
                   [&](auto zero) { multiply_block<decltype(zero)>(block, multiply_sums, on_threads); });
    }
  }
}

}  // namespace eigen_cl::detail
