#include "cli/info.hpp"

#include <algorithm>

#include "base/numbers.hpp"
#include "base/platform.hpp"
#include "base/text.hpp"
#include "plan/device_choice.hpp"
#include "runtime/settings.hpp"
#include "runtime/startup.hpp"

namespace eigen_cl::detail {
namespace {

std::string_view name_of(DeviceKind kind) {
  if (kind == DeviceKind::cpu) return "CPU";
  return kind == DeviceKind::gpu ? "GPU" : "accelerator";
}

void print_device(std::size_t index, const DeviceInfo& device, std::ostream& out) {
  out << text("  ", index, ": ", device.name, '\n');
  out << text("     ", name_of(device.kind), ", ", device.compute_units, " compute units, ", device.global_memory / mib,
              " MiB", device.shares_host_memory ? " shared with the host" : "",
              device.has_fp64 ? "" : ", no double precision", '\n');
  out << text("     ", device.platform, ", driver ", device.driver, '\n');
  if (!device.defect.empty()) out << "     Unusable: " << device.defect << '\n';
}

std::string mend_for(const std::vector<DeviceInfo>& devices, const Options& options) {
  if (!options.device.empty() && !devices.empty())
    return "Set EIGEN_CL_DEVICE to an index or part of a name above, or unset it.";
  const bool lists_nvidia = std::ranges::any_of(devices, [](auto& device) { return device.vendor == "nvidia"; });
  if (!lists_nvidia && nvidia_library_is_installed()) {
    return "NVIDIA's OpenCL library is installed, but lists no GPU. If it is not registered, run as root:\n"
           "  mkdir -p /etc/OpenCL/vendors && echo libnvidia-opencl.so.1 > /etc/OpenCL/vendors/nvidia.icd";
  }
  return text(
      "Install your GPU's OpenCL driver. On Debian: nvidia-opencl-icd, intel-opencl-icd, or ROCm or mesa-opencl-icd "
      "for AMD.",
      devices.empty() ? "" : "\nTo try the kernels on a CPU device anyway, set EIGEN_CL_MODE=device.");
}

}  // namespace

bool print_info(const Options& options, std::ostream& out) {
  const Discovery discovery = discover_devices();
  const std::vector<DeviceInfo> devices = discovery.infos();
  out << (devices.empty() ? "OpenCL devices: none\n" : "OpenCL devices:\n");
  for (std::size_t index = 0; index < devices.size(); ++index) print_device(index, devices[index], out);
  for (const std::string& name : discovery.empty_platforms) out << "Note: the platform " << name << " has no device\n";
  for (const std::string& failure : discovery.failures) out << "Note: " << failure << '\n';

  const DeviceChoice choice = choose_device(devices, options);
  if (!choice.index) {
    out << "Chosen: none, so products run on the CPU: " << choice.reason << ".\n" << mend_for(devices, options) << '\n';
    return false;
  }
  const DeviceInfo& device = devices[*choice.index];
  const Context context(discovery.devices[*choice.index]);  // throws, with the cause, if the device does not start
  const std::filesystem::path cache = cache_folder(options);
  out << text("Chosen: ", *choice.index, " (", device.name, ")\n");
  if (options.mode == Mode::cpu) out << "EIGEN_CL_MODE is cpu, so programs will not use it.\n";
  out << "Tuning: " << load_kernel_table(device, options).origin() << '\n';
  out << "Cache: " << (cache.empty() ? "none; set EIGEN_CL_CACHE_DIR to keep compiled kernels" : cache.string())
      << '\n';
  return true;
}

}  // namespace eigen_cl::detail
