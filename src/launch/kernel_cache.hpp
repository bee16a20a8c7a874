// Turns a config into build options and a program, once per process.
#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <mutex>

#include "launch/kernel_config.hpp"
#include "launch/request.hpp"

namespace eigen_cl::detail {

struct BuiltKernels {
  Kernel multiply;
  Kernel add_slices;
  Index slice_threads = 0;
  Kernel pack;  // only for Family::hopper_wgmma
};

class KernelCache {
 public:
  KernelCache(Context context, std::filesystem::path cache_folder);

  [[nodiscard]] const Context& context() const { return context_; }

  /// Threads that ask for different kernels build them side by side. Throws Error.
  std::shared_ptr<const BuiltKernels> get(const KernelSpec& spec, const Layout& layout);

  /// How many different kernels have been asked for.
  std::size_t size();

 private:
  struct Slot {
    std::mutex building;
    std::shared_ptr<const BuiltKernels> kernels;
  };
  using Key = std::array<int, 20>;

  Context context_;
  std::filesystem::path cache_folder_;
  std::mutex mutex_;
  std::map<Key, Slot> slots_;
};

}  // namespace eigen_cl::detail
