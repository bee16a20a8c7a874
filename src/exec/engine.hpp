// One started device, with all that it needs to run products from host memory.
#pragma once

#include <eigen_cl/options.hpp>

#include <memory>

#include "exec/execution.hpp"
#include "exec/lanes.hpp"

namespace eigen_cl::detail {

class Engine {
 public:
  Engine(const std::shared_ptr<KernelCache>& kernels, KernelTable table, const Options& options);

  [[nodiscard]] const DeviceInfo& device() const { return context_.info(); }
  [[nodiscard]] const Context& context() const { return context_; }
  [[nodiscard]] Launcher& launcher() { return launcher_; }
  [[nodiscard]] BufferPool& buffers() { return buffers_; }
  /// When nothing is resident.
  [[nodiscard]] MemoryBudget tile_budget() const;

  /// Runs a normalised product with no empty side, and returns how, in words. Threads may call it side by side.
  /// Throws Error; `progress` then says what is left to do.
  std::string run(const HostProduct& product, const KeptOperands& kept, const Team& team, Progress& progress);

  /// False if a triangle's zeros would meet Inf or NaN in the other operand, and spread NaN where Eigen has none.
  bool is_safe(const HostProduct& product, const Team& team);

  /// Runs a schedule that has at least one chunk. Throws Error.
  void transfer(const Schedule& schedule, const Team& team, Traffic& traffic);

 private:
  std::string run_triangles(const HostProduct& product, const KeptOperands& kept, const Team& team, Progress& progress);
  void with_helpers(const Team& team, double bytes, FunctionRef<> work);

  Context context_;
  bool maps_;
  Index most_tile_memory_;
  Launcher launcher_;
  BufferPool buffers_;
  LanePool lanes_;
  Crew crew_;
};

}  // namespace eigen_cl::detail
