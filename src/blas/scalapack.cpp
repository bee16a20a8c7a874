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

thread_local int depth = deepest;

/// ScaLAPACK counts the bytes of a panel in an int, and a rank may hold the whole length of one.
int depth_for(detail::Index longest_side, std::size_t element_bytes) {
  const detail::Index line_bytes = (longest_side + deepest) * static_cast<detail::Index>(element_bytes);
  int lines = deepest;
  while (lines > scalapacks_own_depth && lines * line_bytes > INT_MAX) lines /= 2;
  return lines;
}

/// `sides` says which of the arguments are sizes.
template <class Scalar, class... Pointers>
void call_with_safe_depth(const NextRoutine& next, detail::Range sides, Pointers... arguments) {
  const std::array<const void*, sizeof...(Pointers)> all{arguments...};
  int longest = 0;
  std::for_each_n(all.begin() + sides.start, sides.size,
                  [&](const void* side) { longest = std::max(longest, *static_cast<const int*>(side)); });
  const int outer = std::exchange(depth, depth_for(longest, sizeof(Scalar)));
  next(arguments...);
  depth = outer;
}

}  // namespace

// NOLINTBEGIN(bugprone-macro-parentheses, readability-identifier-naming): types are arguments, and PBLAS fixes the
// names

extern "C" [[gnu::visibility("default")]] int pilaenv_(const int* /*context*/, const char* /*precision*/) {
  return depth;
}

#define LIST_12(f) f(0), f(1), f(2), f(3), f(4), f(5), f(6), f(7), f(8), f(9), f(10), f(11)
#define LIST_13(f) LIST_12(f), f(12)
#define LIST_14(f) LIST_13(f), f(13)
#define LIST_15(f) LIST_14(f), f(14)
#define LIST_18(f) LIST_15(f), f(15), f(16), f(17)
#define LIST_19(f) LIST_18(f), f(18)
#define PARAMETER(index) void* pointer_##index
#define ARGUMENT(index) pointer_##index

// Each routine that sends panels, with its number of arguments and the place and number of its sizes.
#define PANELS(name, T, arguments, first_side, sides)                                      \
  EIGEN_CL_BLAS(name)(LIST_##arguments(PARAMETER)) {                                       \
    call_with_safe_depth<T>(next_##name, {first_side, sides}, LIST_##arguments(ARGUMENT)); \
  }
#define ANY_TYPE(p, T)           \
  PANELS(p##gemm_, T, 19, 2, 3)  \
  PANELS(p##symm_, T, 18, 2, 2)  \
  PANELS(p##syrk_, T, 14, 2, 2)  \
  PANELS(p##syr2k_, T, 18, 2, 2) \
  PANELS(p##trmm_, T, 15, 4, 2)  \
  PANELS(p##trsm_, T, 15, 4, 2)  \
  PANELS(p##geadd_, T, 13, 1, 2) \
  PANELS(p##tradd_, T, 14, 2, 2)
#define REAL_TYPE(p, T) \
  ANY_TYPE(p, T)        \
  PANELS(p##tran_, T, 12, 0, 2)
#define COMPLEX_TYPE(p, T)       \
  ANY_TYPE(p, T)                 \
  PANELS(p##hemm_, T, 18, 2, 2)  \
  PANELS(p##herk_, T, 14, 2, 2)  \
  PANELS(p##her2k_, T, 18, 2, 2) \
  PANELS(p##tranu_, T, 12, 0, 2) \
  PANELS(p##tranc_, T, 12, 0, 2)

REAL_TYPE(ps, float)
REAL_TYPE(pd, double)
COMPLEX_TYPE(pc, ComplexFloat)
COMPLEX_TYPE(pz, ComplexDouble)

// NOLINTEND(bugprone-macro-parentheses, readability-identifier-naming)

}  // namespace eigen_cl::blas
