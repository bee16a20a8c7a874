// A device as plain data, so that decisions about it can be tested without one.
#pragma once

#include <eigen_cl/detail/product.hpp>

#include <string>

namespace eigen_cl::detail {

enum class DeviceKind { gpu, accelerator, cpu };

struct DeviceInfo {
  std::string name;
  std::string vendor;        // "nvidia", "amd", "intel", "arm", "pocl", or the driver's own word
  std::string architecture;  // "sm_90" and the like, "cpu", or empty
  std::string platform;
  std::string driver;  // every version that compiled kernels depend on
  DeviceKind kind = DeviceKind::gpu;
  std::string defect;  // why it cannot be used; empty if it can
  Index compute_units = 1;
  Index clock_mhz = 0;
  Index max_group_size = 1;  // of a one-dimensional work-group
  Index local_memory = 0;
  Index global_memory = 0;
  Index largest_buffer = 0;
  bool has_fp64 = false;
  bool shares_host_memory = false;

  [[nodiscard]] bool is_hopper() const { return architecture == "sm_90"; }
};

}  // namespace eigen_cl::detail
