// Turns Eigen's operands into views, with no copy where they already lie in memory.
#pragma once

#include <eigen_cl/detail/product.hpp>
#include <eigen_cl/detail/scalars.hpp>

#include <Eigen/Core>
#include <type_traits>

namespace eigen_cl::detail {

template <class Expression>
constexpr bool is_in_memory = (static_cast<unsigned>(Expression::Flags) & Eigen::DirectAccessBit) != 0;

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
