// Where Eigen evaluates a marked product: on the device if the library accepts it, else by Eigen's own code.
#pragma once

#include <eigen_cl/detail/aliasing.hpp>
#include <eigen_cl/detail/backend.hpp>
#include <eigen_cl/detail/lowering.hpp>
#include <eigen_cl/detail/marked.hpp>
#include <eigen_cl/detail/offer.hpp>

#include <Eigen/Core>
#include <type_traits>

namespace eigen_cl::detail {

template <class Lhs, class Rhs, int Kind>
class MarkedEvaluation {
  using Scalar = typename Lhs::Scalar;
  using Unmarked = Eigen::internal::generic_product_impl<Lhs, Rhs, Eigen::DenseShape, Eigen::DenseShape, Kind>;

 public:
  // Eigen fixes these names.
  // NOLINTBEGIN(readability-identifier-naming)
  template <class Destination>
  static void evalTo(Destination& c, const Lhs& a, const Marked<Rhs>& b) {
    multiply(c, a, b.operand(), Scalar(1), 0, [&] { Unmarked::evalTo(c, a, b.operand()); });
  }

  template <class Destination>
  static void addTo(Destination& c, const Lhs& a, const Marked<Rhs>& b) {
    multiply(c, a, b.operand(), Scalar(1), 1, [&] { Unmarked::addTo(c, a, b.operand()); });
  }

  template <class Destination>
  static void subTo(Destination& c, const Lhs& a, const Marked<Rhs>& b) {
    multiply(c, a, b.operand(), Scalar(-1), 1, [&] { Unmarked::subTo(c, a, b.operand()); });
  }

  template <class Destination>
  static void scaleAndAddTo(Destination& c, const Lhs& a, const Marked<Rhs>& b, const Scalar& alpha) {
    multiply(c, a, b.operand(), alpha, 1, [&] { Unmarked::scaleAndAddTo(c, a, b.operand(), alpha); });
  }
  // NOLINTEND(readability-identifier-naming)

 private:
  template <class Destination, class ByEigen>
  static void multiply(Destination& c, const Lhs& a, const Rhs& b, const Scalar& alpha, double beta, ByEigen by_eigen) {
    if constexpr (is_in_memory<Destination> && std::is_same_v<typename Destination::Scalar, Scalar>) {
      if (is_considered(shape_of(a, b)) && a.cols() == b.rows() && c.rows() == a.rows() && c.cols() == b.cols()) {
        return consider(c, a, b, alpha, beta, by_eigen);
      }
    }
    by_eigen();
  }

  // Kept out of line, so that a small product pays only for the test above.
  template <class Destination, class ByEigen>
  static EIGEN_DONT_INLINE void consider(Destination& c, const Lhs& a, const Rhs& b, Scalar alpha, double beta,
                                         ByEigen by_eigen) {
    detail::multiply(offer_of<Destination>(shape_of(a, b), beta != 0), by_eigen, [&](UseProduct use) {
      with_view(a, [&](const View<const void>& a_view, const Scalar& a_scale) {
        with_view(b, [&](const View<const void>& b_view, const Scalar& b_scale) {
          const Scalar scale = alpha * a_scale * b_scale;
          use({ScalarTraits<Scalar>::type, to_complex(scale), a_view, b_view, beta, view_of<void>(c)});
        });
      });
    });
  }
};

/// Assigns a source that Eigen assumes to alias its destination. `product` is the marked product in it.
template <class Destination, class Source, class Functor, class Lhs, class Rhs>
void assign_unless_aliased(Destination& destination, const Source& source, const Functor& functor,
                           const MarkedProduct<Lhs, Rhs>& product) {
  if constexpr (is_in_memory<Destination>) {
    if (is_considered(shape_of(product.lhs(), product.rhs())) && !may_read(source, addresses_of(destination))) {
      return Eigen::internal::call_assignment_no_alias(destination, source, functor);
    }
  }
  const typename Eigen::internal::plain_matrix_type<Source>::type temporary(source);
  Eigen::internal::call_assignment_no_alias(destination, temporary, functor);
}

// Eigen finds these two by argument-dependent lookup, and prefers them to its own more general call_assignment().

template <class Destination, class Lhs, class Rhs, class Functor>
void call_assignment(Destination& destination, const MarkedProduct<Lhs, Rhs>& source, const Functor& functor) {
  assign_unless_aliased(destination, source, functor, source);
}

template <class Operation, class Other, class Lhs, class Rhs>
using EndsInProduct = Eigen::CwiseBinaryOp<Operation, Other, const MarkedProduct<Lhs, Rhs>>;

/// s * (A * B), D + A * B and D - A * B.
template <class Destination, class Operation, class Other, class Lhs, class Rhs, class Functor,
          class = std::enable_if_t<
              Eigen::internal::evaluator_assume_aliasing<EndsInProduct<Operation, Other, Lhs, Rhs>>::value>>
void call_assignment(Destination& destination, const EndsInProduct<Operation, Other, Lhs, Rhs>& source,
                     const Functor& functor) {
  assign_unless_aliased(destination, source, functor, source.rhs());
}

}  // namespace eigen_cl::detail

namespace Eigen::internal {

template <class Lhs, class Rhs>
struct generic_product_impl<Lhs, eigen_cl::detail::Marked<Rhs>, DenseShape, DenseShape, GemmProduct>
    : eigen_cl::detail::MarkedEvaluation<Lhs, Rhs, GemmProduct> {};

template <class Lhs, class Rhs>
struct generic_product_impl<Lhs, eigen_cl::detail::Marked<Rhs>, DenseShape, DenseShape, GemvProduct>
    : eigen_cl::detail::MarkedEvaluation<Lhs, Rhs, GemvProduct> {};

}  // namespace Eigen::internal
