// Gives each product a launch that is known to work: the best kernel that builds, fits and, if it uses tensor cores,
// has passed a check on this device.
#pragma once

#include <mutex>
#include <set>

#include "launch/launch.hpp"

namespace eigen_cl::detail {

class Launcher {
 public:
  Launcher(std::shared_ptr<KernelCache> cache, KernelTable table);

  [[nodiscard]] KernelCache& kernels() const { return *cache_; }

  /// Throws Error if not even a portable kernel can be had.
  Launch prepare(const Request& request);

 private:
  /// Throws Error if the kernel gives a wrong result.
  void check_once(const Launch& launch, const Request& request, const std::optional<KernelSpec>& backup);

  std::shared_ptr<KernelCache> cache_;
  std::mutex mutex_;
  KernelTable table_;
  std::set<const BuiltKernels*> checked_;
};

}  // namespace eigen_cl::detail
