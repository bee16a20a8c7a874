// Turns Eigen's operands into views, with no copy where they already lie in memory.
#pragma once

#include <eigen_cl/detail/product.hpp>
#include <eigen_cl/detail/scalars.hpp>

#include <type_traits>

namespace eigen_cl::detail {

// These claim direct access, but have no data() or wrong strides, depending on Eigen's version.
template <class Node>
inline constexpr bool hides_its_strides = false;
template <class Child, class Rows, class Cols>
inline constexpr bool hides_its_strides<Eigen::IndexedView<Child, Rows, Cols>> = true;
template <class Child>
inline constexpr bool hides_its_strides<Eigen::NestByValue<Child>> = true;
// The real() or imag() that can be assigned to, in Eigen 3.4.
template <template <class, class> class Part, class Scalar, class Child>
inline constexpr bool hides_its_strides<Part<Eigen::internal::scalar_real_ref_op<Scalar>, Child>> = true;
template <template <class, class> class Part, class Scalar, class Child>
inline constexpr bool hides_its_strides<Part<Eigen::internal::scalar_imag_ref_op<Scalar>, Child>> = true;

template <class Node>
using Nested = std::decay_t<decltype(std::declval<const Node&>().nestedExpression())>;

template <class Node, class = void>
inline constexpr bool has_true_strides = true;
template <class Node>
inline constexpr bool has_true_strides<Node, std::void_t<Nested<Node>>> =
    !hides_its_strides<Node> && has_true_strides<Nested<Node>>;

template <class Expression>
constexpr bool is_in_memory = (static_cast<unsigned>(Expression::Flags) & eigen::direct_access_bit) != 0 &&
                              has_true_strides<std::remove_const_t<Expression>>;

template <class Storage, class Matrix>
View<Storage> view_of(Matrix& matrix, bool conjugated = false) {
  return {matrix.data(), 0, matrix.rows(), matrix.cols(), matrix.rowStride(), matrix.colStride(), conjugated};
}

/// An operand without its scale factors, negations and conjugations.
template <class Operand>
using Bare = std::decay_t<typename Eigen::internal::blas_traits<Operand>::ExtractType>;

template <class Lhs, class Rhs>
inline constexpr bool has_dynamic_size =
    Lhs::MaxSizeAtCompileTime == eigen::dynamic || Rhs::MaxSizeAtCompileTime == eigen::dynamic;

/// Of one of Eigen's modes, such as UnitLower. No mode is a general matrix.
constexpr Structure structure_of(int mode) {
  if (mode == 0) return {};
  const Structure::Half half = (mode & eigen::lower) != 0 ? Structure::Half::lower : Structure::Half::upper;
  if ((mode & eigen::self_adjoint) != 0) return {half, Structure::Diagonal::real, Structure::Rest::adjoint};
  if ((mode & eigen::unit_diagonal) != 0) return {half, Structure::Diagonal::unit};
  return (mode & eigen::zero_diagonal) != 0 ? Structure{half}.strict() : Structure{half};
}

/// A view of a matrix, where Eigen has already taken its own apart.
template <class Matrix, int Mode>
struct InMode {
  const Matrix& matrix;

  [[nodiscard]] Index rows() const { return matrix.rows(); }
  [[nodiscard]] Index cols() const { return matrix.cols(); }
};

template <class Operand>
inline constexpr int mode_of = 0;
template <class Matrix, unsigned Mode>
inline constexpr int mode_of<Eigen::TriangularView<Matrix, Mode>> = Mode;
template <class Matrix, unsigned Half>
inline constexpr int mode_of<Eigen::SelfAdjointView<Matrix, Half>> = Half | eigen::self_adjoint;
template <class Matrix, int Mode>
inline constexpr int mode_of<InMode<Matrix, Mode>> = Mode;

/// The dense expression that an operand is, or is a view of.
template <class Operand>
decltype(auto) without_mode(const Operand& operand) {
  if constexpr (mode_of<Operand> == 0) {
    return operand;
  } else {
    return operand.nestedExpression();
  }
}
template <class Matrix, int Mode>
const Matrix& without_mode(const InMode<Matrix, Mode>& operand) {
  return operand.matrix;
}

template <class Operand>
using WithoutMode = std::decay_t<decltype(without_mode(std::declval<const Operand&>()))>;

/// It has no storage if the operand must be evaluated first.
template <class Operand>
View<const void> view_if_in_memory(const Operand& operand) {
  using Dense = WithoutMode<Operand>;
  View<const void> view;
  if constexpr (is_in_memory<Bare<Dense>>) {
    const Bare<Dense>& matrix = Eigen::internal::blas_traits<Dense>::extract(without_mode(operand));
    view = view_of<const void>(matrix);
  }
  view.structure = structure_of(mode_of<Operand>);
  return view;
}

/// Eigen corrects such a product afterwards in a way of its own, so it stays with Eigen.
template <class Operand>
bool scales_unit_diagonal(const Operand& operand) {
  using Dense = WithoutMode<Operand>;
  if constexpr ((mode_of<Operand> & eigen::unit_diagonal) != 0) {
    return Eigen::internal::blas_traits<Dense>::extractScalarFactor(without_mode(operand)) != typename Dense::Scalar(1);
  } else {
    return false;
  }
}

/// Calls use(view, scale). The view is valid during the call.
template <class Operand, class Use>
void with_view(const Operand& operand, const Use& use) {
  using Dense = WithoutMode<Operand>;
  using Traits = Eigen::internal::blas_traits<Dense>;
  using Held = std::conditional_t<is_in_memory<Bare<Dense>>, Bare<Dense>, typename Bare<Dense>::PlainObject>;
  const Dense& dense = without_mode(operand);
  const Held& matrix = Traits::extract(dense);
  View<const void> view = view_of<const void>(matrix, Traits::NeedToConjugate != 0);
  view.structure = structure_of(mode_of<Operand>);
  use(view, Traits::extractScalarFactor(dense));
}

}  // namespace eigen_cl::detail
