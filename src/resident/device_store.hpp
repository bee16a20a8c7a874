// Arrays in a device's memory. All work on them goes through one in-order queue, which is what keeps it in order.
#pragma once

#include <atomic>
#include <map>
#include <mutex>

#include "exec/engine.hpp"
#include "resident/store.hpp"

namespace eigen_cl::detail {

struct Counters {
  std::atomic<std::uint64_t> device_products{0};
  std::atomic<std::uint64_t> device_failures{0};
  std::atomic<std::uint64_t> bytes_uploaded{0};
  std::atomic<std::uint64_t> bytes_downloaded{0};

  void add(const Traffic& traffic) {
    bytes_uploaded += as_size(traffic.bytes_uploaded);
    bytes_downloaded += as_size(traffic.bytes_downloaded);
  }
};

class DeviceStore final : public Store {
 public:
  DeviceStore(std::shared_ptr<Engine> engine, Counters& counters);
  DeviceStore(const DeviceStore&) = delete;
  DeviceStore& operator=(const DeviceStore&) = delete;
  ~DeviceStore() override;

  [[nodiscard]] const DeviceInfo& device() const { return engine_->device(); }
  [[nodiscard]] const Queue& queue() const { return queue_; }

  [[nodiscard]] bool is_host() const override { return false; }
  std::shared_ptr<Array> allocate(Index bytes) override;
  void write(const HostCode& code, const View<const void>& from, const View<Array>& to) override;
  void read(const HostCode& code, const View<const Array>& from, const Result& to, Unwritten& unwritten) override;
  void multiply(const HostCode& code, const Product<Array>& product) override;
  void elementwise(const Product<Array>& operation) override;
  std::complex<double> dot(const HostCode& code, const View<const Array>& left,
                           const View<const Array>& right) override;
  void finish() override;

 private:
  void enqueue_product(const DeviceProduct& product, bool c_is_wide);
  void submit();
  void transfer(const Schedule& schedule, const Team& team, Traffic& traffic);
  void retire(Buffer buffer);
  /// With the mutex held.
  void release_retired();
  Buffer reserved(Index bytes, Index spare);

  std::shared_ptr<Engine> engine_;
  Counters& counters_;
  Queue queue_;
  std::mutex mutex_;
  Buffer workspace_;
  // Queued work may still use these. Later work in the same queue may reuse them at once.
  std::multimap<Index, Buffer> retired_;
  Index retired_bytes_ = 0;
};

std::shared_ptr<DeviceStore> make_device_store(std::shared_ptr<Engine> engine, Counters& counters);

/// All that exist: arrays keep theirs when the options change.
std::vector<std::shared_ptr<DeviceStore>> device_stores();

}  // namespace eigen_cl::detail
