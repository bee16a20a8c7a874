// The routines as CBLAS declares them.
#include "blas/entry.hpp"

namespace eigen_cl::blas {
namespace {

/// Real factors come by value, and complex ones by address.
template <class Scalar>
using Passed = std::conditional_t<detail::is_complex<Scalar>, const Scalar*, Scalar>;

template <class Factor>
Scale value_of(Factor factor) {
  if constexpr (std::is_pointer_v<Factor>) {
    return *factor;
  } else {
    return factor;
  }
}

template <class Scalar>
Passed<Scalar> passed(const Scalar& factor) {
  if constexpr (detail::is_complex<Scalar>) {
    return &factor;
  } else {
    return factor;
  }
}

}  // namespace

// NOLINTBEGIN(bugprone-macro-parentheses): types are arguments

#define GEMM(name, T)                                                                                              \
  EIGEN_CL_BLAS(name)                                                                                              \
  (Layout layout, Operation on_a, Operation on_b, int m, int n, int k, Passed<T> alpha, const T* a, int lda,       \
   const T* b, int ldb, Passed<T> beta, T* c, int ldc) {                                                           \
    route<T>(                                                                                                      \
        layout, {m, n, k}, [&] { next_##name(layout, on_a, on_b, m, n, k, alpha, a, lda, b, ldb, beta, c, ldc); }, \
        [&](const Call& call) {                                                                                    \
          gemm(call, on_a, on_b, {m, n, k}, value_of(alpha), {a, lda}, {b, ldb}, value_of(beta), {c, ldc});        \
        });                                                                                                        \
  }

#define GEMV(name, T)                                                                                       \
  EIGEN_CL_BLAS(name)                                                                                       \
  (Layout layout, Operation on_a, int m, int n, Passed<T> alpha, const T* a, int lda, const T* x, int incx, \
   Passed<T> beta, T* y, int incy) {                                                                        \
    route<T>(                                                                                               \
        layout, {m, 1, n}, [&] { next_##name(layout, on_a, m, n, alpha, a, lda, x, incx, beta, y, incy); }, \
        [&](const Call& call) {                                                                             \
          gemv(call, on_a, m, n, value_of(alpha), {a, lda}, {x, incx}, value_of(beta), {y, incy});          \
        });                                                                                                 \
  }

#define SYMM(name, T, mirror)                                                                                    \
  EIGEN_CL_BLAS(name)                                                                                            \
  (Layout layout, Side side, Half half, int m, int n, Passed<T> alpha, const T* a, int lda, const T* b, int ldb, \
   Passed<T> beta, T* c, int ldc) {                                                                              \
    route<T>(                                                                                                    \
        layout, shape_with_square(side, m, n),                                                                   \
        [&] { next_##name(layout, side, half, m, n, alpha, a, lda, b, ldb, beta, c, ldc); },                     \
        [&](const Call& call) {                                                                                  \
          symm(call, mirror, side, half, m, n, value_of(alpha), {a, lda}, {b, ldb}, value_of(beta), {c, ldc});   \
        });                                                                                                      \
  }

#define SYMV(name, T, mirror)                                                                                         \
  EIGEN_CL_BLAS(name)                                                                                                 \
  (Layout layout, Half half, int n, Passed<T> alpha, const T* a, int lda, const T* x, int incx, Passed<T> beta, T* y, \
   int incy) {                                                                                                        \
    route<T>(                                                                                                         \
        layout, {n, 1, n}, [&] { next_##name(layout, half, n, alpha, a, lda, x, incx, beta, y, incy); },              \
        [&](const Call& call) {                                                                                       \
          symv(call, mirror, half, n, value_of(alpha), {a, lda}, {x, incx}, value_of(beta), {y, incy});               \
        });                                                                                                           \
  }

#define SYRK(name, T, Factor, mirror)                                                                   \
  EIGEN_CL_BLAS(name)                                                                                   \
  (Layout layout, Half half, Operation on_a, int n, int k, Passed<Factor> alpha, const T* a, int lda,   \
   Passed<Factor> beta, T* c, int ldc) {                                                                \
    route<T>(                                                                                           \
        layout, {n, n, k}, [&] { next_##name(layout, half, on_a, n, k, alpha, a, lda, beta, c, ldc); }, \
        [&](const Call& call) {                                                                         \
          syrk(call, mirror, half, on_a, n, k, value_of(alpha), {a, lda}, value_of(beta), {c, ldc});    \
        });                                                                                             \
  }

#define IN_PLACE(name, T, solves)                                                                                     \
  EIGEN_CL_BLAS(name)                                                                                                 \
  (Layout layout, Side side, Half half, Operation on_a, Diagonal diagonal, int m, int n, Passed<T> alpha, const T* a, \
   int lda, T* b, int ldb) {                                                                                          \
    const auto on_block = [&](int rows, int cols, Scale scale, const void* a_block, void* b_block) {                  \
      next_##name(layout, side, half, on_a, diagonal, rows, cols, passed(detail::from_complex<T>(scale)), a_block,    \
                  lda, b_block, ldb);                                                                                 \
    };                                                                                                                \
    route<T>(                                                                                                         \
        layout, shape_with_square(side, m, n), [&] { on_block(m, n, value_of(alpha), a, b); },                        \
        [&](const Call& call) {                                                                                       \
          trsm_or_trmm(call, solves, {side, half, on_a, diagonal, {a, lda}}, m, n, value_of(alpha), {b, ldb},         \
                       on_block);                                                                                     \
        });                                                                                                           \
  }

EIGEN_CL_BLAS_ROUTINES(cblas_, )

// NOLINTEND(bugprone-macro-parentheses)

}  // namespace eigen_cl::blas
