#pragma once

#include <eigen_cl/detail/product.hpp>

#include <algorithm>
#include <vector>

namespace eigen_cl::detail {

constexpr Index kib = 1024;
constexpr Index mib = 1024 * kib;
constexpr Index gib = 1024 * mib;

constexpr Index ceil_div(Index value, Index divisor) { return (value + divisor - 1) / divisor; }
constexpr Index round_up(Index value, Index multiple) { return ceil_div(value, multiple) * multiple; }
constexpr double as_double(Index value) { return static_cast<double>(value); }
constexpr std::size_t as_size(Index value) { return static_cast<std::size_t>(value); }

/// Covers 0..size with ranges of `step`; the last may be shorter.
inline std::vector<Range> ranges(Index size, Index step) {
  std::vector<Range> result;
  for (Index start = 0; start < size; start += step) result.push_back({start, std::min(step, size - start)});
  return result;
}

}  // namespace eigen_cl::detail
