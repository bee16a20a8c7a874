#include "plan/device_choice.hpp"

#include <algorithm>
#include <tuple>

#include "base/text.hpp"

namespace eigen_cl::detail {
namespace {

bool is_named(const DeviceInfo& device, std::size_t index, const std::string& wanted, std::size_t device_count) {
  // A number beyond the list is part of a name, such as 4090; a single digit would match too much.
  for (std::size_t other = 0; other < std::max<std::size_t>(device_count, 10); ++other) {
    if (wanted == text(other)) return other == index;
  }
  return folded(device.name).contains(wanted);
}

/// Its class, such as discrete GPU, and its speed.
auto merit_of(const DeviceInfo& device) {
  return std::pair(
      std::tuple(device.kind == DeviceKind::gpu, device.kind != DeviceKind::cpu, !device.shares_host_memory),
      device.compute_units * device.clock_mhz);
}

}  // namespace

DeviceChoice choose_device(const std::vector<DeviceInfo>& devices, const Options& options, LocalRank rank) {
  const std::string wanted = folded(options.device);
  std::vector<std::size_t> usable;
  DeviceChoice choice;
  choice.reason = wanted.empty() ? "no OpenCL device was found"
                                 : text("EIGEN_CL_DEVICE is \"", options.device,
                                        "\", which is no index or part of a name that `eigen-cl info` lists");
  for (std::size_t index = 0; index < devices.size(); ++index) {
    const DeviceInfo& device = devices[index];
    if (!wanted.empty() && !is_named(device, index, wanted, devices.size())) continue;
    if (!device.defect.empty()) {
      choice.reason = text(device.name, " cannot be used: ", device.defect);
    } else if (device.kind == DeviceKind::cpu && wanted.empty() && options.mode != Mode::device) {
      choice.reason = "OpenCL has no GPU here, and on a CPU Eigen's own code is faster";
    } else {
      usable.push_back(index);
    }
  }
  if (usable.empty()) return choice;
  std::ranges::stable_sort(usable,
                           [&](std::size_t a, std::size_t b) { return merit_of(devices[a]) > merit_of(devices[b]); });
  const DeviceInfo& best = devices[usable.front()];
  const auto peers = std::ranges::count_if(
      usable, [&](std::size_t index) { return merit_of(devices[index]).first == merit_of(best).first; });
  return {usable[rank.index % static_cast<std::size_t>(peers)], {}};
}

}  // namespace eigen_cl::detail
