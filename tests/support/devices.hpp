// Devices as plain data, and the real one.
#pragma once

#include "base/numbers.hpp"
#include "base/platform.hpp"
#include "runtime/settings.hpp"
#include "runtime/startup.hpp"

namespace eigen_cl::detail {

inline DeviceInfo some_gpu() {
  DeviceInfo device;
  device.name = "Some GPU";
  device.vendor = "some vendor";
  device.compute_units = 32;
  device.clock_mhz = 1500;
  device.max_group_size = 256;
  device.local_memory = 32 * kib;
  device.global_memory = 8 * gib;
  device.largest_buffer = 2 * gib;
  device.has_fp64 = true;
  return device;
}

inline DeviceInfo hopper() {
  DeviceInfo device = some_gpu();
  device.name = "NVIDIA H200";
  device.vendor = "nvidia";
  device.architecture = "sm_90";
  device.compute_units = 132;
  device.max_group_size = 1024;
  device.local_memory = 48 * kib;
  return device;
}

inline Options device_options() {
  Options options = parse_options(environment_variable).options;
  options.mode = Mode::device;
  return options;
}

/// The best GPU, or else a CPU-type device. Never destroyed, since drivers may be gone by then.
inline const std::shared_ptr<KernelCache>& real_kernels() {
  static const auto* const kernels = new std::shared_ptr<KernelCache>(start_device(device_options()));
  return *kernels;
}

inline const DeviceInfo& real_device() { return real_kernels()->context().info(); }

}  // namespace eigen_cl::detail
