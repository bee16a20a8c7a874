// From options to a started device.
#pragma once

#include <eigen_cl/error.hpp>
#include <eigen_cl/options.hpp>

#include <memory>

#include "launch/kernel_cache.hpp"
#include "launch/tuning.hpp"

namespace eigen_cl::detail {

/// No device suits the options. On a machine without a GPU, that is not a fault.
class NoDevice : public Error {
 public:
  using Error::Error;
};

enum class KernelStorage { on_disk, memory_only };

/// Starts the device that the options choose. Throws NoDevice, or Error if it fails to start.
std::shared_ptr<KernelCache> start_device(const Options& options, KernelStorage storage = KernelStorage::on_disk);

/// Reports a damaged tuning file, and goes on without it.
KernelTable load_kernel_table(const DeviceInfo& device, const Options& options);

}  // namespace eigen_cl::detail
