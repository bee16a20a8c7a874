// What the two ways of running a product from host memory have in common.
#pragma once

#include <optional>
#include <vector>

#include "device/buffer_pool.hpp"
#include "exec/pipeline.hpp"
#include "launch/structured_launch.hpp"
#include "plan/tiling.hpp"

namespace eigen_cl::detail {

struct Progress : Traffic {
  /// After a failure, the parts of C that have not been written, when any have. They are left to the CPU.
  std::optional<std::vector<HostProduct>> unfinished;
};

/// Copies of a product's operands that are already on the device.
struct KeptOperands {
  std::optional<View<const Buffer>> a, b;

  [[nodiscard]] Residency residency() const { return {a.has_value(), b.has_value()}; }
};

/// Tiles may take three quarters of the memory; the kernels' workspace gets whatever they leave.
inline MemoryBudget tile_budget(Index memory, const DeviceInfo& device) {
  return {memory / 4 * 3, device.largest_buffer};
}

/// A product with its tiles, kernels and device buffers.
class Execution {
 public:
  struct Settings {
    Overlap overlap;
    Index alignment;  // that the lines of all uploaded or mapped tiles will have
    Index memory;
  };

  /// Throws Error.
  Execution(const HostProduct& product, const KeptOperands& kept, const Settings& settings, Launcher& launcher,
            BufferPool& pool);

  [[nodiscard]] const HostProduct& product() const { return product_; }
  [[nodiscard]] const TilePlan& plan() const { return plan_; }
  [[nodiscard]] const std::vector<Step>& steps() const { return steps_; }
  [[nodiscard]] const StructuredLaunch& launch() const { return launch_; }

  /// An operand's tile. One that is kept has only the last of these.
  struct Tile {
    View<const void> lines;        // on the host, transposed if needed so that its columns are the contiguous lines
    View<const Buffer> slot;       // that those lines go to
    View<const Buffer> on_device;  // as the kernels see it
  };
  [[nodiscard]] Tile a_tile(const Step& step) const;
  [[nodiscard]] Tile b_tile(const Step& step) const;
  [[nodiscard]] View<const Buffer> c_tile(const Step& step) const;

  /// Enqueues the step's kernels. `a` and `b` are its tiles wherever they lie; `b` is ignored if A's tile holds it.
  void enqueue(const Queue& queue, const Step& step, const View<const Buffer>& a, const View<const Buffer>& b) const;

  /// All of the product that ends in these elements of C.
  [[nodiscard]] HostProduct ending_in(const Region& region) const {
    return product_.part(region.rows, region.cols, {0, product_.a.cols});
  }

  /// The tiles of C that this step and later ones finish.
  [[nodiscard]] std::vector<HostProduct> remaining_from(std::size_t step) const;

 private:
  [[nodiscard]] Tile tile_of(const View<const void>& host, bool column_major, Index buffer) const;

  HostProduct product_;
  KeptOperands kept_;
  TilePlan plan_;
  std::vector<Step> steps_;
  StructuredLaunch launch_;
  BufferPool::Lease buffers_;  // A's slots, B's, C's, and the workspace
};

}  // namespace eigen_cl::detail
