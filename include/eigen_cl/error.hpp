#pragma once

#include <eigen_cl/detail/export.hpp>

#include <stdexcept>

namespace eigen_cl {

/// A device failure that the CPU cannot make good, a DeviceMatrix of the wrong shape, or options that cannot be used.
class EIGEN_CL_EXPORT Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace eigen_cl
