#include "exec/execution.hpp"

#include "base/numbers.hpp"

namespace eigen_cl::detail {
namespace {

Request request_of(const HostProduct& product, const KeptOperands& kept, const TilePlan& plan,
                   const Execution::Settings& settings) {
  Layout layout{!is_column_major(product.a), is_column_major(product.b), settings.alignment};
  const auto take = [&](const View<const Buffer>& operand, bool& depth_major) {
    depth_major = is_depth_major(operand);
    layout.alignment = std::min(layout.alignment, alignment_of(operand, product.scalar));
  };
  if (kept.a) take(*kept.a, layout.a_depth_major);
  if (kept.b) take(kept.b->transposed(), layout.b_depth_major);
  return {product.scalar, plan.tile, layout, true, settings.memory - plan.bytes()};
}

std::vector<Index> buffer_sizes(const TilePlan& plan, const StructuredLaunch& launch) {
  std::vector<Index> sizes;
  for (const TileSlots& slots : {plan.a, plan.b, plan.c}) sizes.insert(sizes.end(), as_size(slots.count), slots.bytes);
  sizes.push_back(launch.workspace_bytes());
  return sizes;
}

}  // namespace

Execution::Execution(const HostProduct& product, const KeptOperands& kept, const Settings& settings, Launcher& launcher,
                     BufferPool& pool)
    : product_(product),
      kept_(kept),
      plan_(plan_tiles(product, tile_budget(settings.memory, pool.device()), settings.overlap, kept.residency())),
      steps_(plan_.steps()),
      launch_(launcher, request_of(product, kept, plan_, settings), product),
      buffers_(pool, buffer_sizes(plan_, launch_)) {}

Execution::Tile Execution::tile_of(const View<const void>& host, bool column_major, Index buffer) const {
  const View<const void> lines = column_major ? host : host.transposed();
  const Index pitch = tile_pitch(lines.rows, info(product_.scalar).bytes);
  const View<const Buffer> slot{
      &buffers_[as_size(buffer)], 0, lines.rows, lines.cols, 1, pitch, host.conjugated, lines.structure};
  return {lines, slot, column_major ? slot : slot.transposed()};
}

Execution::Tile Execution::a_tile(const Step& step) const {
  if (kept_.a) return {{}, {}, kept_.a->block(step.rows, step.depth)};
  return tile_of(product_.a.block(step.rows, step.depth), is_column_major(product_.a), step.a_slot);
}

Execution::Tile Execution::b_tile(const Step& step) const {
  if (kept_.b) return {{}, {}, kept_.b->block(step.depth, step.cols)};
  return tile_of(product_.b.block(step.depth, step.cols), is_column_major(product_.b), plan_.a.count + step.b_slot);
}

View<const Buffer> Execution::c_tile(const Step& step) const {
  const Buffer& buffer = buffers_[as_size(plan_.a.count + plan_.b.count + step.c_slot)];
  const Index pitch = tile_pitch(step.rows.size, sum_bytes(product_.scalar));
  const Structure structure = product_.c.structure.from(step.rows.start, step.cols.start);
  return {&buffer, 0, step.rows.size, step.cols.size, 1, pitch, false, structure};
}

void Execution::enqueue(const Queue& queue, const Step& step, const View<const Buffer>& a,
                        const View<const Buffer>& b) const {
  const View<const Buffer> c = c_tile(step);
  Buffer c_buffer = *c.storage;
  // The host applies beta as it commits the tile, so C is never uploaded.
  DeviceProduct tile{product_.scalar, product_.alpha, a, b, step.depth.start == 0 ? 0 : 1, c.on(&c_buffer)};
  if (plan_.b_is_in_a) {
    tile.b = a.transposed().block({0, step.depth.size}, step.cols);
    tile.b.conjugated = product_.b.conjugated;
  }
  launch_.enqueue(queue, tile, buffers_[as_size(plan_.a.count + plan_.b.count + plan_.c.count)]);
}

std::vector<HostProduct> Execution::remaining_from(std::size_t step) const {
  std::vector<HostProduct> remaining;
  for (; step < steps_.size(); ++step) {
    if (steps_[step].finishes_c) remaining.push_back(ending_in({steps_[step].rows, steps_[step].cols}));
  }
  return remaining;
}

}  // namespace eigen_cl::detail
