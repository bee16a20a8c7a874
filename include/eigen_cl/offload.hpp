#pragma once

#include <eigen_cl/detail/assignment.hpp>
#include <eigen_cl/detail/rewrite.hpp>

namespace eigen_cl {

/// The same expression, with the same meaning, whose large dense products run on the device when it is evaluated.
/// Like any Eigen expression, the result refers to its operands and must not outlive them.
template <class Expression>
typename Eigen::internal::ref_selector<detail::Rewritten<Expression>>::type offload(
    const Eigen::EigenBase<Expression>& expression) {
  return detail::rewritten(expression.derived());
}

}  // namespace eigen_cl
