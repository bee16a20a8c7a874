#include "launch/request.hpp"

#include <numeric>

#include "base/scalar.hpp"
#include "plan/halves.hpp"

namespace eigen_cl::detail {

bool is_depth_major(const View<const Buffer>& view) {
  return view.col_stride == 1 && (view.row_stride != 1 || view.rows == 1);
}

Index alignment_of(const View<const Buffer>& view, ScalarType scalar) {
  const View<const Buffer> lines = is_depth_major(view) ? view.transposed() : view;
  const Index line_stride = lines.cols == 1 ? 0 : lines.col_stride;
  return std::gcd(view.storage->alignment, std::gcd(view.offset, line_stride) * info(scalar).bytes);
}

Request request_for(const DeviceProduct& product) {
  const View<const Buffer> b = product.b.transposed();
  const Index alignment = std::min(alignment_of(product.a, product.scalar), alignment_of(b, product.scalar));
  return {product.scalar,
          product.shape(),
          {is_depth_major(product.a), is_depth_major(b), alignment, has_structured_operand(product)}};
}

}  // namespace eigen_cl::detail
