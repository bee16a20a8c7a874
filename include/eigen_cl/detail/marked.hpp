// The mark that sends a product to the device. It wraps the right operand and changes nothing about it. The product
// itself stays Eigen's default one, so all of Eigen's rules for products (aliasing, sums, scaling) still apply.
#pragma once

#include <Eigen/Core>

#if !EIGEN_VERSION_AT_LEAST(3, 4, 0)
#error "eigen_cl needs Eigen 3.4 or later"
#endif

namespace eigen_cl::detail {
template <class Operand>
class Marked;
}

// Eigen fixes the names in these specialisations.
// NOLINTBEGIN(readability-identifier-naming)
namespace Eigen::internal {

template <class Operand>
struct traits<eigen_cl::detail::Marked<Operand>> : traits<Operand> {
  enum { Flags = traits<Operand>::Flags & ~(NestByRefBit | LvalueBit | DirectAccessBit) };
};

template <class Operand>
struct evaluator<eigen_cl::detail::Marked<Operand>> : evaluator<Operand> {
  explicit evaluator(const eigen_cl::detail::Marked<Operand>& marked) : evaluator<Operand>(marked.operand()) {}
};

template <class Operand>
struct blas_traits<eigen_cl::detail::Marked<Operand>> : blas_traits<Operand> {
  using Base = blas_traits<Operand>;
  static typename Base::ExtractType extract(const eigen_cl::detail::Marked<Operand>& marked) {
    return Base::extract(marked.operand());
  }
  static typename Operand::Scalar extractScalarFactor(const eigen_cl::detail::Marked<Operand>& marked) {
    return Base::extractScalarFactor(marked.operand());
  }
};

#if EIGEN_VERSION_AT_LEAST(3, 4, 90)
// Eigen would turn (A * B).transpose() into a product with the mark on the left, where nothing looks for it.
template <class Lhs, class Rhs, int Option>
struct product_transpose_helper<Lhs, eigen_cl::detail::Marked<Rhs>, Option, TransposeProductEnum::MatrixMatrix>
    : product_transpose_helper<Lhs, eigen_cl::detail::Marked<Rhs>, Option, TransposeProductEnum::Default> {};
#endif

}  // namespace Eigen::internal
// NOLINTEND(readability-identifier-naming)

namespace eigen_cl::detail {

template <class Operand>
class Marked : public Eigen::MatrixBase<Marked<Operand>> {
 public:
  using Base = Eigen::MatrixBase<Marked>;
  using Unmarked = Operand;
  EIGEN_DENSE_PUBLIC_INTERFACE(Marked)

  explicit Marked(const Operand& operand) : operand_(operand) {}

  [[nodiscard]] Eigen::Index rows() const { return operand_.rows(); }
  [[nodiscard]] Eigen::Index cols() const { return operand_.cols(); }
  [[nodiscard]] const Operand& operand() const { return operand_; }

 private:
  typename Eigen::internal::ref_selector<Operand>::type operand_;
};

template <class Lhs, class Rhs>
using MarkedProduct = Eigen::Product<Lhs, Marked<Rhs>, Eigen::DefaultProduct>;

}  // namespace eigen_cl::detail
