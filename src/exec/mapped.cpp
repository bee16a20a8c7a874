#include "exec/mapped.hpp"

#include <numeric>

#include "exec/host_copy.hpp"

namespace eigen_cl::detail {
namespace {

bool has_device_strides(const View<const void>& lines) {
  return lines.row_stride == 1 && (lines.col_stride > 0 || lines.cols == 1);
}

/// An operand's current tile, as the device sees it.
class Operand {
 public:
  Operand(const Context& context, const Queue& queue, Crew& crew, ScalarType scalar, const View<const void>& whole,
          bool may_wrap)
      : context_(context),
        queue_(queue),
        crew_(crew),
        scalar_(scalar),
        column_major_(is_column_major(whole)),
        may_wrap_(may_wrap) {}

  /// Of the tile that was loaded last, unless the operand is kept.
  [[nodiscard]] View<const Buffer> view(const Execution::Tile& tile) const {
    return view_.storage != nullptr ? view_ : tile.on_device;
  }

  void load(const Execution::Tile& tile, Progress& progress) {
    const Index element_bytes = info(scalar_).bytes;
    const Index span = tile.lines.extent().size * element_bytes;
    view_ = tile.on_device;
    wrapper_ = {};
    if (may_wrap_ && has_device_strides(tile.lines) && span <= context_.info().largest_buffer) {
      wrapper_ = context_.wrap(first_byte(tile.lines, scalar_), span);
      view_.storage = &wrapper_;
      (column_major_ ? view_.col_stride : view_.row_stride) = tile.lines.col_stride;
      return;
    }
    const auto memory =
        queue_.map(*view_.storage, tile.slot.col_stride * tile.lines.cols * element_bytes, MapFor::staging);
    start_packing(crew_, scalar_, tile.lines, memory.get(), tile.slot.col_stride).reset();
    progress.bytes_uploaded += tile.lines.size() * element_bytes;
  }

 private:
  const Context& context_;
  const Queue& queue_;
  Crew& crew_;
  ScalarType scalar_;
  bool column_major_;
  bool may_wrap_;
  Buffer wrapper_;
  View<const Buffer> view_;
};

}  // namespace

Index mapped_alignment(const HostProduct& product) {
  const Index element_bytes = info(product.scalar).bytes;
  Index alignment = tile_alignment;
  for (const View<const void>& operand : {product.a, product.b}) {
    const Index line_stride = is_column_major(operand) ? operand.col_stride : operand.row_stride;
    const auto address = reinterpret_cast<std::uintptr_t>(first_byte(operand, product.scalar));
    alignment =
        std::gcd(std::gcd(alignment, line_stride * element_bytes), static_cast<Index>(address % tile_alignment));
  }
  return alignment;
}

void run_mapped(const Execution& execution, const Context& context, Lane& lane, Crew& crew, Progress& progress) {
  const HostProduct& product = execution.product();
  const Queue& queue = lane.kernel_queue();
  // OpenCL leaves buffers over overlapping host memory undefined.
  const bool apart = !addresses_of(product.a, product.scalar).overlaps(addresses_of(product.b, product.scalar));
  Operand a(context, queue, crew, product.scalar, product.a, true);
  Operand b(context, queue, crew, product.scalar, product.b, apart);
  std::size_t steps_done = 0;
  try {
    for (const Step& step : execution.steps()) {
      if (step.loads_a) a.load(execution.a_tile(step), progress);
      if (step.loads_b) b.load(execution.b_tile(step), progress);
      execution.enqueue(queue, step, a.view(execution.a_tile(step)), b.view(execution.b_tile(step)));
      queue.flushed_marker().wait();
      queue.finish();  // reports a failed unmap
      if (step.finishes_c) {
        const View<const Buffer> c = execution.c_tile(step);
        const Result result = result_of(product).part({step.rows, step.cols});
        const auto sums = queue.map(*c.storage, c.extent().size * result.incoming_bytes(), MapFor::reading);
        start_committing(crew, result, sums.get(), c.col_stride).reset();
        progress.bytes_downloaded += c.size() * result.incoming_bytes();
      }
      ++steps_done;
    }
    queue.finish();
  } catch (...) {
    lane.finish_quietly();
    progress.unfinished = execution.remaining_from(steps_done);
    throw;
  }
}

}  // namespace eigen_cl::detail
