// Stands between eigen_cl and the OpenCL loader, to make calls fail and the device look different.
#pragma once

#include <atomic>

namespace eigen_cl::test {

struct Shim {
  std::atomic<long> calls{0};
  std::atomic<long> first_failing_call{0};  // counted from 1; 0 for none
  std::atomic<long> last_failing_call{0};
  std::atomic<const char*> failed_function{nullptr};

  std::atomic<long> live_handles{0};
  std::atomic<long> source_builds{0};
  std::atomic<long> largest_allocation{0};

  bool is_gpu = false;
  bool is_cpu = false;
  bool lacks_fp64 = false;
  bool has_small_limits = false;  // groups of 32, at most 1024,1,1 items, 16 KB of local memory
  bool has_broken_platform = false;
  bool has_no_device = false;
  bool has_no_platform = false;
  bool has_other_driver = false;
  bool spoils_blocking_reads = false;  // which only the check of a new kernel makes
  void (*during_build)() = nullptr;
  void (*during_launch)() = nullptr;

  /// The `nth` call from now fails, and so do the `count - 1` after it.
  void fail(long nth, long count = 1) {
    failed_function = nullptr;
    first_failing_call = calls + nth;
    last_failing_call = calls + nth + count - 1;
  }
  void stop_failing() { last_failing_call = 0; }
};

extern Shim shim;

}  // namespace eigen_cl::test
