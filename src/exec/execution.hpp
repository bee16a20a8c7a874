// What the two ways of running a product from host memory have in common.
#pragma once

#include <optional>
#include <vector>

#include "device/buffer_pool.hpp"
#include "exec/crew.hpp"
#include "launch/launcher.hpp"
#include "plan/tiling.hpp"

namespace eigen_cl::detail {

/// Kept up to date as a product runs, so that it is still right after a failure.
struct Progress {
  /// Parts of C that have not been written, when any have. They are left to the CPU.
  std::optional<std::vector<HostProduct>> unfinished;
  Index bytes_uploaded = 0;
  Index bytes_downloaded = 0;
};

MemoryBudget tile_budget(const BufferPool& pool);

/// A product with its tiles, kernels and device buffers.
class Execution {
 public:
  /// `alignment` is what the lines of all tiles of A and B will have. Throws Error.
  Execution(const HostProduct& product, Overlap overlap, Index alignment, Launcher& launcher, BufferPool& pool);

  [[nodiscard]] const HostProduct& product() const { return product_; }
  [[nodiscard]] const TilePlan& plan() const { return plan_; }
  [[nodiscard]] const std::vector<Step>& steps() const { return steps_; }
  [[nodiscard]] const Launch& launch() const { return launch_; }

  /// An operand's tile, on the host and in its slot.
  struct Tile {
    View<const void> lines;  // the host's tile, transposed if needed so that its columns are the contiguous lines
    Index pitch;
    View<const Buffer> on_device;
  };
  [[nodiscard]] Tile a_tile(const Step& step) const;
  [[nodiscard]] Tile b_tile(const Step& step) const;

  /// Enqueues the step's kernels. `a` and `b` are its tiles wherever they lie; `b` is ignored if A's tile holds it.
  void enqueue(const Queue& queue, const Step& step, const View<const Buffer>& a, const View<const Buffer>& b) const;

  [[nodiscard]] const Buffer& c_buffer(const Step& step) const;
  [[nodiscard]] Index c_pitch(const Step& step) const;

  /// All of the product that ends in these elements of C.
  [[nodiscard]] HostProduct ending_in(Range rows, Range cols) const {
    return product_.part(rows, cols, {0, product_.a.cols});
  }

  /// The tiles of C that this step and later ones finish.
  [[nodiscard]] std::vector<HostProduct> remaining_from(std::size_t step) const;

 private:
  [[nodiscard]] Tile tile_of(const View<const void>& host, bool column_major, Index buffer) const;

  HostProduct product_;
  TilePlan plan_;
  std::vector<Step> steps_;
  Launch launch_;
  BufferPool::Lease buffers_;  // A's slots, B's, C's, and the workspace
};

}  // namespace eigen_cl::detail
