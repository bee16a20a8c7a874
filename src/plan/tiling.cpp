#include "plan/tiling.hpp"

#include <eigen_cl/error.hpp>

#include <optional>

#include "base/numbers.hpp"
#include "base/scalar.hpp"
#include "base/text.hpp"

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

  [[nodiscard]] bool has(Side side) const { return side == line_side || side == other_side; }
  [[nodiscard]] Index bytes(Shape shape) const {
    return tile_pitch(side_of(shape, line_side), element_bytes) * side_of(shape, other_side) * element_bytes;
  }
};

class Planner {
 public:
  Planner(const HostProduct& product, const MemoryBudget& budget, Overlap overlap)
      : whole_(product.shape()),
        budget_(budget),
        overlaps_(overlap == Overlap::transfers_with_kernels),
        is_gram_(is_gram(product) && is_column_major(product.a) != is_column_major(product.b)),
        a_(spanning(Side::m, Side::k, is_column_major(product.a), info(product.scalar).bytes)),
        b_(spanning(Side::k, Side::n, is_column_major(product.b), info(product.scalar).bytes)),
        c_{Side::m, Side::n, sum_bytes(product.scalar)} {}

  [[nodiscard]] std::optional<TilePlan> streaming(Side streamed) const {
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
    return plan.traffic + (&staying == &b_ && plan.b_is_in_a() ? 0 : as_double(staying.bytes(whole_)));
  }

 private:
  static Matrix spanning(Side rows, Side cols, bool column_major, Index element_bytes) {
    return column_major ? Matrix{rows, cols, element_bytes} : Matrix{cols, rows, element_bytes};
  }

  [[nodiscard]] Index step_count(Side streamed) const {
    Index bytes = 0;
    for (const Matrix& matrix : {a_, b_, c_}) bytes += matrix.has(streamed) ? matrix.bytes(whole_) : 0;
    return std::max(std::clamp<Index>(bytes / smallest_step_bytes, 1, usual_steps), bytes / largest_step_bytes);
  }

  [[nodiscard]] TilePlan with_parts(const Shape& parts, Side streamed) const {
    TilePlan plan{whole_,   {part_of(whole_.m, parts.m), part_of(whole_.n, parts.n), part_of(whole_.k, parts.k)},
                  streamed, {},
                  {},       {}};
    const Index panels = ceil_div(side_of(plan.whole, streamed), side_of(plan.tile, streamed));
    const auto slots_of = [&](const Matrix& matrix) {
      return TileSlots{overlaps_ && matrix.has(streamed) ? std::min(panels, streaming_slots) : 1,
                       matrix.bytes(plan.tile)};
    };
    plan.a = slots_of(a_);
    if (!is_gram_ || plan.tile.m < whole_.m) plan.b = slots_of(b_);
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
      return as_double(matrix.bytes(whole_)) * as_double(passes) * slowdown;
    };
    return of(a_, Side::n) + (plan.b_is_in_a() ? 0 : of(b_, Side::m)) + of(c_, Side::k);
  }

  // Larger blocks of the matrix that stays mean fewer passes over the others, so panels are thinned first.
  // The depth is cut only when it is the streamed side: otherwise C would travel more than once.
  static std::optional<Side> side_to_cut(TilePlan plan) {
    std::optional<Side> best;
    Index best_length = 0;
    for (const Side side : {Side::m, Side::n, Side::k}) {
      const Index length = side_of(plan.tile, side);
      const Index weighted = side == plan.streamed ? 8 * length : length;
      if (length > smallest_side && (side != Side::k || side == plan.streamed) && weighted > best_length) {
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

}  // namespace

Index tile_pitch(Index line_length, Index element_bytes) {
  const Index bytes = line_length * element_bytes;
  return round_up(bytes, bytes >= 4 * kib ? 128 : tile_alignment) / element_bytes;
}

bool is_gram(const HostProduct& product) {
  const View<const void>& a = product.a;
  const View<const void> b = product.b.transposed();
  return a.storage == b.storage && a.offset == b.offset && a.rows == b.rows && a.row_stride == b.row_stride &&
         a.col_stride == b.col_stride;
}

std::vector<Step> TilePlan::steps() const {
  std::vector<Step> steps;
  const auto add = [&](Range rows, Range cols, Range depth) {
    const bool first = steps.empty();
    const Step previous = first ? Step() : steps.back();
    const auto next_slot = [&](Index slot, bool is_new, const TileSlots& slots) {
      return is_new && !first ? (slot + 1) % slots.count : slot;
    };
    const bool new_depth = first || depth.start != previous.depth.start;
    Step step{rows, cols, depth};
    step.loads_a = new_depth || rows.start != previous.rows.start;
    step.loads_b = !b_is_in_a() && (new_depth || cols.start != previous.cols.start);
    step.finishes_c = depth.end() == whole.k;
    step.a_slot = next_slot(previous.a_slot, step.loads_a, a);
    step.b_slot = next_slot(previous.b_slot, step.loads_b, b);
    step.c_slot = next_slot(previous.c_slot, depth.start == 0, c);
    steps.push_back(step);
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

TilePlan plan_tiles(const HostProduct& product, const MemoryBudget& budget, Overlap overlap) {
  const Planner planner(product, budget, overlap);
  std::optional<TilePlan> best;
  for (const Side side : {Side::n, Side::k, Side::m}) {
    const std::optional<TilePlan> plan = planner.streaming(side);
    if (plan && (!best || planner.cost(*plan) < planner.cost(*best))) best = plan;
  }
  if (!best) throw Error(text(budget.bytes, " bytes of device memory are too few for a product of ", product.shape()));
  return *best;
}

}  // namespace eigen_cl::detail
