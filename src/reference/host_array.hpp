// Host data of a scalar type chosen at run time, for checking kernels.
#pragma once

#include <eigen_cl/detail/product.hpp>

#include <complex>
#include <cstdint>
#include <random>
#include <vector>

namespace eigen_cl::detail {

/// The element as a product sees it, conjugated if the view is.
std::complex<double> element_of(ScalarType scalar, const View<const void>& view, Index row, Index col);

/// Uniform in [-1, 1] in both parts.
class RandomNumbers {
 public:
  explicit RandomNumbers(std::uint64_t seed) : engine_(seed) {}
  std::complex<double> next() { return {next_real(), next_real()}; }

 private:
  double next_real() { return static_cast<double>(static_cast<std::int64_t>(engine_())) * 0x1p-63; }

  // Knuth's MMIX constants: a fast generator, because benchmarks fill gigabytes.
  std::linear_congruential_engine<std::uint64_t, 6364136223846793005U, 1442695040888963407U, 0> engine_;
};

class HostArray {
 public:
  /// Zeros.
  HostArray(ScalarType scalar, Index size);
  static HostArray random(ScalarType scalar, Index size, std::uint64_t seed);

  [[nodiscard]] ScalarType scalar() const { return scalar_; }
  [[nodiscard]] Index bytes() const { return static_cast<Index>(bytes_.size()); }
  [[nodiscard]] void* data() { return bytes_.data(); }
  [[nodiscard]] const void* data() const { return bytes_.data(); }

  [[nodiscard]] std::complex<double> get(Index index) const;
  /// Rounds to the scalar type. A real type drops the imaginary part.
  void set(Index index, std::complex<double> value);

 private:
  ScalarType scalar_;
  std::vector<std::byte> bytes_;
};

/// A matrix without gaps at the start of some storage.
template <class Storage>
View<Storage> dense_view(Storage* storage, Index rows, Index cols, bool row_major = false) {
  return {storage, 0, rows, cols, row_major ? cols : 1, row_major ? 1 : rows, false};
}

}  // namespace eigen_cl::detail
