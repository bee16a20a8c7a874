// Turns an Eigen expression into a Term, where it has only products, sums, scales and diagonals of matrices in memory.
#pragma once

#include <eigen_cl/detail/lowering.hpp>
#include <eigen_cl/detail/rewrite.hpp>
#include <eigen_cl/detail/term.hpp>

#include <Eigen/Core>

namespace eigen_cl::detail {

/// Each kind of node says whether it `fits` in a Term, how many `steps` it has that yield a new matrix, the
/// `multiply_adds` of its products, and its `term`.
template <class Node, class = void>
struct Chain {
  static constexpr bool fits = false;
  static constexpr int steps = 0;
};

template <class Node>
using ChainOf = Chain<std::decay_t<Node>>;

template <class Node>
Term term_of(const Node& node) {
  return ChainOf<Node>::term(node);
}

template <class Node>
double multiply_adds_of(const Node& node) {
  return ChainOf<Node>::multiply_adds(node);
}

/// Eigen would pass one step's result to the next through host memory.
template <class Node>
constexpr bool is_chain = (ChainOf<Node>::fits && ChainOf<Node>::steps > 1);

template <class Node>
struct Chain<Node, std::enable_if_t<is_in_memory<Node>>> {
  static constexpr bool fits = ScalarTraits<typename Node::Scalar>::supported;
  static constexpr int steps = 0;
  static double multiply_adds(const Node& /*node*/) { return 0; }
  static Term term(const Node& node) { return leaf(view_of<const void>(node)); }
};

template <class Child>
struct ChainOfChild {
  static constexpr bool fits = ChainOf<Child>::fits;
  static constexpr int steps = ChainOf<Child>::steps;
  template <class Node>
  static double multiply_adds(const Node& node) {
    return multiply_adds_of(node.nestedExpression());
  }
};

template <class Operand>
struct Chain<Marked<Operand>> : ChainOfChild<Operand> {
  static double multiply_adds(const Marked<Operand>& node) { return multiply_adds_of(node.operand()); }
  static Term term(const Marked<Operand>& node) { return term_of(node.operand()); }
};

template <class Child>
struct Chain<Eigen::Transpose<Child>, std::enable_if_t<!is_in_memory<Eigen::Transpose<Child>>>> : ChainOfChild<Child> {
  static Term term(const Eigen::Transpose<Child>& node) { return transposed(term_of(node.nestedExpression())); }
};

template <class Scalar, class Child>
struct Chain<Eigen::CwiseUnaryOp<Eigen::internal::scalar_conjugate_op<Scalar>, Child>> : ChainOfChild<Child> {
  template <class Node>
  static Term term(const Node& node) {
    return conjugated(term_of(node.nestedExpression()));
  }
};

template <class Scalar, class Child>
struct Chain<Eigen::CwiseUnaryOp<Eigen::internal::scalar_opposite_op<Scalar>, Child>> : ChainOfChild<Child> {
  template <class Node>
  static Term term(const Node& node) {
    return scaled(term_of(node.nestedExpression()), -1);
  }
};

template <class Node>
inline constexpr bool is_constant = false;
template <class Scalar, class Plain>
inline constexpr bool is_constant<const Eigen::CwiseNullaryOp<Eigen::internal::scalar_constant_op<Scalar>, Plain>> =
    true;

template <class Scalar, class Lhs, class Rhs>
struct Chain<Eigen::CwiseBinaryOp<Eigen::internal::scalar_product_op<Scalar, Scalar>, Lhs, Rhs>,
             std::enable_if_t<is_constant<Lhs> != is_constant<Rhs>>>
    : ChainOfChild<std::conditional_t<is_constant<Lhs>, Rhs, Lhs>> {
  template <class Node>
  static auto parts(const Node& node) {
    if constexpr (is_constant<Lhs>) {
      return std::pair(node.lhs().functor()(), &node.rhs());
    } else {
      return std::pair(node.rhs().functor()(), &node.lhs());
    }
  }
  template <class Node>
  static double multiply_adds(const Node& node) {
    return multiply_adds_of(*parts(node).second);
  }
  template <class Node>
  static Term term(const Node& node) {
    return scaled(term_of(*parts(node).second), to_complex(parts(node).first));
  }
};

template <class Lhs, class Rhs, int OwnSteps>
struct ChainOfBoth {
  static constexpr bool fits =
      ChainOf<Lhs>::fits && ChainOf<Rhs>::fits && std::is_same_v<typename Lhs::Scalar, typename Rhs::Scalar>;
  static constexpr int steps = OwnSteps + ChainOf<Lhs>::steps + ChainOf<Rhs>::steps;
  template <class Node>
  static double multiply_adds(const Node& node) {
    return multiply_adds_of(node.lhs()) + multiply_adds_of(node.rhs());
  }
};

// A sum is no step: the host adds a matrix more cheaply than it uploads one.
template <class Lhs, class Rhs, int Sign>
struct ChainOfSum : ChainOfBoth<Lhs, Rhs, 0> {
  template <class Node>
  static Term term(const Node& node) {
    return joined(Term::Kind::sum, term_of(node.lhs()), scaled(term_of(node.rhs()), Sign));
  }
};

template <class Scalar, class Lhs, class Rhs>
struct Chain<Eigen::CwiseBinaryOp<Eigen::internal::scalar_sum_op<Scalar, Scalar>, Lhs, Rhs>> : ChainOfSum<Lhs, Rhs, 1> {
};
template <class Scalar, class Lhs, class Rhs>
struct Chain<Eigen::CwiseBinaryOp<Eigen::internal::scalar_difference_op<Scalar, Scalar>, Lhs, Rhs>>
    : ChainOfSum<Lhs, Rhs, -1> {};

template <class Lhs, class Rhs>
struct Chain<MarkedProduct<Lhs, Rhs>> : ChainOfBoth<Lhs, Rhs, 1> {
  static double multiply_adds(const MarkedProduct<Lhs, Rhs>& node) {
    return Shape{node.rows(), node.cols(), node.lhs().cols()}.multiply_adds() +
           ChainOfBoth<Lhs, Rhs, 1>::multiply_adds(node);
  }
  static Term term(const MarkedProduct<Lhs, Rhs>& node) {
    return joined(Term::Kind::product, term_of(node.lhs()), term_of(node.rhs()));
  }
};

/// A product with a diagonal matrix multiplies element by element with its vector, repeated.
template <class Matrix, class Vector>
struct ChainOfDiagonal : ChainOfBoth<Matrix, Vector, 1> {
  static constexpr bool fits = ChainOfBoth<Matrix, Vector, 1>::fits && is_in_memory<Vector>;

  static Term rows_scaled(Term matrix, const Vector& vector) {
    const View<const void> repeated{vector.data(), 0, vector.size(), matrix.cols(), vector.innerStride(), 0};
    return joined(Term::Kind::elementwise, std::move(matrix), leaf(repeated));
  }
};

template <class Vector, class Matrix>
struct Chain<Eigen::Product<Eigen::DiagonalWrapper<Vector>, Matrix, Eigen::LazyProduct>>
    : ChainOfDiagonal<Matrix, Vector> {
  template <class Node>
  static double multiply_adds(const Node& node) {
    return multiply_adds_of(node.rhs());
  }
  template <class Node>
  static Term term(const Node& node) {
    return Chain::rows_scaled(term_of(node.rhs()), node.lhs().diagonal());
  }
};

template <class Matrix, class Vector>
struct Chain<Eigen::Product<Matrix, Eigen::DiagonalWrapper<Vector>, Eigen::LazyProduct>>
    : ChainOfDiagonal<Matrix, Vector> {
  template <class Node>
  static double multiply_adds(const Node& node) {
    return multiply_adds_of(node.lhs());
  }
  template <class Node>
  static Term term(const Node& node) {
    return transposed(Chain::rows_scaled(transposed(term_of(node.lhs())), node.rhs().diagonal()));
  }
};

}  // namespace eigen_cl::detail
