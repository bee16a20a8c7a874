// Which of the machine's devices to use, or why none.
#pragma once

#include <eigen_cl/options.hpp>

#include <optional>
#include <string>
#include <vector>

#include "base/device_info.hpp"

namespace eigen_cl::detail {

struct DeviceChoice {
  std::optional<std::size_t> index;
  std::string reason;  // why there is none
};

DeviceChoice choose_device(const std::vector<DeviceInfo>& devices, const Options& options);

}  // namespace eigen_cl::detail
