// Measures a computed product against plain loops on the CPU.
#pragma once

#include <eigen_cl/detail/product.hpp>

#include <vector>

namespace eigen_cl::detail {

/// In units of the scalar type's unit roundoff times |A||B|, element by element. A wrong Inf or NaN is infinite.
struct ErrorSummary {
  double mean = 0;
  double worst = 0;
};

struct ProductErrors {
  ErrorSummary computed;  // of what C holds
  ErrorSummary fma_loop;  // of one FMA after another in the type of the sums, rounded to C's type at the end
  Index samples = 0;

  /// Far above rounding, and far below the effect of a lost or doubled term.
  [[nodiscard]] bool is_rounding_only() const { return computed.worst <= 8 + 4 * fma_loop.worst; }
};

/// What C should hold at every element, or at the corners and a seeded random choice. Alpha and beta are ignored.
class Reference {
 public:
  Reference(const HostProduct& product, Index most_samples);

  [[nodiscard]] ProductErrors errors_of(const View<void>& c) const;

  struct Sample {
    Index row = 0;
    Index col = 0;
    std::complex<long double> exact;
    std::complex<double> fma_loop;
    long double unit = 0;  // of error
  };

 private:
  ScalarType scalar_;
  std::vector<Sample> samples_;
};

inline ProductErrors measure_errors(const HostProduct& product, Index most_samples) {
  return Reference(product, most_samples).errors_of(product.c);
}

}  // namespace eigen_cl::detail
