// The queues and pinned memory that one product at a time uses. A few lanes let callers on several threads overlap.
#pragma once

#include <condition_variable>
#include <memory>
#include <mutex>
#include <vector>

#include "base/numbers.hpp"
#include "device/context.hpp"

namespace eigen_cl::detail {

// The device is slow to reach pinned memory that is still in a core's cache. Uploads bypass the caches; downloads
// cannot, so their ring must be large enough to push itself out.
constexpr Index upload_ring_bytes = 16 * mib;
constexpr Index download_ring_bytes = 32 * mib;

class Lane {
 public:
  explicit Lane(const Context& context);

  [[nodiscard]] const Queue& upload_queue() const { return upload_; }
  [[nodiscard]] const Queue& kernel_queue() const { return kernels_; }
  [[nodiscard]] const Queue& download_queue() const { return download_; }

  /// Pins the memory on first use.
  std::byte* upload_ring();
  std::byte* download_ring() { return upload_ring() + upload_ring_bytes; }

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
