#include "plan/tiling.hpp"

#include <eigen_cl/error.hpp>

#include "base/numbers.hpp"
#include "base/scalar.hpp"
#include "base/text.hpp"
#include "plan/halves.hpp"

namespace eigen_cl::detail {
namespace {

constexpr Index streaming_slots = 3;  // one arriving, one in use, one to absorb delays
// A step must move enough to be worth its launches; more steps than this gain no more overlap.
constexpr Index smallest_step_bytes = 4 * mib;
constexpr Index usual_steps = 8;
constexpr Index largest_step_bytes = 256 * mib;
constexpr Index smallest_side = 16;
// Starting a line costs the host about as much as copying this many bytes.
constexpr double line_start_bytes = 256;

Index& side_of(Shape& shape, Side side) {
  if (side == Side::k) return shape.k;
  return side == Side::m ? shape.m : shape.n;
}

// Tile sides keep lines aligned and, where they are long enough, kernel tiles whole.
Index part_of(Index side, Index parts) {
  const Index exact = ceil_div(side, parts);
  return std::min(side, round_up(exact, exact >= 256 ? 256 : smallest_side));
}

/// A matrix of the product, with the sides that span it.
struct Matrix {
  Side line_side;  // contiguous
  Side other_side;
  Index element_bytes;
  bool is_kept;
  bool stays_whole;
  double share;  // of its elements, that travel

  [[nodiscard]] bool has(Side side) const { return side == line_side || side == other_side; }
  [[nodiscard]] Index bytes(Shape shape) const {
    if (is_kept) return 0;
    return tile_pitch(side_of(shape, line_side), element_bytes) * side_of(shape, other_side) * element_bytes;
  }
};

class Planner {
 public:
  Planner(const HostProduct& product, const MemoryBudget& budget, Overlap overlap, Residency kept)
      : whole_(product.shape()),
        budget_(budget),
        overlaps_(overlap == Overlap::transfers_with_kernels),
        is_gram_(is_gram(product) && !kept.a && !kept.b && is_column_major(product.a) != is_column_major(product.b)),
        a_(spanning(Side::m, Side::k, product.a, info(product.scalar).bytes, kept.a)),
        b_(spanning(Side::k, Side::n, product.b, info(product.scalar).bytes, kept.b)),
        c_{Side::m, Side::n, sum_bytes(product.scalar), false, false, stored_share(product.c)} {}

  [[nodiscard]] std::optional<TilePlan> streaming(Side streamed) const {
    if (!may_cut(streamed)) return std::nullopt;
    Shape parts{1, 1, 1};
    if (overlaps_) side_of(parts, streamed) = step_count(streamed);
    for (;;) {
      const TilePlan plan = with_parts(parts, streamed);
      const Index largest = std::max({plan.a.bytes, plan.b.bytes, plan.c.bytes});
      if (plan.bytes() <= budget_.bytes && largest <= budget_.largest_buffer) return plan;
      const std::optional<Side> side = side_to_cut(plan);
      if (!side) return std::nullopt;
      side_of(parts, *side) += 1 + side_of(parts, *side) / 8;
    }
  }

  /// What stays on the device counts twice, because nothing overlaps its transfer.
  [[nodiscard]] double cost(const TilePlan& plan) const {
    const Matrix& staying = !a_.has(plan.streamed) ? a_ : !c_.has(plan.streamed) ? c_ : b_;
    return plan.traffic + (&staying == &b_ && plan.b_is_in_a ? 0 : as_double(staying.bytes(whole_)) * staying.share);
  }

 private:
  static Matrix spanning(Side rows, Side cols, const View<const void>& view, Index element_bytes, bool is_kept) {
    if (!is_column_major(view)) std::swap(rows, cols);
    return {rows, cols, element_bytes, is_kept, view.structure.is_mirrored(), stored_share(view)};
  }

  [[nodiscard]] bool may_cut(Side side) const {
    return !(a_.stays_whole && a_.has(side)) && !(b_.stays_whole && b_.has(side));
  }

  [[nodiscard]] Index step_count(Side streamed) const {
    Index bytes = 0;
    for (const Matrix& matrix : {a_, b_, c_}) bytes += matrix.has(streamed) ? matrix.bytes(whole_) : 0;
    return std::max(std::clamp<Index>(bytes / smallest_step_bytes, 1, usual_steps), bytes / largest_step_bytes);
  }

  [[nodiscard]] TilePlan with_parts(const Shape& parts, Side streamed) const {
    TilePlan plan;
    plan.whole = whole_;
    plan.tile = {part_of(whole_.m, parts.m), part_of(whole_.n, parts.n), part_of(whole_.k, parts.k)};
    plan.streamed = streamed;
    plan.b_is_in_a = is_gram_ && plan.tile.m == whole_.m;
    const Index panels = ceil_div(side_of(plan.whole, streamed), side_of(plan.tile, streamed));
    const auto slots_of = [&](const Matrix& matrix) {
      if (matrix.is_kept) return TileSlots();
      return TileSlots{overlaps_ && matrix.has(streamed) ? std::min(panels, streaming_slots) : 1,
                       matrix.bytes(plan.tile)};
    };
    plan.a = slots_of(a_);
    if (!plan.b_is_in_a) plan.b = slots_of(b_);
    plan.c = slots_of(c_);
    plan.traffic = traffic_of(plan);
    return plan;
  }

  [[nodiscard]] double traffic_of(TilePlan plan) const {
    const auto of = [&](const Matrix& matrix, Side unrelated) {
      const bool moves_once = !matrix.has(plan.streamed) || unrelated == Side::k;
      const Index passes = moves_once ? 1 : ceil_div(side_of(plan.whole, unrelated), side_of(plan.tile, unrelated));
      const double slowdown =
          1 + line_start_bytes / as_double(side_of(plan.tile, matrix.line_side) * matrix.element_bytes);
      return as_double(matrix.bytes(whole_)) * matrix.share * as_double(passes) * slowdown;
    };
    return of(a_, Side::n) + (plan.b_is_in_a ? 0 : of(b_, Side::m)) + of(c_, Side::k);
  }

  // Larger blocks of the matrix that stays mean fewer passes over the others, so panels are thinned first.
  // The depth is cut only when it is the streamed side: otherwise C would travel more than once.
  [[nodiscard]] std::optional<Side> side_to_cut(TilePlan plan) const {
    std::optional<Side> best;
    Index best_length = 0;
    for (const Side side : {Side::m, Side::n, Side::k}) {
      const Index length = side_of(plan.tile, side);
      const Index weighted = side == plan.streamed ? 8 * length : length;
      if (length > smallest_side && may_cut(side) && (side != Side::k || side == plan.streamed) &&
          weighted > best_length) {
        best = side;
        best_length = weighted;
      }
    }
    return best;
  }

  Shape whole_;
  MemoryBudget budget_;
  bool overlaps_;
  bool is_gram_;
  Matrix a_, b_, c_;
};

/// Gives a step its slots: the next one for each matrix whose tile changes.
Step following(const Step& previous, Step step, const TilePlan& plan) {
  const bool new_depth = step.depth.start != previous.depth.start;
  step.loads_a = plan.a.count > 0 && (new_depth || step.rows.start != previous.rows.start);
  step.loads_b = plan.b.count > 0 && (new_depth || step.cols.start != previous.cols.start);
  step.finishes_c = step.depth.end() == plan.whole.k;
  const auto next = [](Index slot, bool is_new, const TileSlots& slots) {
    return is_new ? (slot + 1) % slots.count : std::max<Index>(slot, 0);
  };
  step.a_slot = next(previous.a_slot, step.loads_a, plan.a);
  step.b_slot = next(previous.b_slot, step.loads_b, plan.b);
  step.c_slot = next(previous.c_slot, step.depth.start == 0, plan.c);
  return step;
}

}  // namespace

Index tile_pitch(Index line_length, Index element_bytes) {
  const Index bytes = line_length * element_bytes;
  return round_up(bytes, bytes >= 4 * kib ? 128 : tile_alignment) / element_bytes;
}

bool is_gram(const HostProduct& product) {
  const View<const void>& a = product.a;
  const View<const void> b = product.b.transposed();
  return a.storage == b.storage && a.offset == b.offset && a.rows == b.rows && a.row_stride == b.row_stride &&
         a.col_stride == b.col_stride && !has_structured_operand(product);
}

std::vector<Step> TilePlan::steps() const {
  std::vector<Step> steps;
  const auto add = [&](Range rows, Range cols, Range depth) {
    steps.push_back(following(steps.empty() ? Step{{-1, 0}, {-1, 0}, {-1, 0}, -1, -1, -1} : steps.back(),
                              {rows, cols, depth}, *this));
  };
  const bool rows_inside = streamed == Side::m;
  for (const Range outer : rows_inside ? ranges(whole.n, tile.n) : ranges(whole.m, tile.m)) {
    for (const Range inner : rows_inside ? ranges(whole.m, tile.m) : ranges(whole.n, tile.n)) {
      for (const Range depth : ranges(whole.k, tile.k))
        add(rows_inside ? inner : outer, rows_inside ? outer : inner, depth);
    }
  }
  return steps;
}

std::optional<TilePlan> find_tiles(const HostProduct& product, const MemoryBudget& budget, Overlap overlap,
                                   Residency kept) {
  const Planner planner(product, budget, overlap, kept);
  std::optional<TilePlan> best;
  for (const Side side : {Side::n, Side::k, Side::m}) {
    const std::optional<TilePlan> plan = planner.streaming(side);
    if (plan && (!best || planner.cost(*plan) < planner.cost(*best))) best = plan;
  }
  return best;
}

TilePlan plan_tiles(const HostProduct& product, const MemoryBudget& budget, Overlap overlap, Residency kept) {
  if (const std::optional<TilePlan> plan = find_tiles(product, budget, overlap, kept)) return *plan;
  throw Error(text(budget.bytes, " bytes of device memory are too few for a product of ", product.shape()));
}

}  // namespace eigen_cl::detail
