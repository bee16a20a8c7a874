#include "launch/structured_launch.hpp"

#include "plan/halves.hpp"

namespace eigen_cl::detail {

StructuredLaunch::StructuredLaunch(Launcher& launcher, Request request, const HostProduct& whole) {
  Shape& shape = request.shape;
  if (!has_structured_operand(whole)) {
    if (!whole.c.structure.is_general()) shape.n = std::min(shape.n, band_lines);
    stored_.general = launcher.prepare(request);
    return;
  }
  const bool is_a = !whole.a.structure.is_general();
  Index& lines = is_a ? shape.m : shape.n;
  // A masked GEMV is as fast as any.
  const bool has_bands = shape.n > 1 && std::max(lines, shape.k) > band_lines;
  if (has_bands) lines = std::min(lines, band_lines);
  const auto prepare = [&] {
    Request masked = request;
    masked.layout.is_masked = true;
    if (has_bands) masked.shape.k = std::min(shape.k, band_lines + band_granule);
    return Pass{has_bands ? std::optional(launcher.prepare(request)) : std::nullopt, launcher.prepare(masked)};
  };
  stored_ = prepare();
  if (!has_mirrored_operand(whole)) return;
  bool& depth_major = is_a ? request.layout.a_depth_major : request.layout.b_depth_major;
  depth_major = !depth_major;
  mirror_ = prepare();
}

KernelClass StructuredLaunch::kernel_class() const {
  return (stored_.general ? stored_.general : stored_.masked)->choice().spec.kernel_class;
}

Index StructuredLaunch::workspace_bytes() const {
  Index bytes = 0;
  for (const auto* launch : {&stored_.general, &stored_.masked, &mirror_.general, &mirror_.masked}) {
    if (*launch) bytes = std::max(bytes, (*launch)->workspace_bytes());
  }
  return bytes;
}

void StructuredLaunch::enqueue(const Queue& queue, const DeviceProduct& tile, const Buffer& workspace) const {
  if (!has_mirrored_operand(tile)) return stored_.enqueue(queue, tile, workspace);
  const auto [stored, mirror] = triangles_of(tile);
  stored_.enqueue(queue, stored, workspace);
  mirror_.enqueue(queue, mirror, workspace);
}

void StructuredLaunch::Pass::enqueue(const Queue& queue, const DeviceProduct& tile, const Buffer& workspace) const {
  const auto run = [&](const DeviceProduct& piece) {
    (has_structured_operand(piece) ? masked : general)->enqueue(queue, piece, workspace);
  };
  if (!tile.c.structure.is_general()) return for_each_result_piece(tile, run);
  if (!general || !masked) return run(tile);
  if (!tile.a.structure.is_general()) return for_each_operand_piece(tile, run);
  for_each_operand_piece(tile.transposed(), [&](const DeviceProduct& piece) { run(piece.transposed()); });
}

}  // namespace eigen_cl::detail
