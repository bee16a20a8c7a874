// A run-time test for aliasing. Eigen always assumes it, and its temporary can cost more than the offloaded product.
#pragma once

#include <eigen_cl/detail/lowering.hpp>
#include <eigen_cl/detail/marked.hpp>

#include <Eigen/Core>

namespace eigen_cl::detail {

template <class Matrix>
AddressRange addresses_of(const Matrix& matrix) {
  return addresses_of(view_of<const void>(matrix), sizeof(typename Matrix::Scalar));
}

/// Whether evaluating a node may read the given addresses. Unknown nodes and functors may read anything.
template <class Node>
struct Reads {
  static bool from(const Node& node, const AddressRange& addresses) {
    if constexpr (is_in_memory<Node>) {
      return addresses_of(node).overlaps(addresses);
    } else {
      return true;
    }
  }
};

template <class Node>
bool may_read(const Node& node, const AddressRange& addresses) {
  return Reads<Node>::from(node, addresses);
}

struct ReadsChild {
  template <class Node>
  static bool from(const Node& node, const AddressRange& addresses) {
    return may_read(node.nestedExpression(), addresses);
  }
};

struct ReadsBothSides {
  template <class Node>
  static bool from(const Node& node, const AddressRange& addresses) {
    return may_read(node.lhs(), addresses) || may_read(node.rhs(), addresses);
  }
};

template <class Operand>
struct Reads<Marked<Operand>> {
  static bool from(const Marked<Operand>& node, const AddressRange& addresses) {
    return may_read(node.operand(), addresses);
  }
};

template <class Scalar, class Plain>
struct Reads<Eigen::CwiseNullaryOp<Eigen::internal::scalar_constant_op<Scalar>, Plain>> {
  template <class Node>
  static bool from(const Node& /*node*/, const AddressRange& /*addresses*/) {
    return false;
  }
};

template <class Vector>
struct Reads<Eigen::DiagonalWrapper<Vector>> {
  static bool from(const Eigen::DiagonalWrapper<Vector>& node, const AddressRange& addresses) {
    return may_read(node.diagonal(), addresses);
  }
};

template <class Child>
struct Reads<Eigen::Transpose<Child>> : ReadsChild {};
template <class Child, unsigned Mode>
struct Reads<Eigen::TriangularView<Child, Mode>> : ReadsChild {};
template <class Child, unsigned Half>
struct Reads<Eigen::SelfAdjointView<Child, Half>> : ReadsChild {};
template <class Scalar, class Child>
struct Reads<Eigen::CwiseUnaryOp<Eigen::internal::scalar_conjugate_op<Scalar>, Child>> : ReadsChild {};
template <class Scalar, class Child>
struct Reads<Eigen::CwiseUnaryOp<Eigen::internal::scalar_opposite_op<Scalar>, Child>> : ReadsChild {};

template <class Lhs, class Rhs, int Option>
struct Reads<Eigen::Product<Lhs, Rhs, Option>> : ReadsBothSides {};
template <class L, class R, class Lhs, class Rhs>
struct Reads<Eigen::CwiseBinaryOp<Eigen::internal::scalar_product_op<L, R>, Lhs, Rhs>> : ReadsBothSides {};
template <class L, class R, class Lhs, class Rhs>
struct Reads<Eigen::CwiseBinaryOp<Eigen::internal::scalar_sum_op<L, R>, Lhs, Rhs>> : ReadsBothSides {};
template <class L, class R, class Lhs, class Rhs>
struct Reads<Eigen::CwiseBinaryOp<Eigen::internal::scalar_difference_op<L, R>, Lhs, Rhs>> : ReadsBothSides {};

}  // namespace eigen_cl::detail
