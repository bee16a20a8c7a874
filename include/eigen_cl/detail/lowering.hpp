// Turns Eigen's operands into views, with no copy where they already lie in memory.
#pragma once

#include <eigen_cl/detail/product.hpp>
#include <eigen_cl/detail/scalars.hpp>

#include <Eigen/Core>
#include <type_traits>

namespace eigen_cl::detail {

// These claim direct access, but have no data() or wrong strides, depending on Eigen's version.
template <class Node>
inline constexpr bool hides_its_strides = false;
template <class Child, class Rows, class Cols>
inline constexpr bool hides_its_strides<Eigen::IndexedView<Child, Rows, Cols>> = true;
template <class Child>
inline constexpr bool hides_its_strides<Eigen::NestByValue<Child>> = true;

template <class Node>
using Nested = std::decay_t<decltype(std::declval<const Node&>().nestedExpression())>;

template <class Node, class = void>
inline constexpr bool has_true_strides = true;
template <class Node>
inline constexpr bool has_true_strides<Node, std::void_t<Nested<Node>>> =
    !hides_its_strides<Node> && has_true_strides<Nested<Node>>;

template <class Expression>
constexpr bool is_in_memory = (static_cast<unsigned>(Expression::Flags) & Eigen::DirectAccessBit) != 0 &&
                              has_true_strides<std::remove_const_t<Expression>>;

template <class Storage, class Matrix>
View<Storage> view_of(Matrix& matrix, bool conjugated = false) {
  return {matrix.data(), 0, matrix.rows(), matrix.cols(), matrix.rowStride(), matrix.colStride(), conjugated};
}

/// An operand without its scale factors, negations and conjugations.
template <class Operand>
using Bare = std::decay_t<typename Eigen::internal::blas_traits<Operand>::ExtractType>;

/// Calls use(view, scale). The view is valid during the call.
template <class Operand, class Use>
void with_view(const Operand& operand, const Use& use) {
  using Traits = Eigen::internal::blas_traits<Operand>;
  using Held = std::conditional_t<is_in_memory<Bare<Operand>>, Bare<Operand>, typename Bare<Operand>::PlainObject>;
  const Held& matrix = Traits::extract(operand);
  use(view_of<const void>(matrix, Traits::NeedToConjugate != 0), Traits::extractScalarFactor(operand));
}

}  // namespace eigen_cl::detail
