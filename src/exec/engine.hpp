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
  [[nodiscard]] MemoryBudget tile_budget() const { return detail::tile_budget(buffers_); }

  /// Runs a product with no empty side, and returns how, in words. Threads may call it side by side.
  /// Throws Error; `progress` then says what is left to do.
  std::string run(const HostProduct& product, const Team& team, Progress& progress);

 private:
  Context context_;
  bool maps_;
  Launcher launcher_;
  BufferPool buffers_;
  LanePool lanes_;
  Crew crew_;
};

}  // namespace eigen_cl::detail
