#include "launch/trial.hpp"

#include <cstring>

#include "base/numbers.hpp"

namespace eigen_cl::detail {
namespace {

Index bytes_up_to_end(const DeviceProduct& product) { return product.c.extent().end() * info(product.scalar).bytes; }

}  // namespace

Trial::Trial(const Context& context, HostArray a, HostArray b, HostArray c)
    : context_(context),
      queue_(context.make_kernel_queue()),
      a_(std::move(a)),
      b_(std::move(b)),
      c_(std::move(c)),
      a_buffer_(uploaded(a_)),
      b_buffer_(uploaded(b_)),
      c_buffer_(uploaded(c_)) {}

Trial Trial::random(const Context& context, ScalarType scalar, const Shape& shape) {
  return {context, HostArray::random(scalar, shape.m * shape.k, 1), HostArray::random(scalar, shape.k * shape.n, 2),
          HostArray(scalar, shape.m * shape.n)};
}

Buffer Trial::uploaded(const HostArray& array) const {
  Buffer buffer = context_.allocate(array.bytes(), Placement::device);
  queue_.write_and_wait(buffer, array.data(), array.bytes());
  return buffer;
}

DeviceProduct Trial::product(const Shape& shape, const Layout& layout) {
  return {a_.scalar(),
          1,
          dense_view<const Buffer>(&a_buffer_, shape.m, shape.k, layout.a_depth_major),
          dense_view<const Buffer>(&b_buffer_, shape.k, shape.n, !layout.b_depth_major),
          0,
          dense_view(&c_buffer_, shape.m, shape.n)};
}

void Trial::run(const Launch& launch, const DeviceProduct& product) {
  if (workspace_.bytes < launch.workspace_bytes()) {
    workspace_ = {};
    workspace_ = context_.allocate(launch.workspace_bytes(), Placement::device);
  }
  launch.enqueue(queue_, product, workspace_);
  queue_.finish();
}

void Trial::poison(const DeviceProduct& product) {
  std::memset(c_.data(), 0xff, as_size(bytes_up_to_end(product)));  // NaN in every type
  queue_.write_and_wait(c_buffer_, c_.data(), bytes_up_to_end(product));
}

HostProduct Trial::on_host(const DeviceProduct& product) {
  return {product.scalar,           product.alpha, product.a.on(a().data()),
          product.b.on(b().data()), product.beta,  product.c.on(c_.data())};
}

void Trial::download(const DeviceProduct& product) {
  queue_.read_and_wait(c_buffer_, c_.data(), bytes_up_to_end(product));
}

ProductErrors Trial::check(const Launch& launch, const DeviceProduct& product, const Reference& reference) {
  poison(product);
  run(launch, product);
  download(product);
  return reference.errors_of(on_host(product).c);
}

}  // namespace eigen_cl::detail
