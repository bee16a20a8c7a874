// Turns a config into build options and a program, once per process.
#pragma once

#include <atomic>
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

  /// Its `multiply` is the kernel of elementwise.cl. Throws Error.
  std::shared_ptr<const BuiltKernels> elementwise(ScalarType scalar);

  /// A driver may set up more state when a program first runs, so call watch_new_programs() after it has.
  [[nodiscard]] bool has_new_programs() const { return has_new_programs_; }
  void watch_new_programs();

 private:
  struct Slot {
    std::mutex building;
    std::shared_ptr<const BuiltKernels> kernels;
  };
  using Key = std::array<int, 20>;

  template <class Build>
  std::shared_ptr<const BuiltKernels> built_once(const Key& key, const Build& build);

  Context context_;
  std::filesystem::path cache_folder_;
  std::mutex mutex_;
  std::map<Key, Slot> slots_;
  std::atomic<bool> has_new_programs_{false};
};

}  // namespace eigen_cl::detail
