// Which of the machine's devices to use, or why none.
#pragma once

#include <eigen_cl/options.hpp>

#include <optional>
#include <string>
#include <vector>

#include "base/device_info.hpp"
#include "base/platform.hpp"
#include "base/ranks.hpp"

namespace eigen_cl::detail {

struct DeviceChoice {
  std::optional<std::size_t> index;
  std::string reason;  // why there is none
};

/// The ranks of a host take turns among the devices of the best class.
DeviceChoice choose_device(const std::vector<DeviceInfo>& devices, const Options& options,
                           LocalRank rank = local_rank(environment_variable));

}  // namespace eigen_cl::detail
