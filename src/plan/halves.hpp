// The geometry of triangular and self-adjoint views, and how their products come apart into simpler ones.
#pragma once

#include <eigen_cl/detail/product.hpp>

#include <algorithm>
#include <utility>

#include "base/numbers.hpp"

namespace eigen_cl::detail {

/// The rows in which any of these columns has an element that counts.
template <class Storage>
Range stored_rows(const View<Storage>& view, Range cols) {
  const Structure& structure = view.structure;
  const auto within = [&](Index row) { return std::clamp<Index>(row, 0, view.rows); };
  const Index first = structure.half == Structure::Half::lower ? within(cols.start - structure.shift) : 0;
  const Index end = structure.half == Structure::Half::upper ? within(cols.end() - structure.shift) : view.rows;
  return {first, end - first};
}

/// Roughly the share of a whole matrix's elements that count.
template <class Storage>
double stored_share(const View<Storage>& view) {
  if (view.structure.is_general()) return 1;
  const Index depth = view.structure.half == Structure::Half::lower ? view.rows : view.cols;
  const double side = as_double(std::min(view.rows, view.cols));
  return side * (as_double(depth) - (side - 1) / 2) / as_double(view.size());
}

template <class Storage>
View<Storage> as_general(View<Storage> view) {
  view.structure = {};
  return view;
}

template <class Storage>
bool has_structured_operand(const Product<Storage>& product) {
  return !product.a.structure.is_general() || !product.b.structure.is_general();
}

template <class Storage>
bool has_mirrored_operand(const Product<Storage>& product) {
  return product.a.structure.is_mirrored() || product.b.structure.is_mirrored();
}

/// A whole mirrored matrix is the sum of two triangular ones. Any other is returned twice.
template <class Storage>
std::pair<View<Storage>, View<Storage>> triangles_of(const View<Storage>& view) {
  if (!view.structure.is_mirrored()) return {view, view};
  View<Storage> stored = view;
  stored.structure.rest = Structure::Rest::zero;
  View<Storage> mirror = view.transposed();
  mirror.structure = mirror.structure.strict();
  mirror.conjugated = view.conjugated != (view.structure.rest == Structure::Rest::adjoint);
  return {stored, mirror};
}

/// Two products that, in this order, make up one with a mirrored operand.
template <class Storage>
std::pair<Product<Storage>, Product<Storage>> triangles_of(const Product<Storage>& product) {
  const auto [a, a_mirror] = triangles_of(product.a);
  const auto [b, b_mirror] = triangles_of(product.b);
  return {{product.scalar, product.alpha, a, b, product.beta, product.c},
          {product.scalar, product.alpha, a_mirror, b_mirror, 1, product.c}};
}

/// Structured products are cut into bands of this many lines. Narrower ones would not fill a large GPU.
constexpr Index band_lines = 1024;
/// Cuts across a band fall on multiples of this, which keeps the pieces aligned and deep enough for tensor cores.
constexpr Index band_granule = 256;

/// Calls use(piece) for pieces that make up a product with a triangular A. Only those on its diagonal have a structure.
template <class Storage, class Use>
void for_each_operand_piece(const Product<Storage>& product, const Use& use) {
  const auto [m, n, k] = product.shape();
  const bool is_lower = product.a.structure.half == Structure::Half::lower;
  for (const Range rows : ranges(m, band_lines)) {
    const Index corner = product.a.structure.shift + rows.start;
    const Index first = corner >= k ? k : std::max<Index>(corner, 0) / band_granule * band_granule;
    const Index end = std::min(round_up(std::max<Index>(corner + rows.size, 0), band_granule), k);
    const Range whole = is_lower ? Range{0, first} : Range{end, k - end};
    const bool has_diagonal_piece = first < end || (whole.size == 0 && product.beta != 1.0);
    Product<Storage> piece = product.part(rows, {0, n}, {first, end - first});
    piece.beta = product.beta;
    if (has_diagonal_piece) use(piece);
    piece = product.part(rows, {0, n}, whole);
    piece.a.structure = {};
    piece.beta = has_diagonal_piece ? 1 : product.beta;
    if (whole.size > 0) use(piece);
  }
}

/// Calls use(piece) for general products that cover the elements of a triangular C, and a few more.
template <class Storage, class Use>
void for_each_result_piece(const Product<Storage>& product, const Use& use) {
  for (const Range cols : ranges(product.c.cols, band_lines)) {
    const Range rows = stored_rows(product.c, cols);
    if (rows.size == 0) continue;
    const Index first = rows.start / band_granule * band_granule;
    Product<Storage> piece = product.part({first, rows.end() - first}, cols, {0, product.a.cols});
    piece.c.structure = {};
    use(piece);
  }
}

}  // namespace eigen_cl::detail
