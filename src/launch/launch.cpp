#include "launch/launch.hpp"

#include <atomic>

#include "base/numbers.hpp"

namespace eigen_cl::detail {
namespace {

constexpr Index pack_threads = 256;

struct KernelPlacement {
  std::int64_t offset, row_stride, col_stride;
};

struct KernelMask {
  std::int32_t side, shift, diagonal;
};

/// Mirrors Problem in kernels/problem.cl.
struct KernelProblem {
  KernelPlacement a, b, c;
  std::uint64_t ticket;
  std::int64_t packed_a, packed_b;
  std::int32_t m, n, k, slice_depth, a_conjugated, b_conjugated, c_is_wide, slices, slice_ways, unused;
  KernelMask a_mask, b_mask;
};
static_assert(sizeof(KernelProblem) == 160);

template <class Storage>
KernelPlacement placement_of(const View<Storage>& view) {
  return {view.offset, view.row_stride, view.col_stride};
}

std::int32_t to_int(Index value) { return static_cast<std::int32_t>(value); }

KernelMask mask_of(const View<const Buffer>& operand) {
  const Structure& structure = operand.structure;
  if (structure.is_general()) return {};
  return {structure.half == Structure::Half::lower ? 1 : -1,
          to_int(std::clamp(structure.shift, -operand.rows, operand.cols)),
          static_cast<std::int32_t>(structure.diagonal)};
}

// A value that the workspace cannot hold yet, so its flag never needs clearing.
std::uint64_t new_ticket() {
  static std::atomic<std::uint64_t> next{0x7ff5'c3a9'0000'0001};
  return next++;
}

template <class Real>
void launch_as(const Queue& queue, const Kernel& kernel, Index groups, Index threads, const KernelProblem& problem,
               const DeviceProduct& product, const Buffer& workspace) {
  const std::array<std::complex<Real>, 2> alpha_beta{std::complex<Real>(product.alpha),
                                                     std::complex<Real>(product.beta)};
  queue.launch(kernel, groups, threads,
               {{&problem, sizeof problem},
                {&alpha_beta, sizeof alpha_beta},
                *product.a.storage,
                *product.b.storage,
                *product.c.storage,
                workspace});
}

void launch_kernel(const Queue& queue, const Kernel& kernel, Index groups, Index threads, const KernelProblem& problem,
                   const DeviceProduct& product, const Buffer& workspace) {
  const auto launch_typed = needs_fp64(product.scalar) ? launch_as<double> : launch_as<float>;
  launch_typed(queue, kernel, groups, threads, problem, product, workspace);
}

KernelProblem problem_of(const DeviceProduct& product, const View<const Buffer>& b, const Shape& shape,
                         bool c_is_wide) {
  KernelProblem problem{};
  problem.a = placement_of(product.a);
  problem.b = placement_of(b);
  problem.c = placement_of(product.c);
  problem.m = to_int(shape.m);
  problem.n = to_int(shape.n);
  problem.k = to_int(shape.k);
  problem.a_conjugated = product.a.conjugated ? 1 : 0;
  problem.b_conjugated = b.conjugated ? 1 : 0;
  problem.a_mask = mask_of(product.a);
  problem.b_mask = mask_of(b);
  problem.c_is_wide = c_is_wide ? 1 : 0;
  return problem;
}

Index groups_of(const KernelSpec& spec, const Shape& shape, Index slices) {
  return ceil_div(shape.m, spec.config.tile_m) * ceil_div(shape.n, spec.tile_n()) * slices;
}

// One work-item for each eight real values of the padded operands.
Index pack_groups_of(const KernelSpec& spec, const Shape& shape) {
  const Index parts = info(spec.scalar).parts;
  const Index rows = round_up(shape.m, spec.config.tile_m) * parts + round_up(shape.n, spec.config.tile_n);
  return rows * round_up(shape.k, spec.config.tile_k) * parts / (8 * pack_threads);
}

// Few elements with many slices need more work-items than elements to keep memory busy.
Index slice_ways_of(Index slices, const Shape& shape, Index threads) {
  constexpr Index slices_per_batch = 8;
  constexpr Index enough_work_items = 128 * kib;
  Index ways = 1;
  while (2 * ways <= std::min<Index>(threads, 32) && ways * slices_per_batch < slices &&
         ways * shape.m * shape.n < enough_work_items)
    ways *= 2;
  return ways;
}

}  // namespace

void enqueue_elementwise(KernelCache& cache, const Queue& queue, DeviceProduct operation) {
  const bool has_b = operation.b.storage != nullptr;
  if (!has_b) operation.b = operation.a;
  const auto kernels = cache.elementwise(operation.scalar);
  const KernelProblem problem =
      problem_of(operation, operation.b, {operation.c.rows, operation.c.cols, has_b ? 2 : 1}, false);
  const Index threads = kernels->slice_threads;
  launch_kernel(queue, kernels->multiply, ceil_div(operation.c.size(), threads), threads, problem, operation,
                *operation.c.storage);
}

Launch::Launch(KernelCache& cache, const Request& request, const Choice& choice,
               const std::optional<KernelSpec>& backup)
    : choice_(choice),
      c_is_wide_(request.c_is_wide),
      kernels_(cache.get(choice.spec, request.layout)),
      backup_(backup),
      backup_kernels_(backup ? cache.get(*backup, request.layout) : nullptr) {}

void Launch::enqueue(const Queue& queue, const DeviceProduct& product, const Buffer& workspace) const {
  const Shape shape = product.shape();
  const Shape& most = choice_.piece;
  for (Index col = 0; col < shape.n; col += most.n) {
    for (Index row = 0; row < shape.m; row += most.m) {
      Range depth;
      do {
        depth = {depth.end(), std::min(most.k, shape.k - depth.end())};
        const Range rows{row, std::min(most.m, shape.m - row)};
        const Range cols{col, std::min(most.n, shape.n - col)};
        enqueue_piece(queue, product.part(rows, cols, depth), workspace);
      } while (depth.end() < shape.k);
    }
  }
}

void Launch::enqueue_piece(const Queue& queue, const DeviceProduct& piece, const Buffer& workspace) const {
  const KernelSpec& spec = choice_.spec;
  const Shape shape = piece.shape();
  const Index slices = choice_.slices(shape.k);
  const Index ways = slice_ways_of(slices, shape, kernels_->slice_threads);
  const WorkspaceMap map = choice_.workspace();
  const std::uint64_t ticket = backup_ ? new_ticket() : 0;
  const auto launch = [&](const Kernel& kernel, Index groups, Index threads, const DeviceProduct& product, bool wide) {
    KernelProblem problem = problem_of(product, product.b.transposed(), shape, wide);
    problem.ticket = ticket;
    problem.packed_a = map.packed_a;
    problem.packed_b = map.packed_b;
    problem.slice_depth = to_int(choice_.slice_depth);
    problem.slices = to_int(slices);
    problem.slice_ways = to_int(ways);
    launch_kernel(queue, kernel, groups, threads, problem, product, workspace);
  };

  // Slices write their plain sums to the workspace, and add_slices applies alpha and beta.
  const Index partials_offset = map.partials / sum_bytes(spec.scalar);
  Buffer partials = workspace;
  DeviceProduct first_pass = piece;
  if (slices > 1) {
    first_pass.alpha = 1;
    first_pass.beta = 0;
    first_pass.c = {&partials, partials_offset, shape.m, shape.n, 1, partials_pitch(shape.m)};
  }
  const bool wide = c_is_wide_ || slices > 1;
  if (spec.family() == Family::hopper_wgmma && shape.k > 0) {
    launch(kernels_->pack, pack_groups_of(spec, shape), pack_threads, first_pass, wide);
  }
  launch(kernels_->multiply, groups_of(spec, shape, slices), spec.threads(), first_pass, wide);
  if (backup_)
    launch(backup_kernels_->multiply, groups_of(*backup_, shape, slices), backup_->threads(), first_pass, wide);
  if (slices > 1) {
    DeviceProduct second_pass = piece;
    second_pass.a = {&partials, partials_offset, shape.m, shape.n, 1, partials_pitch(shape.m)};
    const Index threads = kernels_->slice_threads;
    launch(kernels_->add_slices, ceil_div(shape.m * shape.n * ways, threads), threads, second_pass, c_is_wide_);
  }
}

}  // namespace eigen_cl::detail
