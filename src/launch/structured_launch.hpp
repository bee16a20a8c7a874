// Runs a product of any structure. Kernels with masked loaders take the diagonal of a triangular operand, the fastest
// general kernels take the rest of its half, and the other half is skipped.
#pragma once

#include "launch/launcher.hpp"

namespace eigen_cl::detail {

class StructuredLaunch {
 public:
  /// `whole` gives the structures; the request describes its largest tile. Throws Error.
  StructuredLaunch(Launcher& launcher, Request request, const HostProduct& whole);

  /// Of the kernel that does most of the work.
  [[nodiscard]] KernelClass kernel_class() const;
  [[nodiscard]] Index workspace_bytes() const;

  /// A mirrored operand must be whole. Elements outside a triangular C may be overwritten. Does not wait.
  void enqueue(const Queue& queue, const DeviceProduct& tile, const Buffer& workspace) const;

 private:
  /// For one triangle, or a product with general operands. It has at least one of the two.
  struct Pass {
    std::optional<Launch> general, masked;

    void enqueue(const Queue& queue, const DeviceProduct& tile, const Buffer& workspace) const;
  };

  Pass stored_, mirror_;
};

}  // namespace eigen_cl::detail
