// Lists the OpenCL devices of this machine.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "base/device_info.hpp"

namespace eigen_cl::detail {

struct FoundDevice {
  struct Native;
  DeviceInfo info;
  std::shared_ptr<Native> native;
};

struct Discovery {
  std::vector<FoundDevice> devices;
  std::vector<std::string> empty_platforms;
  std::vector<std::string> failures;

  [[nodiscard]] std::vector<DeviceInfo> infos() const;
};

/// Starts the drivers. A broken platform does not hide the others.
Discovery discover_devices();

}  // namespace eigen_cl::detail
