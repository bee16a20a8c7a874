// Where Eigen evaluates a marked product: on the device if the library accepts it, else by Eigen's own code.
#pragma once

#include <eigen_cl/detail/aliasing.hpp>
#include <eigen_cl/detail/backend.hpp>
#include <eigen_cl/detail/chain.hpp>
#include <eigen_cl/detail/lowering.hpp>
#include <eigen_cl/detail/marked.hpp>
#include <eigen_cl/detail/offer.hpp>
#include <eigen_cl/detail/rewrite.hpp>

#include <Eigen/Core>
#include <type_traits>

namespace eigen_cl::detail {

template <class Destination>
Offer chain_offer(bool adds_to_c) {
  Offer offer = offer_of<typename Destination::Scalar>(FrontEnd::offload, Threads::all);
  offer.c_is_row_major = Destination::IsRowMajor;
  offer.adds_to_c = adds_to_c;
  return offer;
}

template <class Destination, class Source>
EIGEN_DONT_INLINE bool offer_chain(Destination& c, const Source& source, std::complex<double> alpha, double beta) {
  return multiply_chain(chain_offer<Destination>(beta != 0), scaled(term_of(source), alpha), beta, view_of<void>(c));
}

/// c = alpha · source + beta · c, if the source is a chain and the device takes it whole.
template <class Destination, class Source>
bool runs_as_chain(Destination& c, const Source& source, std::complex<double> alpha, double beta) {
  if constexpr (is_chain<Source> && is_in_memory<Destination> &&
                std::is_same_v<typename Destination::Scalar, typename Source::Scalar>) {
    return is_considered(multiply_adds_of(source)) && c.rows() == source.rows() && c.cols() == source.cols() &&
           offer_chain(c, source, alpha, beta);
  } else {
    return false;
  }
}

template <class Lhs, class Rhs>
class MarkedEvaluation {
  using Scalar = typename Eigen::Product<Lhs, Rhs>::Scalar;
  using Unmarked = Eigen::internal::generic_product_impl<Lhs, Rhs>;

 public:
  // Eigen fixes these names.
  // NOLINTBEGIN(readability-identifier-naming)
  template <class Destination>
  static void evalTo(Destination& c, const Lhs& a, const Marked<Rhs>& b) {
    multiply(c, a, b, Scalar(1), 0, [&] { Unmarked::evalTo(c, a, b.operand()); });
  }

  template <class Destination>
  static void addTo(Destination& c, const Lhs& a, const Marked<Rhs>& b) {
    multiply(c, a, b, Scalar(1), 1, [&] { Unmarked::addTo(c, a, b.operand()); });
  }

  template <class Destination>
  static void subTo(Destination& c, const Lhs& a, const Marked<Rhs>& b) {
    multiply(c, a, b, Scalar(-1), 1, [&] { Unmarked::subTo(c, a, b.operand()); });
  }

  template <class Destination>
  static void scaleAndAddTo(Destination& c, const Lhs& a, const Marked<Rhs>& b, const Scalar& alpha) {
    multiply(c, a, b, alpha, 1, [&] { Unmarked::scaleAndAddTo(c, a, b.operand(), alpha); });
  }
  // NOLINTEND(readability-identifier-naming)

 private:
  template <class Destination, class ByEigen>
  static void multiply(Destination& c, const Lhs& a, const Marked<Rhs>& b, const Scalar& alpha, double beta,
                       ByEigen by_eigen) {
    // Eigen moves a scale factor into the left operand, whose type may then no longer be the right one's.
    if constexpr (is_in_memory<Destination> && std::is_same_v<typename Destination::Scalar, Scalar> &&
                  can_offload<Lhs, Rhs, Eigen::DefaultProduct>()) {
      if constexpr (is_chain<MarkedProduct<Lhs, Rhs>>) {
        if (runs_as_chain(c, MarkedProduct<Lhs, Rhs>(a, b), to_complex(alpha), beta)) return;
      }
      if (is_considered(shape_of(a, b).multiply_adds()) && shapes_agree(c, a, b) && !scales_unit_diagonal(a) &&
          !scales_unit_diagonal(b.operand())) {
        return offer_out_of_line(c, a, b.operand(), alpha, beta, by_eigen);
      }
    }
    by_eigen();
  }

  // Taking the lambda's address in the caller would slow small products.
  template <class Destination, class ByEigen>
  static EIGEN_DONT_INLINE void offer_out_of_line(Destination& c, const Lhs& a, const Rhs& b, Scalar alpha, double beta,
                                                  ByEigen by_eigen) {
    offer_product(FrontEnd::offload, c, a, b, alpha, beta, by_eigen);
  }
};

/// The marked product at the right end of s * (A * B), D + A * B or D - A * B, or by itself.
template <class Lhs, class Rhs>
const MarkedProduct<Lhs, Rhs>& last_product(const MarkedProduct<Lhs, Rhs>& source) {
  return source;
}
template <class Operation, class Other, class Lhs, class Rhs>
const MarkedProduct<Lhs, Rhs>& last_product(
    const Eigen::CwiseBinaryOp<Operation, Other, const MarkedProduct<Lhs, Rhs>>& source) {
  return source.rhs();
}

template <class Source, class = void>
inline constexpr bool ends_in_marked_product = false;
template <class Source>
inline constexpr bool
    ends_in_marked_product<Source, std::void_t<decltype(last_product(std::declval<const Source&>()))>> = true;

template <class Source>
constexpr bool is_general_product() {
  if constexpr (ends_in_marked_product<Source>) {
    using Product = std::decay_t<decltype(last_product(std::declval<const Source&>()))>;
    return mode_of<typename Product::Lhs> == 0 && mode_of<typename Product::Rhs::Unmarked> == 0;
  } else {
    return false;
  }
}

template <class Source>
double work_of(const Source& source) {
  if constexpr (is_chain<Source>) {
    return multiply_adds_of(source);
  } else {
    return shape_of(last_product(source).lhs(), last_product(source).rhs()).multiply_adds();
  }
}

/// Eigen's call_assignment(), with a temporary only where the destination may overlap the source.
template <class Destination, class Source, class Functor>
void assign_unless_aliased(Destination& destination, const Source& source, const Functor& functor) {
  if constexpr (!Eigen::internal::evaluator_assume_aliasing<Source>::value) {
    Eigen::internal::call_assignment_no_alias(destination, source, functor);
  } else {
    // Eigen's triangular routines write vectors only to vectors.
    if constexpr (is_in_memory<Destination> && ends_in_marked_product<Source> &&
                  (Destination::IsVectorAtCompileTime || !Source::IsVectorAtCompileTime ||
                   is_general_product<Source>())) {
      if (is_considered(work_of(source)) && !may_read(source, addresses_of(destination))) {
        return Eigen::internal::call_assignment_no_alias(destination, source, functor);
      }
    }
    const typename Eigen::internal::plain_matrix_type<Source>::type temporary(source);
    Eigen::internal::call_assignment_no_alias(destination, temporary, functor);
  }
}

template <class Node, class = void>
inline constexpr bool is_view = false;
template <class Node>
inline constexpr bool is_view<Node, std::void_t<Nested<Node>>> = true;

/// Tells kept copies that the destination, or the matrix that it is a view of, has changed.
template <class Destination>
void note_assignment(const Destination& destination) {
  if constexpr (std::is_base_of_v<Eigen::DenseBase<Destination>, Destination> || is_view<Destination>) {
    if constexpr (is_in_memory<Destination>) {
      if (is_considered(0)) note_write(addresses_of(destination));
    } else if constexpr (is_view<Destination>) {
      note_assignment(destination.nestedExpression());
    }
  }
}

// Eigen finds these two by argument-dependent lookup wherever the source has a mark, and prefers them to its own,
// which take any functor.

template <class Destination, class Source, template <class, class> class Functor, class To, class From>
void call_assignment(Destination& destination, const Source& source, const Functor<To, From>& functor) {
  assign_unless_aliased(destination, source, functor);
  note_assignment(destination);
}

template <class Destination, class Source, template <class, class> class Functor, class To, class From>
void call_assignment_no_alias(Destination& destination, const Source& source, const Functor<To, From>& functor) {
  Eigen::internal::call_assignment_no_alias(destination, source, functor);
  note_assignment(destination);
}

template <class Functor>
inline constexpr double sign_of = 1;
template <class Left, class Right>
inline constexpr double sign_of<Eigen::internal::sub_assign_op<Left, Right>> = -1;

template <class Functor>
inline constexpr double beta_of = 1;
template <class Left, class Right>
inline constexpr double beta_of<Eigen::internal::assign_op<Left, Right>> = 0;

}  // namespace eigen_cl::detail

namespace Eigen::internal {

template <class Lhs, class Rhs>
struct generic_product_impl<Lhs, eigen_cl::detail::Marked<Rhs>, DenseShape, DenseShape, GemmProduct>
    : eigen_cl::detail::MarkedEvaluation<Lhs, Rhs> {};

template <class Lhs, class Rhs>
struct generic_product_impl<Lhs, eigen_cl::detail::Marked<Rhs>, DenseShape, DenseShape, GemvProduct>
    : eigen_cl::detail::MarkedEvaluation<Lhs, Rhs> {};

template <class Lhs, class Rhs, int Kind>
struct generic_product_impl<Lhs, eigen_cl::detail::Marked<Rhs>, TriangularShape, DenseShape, Kind>
    : eigen_cl::detail::MarkedEvaluation<Lhs, Rhs> {};

template <class Lhs, class Rhs, int Kind>
struct generic_product_impl<Lhs, eigen_cl::detail::Marked<Rhs>, SelfAdjointShape, DenseShape, Kind>
    : eigen_cl::detail::MarkedEvaluation<Lhs, Rhs> {};

/// D + A * B and D - A * B, which Eigen assigns one side at a time.
template <class Destination, class Other, class Lhs, class Rhs, class First, class Second>
struct assignment_from_xpr_op_product<Destination, Other, eigen_cl::detail::MarkedProduct<Lhs, Rhs>, First, Second> {
  template <class Source, class Functor>
  static void run(Destination& destination, const Source& source, const Functor& /*functor*/) {
    namespace ours = eigen_cl::detail;
    if constexpr (ours::is_chain<Source>) {
      if (ours::beta_of<First> == 0) resize_if_allowed(destination, source, First());
      if (ours::runs_as_chain(destination, source, ours::sign_of<First>, ours::beta_of<First>)) return;
    }
    call_assignment_no_alias(destination, source.lhs(), First());
    call_assignment_no_alias(destination, source.rhs(), Second());
  }
};

}  // namespace Eigen::internal
