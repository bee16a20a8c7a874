// Starting the device, and seeing what it has done.
#pragma once

#include <eigen_cl/detail/export.hpp>

#include <cstdint>
#include <string>

namespace eigen_cl {

/// Totals for the whole process.
struct Stats {
  std::uint64_t device_products = 0;
  std::uint64_t device_failures = 0;
  std::uint64_t bytes_uploaded = 0;
  std::uint64_t bytes_downloaded = 0;
};

EIGEN_CL_EXPORT Stats stats();

/// Starts the device now, not when enough work has been seen to pay for that. Returns whether products can run on one.
/// In Mode::device it throws Error instead of returning false.
EIGEN_CL_EXPORT bool warm_up();

/// Waits until all queued work on DeviceMatrix objects has ended. Throws Error if some of it failed.
EIGEN_CL_EXPORT void finish();

/// The name of the device that products run on, or an empty string. Starts the device as warm_up() does.
EIGEN_CL_EXPORT std::string device_name();

}  // namespace eigen_cl
