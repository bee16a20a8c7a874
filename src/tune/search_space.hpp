// What the tuner times, and which configs it tries next.
#pragma once

#include <vector>

#include "launch/kernel_config.hpp"
#include "launch/request.hpp"

namespace eigen_cl::detail {

struct Workload {
  Shape shape;
  Layout layout;
};

/// A product that is typical of the class, sized for the device.
Workload workload_of(ScalarType scalar, KernelClass kernel_class, const DeviceInfo& device);

/// The configs one move away that fit the device. A move changes one parameter, or two that work together.
std::vector<KernelSpec> neighbours_of(const KernelSpec& spec, const DeviceInfo& device);

}  // namespace eigen_cl::detail
