// What stands in for Eigen's product routines in the transparent mode. Each class has the interface of the routine that
// it replaces and no data, so a program in which only some files have them computes the same.
#pragma once

#include <eigen_cl/detail/offer.hpp>

namespace Eigen::internal {

/// A `false` through which argument-dependent lookup finds functions that Eigen has not declared yet.
template <class Scalar>
struct EigenClFalse {
  operator bool() const { return false; }  // NOLINT(google-explicit-constructor): stands in for a bool
};

}  // namespace Eigen::internal

namespace eigen_cl::detail {

/// Makes the template arguments of Eigen's routine differ from those of its hook. Eigen ignores the bit.
inline constexpr int unhooked_bit = 0x4000;

template <class Scalar>
auto may_allocate(int /*preferred*/) -> decltype(is_malloc_allowed_impl(Eigen::internal::EigenClFalse<Scalar>())) {
  return is_malloc_allowed_impl(Eigen::internal::EigenClFalse<Scalar>());
}
template <class Scalar>
bool may_allocate(long /*otherwise*/) {
  return true;
}

// Code that forbids allocation, or whose matrices have fixed sizes, may have deadlines, and stays with Eigen.
#ifdef EIGEN_NO_MALLOC
template <class Scalar>
inline constexpr bool is_hooked = false;
#else
template <class Scalar>
inline constexpr bool is_hooked = ScalarTraits<Scalar>::supported;
#endif

template <class Destination, class Lhs, class Rhs>
constexpr bool is_hooked_expression() {
  using Scalar = typename Destination::Scalar;
  return is_hooked<Scalar> && std::is_same_v<typename Lhs::Scalar, Scalar> &&
         std::is_same_v<typename Rhs::Scalar, Scalar> && is_in_memory<Destination> && has_dynamic_size<Lhs, Rhs>;
}

template <class Scalar, int Options>
using DynamicMatrix = Eigen::Matrix<Scalar, eigen::dynamic, eigen::dynamic, Options, eigen::dynamic, eigen::dynamic>;

/// A matrix as Eigen's kernels take it.
template <int Order, bool Conjugated, int Mode = 0>
View<const void> kernel_view(const void* data, Index rows, Index cols, Index stride) {
  constexpr bool by_rows = Order == eigen::row_major;
  return {data, 0, rows, cols, by_rows ? stride : 1, by_rows ? 1 : stride, Conjugated, structure_of(Mode)};
}

template <bool Conjugated>
View<const void> vector_view(const void* data, Index size, Index step) {
  return {data, 0, size, 1, step, 0, Conjugated};
}

template <class Scalar>
[[gnu::noinline, gnu::cold]] void offer_views(Threads threads, Scalar alpha, const View<const void>& a,
                                              const View<const void>& b, const View<void>& c, FunctionRef<> by_eigen) {
  if (!may_allocate<Scalar>(0)) return by_eigen();
  const Offer offer = offer_of<Scalar>(FrontEnd::hook, threads);
  multiply_views(offer, {offer.scalar, to_complex(alpha), a, b, 1, c}, by_eigen);
}

/// Eigen's functor for a general product, which its hook does not match.
template <class Functor>
class UnhookedGemm : public Functor {
 public:
  explicit UnhookedGemm(const Functor& functor) : Functor(functor) {}

  template <bool LhsConjugated, bool RhsConjugated>
  void offer(FunctionRef<> by_eigen) const {
    offer_views(Threads::all, this->m_actualAlpha, view_of<const void>(this->m_lhs, LhsConjugated),
                view_of<const void>(this->m_rhs, RhsConjugated), view_of<void>(this->m_dest), by_eigen);
  }
};

/// Eigen would clear C and then add to it, which can take longer than the device needs for the whole product.
template <class Lhs, class Rhs>
struct GemmAssignmentHook
    : Eigen::internal::generic_product_impl<Lhs, const Rhs, Eigen::DenseShape, Eigen::DenseShape, eigen::gemm_product> {
  template <class Destination>
  static void evalTo(Destination& c, const Lhs& a, const Rhs& b) {  // NOLINT(readability-identifier-naming)
    using Scalar = typename Destination::Scalar;
    if constexpr (is_hooked_expression<Destination, Lhs, Rhs>()) {
      if (is_routed(shape_of(a, b).multiply_adds()) && shapes_agree(c, a, b) && may_allocate<Scalar>(0)) {
        return offer_product(FrontEnd::hook, c, a, b, Scalar(1), 0, [&] {
          c.setZero();
          GemmAssignmentHook::scaleAndAddTo(c, a, b, Scalar(1));
        });
      }
    }
    GemmAssignmentHook::generic_product_impl::evalTo(c, a, b);
  }
};

// Unblocked algorithms call these three for a few nanoseconds of work. Their lambdas hold copies, because an argument
// whose address escapes is no longer a constant to the compiler.

template <class Int, class Scalar, class LhsMapper, int Order, bool LhsConjugated, class RhsMapper, bool RhsConjugated>
struct GemvHook {
  static void run(Int rows, Int cols, const LhsMapper& a, const RhsMapper& x, Scalar* y, Int y_step, Scalar alpha) {
    using Unhooked = Eigen::internal::general_matrix_vector_product<Int, Scalar, LhsMapper, Order, LhsConjugated,
                                                                    Scalar, RhsMapper, RhsConjugated, eigen::built_in>;
    // Tensors bring other mappers.
    if constexpr (is_hooked<Scalar> &&
                  std::is_same_v<LhsMapper, Eigen::internal::const_blas_data_mapper<Scalar, Int, Order>> &&
                  std::is_same_v<RhsMapper, Eigen::internal::const_blas_data_mapper<Scalar, Int, 1 - Order>>) {
      if (is_routed(Shape{rows, 1, cols}.multiply_adds())) {
        return offer_views(Threads::one, alpha, kernel_view<Order, LhsConjugated>(a.data(), rows, cols, a.stride()),
                           vector_view<RhsConjugated>(x.data(), cols, Order == eigen::col_major ? x.stride() : 1),
                           {y, 0, rows, 1, y_step, 0}, [=] { Unhooked::run(rows, cols, a, x, y, y_step, alpha); });
      }
    }
    Unhooked::run(rows, cols, a, x, y, y_step, alpha);
  }
};

template <class Scalar, class Int, int Order, int Half, bool LhsConjugated, bool RhsConjugated>
struct SelfAdjointVectorHook {
  static void run(Int size, const Scalar* a, Int stride, const Scalar* x, Scalar* y, Scalar alpha) {
    using Unhooked = Eigen::internal::selfadjoint_matrix_vector_product<Scalar, Int, Order, Half, LhsConjugated,
                                                                        RhsConjugated, eigen::built_in>;
    if constexpr (is_hooked<Scalar>) {
      if (is_routed(Shape{size, 1, size}.multiply_adds())) {
        return offer_views(Threads::one, alpha,
                           kernel_view<Order, LhsConjugated, Half | eigen::self_adjoint>(a, size, size, stride),
                           vector_view<RhsConjugated>(x, size, 1), {y, 0, size, 1, 1, 0},
                           [=] { Unhooked::run(size, a, stride, x, y, alpha); });
      }
    }
    Unhooked::run(size, a, stride, x, y, alpha);
  }
};

template <class Int, int Mode, class Scalar, bool LhsConjugated, bool RhsConjugated, int Order>
struct TriangularVectorHook {
  static void run(Int rows, Int cols, const Scalar* a, Int stride, const Scalar* x, Int x_step, Scalar* y, Int y_step,
                  const Scalar& alpha) {
    using Unhooked = Eigen::internal::triangular_matrix_vector_product<Int, Mode, Scalar, LhsConjugated, Scalar,
                                                                       RhsConjugated, Order, eigen::built_in>;
    if constexpr (is_hooked<Scalar>) {
      if (is_routed(Shape{rows, 1, cols}.multiply_adds())) {
        return offer_views(Threads::one, alpha, kernel_view<Order, LhsConjugated, Mode>(a, rows, cols, stride),
                           vector_view<RhsConjugated>(x, cols, x_step), {y, 0, rows, 1, y_step, 0},
                           [=] { Unhooked::run(rows, cols, a, stride, x, x_step, y, y_step, alpha); });
      }
    }
    Unhooked::run(rows, cols, a, stride, x, x_step, y, y_step, alpha);
  }
};

template <class Scalar, class Int, int Mode, bool OnTheLeft, int LhsOrder, bool LhsConjugated, int RhsOrder,
          bool RhsConjugated, int Step>
struct TriangularMatrixHook {
  static void run(Int rows, Int cols, Int depth, const Scalar* a, Int a_stride, const Scalar* b, Int b_stride,
                  Scalar* c, Int c_step, Int c_stride, const Scalar& alpha,
                  Eigen::internal::level3_blocking<Scalar, Scalar>& blocking) {
    const auto by_eigen = [&] {
      Eigen::internal::product_triangular_matrix_matrix<Scalar, Int, Mode, OnTheLeft, LhsOrder, LhsConjugated, RhsOrder,
                                                        RhsConjugated, eigen::col_major, Step,
                                                        eigen::built_in>::run(rows, cols, depth, a, a_stride, b,
                                                                              b_stride, c, c_step, c_stride, alpha,
                                                                              blocking);
    };
    if constexpr (is_hooked<Scalar>) {
      // Only matrices of fixed size bring their blocks along.
      if (is_routed(Shape{rows, cols, depth}.multiply_adds()) && blocking.blockA() == nullptr) {
        return offer_views(Threads::one, alpha,
                           kernel_view<LhsOrder, LhsConjugated, (OnTheLeft ? Mode : 0)>(a, rows, depth, a_stride),
                           kernel_view<RhsOrder, RhsConjugated, (OnTheLeft ? 0 : Mode)>(b, depth, cols, b_stride),
                           {c, 0, rows, cols, c_step, c_stride}, by_eigen);
      }
    }
    by_eigen();
  }
};

template <class Int, class Scalar, int LhsOrder, bool LhsConjugated, int RhsOrder, bool RhsConjugated, int Step,
          int Half>
struct TriangularResultHook {
  static void run(Int size, Int depth, const Scalar* a, Int a_stride, const Scalar* b, Int b_stride, Scalar* c,
                  Int c_step, Int c_stride, const Scalar& alpha,
                  Eigen::internal::level3_blocking<Scalar, Scalar>& blocking) {
    const auto by_eigen = [&] {
      Eigen::internal::general_matrix_matrix_triangular_product<Int, Scalar, LhsOrder, LhsConjugated, Scalar, RhsOrder,
                                                                RhsConjugated, eigen::col_major, Step, Half,
                                                                eigen::built_in>::run(size, depth, a, a_stride, b,
                                                                                      b_stride, c, c_step, c_stride,
                                                                                      alpha, blocking);
    };
    if constexpr (is_hooked<Scalar>) {
      if (size > 0 && is_routed(Shape{size, size, depth}.multiply_adds()) && blocking.blockA() == nullptr) {
        return offer_views(Threads::one, alpha, kernel_view<LhsOrder, LhsConjugated>(a, size, depth, a_stride),
                           kernel_view<RhsOrder, RhsConjugated>(b, depth, size, b_stride),
                           {c, 0, size, size, c_step, c_stride, false, structure_of(Half)}, by_eigen);
      }
    }
    by_eigen();
  }
};

template <class Lhs, int LhsMode, class Rhs, int RhsMode>
struct SelfAdjointMatrixHook {
  template <class Destination>
  static void run(Destination& c, const Lhs& a, const Rhs& b, const typename Destination::Scalar& alpha) {
    const auto by_eigen = [&] {
      Eigen::internal::selfadjoint_product_impl<Lhs, LhsMode | unhooked_bit, false, Rhs, RhsMode, false>::run(c, a, b,
                                                                                                              alpha);
    };
    if constexpr (is_hooked_expression<Destination, Lhs, Rhs>()) {
      if (is_routed(shape_of(a, b).multiply_adds()) && shapes_agree(c, a, b) &&
          may_allocate<typename Destination::Scalar>(0)) {
        return offer_product(FrontEnd::hook, c, InMode<Lhs, LhsMode>{a}, InMode<Rhs, RhsMode>{b}, alpha, 1, by_eigen);
      }
    }
    by_eigen();
  }
};

}  // namespace eigen_cl::detail
