// Matrices that stay on the device. Work on them is queued in the order of the calls, from whichever thread.
#pragma once

#include <eigen_cl/detail/assignment.hpp>
#include <eigen_cl/device_expression.hpp>

namespace eigen_cl {

/// A part of a DeviceMatrix. Assigning to it changes that matrix.
template <class Scalar>
class DeviceBlock : public DeviceExpression<Scalar> {
 public:
  using Expression = DeviceExpression<Scalar>;
  using Index = Eigen::Index;

  explicit DeviceBlock(detail::Term term) : Expression(std::move(term)) {}
  DeviceBlock(const DeviceBlock&) = default;
  ~DeviceBlock() = default;

  // NOLINTNEXTLINE(bugprone-unhandled-self-assignment): any overlap is safe
  DeviceBlock& operator=(const DeviceBlock& source) {
    update(source, 0);
    return *this;
  }
  DeviceBlock& operator=(const Expression& source) {
    update(source, 0);
    return *this;
  }
  DeviceBlock& operator+=(const Expression& source) { return update(source, 1); }
  DeviceBlock& operator-=(const Expression& source) { return update(-source, 1); }
  DeviceBlock& operator*=(const typename Expression::Sum& factor) { return update(*this * factor, 0); }
  DeviceBlock& operator/=(const typename Expression::Sum& divisor) { return update(*this / divisor, 0); }

  /// Changes nothing: overlap is detected in any case.
  DeviceBlock& noalias() { return *this; }

  using Expression::block;
  using Expression::col;
  using Expression::row;
  DeviceBlock block(Index row, Index col, Index rows, Index cols) {
    return DeviceBlock(Expression::block(row, col, rows, cols).term());
  }
  DeviceBlock row(Index index) { return DeviceBlock(Expression::row(index).term()); }
  DeviceBlock col(Index index) { return DeviceBlock(Expression::col(index).term()); }

  // These have Eigen's names.
  // NOLINTBEGIN(readability-identifier-naming)
  DeviceBlock& setConstant(const Scalar& value) {
    return update(Expression(detail::leaf({&value, 0, this->rows(), this->cols(), 0, 0})), 0);
  }
  DeviceBlock& setZero() { return setConstant(Scalar(0)); }
  // NOLINTEND(readability-identifier-naming)

 private:
  DeviceBlock& update(const Expression& source, double beta) {
    if (source.rows() != this->rows() || source.cols() != this->cols())
      throw_mismatch("an assignment", this->term(), source.term());
    assign_array(Expression::host_code(), this->term(), source.term(), beta);
    return *this;
  }
};

/// A column-major matrix in the device's memory, or in the host's if there is no usable device.
/// The first one starts the device, as warm_up() does.
template <class Scalar, int Cols = Eigen::Dynamic>
class DeviceMatrix : public DeviceBlock<Scalar> {
  static_assert(Cols == Eigen::Dynamic || Cols == 1);
  using Block = DeviceBlock<Scalar>;

 public:
  using Expression = DeviceExpression<Scalar>;
  using Index = Eigen::Index;

  DeviceMatrix() : Block(empty()) {}
  /// Zeros.
  DeviceMatrix(Index rows, Index cols) : Block(allocated(rows, cols)) { this->setZero(); }
  template <int OnlyCols = Cols, class = std::enable_if_t<OnlyCols == 1>>
  explicit DeviceMatrix(Index size) : DeviceMatrix(size, 1) {}
  template <class Host>
  explicit DeviceMatrix(const Eigen::EigenBase<Host>& host) : DeviceMatrix(Expression(host)) {}
  // NOLINTNEXTLINE(google-explicit-constructor): as in Eigen
  DeviceMatrix(const Expression& source) : DeviceMatrix() { *this = source; }
  // NOLINTNEXTLINE(google-explicit-constructor): as in Eigen
  DeviceMatrix(const detail::DeviceResult<Scalar>& source) : DeviceMatrix(Expression(source.term())) {}
  DeviceMatrix(const DeviceMatrix& source) : DeviceMatrix() { *this = source; }
  DeviceMatrix(DeviceMatrix&& source) noexcept : DeviceMatrix() { swap(source); }
  ~DeviceMatrix() = default;

  /// Keeps its storage if the shape stays the same.
  DeviceMatrix& operator=(const Expression& source) {
    if (source.rows() == this->rows() && source.cols() == this->cols()) {
      Block::operator=(source);
    } else {
      Block resized(allocated(source.rows(), source.cols()));
      resized = source;
      this->become(resized.term());
    }
    return *this;
  }
  template <class Host>
  DeviceMatrix& operator=(const Eigen::EigenBase<Host>& host) {
    *this = Expression(host);
    return *this;
  }
  // NOLINTNEXTLINE(bugprone-unhandled-self-assignment): any overlap is safe
  DeviceMatrix& operator=(const DeviceMatrix& source) {
    *this = static_cast<const Expression&>(source);
    return *this;
  }
  DeviceMatrix& operator=(DeviceMatrix&& source) noexcept {
    swap(source);
    return *this;
  }
  DeviceMatrix& noalias() { return *this; }

  void swap(DeviceMatrix& other) noexcept {
    detail::Term own = this->term();
    this->become(other.term());
    other.become(std::move(own));
  }

  [[nodiscard]] bool is_on_device() const {
    return this->term().array && native_handles(*this->term().array).buffer != nullptr;
  }

  /// Waits for the device.
  [[nodiscard]] Eigen::Matrix<Scalar, Eigen::Dynamic, Cols> to_host() const {
    return Expression::template evaluated_as<Eigen::Matrix<Scalar, Eigen::Dynamic, Cols>>();
  }

 private:
  static detail::Term empty() { return detail::leaf({nullptr, 0, 0, Cols == 1 ? 1 : 0, 1, 0}); }

  static detail::Term allocated(Index rows, Index cols) {
    if (Cols == 1 && cols != 1)
      throw_mismatch("a DeviceVector", detail::leaf({nullptr, 0, rows, 1}), detail::leaf({nullptr, 0, rows, cols}));
    return new_array(Expression::host_code(), rows, cols);
  }
};

template <class Scalar>
using DeviceVector = DeviceMatrix<Scalar, 1>;

/// What offload() makes of an expression with a DeviceMatrix in it. It has been queued already, so it can be assigned
/// to any of its operands: to a DeviceMatrix, or, as an Eigen expression, to a host matrix.
template <class Scalar>
class detail::DeviceResult : public Eigen::ReturnByValue<DeviceResult<Scalar>> {
 public:
  explicit DeviceResult(const DeviceExpression<Scalar>& expression)
      : matrix_(DeviceMatrix<Scalar>(expression).term()) {}

  [[nodiscard]] Eigen::Index rows() const { return matrix_.rows(); }
  [[nodiscard]] Eigen::Index cols() const { return matrix_.cols(); }
  [[nodiscard]] const detail::Term& term() const { return matrix_.term(); }

  template <class Destination>
  void evalTo(Destination& destination) const {  // NOLINT(readability-identifier-naming): Eigen fixes the name
    if constexpr (detail::is_in_memory<Destination>) {
      const detail::Term target = detail::leaf(detail::view_of<const void>(destination));
      if (target.rows() != rows() || target.cols() != cols()) throw_mismatch("an assignment", target, term());
      copy_to_host(matrix_.host_code(), term(), detail::view_of<void>(destination));
    } else {
      destination = matrix_.to_host();
    }
  }

 private:
  DeviceExpression<Scalar> matrix_;
};

template <class Scalar>
detail::DeviceResult<Scalar> offload(const DeviceExpression<Scalar>& expression) {
  return detail::DeviceResult<Scalar>(expression);
}

}  // namespace eigen_cl

template <class Scalar>
struct Eigen::internal::traits<eigen_cl::detail::DeviceResult<Scalar>> {
  using ReturnType = Eigen::Matrix<Scalar, Eigen::Dynamic, Eigen::Dynamic>;
};
