// Expressions of DeviceMatrix. They read like Eigen's, are evaluated when assigned, and throw Error on mismatched
// shapes.
#pragma once

#include <eigen_cl/detail/chain.hpp>
#include <eigen_cl/detail/offer.hpp>
#include <eigen_cl/detail/resident.hpp>

#include <Eigen/Core>
#include <cmath>

namespace eigen_cl {
namespace detail {
template <class Scalar>
class DeviceResult;
}  // namespace detail

template <class ScalarOfMatrix>
class DeviceExpression {
 public:
  using Scalar = ScalarOfMatrix;
  using Index = Eigen::Index;
  static_assert(detail::ScalarTraits<Scalar>::supported,
                "the scalar must be float, double, a complex of those, half or bfloat16");
  /// Scalar, or float for half and bfloat16.
  using Sum = detail::SumOf<Scalar>;
  using Real = typename Eigen::NumTraits<Sum>::Real;

  explicit DeviceExpression(detail::Term term) : term_(std::move(term)) {}

  /// A host operand. It is read when the expression is evaluated.
  template <class Host, class = std::enable_if_t<std::is_same_v<typename Host::Scalar, Scalar>>>
  DeviceExpression(const Eigen::EigenBase<Host>& host) {  // NOLINT(google-explicit-constructor): lets operands mix
    if constexpr (std::is_same_v<Host, Eigen::ReturnByValue<detail::DeviceResult<Scalar>>>) {
      term_ = static_cast<const detail::DeviceResult<Scalar>&>(host.derived()).term();
    } else if constexpr (detail::ChainOf<Host>::fits) {
      term_ = detail::term_of(host.derived());
    } else {
      const auto plain = std::make_shared<const Eigen::Matrix<Scalar, Eigen::Dynamic, Eigen::Dynamic>>(host.derived());
      term_ = detail::term_of(*plain);
      term_.owner = plain;
    }
  }

  DeviceExpression(const DeviceExpression&) = default;
  DeviceExpression& operator=(const DeviceExpression&) = delete;
  ~DeviceExpression() = default;

  [[nodiscard]] Index rows() const { return term_.rows(); }
  [[nodiscard]] Index cols() const { return term_.cols(); }
  [[nodiscard]] Index size() const { return rows() * cols(); }
  [[nodiscard]] const detail::Term& term() const { return term_; }

  [[nodiscard]] DeviceExpression transpose() const { return DeviceExpression(transposed(term_)); }
  [[nodiscard]] DeviceExpression conjugate() const { return DeviceExpression(conjugated(term_)); }
  [[nodiscard]] DeviceExpression adjoint() const { return transpose().conjugate(); }
  [[nodiscard]] DeviceExpression block(Index row, Index col, Index rows, Index cols) const {
    return DeviceExpression(block_of(term_, {row, rows}, {col, cols}));
  }
  [[nodiscard]] DeviceExpression row(Index index) const { return block(index, 0, 1, cols()); }
  [[nodiscard]] DeviceExpression col(Index index) const { return block(0, index, rows(), 1); }

  // These have Eigen's names.
  // NOLINTBEGIN(readability-identifier-naming)
  [[nodiscard]] DeviceExpression cwiseProduct(const DeviceExpression& other) const {
    return join(Kind::elementwise, other);
  }
  [[nodiscard]] Real squaredNorm() const { return std::real(dot(*this)); }
  // NOLINTEND(readability-identifier-naming)
  [[nodiscard]] Real norm() const { return std::sqrt(squaredNorm()); }

  /// The sum of conj(this) · other over all elements. It waits for the device.
  [[nodiscard]] Sum dot(const DeviceExpression& other) const {
    const bool vectors_cross =
        rows() != other.rows() && std::min(rows(), cols()) == 1 && rows() == other.cols() && cols() == other.rows();
    if (vectors_cross) return dot(other.transpose());
    const detail::Term& right = other.term_;
    if (rows() != right.rows() || cols() != right.cols()) throw_mismatch("dot", term_, right);
    return detail::from_complex<Sum>(dot_product(host_code(), term_, right));
  }

  /// Waits for the device.
  [[nodiscard]] auto to_host() const { return evaluated_as<Eigen::Matrix<Scalar, Eigen::Dynamic, Eigen::Dynamic>>(); }

  friend DeviceExpression operator*(const DeviceExpression& a, const DeviceExpression& b) {
    return a.join(Kind::product, b);
  }
  friend DeviceExpression operator+(const DeviceExpression& a, const DeviceExpression& b) {
    return a.join(Kind::sum, b);
  }
  friend DeviceExpression operator-(const DeviceExpression& a, const DeviceExpression& b) { return a + -b; }
  friend DeviceExpression operator-(const DeviceExpression& a) { return a.times(-1); }
  friend DeviceExpression operator*(const Sum& factor, const DeviceExpression& a) {
    return a.times(detail::to_complex(factor));
  }
  friend DeviceExpression operator*(const DeviceExpression& a, const Sum& factor) { return factor * a; }
  friend DeviceExpression operator/(const DeviceExpression& a, const Sum& divisor) {
    return a.times(detail::to_complex(Sum(1) / divisor));
  }

  template <class Vector>
  friend DeviceExpression operator*(const Eigen::DiagonalWrapper<Vector>& diagonal, const DeviceExpression& a) {
    const auto plain = std::make_shared<const Eigen::Matrix<Scalar, Eigen::Dynamic, 1>>(diagonal.diagonal());
    detail::Term repeated = detail::leaf({plain->data(), 0, plain->size(), a.cols(), 1, 0});
    repeated.owner = plain;
    return a.cwiseProduct(DeviceExpression(repeated));
  }
  template <class Vector>
  friend DeviceExpression operator*(const DeviceExpression& a, const Eigen::DiagonalWrapper<Vector>& diagonal) {
    return (diagonal * a.transpose()).transpose();
  }

  static detail::HostCode host_code() { return detail::host_code_for<Scalar>(); }

 protected:
  void become(detail::Term term) { term_ = std::move(term); }

  template <class Host>
  [[nodiscard]] Host evaluated_as() const {
    Host host(rows(), cols());
    copy_to_host(host_code(), term_, detail::view_of<void>(host));
    return host;
  }

 private:
  using Kind = detail::Term::Kind;

  [[nodiscard]] DeviceExpression join(Kind kind, const DeviceExpression& other) const {
    return DeviceExpression(joined(kind, term_, other.term_));
  }
  [[nodiscard]] DeviceExpression times(std::complex<double> factor) const {
    return DeviceExpression(scaled(term_, factor));
  }

  detail::Term term_;
};

}  // namespace eigen_cl
