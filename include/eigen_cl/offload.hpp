#pragma once

#include <eigen_cl/detail/assignment.hpp>
#include <eigen_cl/detail/rewrite.hpp>
#include <eigen_cl/detail/triangular_result.hpp>

namespace eigen_cl {

/// The same expression, with the same meaning, whose large dense products run on the device when it is evaluated.
/// Like any Eigen expression, the result refers to its operands and must not outlive them.
template <class Expression>
typename Eigen::internal::ref_selector<detail::Rewritten<Expression>>::type offload(
    const Eigen::EigenBase<Expression>& expression) {
  return detail::rewritten(expression.derived());
}

/// The same view, whose rankUpdate() runs on the device when it is large.
template <class Matrix, unsigned Half, class = std::enable_if_t<detail::is_writable<Matrix>>>
detail::UpdatedView<Matrix, Half> offload(const Eigen::SelfAdjointView<Matrix, Half>& view) {
  return detail::UpdatedView<Matrix, Half>(view);
}

}  // namespace eigen_cl
