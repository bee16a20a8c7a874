// Reuses device buffers between products, and keeps all of them together under a limit.
#pragma once

#include <atomic>
#include <condition_variable>
#include <list>
#include <mutex>
#include <optional>
#include <vector>

#include "device/context.hpp"

namespace eigen_cl::detail {

class BufferPool {
 public:
  /// Gives its buffers back when it ends. No command may still be using them.
  class Lease {
   public:
    Lease(BufferPool& pool, const std::vector<Index>& sizes);
    Lease(const Lease&) = delete;
    Lease& operator=(const Lease&) = delete;
    ~Lease();

    const Buffer& operator[](std::size_t index) const { return buffers_[index]; }

   private:
    BufferPool& pool_;
    std::vector<Buffer> buffers_;
  };

  BufferPool(Context context, Placement placement, Index limit);

  [[nodiscard]] const DeviceInfo& device() const { return context_.info(); }
  [[nodiscard]] Index limit() const { return limit_; }
  /// What leases can have between them.
  [[nodiscard]] Index unreserved() const { return limit_ - reserved_bytes_; }

  /// A buffer that may be held for any time. Nothing if it would leave less than `spare` bytes for leases.
  std::optional<Buffer> reserve(Index bytes, Index spare);
  /// No command may still be using the buffer.
  void release(Buffer buffer);

 private:
  /// Takes all the buffers at once, so that callers who wait for room cannot block each other.
  std::vector<Buffer> take(const std::vector<Index>& sizes);
  void give_back(std::vector<Buffer>& buffers);
  void trim_idle(Index most_bytes);

  Context context_;
  Placement placement_;
  Index limit_;
  std::mutex mutex_;
  std::condition_variable room_freed_;
  std::list<Buffer> idle_;  // the most recently used first
  Index leased_bytes_ = 0;  // reserved ones included
  std::atomic<Index> reserved_bytes_{0};
};

}  // namespace eigen_cl::detail
