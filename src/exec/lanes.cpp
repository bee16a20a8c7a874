#include "exec/lanes.hpp"

namespace eigen_cl::detail {
namespace {

// Enough to keep the link and the device busy, and it bounds the pinned memory.
constexpr std::size_t most_lanes = 3;

}  // namespace

Lane::Lane(const Context& context)
    : context_(context),
      upload_(context.make_queue()),
      kernels_(context.make_kernel_queue()),
      download_(context.make_queue()) {}

std::byte* Lane::upload_ring() {
  if (!rings_)
    rings_ = upload_.map(context_.allocate(upload_ring_bytes + download_ring_bytes, Placement::host),
                         upload_ring_bytes + download_ring_bytes, MapFor::staging);
  return rings_.get();
}

void Lane::finish_quietly() const noexcept {
  for (const Queue* queue : {&upload_, &kernels_, &download_}) queue->finish_quietly();
}

std::shared_ptr<Lane> LanePool::take() {
  std::unique_lock lock(mutex_);
  if (free_.empty() && lanes_.size() < most_lanes) {
    free_.reserve(most_lanes);
    free_.push_back(lanes_.emplace_back(std::make_unique<Lane>(context_)).get());
  }
  lane_freed_.wait(lock, [&] { return !free_.empty(); });
  Lane* const lane = free_.back();
  free_.pop_back();
  lock.unlock();
  return {lane, [this](Lane* used) {
            const std::lock_guard relock(mutex_);
            free_.push_back(used);
            lane_freed_.notify_one();
          }};
}

}  // namespace eigen_cl::detail
