// The routines as Fortran calls them.
#include <string_view>

#include "blas/entry.hpp"

namespace eigen_cl::blas {
namespace {

using Letter = const char*;
using Int = const int*;

/// The letters name the choices from `first` on. Any other gives an invalid one.
template <class Choice>
Choice choice_of(Letter letter, std::string_view letters, Choice first) {
  const std::size_t place = letters.find(*letter >= 'a' ? static_cast<char>(*letter - 'a' + 'A') : *letter);
  return static_cast<Choice>(place == std::string_view::npos ? 0 : static_cast<int>(first) + static_cast<int>(place));
}

Operation operation_of(Letter letter) { return choice_of(letter, "NTC", Operation::none); }
Half half_of(Letter letter) { return choice_of(letter, "UL", Half::upper); }
Diagonal diagonal_of(Letter letter) { return choice_of(letter, "NU", Diagonal::stored); }
Side side_of(Letter letter) { return choice_of(letter, "LR", Side::left); }

}  // namespace

// NOLINTBEGIN(bugprone-macro-parentheses, readability-identifier-naming): types are arguments, and BLAS fixes the names

#define GEMM(name, T)                                                                                           \
  EIGEN_CL_BLAS(name)                                                                                           \
  (Letter on_a, Letter on_b, Int m, Int n, Int k, const T* alpha, const T* a, Int lda, const T* b, Int ldb,     \
   const T* beta, T* c, Int ldc) {                                                                              \
    route<T>(                                                                                                   \
        Layout::columns, {*m, *n, *k},                                                                          \
        [&] { next_##name(on_a, on_b, m, n, k, alpha, a, lda, b, ldb, beta, c, ldc, one_letter, one_letter); }, \
        [&](const Call& call) {                                                                                 \
          gemm(call, operation_of(on_a), operation_of(on_b), {*m, *n, *k}, *alpha, {a, *lda}, {b, *ldb}, *beta, \
               {c, *ldc});                                                                                      \
        });                                                                                                     \
  }

#define GEMV(name, T)                                                                                         \
  EIGEN_CL_BLAS(name)                                                                                         \
  (Letter on_a, Int m, Int n, const T* alpha, const T* a, Int lda, const T* x, Int incx, const T* beta, T* y, \
   Int incy) {                                                                                                \
    route<T>(                                                                                                 \
        Layout::columns, {*m, 1, *n},                                                                         \
        [&] { next_##name(on_a, m, n, alpha, a, lda, x, incx, beta, y, incy, one_letter); },                  \
        [&](const Call& call) {                                                                               \
          gemv(call, operation_of(on_a), *m, *n, *alpha, {a, *lda}, {x, *incx}, *beta, {y, *incy});           \
        });                                                                                                   \
  }

#define SYMM(name, T, mirror)                                                                                       \
  EIGEN_CL_BLAS(name)                                                                                               \
  (Letter side, Letter half, Int m, Int n, const T* alpha, const T* a, Int lda, const T* b, Int ldb, const T* beta, \
   T* c, Int ldc) {                                                                                                 \
    route<T>(                                                                                                       \
        Layout::columns, shape_with_square(side_of(side), *m, *n),                                                  \
        [&] { next_##name(side, half, m, n, alpha, a, lda, b, ldb, beta, c, ldc, one_letter, one_letter); },        \
        [&](const Call& call) {                                                                                     \
          symm(call, mirror, side_of(side), half_of(half), *m, *n, *alpha, {a, *lda}, {b, *ldb}, *beta, {c, *ldc}); \
        });                                                                                                         \
  }

#define SYMV(name, T, mirror)                                                                                      \
  EIGEN_CL_BLAS(name)                                                                                              \
  (Letter half, Int n, const T* alpha, const T* a, Int lda, const T* x, Int incx, const T* beta, T* y, Int incy) { \
    route<T>(                                                                                                      \
        Layout::columns, {*n, 1, *n},                                                                              \
        [&] { next_##name(half, n, alpha, a, lda, x, incx, beta, y, incy, one_letter); },                          \
        [&](const Call& call) {                                                                                    \
          symv(call, mirror, half_of(half), *n, *alpha, {a, *lda}, {x, *incx}, *beta, {y, *incy});                 \
        });                                                                                                        \
  }

#define SYRK(name, T, Factor, mirror)                                                                          \
  EIGEN_CL_BLAS(name)                                                                                          \
  (Letter half, Letter on_a, Int n, Int k, const Factor* alpha, const T* a, Int lda, const Factor* beta, T* c, \
   Int ldc) {                                                                                                  \
    route<T>(                                                                                                  \
        Layout::columns, {*n, *n, *k},                                                                         \
        [&] { next_##name(half, on_a, n, k, alpha, a, lda, beta, c, ldc, one_letter, one_letter); },           \
        [&](const Call& call) {                                                                                \
          syrk(call, mirror, half_of(half), operation_of(on_a), *n, *k, *alpha, {a, *lda}, *beta, {c, *ldc});  \
        });                                                                                                    \
  }

#define IN_PLACE(name, T, solves)                                                                                      \
  EIGEN_CL_BLAS(name)                                                                                                  \
  (Letter side, Letter half, Letter on_a, Letter diagonal, Int m, Int n, const T* alpha, const T* a, Int lda, T* b,    \
   Int ldb) {                                                                                                          \
    const auto on_block = [&](int rows, int cols, Scale scale, const void* a_block, void* b_block) {                   \
      const T factor = detail::from_complex<T>(scale);                                                                 \
      next_##name(side, half, on_a, diagonal, &rows, &cols, &factor, a_block, lda, b_block, ldb, one_letter,           \
                  one_letter, one_letter, one_letter);                                                                 \
    };                                                                                                                 \
    route<T>(                                                                                                          \
        Layout::columns, shape_with_square(side_of(side), *m, *n), [&] { on_block(*m, *n, *alpha, a, b); },            \
        [&](const Call& call) {                                                                                        \
          const Triangle triangle{side_of(side), half_of(half), operation_of(on_a), diagonal_of(diagonal), {a, *lda}}; \
          trsm_or_trmm(call, solves, triangle, *m, *n, *alpha, {b, *ldb}, on_block);                                   \
        });                                                                                                            \
  }

EIGEN_CL_BLAS_ROUTINES(, _)

// NOLINTEND(bugprone-macro-parentheses, readability-identifier-naming)

}  // namespace eigen_cl::blas
