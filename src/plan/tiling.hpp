// Cuts a product from host memory into steps. One of the three matrices stays on the device, in blocks if memory is
// short, while the other two stream past it in panels, so that upload, kernels and download overlap.
#pragma once

#include <eigen_cl/detail/product.hpp>

#include <optional>
#include <vector>

namespace eigen_cl::detail {

/// Whether a host matrix is best read a column at a time. A tile keeps its matrix's order on the device.
template <class Storage>
bool is_column_major(const View<Storage>& view) {
  return view.cols == 1 || (view.rows != 1 && std::abs(view.row_stride) <= std::abs(view.col_stride));
}

/// The same product with a C that is column-major; a row vector becomes a column.
inline HostProduct normalised(const HostProduct& product) {
  return is_column_major(product.c) ? product : product.transposed();
}

/// A product of three separate column-major matrices that have no storage, for planning ahead.
inline HostProduct product_of_shape(ScalarType scalar, const Shape& shape) {
  const auto [m, n, k] = shape;
  return {scalar, 1, {nullptr, 0, m, k, 1, m}, {nullptr, m * k, k, n, 1, k}, 0, {nullptr, 0, m, n, 1, m}};
}

/// Lines of a tile on the device start on a multiple of this many bytes.
constexpr Index tile_alignment = 16;

/// Elements from one line of a tile to the next.
Index tile_pitch(Index line_length, Index element_bytes);

struct MemoryBudget {
  Index bytes = 0;
  Index largest_buffer = 0;
};

/// The device buffers that one matrix's tiles take turns in.
struct TileSlots {
  Index count = 0;
  Index bytes = 0;
};

struct Step {
  Range rows, cols, depth;
  Index a_slot = 0, b_slot = 0, c_slot = 0;
  bool loads_a = false, loads_b = false;  // otherwise the slot still holds the tile
  bool finishes_c = false;
};

enum class Side { m, n, k };

struct TilePlan {
  Shape whole;
  Shape tile;
  Side streamed = Side::n;  // the side that changes from step to step
  TileSlots a, b, c;        // C's tiles have the type of the sums; a kept operand has no slots
  double traffic = 0;       // bytes moved, with a surcharge for short lines
  bool b_is_in_a = false;   // A's tile holds B's too, so B has no slots

  [[nodiscard]] Index bytes() const { return a.count * a.bytes + b.count * b.bytes + c.count * c.bytes; }
  [[nodiscard]] std::vector<Step> steps() const;
};

/// Whether B is A's memory seen transposed, as in A.adjoint() * A.
bool is_gram(const HostProduct& product);

/// Which operands are already on the device.
struct Residency {
  bool a = false;
  bool b = false;
};

enum class Overlap { none, transfers_with_kernels };

/// For a normalised product with no empty side. A mirrored operand is never cut, since each of its elements serves
/// two places. Nothing if the budget holds no tile.
std::optional<TilePlan> find_tiles(const HostProduct& product, const MemoryBudget& budget, Overlap overlap,
                                   Residency kept);

/// The same, but it throws Error.
TilePlan plan_tiles(const HostProduct& product, const MemoryBudget& budget, Overlap overlap, Residency kept = {});

}  // namespace eigen_cl::detail
