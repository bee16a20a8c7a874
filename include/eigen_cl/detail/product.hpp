// One product as plain data. Templates on Eigen's types end here: front ends fill these in, the library runs them.
#pragma once

#include <eigen_cl/detail/structure.hpp>

#include <complex>
#include <cstddef>
#include <cstdint>

namespace eigen_cl::detail {

enum class ScalarType : std::uint8_t { float32, float64, complex64, complex128, float16, bfloat16 };

/// C is m × n, and each of its elements sums k terms.
struct Shape {
  Index m = 0;
  Index n = 0;
  Index k = 0;

  [[nodiscard]] double multiply_adds() const {
    return static_cast<double>(m) * static_cast<double>(n) * static_cast<double>(k);
  }
};

struct Range {
  Index start = 0;
  Index size = 0;

  [[nodiscard]] Index end() const { return start + size; }
};

/// A matrix in some storage. The offset and the strides count elements, and strides may have any sign.
template <class Storage>
struct View {
  Storage* storage = nullptr;
  Index offset = 0;
  Index rows = 0;
  Index cols = 0;
  Index row_stride = 0;
  Index col_stride = 0;
  bool conjugated = false;
  Structure structure = {};

  [[nodiscard]] Index size() const { return rows * cols; }
  [[nodiscard]] Index index_of(Index row, Index col) const { return offset + row * row_stride + col * col_stride; }

  [[nodiscard]] View block(Range row_range, Range col_range) const {
    const Index first = index_of(row_range.start, col_range.start);
    return {storage,    first,      row_range.size, col_range.size,
            row_stride, col_stride, conjugated,     structure.from(row_range.start, col_range.start)};
  }

  [[nodiscard]] View transposed() const {
    return {storage, offset, cols, rows, col_stride, row_stride, conjugated, structure.transposed()};
  }

  /// The same elements of other storage.
  template <class Other>
  [[nodiscard]] View<Other> on(Other* other) const {
    return {other, offset, rows, cols, row_stride, col_stride, conjugated, structure};
  }

  /// The indices from the lowest element to the highest.
  [[nodiscard]] Range extent() const {
    if (size() == 0) return {offset, 0};
    const Index lowest = index_of(row_stride < 0 ? rows - 1 : 0, col_stride < 0 ? cols - 1 : 0);
    const Index highest = index_of(row_stride < 0 ? 0 : rows - 1, col_stride < 0 ? 0 : cols - 1);
    return {lowest, highest - lowest + 1};
  }
};

struct AddressRange {
  std::uintptr_t begin = 0;
  std::uintptr_t end = 0;

  [[nodiscard]] bool overlaps(const AddressRange& other) const { return begin < other.end && other.begin < end; }
};

inline AddressRange addresses_of(const View<const void>& view, std::size_t element_bytes) {
  const Range extent = view.extent();
  const auto origin = reinterpret_cast<std::uintptr_t>(view.storage);
  return {origin + static_cast<std::uintptr_t>(extent.start) * element_bytes,
          origin + static_cast<std::uintptr_t>(extent.end()) * element_bytes};
}

/// c = alpha · a · b + beta · c. With beta = 0, c is not read. c does not overlap a or b.
/// At most one of the three has a structure. Of a triangular c, only the elements that count are written.
template <class Storage>
struct Product {
  ScalarType scalar = ScalarType::float32;
  std::complex<double> alpha = 1;
  View<const Storage> a;
  View<const Storage> b;
  std::complex<double> beta = 0;
  View<Storage> c;

  [[nodiscard]] Shape shape() const { return {c.rows, c.cols, a.cols}; }

  [[nodiscard]] Product transposed() const {
    return {scalar, alpha, b.transposed(), a.transposed(), beta, c.transposed()};
  }

  /// Parts that follow each other in depth make up the whole when they run in order.
  [[nodiscard]] Product part(Range rows, Range cols, Range depth) const {
    const std::complex<double> part_beta = depth.start == 0 ? beta : 1;
    return {scalar, alpha, a.block(rows, depth), b.block(depth, cols), part_beta, c.block(rows, cols)};
  }
};

using HostProduct = Product<void>;

}  // namespace eigen_cl::detail
