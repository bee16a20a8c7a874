// The data on which a kernel must be as good as a plain FMA loop.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "reference/errors.hpp"
#include "reference/host_array.hpp"

namespace eigen_cl::detail {

enum class Demand {
  no_worse_than_fma,  // in mean and maximum, sampling noise aside
  exact,
  rounding_only,  // and the same Inf and NaN
};

bool meets(Demand demand, const ProductErrors& errors);

struct AccuracyCase {
  /// Gives element (line, depth), where a line is a row of A or a column of B, from a random number in [-1, 1].
  using Formula = std::function<std::complex<double>(Index line, Index depth, std::complex<double> random)>;

  std::string name;
  Shape shape;
  Demand demand;
  Formula a;
  Formula b;

  /// Column-major, or row-major if `depth_major`.
  [[nodiscard]] HostArray make_a(ScalarType scalar, bool depth_major) const;
  /// Column-major.
  [[nodiscard]] HostArray make_b(ScalarType scalar) const;
};

std::vector<AccuracyCase> accuracy_cases(ScalarType scalar, Index deepest);

}  // namespace eigen_cl::detail
