#include "launch/request.hpp"

#include <numeric>

#include "base/scalar.hpp"

namespace eigen_cl::detail {
namespace {

// For an operand seen as rows x depth.
bool is_depth_major(const View<const Buffer>& view) {
  return view.col_stride == 1 && (view.row_stride != 1 || view.rows == 1);
}

Index alignment_of(const View<const Buffer>& view, Index element_bytes) {
  const View<const Buffer> lines = is_depth_major(view) ? view.transposed() : view;
  const Index line_stride = lines.cols == 1 ? 0 : lines.col_stride;
  return std::gcd(view.storage->alignment, std::gcd(view.offset, line_stride) * element_bytes);
}

}  // namespace

Request request_for(const DeviceProduct& product) {
  const Index bytes = info(product.scalar).bytes;
  const View<const Buffer> b = product.b.transposed();
  const Index alignment = std::min(alignment_of(product.a, bytes), alignment_of(b, bytes));
  return {product.scalar, product.shape(), {is_depth_major(product.a), is_depth_major(b), alignment}};
}

}  // namespace eigen_cl::detail
