#include "launch/trial.hpp"

#include <cstring>

#include "base/numbers.hpp"

namespace eigen_cl::detail {
namespace {

template <class To, class From>
View<To> moved_to(To* storage, const View<From>& view) {
  return {storage, view.offset, view.rows, view.cols, view.row_stride, view.col_stride, view.conjugated};
}

Index bytes_up_to_end(const DeviceProduct& product) { return product.c.extent().end() * info(product.scalar).bytes; }

}  // namespace

Trial::Trial(const Context& context, HostArray a, HostArray b, HostArray c)
    : context_(context),
      queue_(context.make_queue()),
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
  return {a_.scalar(), 1, dense_view<const Buffer>(&a_buffer_, shape.m, shape.k, layout.a_depth_major),
          dense_view<const Buffer>(&b_buffer_, shape.k, shape.n, !layout.b_depth_major), 0,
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

HostProduct Trial::download(const DeviceProduct& product) {
  queue_.read_and_wait(c_buffer_, c_.data(), bytes_up_to_end(product));
  return {product.scalar, product.alpha, moved_to(a().data(), product.a), moved_to(b().data(), product.b), product.beta,
          moved_to(c_.data(), product.c)};
}

ProductErrors Trial::check(const Launch& launch, const DeviceProduct& product, Index most_samples) {
  poison(product);
  run(launch, product);
  return measure_errors(download(product), most_samples);
}

}  // namespace eigen_cl::detail
