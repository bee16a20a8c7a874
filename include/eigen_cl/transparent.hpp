// Offloads the large products of unchanged Eigen code. Link eigen_cl::transparent, or compile with
// `-include eigen_cl/transparent.hpp`.
#pragma once

#ifdef __cplusplus

#if __cplusplus < 201703L
#error "eigen_cl needs C++17 or later"
#elif defined(EIGEN_MACROS_H)
#error \
    "<eigen_cl/transparent.hpp> must come before every header of Eigen's; compile with -include eigen_cl/transparent.hpp"
#elif !__has_include(<Eigen/Core>)
#error "eigen_cl cannot find <Eigen/Core>; add Eigen's folder to the include path"
#endif

// Eigen 3 states its version only in a header that also reads the program's settings, so its files must tell.
#if __has_include(<Eigen/Version>)
#include <Eigen/Version>
#define EIGEN_CL_EIGEN_IS_TESTED (EIGEN_MAJOR_VERSION == 5 && EIGEN_MINOR_VERSION == 0)
#elif __has_include(<Eigen/src/Core/Reshaped.h>) && !__has_include(<Eigen/src/Core/InternalHeaderCheck.h>)
#define EIGEN_CL_EIGEN_IS_TESTED 1
#else
#define EIGEN_CL_EIGEN_IS_TESTED 0
#endif
#if !EIGEN_CL_EIGEN_IS_TESTED && !defined(EIGEN_CL_ALLOW_UNTESTED_EIGEN)
#error \
    "eigen_cl's transparent mode is tested with Eigen 3.4 and 5.0 only; define EIGEN_CL_ALLOW_UNTESTED_EIGEN to try this version"
#endif
#undef EIGEN_CL_EIGEN_IS_TESTED

#include <eigen_cl/detail/hooks.hpp>
#include <eigen_cl/detail/solver_hooks.hpp>

// These specialisations leave the scalar type open. Those of EIGEN_USE_BLAS, and of libraries with scalar types of
// their own, name it, and so take precedence where they apply. NOLINTBEGIN(readability-identifier-naming)
namespace Eigen::internal {

namespace eigen_cl_detail = ::eigen_cl::detail;
namespace eigen_cl_values = ::eigen_cl::detail::eigen;

/// Here a general product is still whole. Eigen's threads each see only a slice of it.
template <bool Threaded, class S, class I, int LhsOrder, bool LhsConj, int RhsOrder, bool RhsConj, int Order, int Step,
          class Lhs, class Rhs, class Dest, class Blocking>
void parallelize_gemm(
    const gemm_functor<S, I, general_matrix_matrix_product<I, S, LhsOrder, LhsConj, S, RhsOrder, RhsConj, Order, Step>,
                       Lhs, Rhs, Dest, Blocking>& functor,
    I rows, I cols, I depth, bool transpose) {
  const eigen_cl_detail::UnhookedGemm unhooked(functor);
  const auto by_eigen = [&] { parallelize_gemm<Threaded>(unhooked, rows, cols, depth, transpose); };
  if constexpr (eigen_cl_detail::is_hooked_expression<Dest, Lhs, Rhs>()) {
    if (eigen_cl_detail::is_routed(eigen_cl_detail::Shape{rows, cols, depth}.multiply_adds())) {
      return unhooked.template offer<LhsConj, RhsConj>(by_eigen);
    }
  }
  by_eigen();
}

template <class Lhs, class S, int Options>
struct generic_product_impl<Lhs, eigen_cl_detail::DynamicMatrix<S, Options>, DenseShape, DenseShape,
                            eigen_cl_values::gemm_product>
    : eigen_cl_detail::GemmAssignmentHook<Lhs, eigen_cl_detail::DynamicMatrix<S, Options>> {};

template <class Lhs, class Rhs>
struct generic_product_impl<Lhs, Transpose<Rhs>, DenseShape, DenseShape, eigen_cl_values::gemm_product>
    : eigen_cl_detail::GemmAssignmentHook<Lhs, Transpose<Rhs>> {};

#define EIGEN_CL_HOOK_ORDER(order)                                                                              \
  template <class I, class S, class LhsMapper, bool LhsConj, class RhsMapper, bool RhsConj>                     \
  struct general_matrix_vector_product<I, S, LhsMapper, order, LhsConj, S, RhsMapper, RhsConj,                  \
                                       eigen_cl_values::specialised>                                            \
      : eigen_cl_detail::GemvHook<I, S, LhsMapper, order, LhsConj, RhsMapper, RhsConj> {};                      \
  template <class I, int Mode, class S, bool LhsConj, bool RhsConj>                                             \
  struct triangular_matrix_vector_product<I, Mode, S, LhsConj, S, RhsConj, order, eigen_cl_values::specialised> \
      : eigen_cl_detail::TriangularVectorHook<I, Mode, S, LhsConj, RhsConj, order> {};
EIGEN_CL_HOOK_ORDER(eigen_cl_values::col_major)
EIGEN_CL_HOOK_ORDER(eigen_cl_values::row_major)
#undef EIGEN_CL_HOOK_ORDER

#define EIGEN_CL_HOOK_SIDE(on_the_left)                                                                   \
  template <class S, class I, int Mode, int LhsOrder, bool LhsConj, int RhsOrder, bool RhsConj, int Step> \
  struct product_triangular_matrix_matrix<S, I, Mode, on_the_left, LhsOrder, LhsConj, RhsOrder, RhsConj,  \
                                          eigen_cl_values::col_major, Step, eigen_cl_values::specialised> \
      : eigen_cl_detail::TriangularMatrixHook<S, I, Mode, on_the_left, LhsOrder, LhsConj, RhsOrder, RhsConj, Step> {};
EIGEN_CL_HOOK_SIDE(true)
EIGEN_CL_HOOK_SIDE(false)
#undef EIGEN_CL_HOOK_SIDE

#define EIGEN_CL_HOOK_SOLVE(mode)                                                               \
  template <class Triangle, class Sides, int Side>                                              \
  struct triangular_solver_selector<Triangle, Sides, Side, mode, eigen_cl_values::no_unrolling, \
                                    eigen_cl_values::dynamic>                                   \
      : eigen_cl_detail::SolveHook<Triangle, Sides, Side, mode> {};
#define EIGEN_CL_HOOK_HALF(half)                                                                        \
  template <class Lhs, class Rhs>                                                                       \
  struct selfadjoint_product_impl<Lhs, (half) | eigen_cl_values::self_adjoint, false, Rhs, 0, false>    \
      : eigen_cl_detail::SelfAdjointMatrixHook<Lhs, (half) | eigen_cl_values::self_adjoint, Rhs, 0> {}; \
  template <class Lhs, class Rhs>                                                                       \
  struct selfadjoint_product_impl<Lhs, 0, false, Rhs, (half) | eigen_cl_values::self_adjoint, false>    \
      : eigen_cl_detail::SelfAdjointMatrixHook<Lhs, 0, Rhs, (half) | eigen_cl_values::self_adjoint> {}; \
  EIGEN_CL_HOOK_SOLVE(half)                                                                             \
  EIGEN_CL_HOOK_SOLVE((half) | eigen_cl_values::unit_diagonal)
EIGEN_CL_HOOK_HALF(eigen_cl_values::lower)
EIGEN_CL_HOOK_HALF(eigen_cl_values::upper)
#undef EIGEN_CL_HOOK_HALF
#undef EIGEN_CL_HOOK_SOLVE

template <class S, class I, int Order, int Half, bool LhsConj, bool RhsConj>
struct selfadjoint_matrix_vector_product<S, I, Order, Half, LhsConj, RhsConj, eigen_cl_values::specialised>
    : eigen_cl_detail::SelfAdjointVectorHook<S, I, Order, Half, LhsConj, RhsConj> {};

template <class I, class S, int LhsOrder, bool LhsConj, int RhsOrder, bool RhsConj, int Step, int Half>
struct general_matrix_matrix_triangular_product<I, S, LhsOrder, LhsConj, S, RhsOrder, RhsConj,
                                                eigen_cl_values::col_major, Step, Half, eigen_cl_values::specialised>
    : eigen_cl_detail::TriangularResultHook<I, S, LhsOrder, LhsConj, RhsOrder, RhsConj, Step, Half> {};

template <class S, int Order, class Pivot>
struct partial_lu_impl<S, Order, Pivot, eigen_cl_values::dynamic> : eigen_cl_detail::LuHook<S, Order, Pivot> {};

}  // namespace Eigen::internal
// NOLINTEND(readability-identifier-naming)

#endif
