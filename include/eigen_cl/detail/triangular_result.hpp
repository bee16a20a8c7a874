// Marked products of which only one triangle is wanted, and rank updates.
#pragma once

#include <eigen_cl/detail/assignment.hpp>

#include <Eigen/Core>

namespace eigen_cl::detail {

template <class Matrix>
inline constexpr bool is_writable = is_in_memory<Matrix> && Eigen::internal::is_lvalue<Matrix>::value;

/// The part of c that `Mode` names becomes alpha · a · b + beta · c.
template <int Mode, class Destination, class Lhs, class Rhs, class ByEigen>
void multiply_into_triangle(Destination& c, const Lhs& a, const Rhs& b, const typename Destination::Scalar& alpha,
                            double beta, const ByEigen& by_eigen) {
  if constexpr (is_in_memory<Destination> && std::is_same_v<typename Destination::Scalar, typename Lhs::Scalar> &&
                mode_of<Lhs> == 0 && mode_of<Rhs> == 0 && can_offload<Lhs, Rhs, Eigen::DefaultProduct>()) {
    if (is_considered(shape_of(a, b).multiply_adds()) && shapes_agree(c, a, b) && c.rows() == c.cols()) {
      return offer_product(FrontEnd::offload, c, a, b, alpha, beta, by_eigen, structure_of(Mode));
    }
  }
  by_eigen();
}

template <class Matrix, unsigned Half>
class UpdatedView : public Eigen::SelfAdjointView<Matrix, Half> {
  using View = Eigen::SelfAdjointView<Matrix, Half>;
  using Scalar = typename Matrix::Scalar;

 public:
  explicit UpdatedView(const View& view) : View(view) {}

  // Eigen fixes the name.
  // NOLINTBEGIN(readability-identifier-naming)
  template <class Factor>
  UpdatedView& rankUpdate(const Eigen::MatrixBase<Factor>& factor, const Scalar& alpha = Scalar(1)) {
    using Traits = Eigen::internal::blas_traits<Factor>;
    const auto update = [&](const auto& u) {
      multiply_into_triangle<Half>(this->nestedExpression(), u, u.adjoint(), alpha, 1,
                                   [&] { View::rankUpdate(u, alpha); });
    };
    // Eigen counts a scale factor of U only once, and the result must not depend on the route.
    if (Traits::extractScalarFactor(factor.derived()) != Scalar(1)) {
      View::rankUpdate(factor, alpha);
    } else if constexpr (is_in_memory<Bare<Factor>>) {
      update(factor.derived());
    } else {
      update(factor.eval());
    }
    note_assignment(this->nestedExpression());
    return *this;
  }

  template <class Left, class Right>
  UpdatedView& rankUpdate(const Eigen::MatrixBase<Left>& u, const Eigen::MatrixBase<Right>& v,
                          const Scalar& alpha = Scalar(1)) {
    View::rankUpdate(u, v, alpha);
    note_assignment(this->nestedExpression());
    return *this;
  }
  // NOLINTEND(readability-identifier-naming)
};

}  // namespace eigen_cl::detail

namespace Eigen {

template <class Destination, class Lhs, class Rhs, int Mode>
struct general_product_to_triangular_selector<Destination, eigen_cl::detail::MarkedProduct<Lhs, Rhs>, Mode, false> {
  static void run(Destination& c, const eigen_cl::detail::MarkedProduct<Lhs, Rhs>& product,
                  const typename Destination::Scalar& alpha, bool adds) {
    const Lhs& a = product.lhs();
    const Rhs& b = product.rhs().operand();
    eigen_cl::detail::multiply_into_triangle<Mode>(c, a, b, alpha, adds ? 1 : 0, [&] {
      general_product_to_triangular_selector<Destination, Product<Lhs, Rhs>, Mode, false>::run(c, {a, b}, alpha, adds);
    });
  }
};

}  // namespace Eigen
