// What must be known of a product on the device to pick and build its kernel.
#pragma once

#include <eigen_cl/detail/product.hpp>

#include <limits>

#include "device/context.hpp"

namespace eigen_cl::detail {

/// C is column-major, and A and B each have a stride of 1.
using DeviceProduct = Product<Buffer>;

struct Layout {
  bool a_depth_major = false;  // a row of A is contiguous
  bool b_depth_major = true;   // a column of B is contiguous
  Index alignment = 0;         // bytes that every line of A and B starts on a multiple of
  bool is_masked = false;      // A or B is triangular
};

struct Request {
  ScalarType scalar = ScalarType::float32;
  Shape shape;
  Layout layout;
  bool c_is_wide = false;  // C has the type of the sums, which matters for the narrow types
  Index workspace_limit = std::numeric_limits<Index>::max();
};

/// For an operand seen as rows x depth.
bool is_depth_major(const View<const Buffer>& view);
Index alignment_of(const View<const Buffer>& view, ScalarType scalar);

/// The request that describes this very product.
Request request_for(const DeviceProduct& product);

}  // namespace eigen_cl::detail
