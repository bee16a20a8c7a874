// Makes ScaLAPACK's local products deep enough to offload. Ranks that disagreed on the depth would deadlock, so it
// depends only on arguments that are the same for all of them.
#include <algorithm>
#include <array>
#include <climits>
#include <utility>

#include "blas/entry.hpp"

namespace eigen_cl::blas {
namespace {

constexpr int deepest = 1024;
constexpr int scalapacks_own_depth = 32;

// Calls that pass no wrapper have sizes that are not known here.
thread_local int depth = scalapacks_own_depth;

/// The ranks take turns at the blocks on a triangle's diagonal, so those must stay a small share of it.
enum class Panels : detail::Index { of_rectangles = 0, of_a_triangle = 16 };

int depth_for(detail::Index longest_side, std::size_t element_bytes, Panels panels) {
  // ScaLAPACK counts the bytes of a panel in an int, and a rank may hold the whole length of one.
  const detail::Index line_bytes = (longest_side + deepest) * static_cast<detail::Index>(element_bytes);
  const auto is_too_deep = [&](int lines) {
    return lines * line_bytes > INT_MAX || lines * static_cast<detail::Index>(panels) > longest_side;
  };
  int lines = deepest;
  while (lines > scalapacks_own_depth && is_too_deep(lines)) lines /= 2;
  return lines;
}

/// `sides` says which of the arguments are sizes.
template <class Scalar, class... Pointers>
void call_with_safe_depth(const NextRoutine& next, Panels panels, detail::Range sides, Pointers... arguments) {
  const std::array<const void*, sizeof...(Pointers)> all{arguments...};
  int longest = 0;
  std::for_each_n(all.begin() + sides.start, sides.size,
                  [&](const void* side) { longest = std::max(longest, *static_cast<const int*>(side)); });
  const int outer = std::exchange(depth, depth_for(longest, sizeof(Scalar), panels));
  next(arguments...);
  depth = outer;
}

}  // namespace

// NOLINTBEGIN(bugprone-macro-parentheses, readability-identifier-naming): types are arguments, and PBLAS fixes the
// names

extern "C" [[gnu::visibility("default")]] int pilaenv_(const int* /*context*/, const char* /*precision*/) {
  return depth;
}

#define LIST_14(f) f(0), f(1), f(2), f(3), f(4), f(5), f(6), f(7), f(8), f(9), f(10), f(11), f(12), f(13)
#define LIST_15(f) LIST_14(f), f(14)
#define LIST_18(f) LIST_15(f), f(15), f(16), f(17)
#define LIST_19(f) LIST_18(f), f(18)
#define PARAMETER(index) void* pointer_##index
#define ARGUMENT(index) pointer_##index

// Each routine that sends panels, with its number of arguments and the place and number of its sizes.
#define PANELS(name, T, panels, arguments, first_side, sides)                                              \
  EIGEN_CL_BLAS(name)(LIST_##arguments(PARAMETER)) {                                                       \
    call_with_safe_depth<T>(next_##name, Panels::panels, {first_side, sides}, LIST_##arguments(ARGUMENT)); \
  }
#define ANY_TYPE(p, T)                          \
  PANELS(p##gemm_, T, of_rectangles, 19, 2, 3)  \
  PANELS(p##symm_, T, of_a_triangle, 18, 2, 2)  \
  PANELS(p##syrk_, T, of_a_triangle, 14, 2, 2)  \
  PANELS(p##syr2k_, T, of_a_triangle, 18, 2, 2) \
  PANELS(p##trmm_, T, of_a_triangle, 15, 4, 2)  \
  PANELS(p##trsm_, T, of_a_triangle, 15, 4, 2)
#define COMPLEX_TYPE(p, T)                     \
  ANY_TYPE(p, T)                               \
  PANELS(p##hemm_, T, of_a_triangle, 18, 2, 2) \
  PANELS(p##herk_, T, of_a_triangle, 14, 2, 2) \
  PANELS(p##her2k_, T, of_a_triangle, 18, 2, 2)

ANY_TYPE(ps, float)
ANY_TYPE(pd, double)
COMPLEX_TYPE(pc, ComplexFloat)
COMPLEX_TYPE(pz, ComplexDouble)

// NOLINTEND(bugprone-macro-parentheses, readability-identifier-naming)

}  // namespace eigen_cl::blas
