#include "resident/device_store.hpp"

#include <utility>

#include "base/lifetime.hpp"
#include "base/text.hpp"
#include "reference/host_array.hpp"

namespace eigen_cl::detail {
namespace {

// Arrays leave one such share of the memory limit for the workspace, and another for products from the host.
constexpr Index shares = 16;
constexpr std::size_t most_retired = 64;

View<const Buffer> on_device(const View<const Array>& view) {
  return view.on(view.storage != nullptr ? &view.storage->buffer : nullptr);
}

DeviceProduct on_device(const Product<Array>& product) {
  return {product.scalar,       product.alpha, on_device(product.a),
          on_device(product.b), product.beta,  product.c.on(&product.c.storage->buffer)};
}

struct Stores {
  std::mutex mutex;
  std::vector<std::weak_ptr<DeviceStore>> all;
};

Stores& stores() {
  static auto* const instance = new Stores;  // needed during exit
  return *instance;
}

std::vector<std::shared_ptr<DeviceStore>> living_stores() {
  std::vector<std::shared_ptr<DeviceStore>> living;
  const std::lock_guard lock(stores().mutex);
  for (const auto& each : stores().all) {
    if (auto store = each.lock()) living.push_back(std::move(store));
  }
  stores().all.assign(living.begin(), living.end());
  return living;
}

}  // namespace

std::vector<std::shared_ptr<DeviceStore>> device_stores() {
  return reason_opencl_is_gone() == nullptr ? living_stores() : std::vector<std::shared_ptr<DeviceStore>>();
}

std::shared_ptr<DeviceStore> make_device_store(std::shared_ptr<Engine> engine, Counters& counters) {
  std::shared_ptr<DeviceStore> store(new DeviceStore(std::move(engine), counters),
                                     delete_unless_opencl_is_gone<DeviceStore>);
  call_before_drivers_end([] {
    for (const auto& each : living_stores()) each->queue().finish_quietly();
  });
  living_stores();  // forgets those that have ended
  const std::lock_guard lock(stores().mutex);
  stores().all.emplace_back(store);
  return store;
}

DeviceStore::DeviceStore(std::shared_ptr<Engine> engine, Counters& counters)
    : engine_(std::move(engine)), counters_(counters), queue_(engine_->context().make_kernel_queue()) {}

DeviceStore::~DeviceStore() { queue_.finish_quietly(); }

void DeviceStore::release_retired() {
  queue_.finish_quietly();
  for (auto& [bytes, buffer] : retired_) engine_->buffers().release(std::move(buffer));
  retired_.clear();
  retired_bytes_ = 0;
}

Buffer DeviceStore::reserved(Index bytes, Index spare) {
  BufferPool& pool = engine_->buffers();
  std::optional<Buffer> buffer = pool.reserve(bytes, spare);
  if (!buffer && !retired_.empty()) {
    release_retired();
    buffer = pool.reserve(bytes, spare);
  }
  if (buffer) return *buffer;
  throw NoRoom(text("there is no room for ", bytes, " bytes (", std::max<Index>(0, pool.unreserved() - spare),
                    " are left under the memory limit, and one buffer may have ", device().largest_buffer, ')'));
}

std::shared_ptr<Array> DeviceStore::allocate(Index bytes) {
  const std::lock_guard lock(mutex_);
  auto array = std::make_unique<Array>(Array{shared_from_this(), {}});
  if (auto reused = retired_.extract(bytes)) {
    array->buffer = std::move(reused.mapped());
    retired_bytes_ -= bytes;
  } else {
    array->buffer = reserved(bytes, engine_->buffers().limit() / shares * 2 - workspace_.bytes);
  }
  return {array.release(), [this](Array* ended) {
            const DriverUse use;
            if (reason_opencl_is_gone() != nullptr) return;
            retire(std::move(ended->buffer));
            delete ended;
          }};
}

void DeviceStore::retire(Buffer buffer) {
  const std::lock_guard lock(mutex_);
  retired_bytes_ += buffer.bytes;
  retired_.emplace(buffer.bytes, std::move(buffer));
  if (retired_.size() > most_retired || retired_bytes_ > engine_->buffers().limit() / 4) release_retired();
}

// Unlike clFinish, this does not wait for what other threads queue meanwhile.
void DeviceStore::finish() { queue_.flushed_marker().wait(); }

void DeviceStore::submit() {
  KernelCache& kernels = engine_->launcher().kernels();
  if (!kernels.has_new_programs()) return queue_.flush();
  finish();
  kernels.watch_new_programs();
}

void DeviceStore::transfer(const Schedule& schedule, const Team& team, Traffic& traffic) {
  finish();  // transfers have queues of their own
  engine_->transfer(schedule, team, traffic);
  counters_.add(traffic);
}

void DeviceStore::write(const HostCode& code, const View<const void>& from, const View<Array>& to) {
  Schedule schedule({code.scalar}, from.size() * info(code.scalar).bytes);
  schedule.add_uploads(from, to.on<const Buffer>(&to.storage->buffer), 0);
  Traffic traffic;
  transfer(schedule, code.team, traffic);
}

void DeviceStore::read(const HostCode& code, const View<const Array>& from, const Result& to, Unwritten& unwritten) {
  Schedule schedule(to, from.size() * info(code.scalar).bytes);
  schedule.add_downloads(on_device(from), 0, 0, 0);
  Traffic traffic;
  try {
    transfer(schedule, code.team, traffic);
  } catch (...) {
    if (traffic.downloads_written > 0) unwritten.emplace();
    for (std::size_t i = traffic.downloads_written; unwritten && i < schedule.downloads.size(); ++i)
      unwritten->push_back(schedule.downloads[i].region);
    throw;
  }
}

void DeviceStore::enqueue_product(const DeviceProduct& product, bool c_is_wide) {
  const Index share = engine_->buffers().limit() / shares;
  Request request = request_for(product);
  request.c_is_wide = c_is_wide;
  request.workspace_limit = share;
  const Launch launch = engine_->launcher().prepare(request);
  const std::lock_guard lock(mutex_);
  if (workspace_.bytes < launch.workspace_bytes()) {
    if (workspace_.native) {
      queue_.finish_quietly();
      engine_->buffers().release(std::exchange(workspace_, {}));
    }
    workspace_ = reserved(launch.workspace_bytes(), share);
  }
  launch.enqueue(queue_, product, workspace_);
}

void DeviceStore::multiply(const HostCode& /*code*/, const Product<Array>& product) {
  const bool is_dense_row = product.c.rows == 1 && product.c.col_stride == 1;
  enqueue_product(on_device(is_dense_row ? product.transposed() : product), false);
  submit();
  ++counters_.device_products;
}

void DeviceStore::elementwise(const Product<Array>& operation) {
  enqueue_elementwise(engine_->launcher().kernels(), queue_, on_device(operation));
  submit();
}

std::complex<double> DeviceStore::dot(const HostCode& code, const View<const Array>& left,
                                      const View<const Array>& right) {
  HostArray sum(info(code.scalar).sum, 1);
  const std::shared_ptr<Array> result = allocate(sum.bytes());
  View<const Array> adjoint = left.transposed();
  adjoint.conjugated = true;
  enqueue_product(on_device({code.scalar, 1, adjoint, right, 0, dense_view(result.get(), 1, 1)}), true);
  queue_.read_and_wait(result->buffer, sum.data(), sum.bytes());
  engine_->launcher().kernels().watch_new_programs();
  counters_.bytes_downloaded += as_size(sum.bytes());
  return sum.get(0);
}

}  // namespace eigen_cl::detail
