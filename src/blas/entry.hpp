// What the exported routines of both calling conventions share.
#pragma once

#include <eigen_cl/detail/scalars.hpp>

#include <cstdlib>
#include <new>

#include "base/text.hpp"
#include "blas/next_blas.hpp"
#include "blas/routines.hpp"

/// Begins an exported routine, and gives it the one that it stands in for as next_<name>.
#define EIGEN_CL_BLAS(name)                                                \
  const NextRoutine next_##name(#name);                                    \
  [[maybe_unused]] const bool is_linked_##name = next_##name.look_ahead(); \
  extern "C" [[gnu::visibility("default")]] void name

// Every routine, for a file that defines a macro for each family. The affixes are those of its names.
// NOLINTBEGIN(bugprone-macro-parentheses): types are arguments
#define EIGEN_CL_ANY_TYPE(prefix, suffix, T)           \
  GEMM(prefix##gemm##suffix, T)                        \
  GEMV(prefix##gemv##suffix, T)                        \
  SYMM(prefix##symm##suffix, T, Mirror::transposed)    \
  SYRK(prefix##syrk##suffix, T, T, Mirror::transposed) \
  IN_PLACE(prefix##trmm##suffix, T, false)             \
  IN_PLACE(prefix##trsm##suffix, T, true)
#define EIGEN_CL_REAL_TYPE(prefix, suffix, T) \
  EIGEN_CL_ANY_TYPE(prefix, suffix, T)        \
  SYMV(prefix##symv##suffix, T, Mirror::transposed)
#define EIGEN_CL_COMPLEX_TYPE(prefix, suffix, T) \
  EIGEN_CL_ANY_TYPE(prefix, suffix, T)           \
  SYMM(prefix##hemm##suffix, T, Mirror::adjoint) \
  SYMV(prefix##hemv##suffix, T, Mirror::adjoint) \
  SYRK(prefix##herk##suffix, T, T::value_type, Mirror::adjoint)
#define EIGEN_CL_BLAS_ROUTINES(prefix, suffix)           \
  EIGEN_CL_REAL_TYPE(prefix##s, suffix, float)           \
  EIGEN_CL_REAL_TYPE(prefix##d, suffix, double)          \
  EIGEN_CL_COMPLEX_TYPE(prefix##c, suffix, ComplexFloat) \
  EIGEN_CL_COMPLEX_TYPE(prefix##z, suffix, ComplexDouble)
// NOLINTEND(bugprone-macro-parentheses)

namespace eigen_cl::blas {

using ComplexFloat = std::complex<float>;
using ComplexDouble = std::complex<double>;

/// Calls offer(call) for a product that is large enough, and otherwise the next BLAS at once.
template <class Scalar, class ByNextBlas, class Offer>
void route(Layout layout, const detail::Shape& shape, const ByNextBlas& by_next_blas, const Offer& offer) {
  if (!detail::is_routed(shape.multiply_adds())) return by_next_blas();
  try {
    offer(Call{detail::ScalarTraits<Scalar>::type, layout, by_next_blas});
  } catch (const std::bad_alloc&) {
    // Device failures never get here. The result may be half written, and BLAS has no way to say so.
    detail::report("the host ran out of memory in a BLAS routine");
    std::abort();
  }
}

/// Of a product with a square matrix on this side of an m × n one.
inline detail::Shape shape_with_square(Side side, int m, int n) { return {m, n, side == Side::left ? m : n}; }

}  // namespace eigen_cl::blas
