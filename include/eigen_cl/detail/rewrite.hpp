// Finds the products in an expression tree and marks those that the device can run. Subtrees with nothing to mark
// keep their type, and are not copied.
#pragma once

#include <eigen_cl/detail/lowering.hpp>
#include <eigen_cl/detail/marked.hpp>
#include <eigen_cl/detail/scalars.hpp>

#include <Eigen/Core>
#include <type_traits>

namespace eigen_cl::detail {

/// Each kind of node says what its `Type` becomes, and how to `rebuild` it from rewritten children.
template <class Node>
struct Rewrite {
  using Type = Node;
};

template <class Node>
struct Rewrite<const Node> {
  using Type = const typename Rewrite<Node>::Type;
};

template <class Node>
using Rewritten = typename Rewrite<Node>::Type;

/// A new node by value, or a reference to the old one.
template <class Node>
decltype(auto) rewritten(const Node& node) {
  if constexpr (!std::is_same_v<Rewritten<Node>, Node>) {
    return Rewritten<Node>(Rewrite<Node>::rebuild(node));
  } else {
    return node;
  }
}

template <class Node>
constexpr bool is_dense = std::is_same_v<typename Eigen::internal::evaluator_traits<Node>::Shape, Eigen::DenseShape> &&
                          std::is_same_v<typename Eigen::internal::traits<Node>::StorageKind, Eigen::Dense>;

template <class Node>
inline constexpr bool is_marked = false;
template <class Operand>
inline constexpr bool is_marked<Marked<Operand>> = true;

/// Dense, or a triangular or self-adjoint view of something dense.
template <class Node>
constexpr bool has_dense_storage = is_dense<WithoutMode<Node>>;

template <class Lhs, class Rhs, int Option>
constexpr bool can_offload() {
  if constexpr (Option != Eigen::DefaultProduct || !has_dense_storage<Lhs> || !has_dense_storage<Rhs> ||
                is_marked<Rhs>) {
    return false;
  } else {
    constexpr int kind = Eigen::internal::product_type<Lhs, Rhs>::value;
    return ScalarTraits<typename Lhs::Scalar>::supported &&
           std::is_same_v<typename Lhs::Scalar, typename Rhs::Scalar> &&
           (kind == Eigen::GemmProduct || kind == Eigen::GemvProduct) && (mode_of<Lhs> == 0 || mode_of<Rhs> == 0) &&
           has_dynamic_size<WithoutMode<Lhs>, WithoutMode<Rhs>>;
  }
}

template <class Lhs, class Rhs, int Option>
struct Rewrite<Eigen::Product<Lhs, Rhs, Option>> {
  using NewRhs = std::conditional_t<can_offload<Lhs, Rhs, Option>(), Marked<Rewritten<Rhs>>, Rewritten<Rhs>>;
  using Type = Eigen::Product<Rewritten<Lhs>, NewRhs, Option>;
  static Type rebuild(const Eigen::Product<Lhs, Rhs, Option>& node) {
    if constexpr (can_offload<Lhs, Rhs, Option>()) {
      return Type(rewritten(node.lhs()), NewRhs(rewritten(node.rhs())));
    } else {
      return Type(rewritten(node.lhs()), rewritten(node.rhs()));
    }
  }
};

template <class Functor, class Lhs, class Rhs>
struct Rewrite<Eigen::CwiseBinaryOp<Functor, Lhs, Rhs>> {
  using Type = Eigen::CwiseBinaryOp<Functor, Rewritten<Lhs>, Rewritten<Rhs>>;
  static Type rebuild(const Eigen::CwiseBinaryOp<Functor, Lhs, Rhs>& node) {
    return Type(rewritten(node.lhs()), rewritten(node.rhs()), node.functor());
  }
};

template <class Functor, class First, class Second, class Third>
struct Rewrite<Eigen::CwiseTernaryOp<Functor, First, Second, Third>> {
  using Type = Eigen::CwiseTernaryOp<Functor, Rewritten<First>, Rewritten<Second>, Rewritten<Third>>;
  static Type rebuild(const Eigen::CwiseTernaryOp<Functor, First, Second, Third>& node) {
    return Type(rewritten(node.arg1()), rewritten(node.arg2()), rewritten(node.arg3()), node.functor());
  }
};

#if !EIGEN_VERSION_AT_LEAST(3, 4, 90)  // later, a selection is a ternary operation
template <class Condition, class Then, class Else>
struct Rewrite<Eigen::Select<Condition, Then, Else>> {
  using Type = Eigen::Select<Rewritten<Condition>, Rewritten<Then>, Rewritten<Else>>;
  static Type rebuild(const Eigen::Select<Condition, Then, Else>& node) {
    return Type(rewritten(node.conditionMatrix()), rewritten(node.thenMatrix()), rewritten(node.elseMatrix()));
  }
};
#else  // earlier, a Solve would keep a reference to its temporary right side
template <class Decomposition, class Rhs>
struct Rewrite<Eigen::Solve<Decomposition, Rhs>> {
  using Type = Eigen::Solve<Decomposition, Rewritten<Rhs>>;
  static Type rebuild(const Eigen::Solve<Decomposition, Rhs>& node) { return Type(node.dec(), rewritten(node.rhs())); }
};
#endif

template <class Child>
struct Rewrite<Eigen::DiagonalWrapper<Child>> {
  using Type = Eigen::DiagonalWrapper<Rewritten<Child>>;
  static Type rebuild(const Eigen::DiagonalWrapper<Child>& node) {
    auto child = rewritten(node.diagonal());
    return Type(child);
  }
};

/// A node with one child, which its constructor takes first.
template <class NewNode>
struct RewriteWrapper {
  using Type = NewNode;

  template <class Node, class... Arguments>
  static Type rebuild(const Node& node, const Arguments&... arguments) {
    auto child = rewritten(node.nestedExpression());
    return Type(child, arguments...);
  }
};

template <class NewNode>
struct RewriteWithFunctor : RewriteWrapper<NewNode> {
  template <class Node>
  static NewNode rebuild(const Node& node) {
    return RewriteWrapper<NewNode>::rebuild(node, node.functor());
  }
};

template <class Child>
struct Rewrite<Eigen::Transpose<Child>> : RewriteWrapper<Eigen::Transpose<Rewritten<Child>>> {};
template <class Child>
struct Rewrite<Eigen::ArrayWrapper<Child>> : RewriteWrapper<Eigen::ArrayWrapper<Rewritten<Child>>> {};
template <class Child>
struct Rewrite<Eigen::MatrixWrapper<Child>> : RewriteWrapper<Eigen::MatrixWrapper<Rewritten<Child>>> {};
template <class Child>
struct Rewrite<Eigen::NestByValue<Child>> : RewriteWrapper<Eigen::NestByValue<Rewritten<Child>>> {};
template <class Child>
struct Rewrite<Eigen::Inverse<Child>> : RewriteWrapper<Eigen::Inverse<Rewritten<Child>>> {};
template <class Child, int Direction>
struct Rewrite<Eigen::Reverse<Child, Direction>> : RewriteWrapper<Eigen::Reverse<Rewritten<Child>, Direction>> {};
template <class Child, int Direction>
struct Rewrite<Eigen::Homogeneous<Child, Direction>> : RewriteWrapper<Eigen::Homogeneous<Rewritten<Child>, Direction>> {
};
template <class Child, unsigned Part>
struct Rewrite<Eigen::TriangularView<Child, Part>> : RewriteWrapper<Eigen::TriangularView<Rewritten<Child>, Part>> {};
template <class Child, unsigned Part>
struct Rewrite<Eigen::SelfAdjointView<Child, Part>> : RewriteWrapper<Eigen::SelfAdjointView<Rewritten<Child>, Part>> {};

template <class Functor, class Child>
struct Rewrite<Eigen::CwiseUnaryOp<Functor, Child>>
    : RewriteWithFunctor<Eigen::CwiseUnaryOp<Functor, Rewritten<Child>>> {};
template <class Child, class Functor, int Direction>
struct Rewrite<Eigen::PartialReduxExpr<Child, Functor, Direction>>
    : RewriteWithFunctor<Eigen::PartialReduxExpr<Rewritten<Child>, Functor, Direction>> {};

template <class Child, int Rows, int Cols, bool InnerPanel>
struct Rewrite<Eigen::Block<Child, Rows, Cols, InnerPanel>> {
  using Type = Eigen::Block<Rewritten<Child>, Rows, Cols, InnerPanel>;
  static Type rebuild(const Eigen::Block<Child, Rows, Cols, InnerPanel>& node) {
    return RewriteWrapper<Type>::rebuild(node, node.startRow(), node.startCol(), node.rows(), node.cols());
  }
};

template <class Child, int Size>
struct Rewrite<Eigen::VectorBlock<Child, Size>> {
  using Type = Eigen::VectorBlock<Rewritten<Child>, Size>;
  static Type rebuild(const Eigen::VectorBlock<Child, Size>& node) {
    return RewriteWrapper<Type>::rebuild(node, node.startRow() + node.startCol(), node.size());
  }
};

template <class Child, int Offset>
struct Rewrite<Eigen::Diagonal<Child, Offset>> {
  using Type = Eigen::Diagonal<Rewritten<Child>, Offset>;
  static Type rebuild(const Eigen::Diagonal<Child, Offset>& node) {
    return RewriteWrapper<Type>::rebuild(node, node.index());
  }
};

/// Eigen computes only that diagonal.
template <class Lhs, class Rhs, int Offset>
struct Rewrite<Eigen::Diagonal<const Eigen::Product<Lhs, Rhs, Eigen::DefaultProduct>, Offset>> {
  using Type = Eigen::Diagonal<const Eigen::Product<Lhs, Rhs, Eigen::DefaultProduct>, Offset>;
};

template <class Child, int Rows, int Cols, int Order>
struct Rewrite<Eigen::Reshaped<Child, Rows, Cols, Order>> {
  using Type = Eigen::Reshaped<Rewritten<Child>, Rows, Cols, Order>;
  static Type rebuild(const Eigen::Reshaped<Child, Rows, Cols, Order>& node) {
    return RewriteWrapper<Type>::rebuild(node, node.rows(), node.cols());
  }
};

template <class Child, class RowIndices, class ColIndices>
struct Rewrite<Eigen::IndexedView<Child, RowIndices, ColIndices>> {
  using Type = Eigen::IndexedView<Rewritten<Child>, RowIndices, ColIndices>;
  static Type rebuild(const Eigen::IndexedView<Child, RowIndices, ColIndices>& node) {
    return RewriteWrapper<Type>::rebuild(node, node.rowIndices(), node.colIndices());
  }
};

template <class Child, int RowFactor, int ColFactor>
struct Rewrite<Eigen::Replicate<Child, RowFactor, ColFactor>> {
  using Type = Eigen::Replicate<Rewritten<Child>, RowFactor, ColFactor>;
  static Type rebuild(const Eigen::Replicate<Child, RowFactor, ColFactor>& node) {
    // Eigen does not give the factors back.
    const auto factor = [](int fixed, Index whole, Index one) -> Index {
      if (fixed != Eigen::Dynamic) return fixed;
      return one == 0 ? 0 : whole / one;
    };
    return RewriteWrapper<Type>::rebuild(node, factor(RowFactor, node.rows(), node.nestedExpression().rows()),
                                         factor(ColFactor, node.cols(), node.nestedExpression().cols()));
  }
};

}  // namespace eigen_cl::detail
