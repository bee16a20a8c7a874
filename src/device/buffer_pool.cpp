#include "device/buffer_pool.hpp"

#include <eigen_cl/error.hpp>

#include <numeric>

#include "base/text.hpp"

namespace eigen_cl::detail {
namespace {

constexpr std::size_t most_idle_buffers = 64;

}  // namespace

BufferPool::Lease::Lease(BufferPool& pool, const std::vector<Index>& sizes) : pool_(pool), buffers_(pool.take(sizes)) {}

BufferPool::Lease::~Lease() { pool_.give_back(buffers_); }

BufferPool::BufferPool(Context context, Placement placement, Index limit)
    : context_(std::move(context)), placement_(placement), limit_(limit) {}

std::vector<Buffer> BufferPool::take(const std::vector<Index>& sizes) {
  Index total = std::accumulate(sizes.begin(), sizes.end(), Index{0});
  std::unique_lock lock(mutex_);
  room_freed_.wait(lock, [&] { return leased_bytes_ + total <= limit_ || total > unreserved(); });
  if (total > unreserved())
    throw Error(text("the product needs ", total, " bytes of device memory, and ", unreserved(), " may be used"));

  std::vector<Buffer> buffers(sizes.size());
  for (std::size_t i = 0; i < sizes.size(); ++i) {
    const Index largest = sizes[i] + std::min(3 * sizes[i], limit_ - leased_bytes_ - total);
    auto best = idle_.end();
    for (auto buffer = idle_.begin(); buffer != idle_.end(); ++buffer) {
      const bool fits = buffer->bytes >= sizes[i] && buffer->bytes <= largest;
      if (fits && (best == idle_.end() || buffer->bytes < best->bytes)) best = buffer;
    }
    if (best == idle_.end()) continue;
    total += best->bytes - sizes[i];
    buffers[i] = std::move(*best);
    idle_.erase(best);
  }
  trim_idle(limit_ - leased_bytes_ - total);
  for (std::size_t i = 0; i < sizes.size(); ++i) {
    if (!buffers[i].native) buffers[i] = context_.allocate(sizes[i], placement_);
  }
  leased_bytes_ += total;
  return buffers;
}

std::optional<Buffer> BufferPool::reserve(Index bytes, Index spare) {
  const auto fits = [&] { return bytes + spare <= unreserved() && bytes <= device().largest_buffer; };
  std::unique_lock lock(mutex_);
  room_freed_.wait(lock, [&] { return leased_bytes_ + bytes <= limit_ || !fits(); });
  if (!fits()) return std::nullopt;
  trim_idle(limit_ - leased_bytes_ - bytes);
  Buffer buffer = context_.allocate(bytes, placement_);
  leased_bytes_ += bytes;
  reserved_bytes_ += bytes;
  room_freed_.notify_all();  // a waiting lease may no longer be possible
  return buffer;
}

void BufferPool::release(Buffer buffer) {
  buffer.native.reset();
  const std::lock_guard lock(mutex_);
  leased_bytes_ -= buffer.bytes;
  reserved_bytes_ -= buffer.bytes;
  room_freed_.notify_all();
}

void BufferPool::give_back(std::vector<Buffer>& buffers) {
  const std::lock_guard lock(mutex_);
  for (Buffer& buffer : buffers) {
    leased_bytes_ -= buffer.bytes;
    idle_.push_front(std::move(buffer));
  }
  trim_idle(context_.info().global_memory / 4);  // other programs need the device too
  room_freed_.notify_all();
}

void BufferPool::trim_idle(Index most_bytes) {
  std::size_t kept = 0;
  for (auto buffer = idle_.begin(); buffer != idle_.end();) {
    if (kept < most_idle_buffers && buffer->bytes <= most_bytes) {
      most_bytes -= buffer->bytes;
      ++kept;
      ++buffer;
    } else {
      buffer = idle_.erase(buffer);
    }
  }
}

}  // namespace eigen_cl::detail
