#include "device/discovery.hpp"

#include <CL/cl_ext.h>

#include <algorithm>

#include "base/platform.hpp"
#include "device/boost_compute.hpp"

namespace eigen_cl::detail {
namespace {

template <class Value>
Index number(const compute::device& device, cl_device_info query) {
  return static_cast<Index>(device.get_info<Value>(query));
}

// Some drivers pad their strings with spaces or zeros.
std::string tidy(const std::string& value) { return trimmed(value.substr(0, value.find('\0'))); }

std::string vendor_of(const compute::device& device, const std::string& platform) {
  if (platform == "Portable Computing Language") return "pocl";
  switch (device.get_info<cl_uint>(CL_DEVICE_VENDOR_ID)) {
    case 0x10de: return "nvidia";
    case 0x1002: return "amd";
    case 0x8086: return "intel";
    default: return folded(tidy(device.vendor()));
  }
}

DeviceKind kind_of(const compute::device& device) {
  if ((device.type() & CL_DEVICE_TYPE_CPU) != 0) return DeviceKind::cpu;
  return (device.type() & CL_DEVICE_TYPE_GPU) != 0 ? DeviceKind::gpu : DeviceKind::accelerator;
}

std::string architecture_of(const compute::device& device) {
  if (kind_of(device) == DeviceKind::cpu) return "cpu";
  if (!device.supports_extension("cl_nv_device_attribute_query")) return {};
  return text("sm_", number<cl_uint>(device, CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV),
              number<cl_uint>(device, CL_DEVICE_COMPUTE_CAPABILITY_MINOR_NV));
}

std::string defect_of(const compute::device& device) {
  const std::string language = device.get_info<std::string>(CL_DEVICE_OPENCL_C_VERSION);
  if (number<cl_bool>(device, CL_DEVICE_AVAILABLE) == 0) return "the driver reports it as unavailable";
  if (number<cl_bool>(device, CL_DEVICE_COMPILER_AVAILABLE) == 0) return "its driver has no compiler";
  if (language < "OpenCL C 1.2") return text("it has ", tidy(language), ", and 1.2 is needed");
  return {};
}

DeviceInfo describe(const compute::platform& platform, const compute::device& device) {
  DeviceInfo info;
  info.name = tidy(device.name());
  info.platform = tidy(platform.name());
  info.vendor = vendor_of(device, info.platform);
  info.architecture = architecture_of(device);
  info.driver = text(tidy(device.driver_version()), ", ", tidy(platform.version()));
  info.kind = kind_of(device);
  info.defect = defect_of(device);
  info.compute_units = std::max<Index>(1, number<cl_uint>(device, CL_DEVICE_MAX_COMPUTE_UNITS));
  info.clock_mhz = number<cl_uint>(device, CL_DEVICE_MAX_CLOCK_FREQUENCY);
  const auto item_limits = device.get_info<std::vector<std::size_t>>(CL_DEVICE_MAX_WORK_ITEM_SIZES);
  info.max_group_size = static_cast<Index>(std::min(device.max_work_group_size(), item_limits.at(0)));
  info.local_memory = number<cl_ulong>(device, CL_DEVICE_LOCAL_MEM_SIZE);
  info.global_memory = number<cl_ulong>(device, CL_DEVICE_GLOBAL_MEM_SIZE);
  info.largest_buffer = number<cl_ulong>(device, CL_DEVICE_MAX_MEM_ALLOC_SIZE);
  info.has_fp64 = device.supports_extension("cl_khr_fp64");
  info.shares_host_memory = number<cl_bool>(device, CL_DEVICE_HOST_UNIFIED_MEMORY) != 0;
  return info;
}

void add_devices(const compute::platform& platform, Discovery& discovery) {
  std::string name = "without a name";
  try {
    name = checked("clGetPlatformInfo", [&] { return text('"', tidy(platform.name()), '"'); });
    const auto devices = checked("clGetDeviceIDs", [&] { return platform.devices(); });
    if (devices.empty()) discovery.empty_platforms.push_back(name);
    for (const compute::device& device : devices) {
      discovery.devices.push_back({checked("clGetDeviceInfo", [&] { return describe(platform, device); }),
                                   std::make_shared<FoundDevice::Native>(FoundDevice::Native{device})});
    }
  } catch (const Error& error) {
    discovery.failures.push_back(text("on the platform ", name, ", ", error.what()));
  }
}

}  // namespace

std::vector<DeviceInfo> Discovery::infos() const {
  std::vector<DeviceInfo> result;
  for (const FoundDevice& device : devices) result.push_back(device.info);
  return result;
}

Discovery discover_devices() {
  Discovery discovery;
  keeping_signal_handlers([&] {
    try {
      for (const auto& platform : checked("clGetPlatformIDs", compute::system::platforms)) {
        add_devices(platform, discovery);
      }
    } catch (const Error& error) {
      discovery.failures.emplace_back(error.what());
    }
  });
  return discovery;
}

}  // namespace eigen_cl::detail
