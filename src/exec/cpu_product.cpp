#include "exec/cpu_product.hpp"

#include <vector>

#include "base/visit_scalar.hpp"
#include "plan/halves.hpp"

namespace eigen_cl::detail {
namespace {

// Blocks keep the copies small, whatever the strides.
constexpr Index block_side = 1024;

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
  auto value = values.begin();
  for (Index col = 0; col < view.cols; ++col) {
    for (Index row = 0; row < view.rows; ++row) *value++ = element_of<Scalar>(view, row, col);
  }
}

template <class Scalar>
void multiply_block(const HostProduct& block, MultiplyArrays multiply_sums, bool on_threads) {
  using Sum = SumOf<Scalar>;
  const auto [m, n, k] = block.shape();
  std::vector<Sum> a, b, terms(as_size(m * n)), sums(terms.size());
  for (const Range depth : ranges(k, block_side)) {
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

}  // namespace

void multiply_on_cpu(const HostProduct& product, MultiplyArrays multiply_sums, bool on_threads) {
  for (const Range cols : ranges(product.c.cols, block_side)) {
    for (const Range rows : ranges(product.c.rows, block_side)) {
      const HostProduct block = product.part(rows, cols, {0, product.a.cols});
      if (stored_rows(block.c, {0, cols.size}).size == 0) continue;
      visit_scalar(product.scalar,
                   [&](auto zero) { multiply_block<decltype(zero)>(block, multiply_sums, on_threads); });
    }
  }
}

}  // namespace eigen_cl::detail
