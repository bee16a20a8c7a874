// Measures a computed product against plain loops on the CPU.
#pragma once

#include <eigen_cl/detail/product.hpp>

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

/// Compares C with A · B, ignoring alpha and beta. Takes every element, or the corners and a seeded random choice.
ProductErrors measure_errors(const HostProduct& product, Index most_samples);

}  // namespace eigen_cl::detail
