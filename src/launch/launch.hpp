// Enqueues the kernels of one product whose matrices are on the device. All kernel families go through here.
#pragma once

#include <memory>
#include <optional>

#include "launch/choice.hpp"
#include "launch/kernel_cache.hpp"

namespace eigen_cl::detail {

/// c = alpha · a + beta · c, where a is first multiplied by b element by element if b has storage. All have C's shape,
/// which is not empty, and any strides. Does not wait. Throws Error.
void enqueue_elementwise(KernelCache& cache, const Queue& queue, DeviceProduct operation);

class Launch {
 public:
  /// Builds the kernels. `backup` is what backup_for() gives. Throws Error.
  Launch(KernelCache& cache, const Request& request, const Choice& choice, const std::optional<KernelSpec>& backup);

  [[nodiscard]] const Choice& choice() const { return choice_; }
  [[nodiscard]] const BuiltKernels& kernels() const { return *kernels_; }
  [[nodiscard]] Index workspace_bytes() const { return choice_.workspace().bytes; }

  /// The product has the request's scalar type and layout, and any shape but an empty C. Does not wait.
  void enqueue(const Queue& queue, const DeviceProduct& product, const Buffer& workspace) const;

 private:
  void enqueue_piece(const Queue& queue, const DeviceProduct& piece, const Buffer& workspace) const;

  Choice choice_;
  bool c_is_wide_;
  std::shared_ptr<const BuiltKernels> kernels_;
  std::optional<KernelSpec> backup_;
  std::shared_ptr<const BuiltKernels> backup_kernels_;
};

}  // namespace eigen_cl::detail
