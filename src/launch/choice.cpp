#include "launch/choice.hpp"

#include <eigen_cl/error.hpp>

#include "base/numbers.hpp"
#include "base/text.hpp"

namespace eigen_cl::detail {
namespace {

constexpr Index workspace_alignment = 256;
constexpr Index largest_workspace = 2 * gib;
// Kernels count rows, columns and depth in int, and some devices count work-items in 32 bits.
constexpr Index longest_side = gib;
constexpr Index shallowest_slice = 32;
// Below this depth the tensor core's truncation can outweigh the few roundings of an FMA loop.
constexpr Index shallowest_split_float = 256;
// Below this depth, adding up GEMV's many short sums takes more roundings than one FMA loop.
constexpr Index shallowest_gemv = 128;

// Only the ratios of these rates matter. They were fitted on an H200.
constexpr double launch_seconds = 3e-6;
constexpr double bytes_per_unit_cycle = 20;

struct ClassModel {
  double lanes;        // real multiply-adds per cycle of a fully occupied compute unit
  double idle_tiles;   // how many more tiles a unit could multiply while it waits for the first
  double fixed_depth;  // a tile's start and end, as extra depth
};

ClassModel model_of(const KernelSpec& spec) {
  const bool is_large = spec.kernel_class == KernelClass::tensor_large;
  if (spec.family() == Family::hopper_mma) return is_large ? ClassModel{111, 0, 36} : ClassModel{72, 0, 13};
  if (spec.family() == Family::hopper_wgmma) {
    if (is_narrow(spec.scalar)) return is_large ? ClassModel{1420, 0, 520} : ClassModel{910, 0, 370};
    return is_large ? ClassModel{276, 0, 67} : ClassModel{257, 0, 92};
  }
  const double precision = needs_fp64(spec.scalar) ? 0.6 : 1;
  switch (spec.kernel_class) {
    case KernelClass::large: return {82 * precision, 0.2, 13};
    case KernelClass::medium: return {75 * precision, 0.45, 10};
    default: return {47 * precision, 0.8, 4};
  }
}

double cycles_per_second(const DeviceInfo& device) { return 1e6 * as_double(std::max<Index>(device.clock_mhz, 300)); }

Index tiles_of(const KernelSpec& spec, const Shape& shape) {
  return ceil_div(shape.m, spec.config.tile_m) * ceil_div(shape.n, spec.tile_n());
}

double estimate_seconds(const Choice& choice, const Shape& whole, const DeviceInfo& device) {
  const KernelSpec& spec = choice.spec;
  const Shape& piece = choice.piece;
  const ClassModel model = model_of(spec);
  const Index slices = choice.slices(piece.k);
  const Index parts = info(spec.scalar).parts;
  const double tiles_per_unit = as_double(ceil_div(tiles_of(spec, piece) * slices, device.compute_units));
  const double tile_work = as_double(parts * parts * spec.config.tile_m * spec.tile_n()) *
                           (as_double(round_up(choice.slice_depth, spec.config.tile_k)) + model.fixed_depth);
  // What is written to the workspace is read again.
  const double extra_bytes = 2 * as_double(choice.workspace().bytes);
  const double cycles = (tiles_per_unit + model.idle_tiles) * tile_work / model.lanes +
                        extra_bytes / (bytes_per_unit_cycle * as_double(device.compute_units));
  const int launches = (spec.family() == Family::hopper_wgmma ? 3 : 1) + (slices > 1 ? 1 : 0);
  const double pieces = as_double(ceil_div(whole.m, piece.m) * ceil_div(whole.n, piece.n) * ceil_div(whole.k, piece.k));
  return pieces * (cycles / cycles_per_second(device) + launches * launch_seconds);
}

// Display drivers reset a GPU whose kernel runs for seconds. This is a fraction of a second on a slow one.
double most_multiply_adds(ScalarType scalar, const DeviceInfo& device) {
  const double lane_seconds = needs_fp64(scalar) && !device.is_hopper() ? 0.5 : 3;
  const int parts = info(scalar).parts;
  return lane_seconds * as_double(device.compute_units) * cycles_per_second(device) / (parts * parts);
}

bool halve_longest_side(Shape& piece, bool depth_too) {
  Index& outer = piece.m > piece.n ? piece.m : piece.n;
  Index& side = depth_too && piece.k > outer ? piece.k : outer;
  constexpr Index granule = 256;  // keeps pieces aligned, and tiles whole
  if (side <= granule) return false;
  side = round_up(ceil_div(side, 2), granule);
  return true;
}

Choice sliced(Choice choice, Index slices) {
  const Index granule = std::max<Index>(choice.spec.config.tile_k, shallowest_slice);
  choice.slice_depth =
      std::min(choice.piece.k, round_up(ceil_div(choice.piece.k, std::max<Index>(slices, 1)), granule));
  return choice;
}

KernelClass gemv_class(const Request& request) {
  const bool aligned = request.layout.alignment % 16 == 0;
  if (request.layout.a_depth_major) {
    if (request.shape.k < 1024) return KernelClass::gemv_transposed_shallow;
    return aligned ? KernelClass::gemv_transposed : KernelClass::gemv_transposed_unaligned;
  }
  if (request.shape.m <= 64) return KernelClass::gemv_few_rows;
  return aligned ? KernelClass::gemv : KernelClass::gemv_unaligned;
}

}  // namespace

bool is_accurate_at(const KernelSpec& spec, Index depth) {
  if (spec.family() == Family::gemv) return depth >= shallowest_gemv;
  return spec.family() != Family::hopper_wgmma || is_narrow(spec.scalar) || depth >= shallowest_split_float;
}

Index partials_pitch(Index rows) { return round_up(rows, 16); }

Index Choice::slices(Index depth) const { return depth <= slice_depth ? 1 : ceil_div(depth, slice_depth); }

WorkspaceMap Choice::workspace() const {
  const Index parts = info(spec.scalar).parts;
  const Index row_bytes = round_up(piece.k, spec.config.tile_k) * parts * spec.packed_bytes();
  WorkspaceMap map;
  map.packed_a = workspace_alignment;
  map.packed_b = map.packed_a + round_up(piece.m, spec.config.tile_m) * parts * row_bytes;
  map.partials = map.packed_b + round_up(piece.n, spec.tile_n()) * row_bytes;
  const Index slice_bytes = partials_pitch(piece.m) * piece.n * sum_bytes(spec.scalar);
  map.bytes = map.partials + (slices(piece.k) > 1 ? slices(piece.k) * slice_bytes : 0);
  return map;
}

std::optional<Choice> choose_with(const KernelSpec& spec, const Request& request, const DeviceInfo& device) {
  const Index workspace_limit = std::min({request.workspace_limit, largest_workspace, device.largest_buffer});
  // A narrow C cannot carry sums from one piece to the next.
  const bool may_cut_depth = request.c_is_wide || !is_narrow(spec.scalar);
  Choice whole{spec, request.shape, longest_side};
  const auto fits = [&](const Choice& choice) {
    return choice.piece.k <= longest_side && choice.piece.m * choice.piece.n <= longest_side &&
           choice.workspace().bytes <= workspace_limit;
  };
  while (!fits(whole) || whole.piece.multiply_adds() > most_multiply_adds(spec.scalar, device)) {
    if (!halve_longest_side(whole.piece, may_cut_depth)) break;
  }
  if (!fits(whole)) return std::nullopt;

  const Index tiles = tiles_of(spec, whole.piece);
  Choice best = sliced(whole, 1);
  if (spec.family() == Family::gemv) {
    const Index groups = device.compute_units * spec.config.groups_per_unit;
    // Half the groups of a triangle have nothing to do, and short slices even out the rest.
    const Choice filling = sliced(whole, (request.layout.is_masked ? 4 : 1) * groups / tiles);
    return fits(filling) ? filling : best;
  }
  double best_seconds = estimate_seconds(best, request.shape, device);
  for (const Index waves : {1, 2, 3, 4, 6, 8}) {
    const Choice candidate = sliced(whole, device.compute_units * waves / tiles);
    if (candidate.slice_depth == best.slice_depth || !fits(candidate)) continue;
    if (const double seconds = estimate_seconds(candidate, request.shape, device); seconds < best_seconds) {
      best = candidate;
      best_seconds = seconds;
    }
  }
  return best;
}

Choice choose(const KernelTable& table, const Request& request, const DeviceInfo& device) {
  const bool is_gemv = request.shape.n == 1 && request.shape.k >= shallowest_gemv;
  std::optional<Choice> best;
  double best_seconds = 0;
  for (const NamedClass& named : all_classes) {
    const std::optional<KernelSpec>& spec = table.at(request.scalar, named.kernel_class);
    if (!spec || !is_accurate_at(*spec, request.shape.k)) continue;
    if (request.layout.is_masked && uses_tensor_cores(spec->family())) continue;
    if (is_gemv ? named.kernel_class != gemv_class(request) : spec->family() == Family::gemv) continue;
    const std::optional<Choice> choice = choose_with(*spec, request, device);
    if (!choice) continue;
    if (const double seconds = estimate_seconds(*choice, request.shape, device); !best || seconds < best_seconds) {
      best = choice;
      best_seconds = seconds;
    }
  }
  if (!best) throw Error(text("no ", info(request.scalar).name, " kernel can run a product of ", request.shape));
  return *best;
}

std::optional<KernelSpec> backup_for(const KernelSpec& spec, const KernelTable& table) {
  if (spec.family() != Family::hopper_wgmma || is_narrow(spec.scalar)) return std::nullopt;
  return table.at(spec.scalar, KernelClass::large);
}

}  // namespace eigen_cl::detail
