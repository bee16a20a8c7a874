// The queues and pinned memory that one product at a time uses. A few lanes let callers on several threads overlap.
#pragma once

#include <condition_variable>
#include <memory>
#include <mutex>
#include <vector>

#include "base/knob.hpp"
#include "base/numbers.hpp"
#include "device/context.hpp"

namespace eigen_cl::detail {

/// Bytes of pinned memory for each direction.
#define ring_bytes (knob("RING_MB", 16) * mib)

class Lane {
 public:
  explicit Lane(const Context& context);

  [[nodiscard]] const Queue& upload_queue() const { return upload_; }
  [[nodiscard]] const Queue& kernel_queue() const { return kernels_; }
  [[nodiscard]] const Queue& download_queue() const { return download_; }

  /// Pins the memory on first use.
  std::byte* upload_ring();
  std::byte* download_ring() { return upload_ring() + ring_bytes; }

  void finish_quietly() const noexcept;

 private:
  Context context_;
  Queue upload_, kernels_, download_;
  std::shared_ptr<std::byte> rings_;
};

class LanePool {
 public:
  explicit LanePool(Context context) : context_(std::move(context)) {}

  /// Waits if all lanes are in use. Dropping the pointer gives the lane back.
  std::shared_ptr<Lane> take();

 private:
  Context context_;
  std::mutex mutex_;
  std::condition_variable lane_freed_;
  std::vector<std::unique_ptr<Lane>> lanes_;
  std::vector<Lane*> free_;
};

}  // namespace eigen_cl::detail
