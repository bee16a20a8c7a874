#pragma once

#include <eigen_cl/detail/assignment.hpp>
#include <eigen_cl/detail/offer.hpp>
#include <eigen_cl/detail/rewrite.hpp>

#include <string>

namespace eigen_cl {
namespace detail {

// Eigen's nodes name their children in one of these ways. A lower rank is tried only if the higher ones do not apply.
template <int Number>
struct Rank : Rank<Number - 1> {};
template <>
struct Rank<0> {};

template <class Node, class Visit>
auto visit_children(const Node& node, const Visit& visit, Rank<5> /*rank*/) -> decltype(visit(node.lhs())) {
  visit(node.lhs(), node.rhs());
}
template <class Node, class Visit>
auto visit_children(const Node& node, const Visit& visit, Rank<4> /*rank*/) -> decltype(visit(node.rhs())) {
  visit(node.rhs());
}
template <class Node, class Visit>
auto visit_children(const Node& node, const Visit& visit, Rank<3> /*rank*/) -> decltype(visit(node.arg1())) {
  visit(node.arg1(), node.arg2(), node.arg3());
}
template <class Node, class Visit>
auto visit_children(const Node& node, const Visit& visit, Rank<2> /*rank*/) -> decltype(visit(node.thenMatrix())) {
  visit(node.conditionMatrix(), node.thenMatrix(), node.elseMatrix());
}
template <class Node, class Visit>
auto visit_children(const Node& node, const Visit& visit, Rank<1> /*rank*/)
    -> decltype(visit(node.nestedExpression())) {
  visit(node.nestedExpression());
}
template <class Node, class Visit>
void visit_children(const Node& node, const Visit& visit, Rank<0> /*rank*/) {
  visit(node.diagonal());
}

template <class Node>
void explain_node(const Node& /*node*/, std::string& /*lines*/) {}

template <class Lhs, class Rhs, int Option>
void explain_node(const Eigen::Product<Lhs, Rhs, Option>& node, std::string& lines) {
  if constexpr (can_offload<Lhs, Rhs, Option>()) {
    if (scales_unit_diagonal(node.lhs()) || scales_unit_diagonal(node.rhs())) {
      lines += "cpu (a triangle with a unit diagonal has a scale factor)\n";
      return;
    }
    lines +=
        explain_route(offer_of<Eigen::Product<Lhs, Rhs, Option>>(FrontEnd::offload, node.lhs(), node.rhs(), false)) +
        '\n';
  }
}

template <class Node>
void explain_tree(const Node& node, std::string& lines) {
  if constexpr (!std::is_same_v<Rewritten<Node>, Node>) {
    if constexpr (is_chain<Rewritten<Node>> && ends_in_marked_product<Rewritten<Node>>) {
      const std::string whole = explain_chain(chain_offer<Node>(false), term_of(rewritten(node)));
      lines += whole;
      if (!whole.empty()) return;
    }
    visit_children(node, [&](const auto&... children) -> void { (explain_tree(children, lines), ...); }, Rank<5>());
    explain_node(node, lines);
  }
}

}  // namespace detail

/// Says where offload(expression) would run each of its products now, with the estimates and the reason, a line each.
/// Nothing is evaluated, but a product that is not small starts the device.
template <class Expression>
std::string explain(const Eigen::EigenBase<Expression>& expression) {
  std::string lines;
  detail::explain_tree(expression.derived(), lines);
  return lines.empty() ? "cpu (no dense product of dynamic size and a supported scalar type is left to offload)\n"
                       : lines;
}

}  // namespace eigen_cl
