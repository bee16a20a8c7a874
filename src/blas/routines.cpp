#include "blas/routines.hpp"

#include <algorithm>
#include <cstring>

#include "base/numbers.hpp"
#include "base/scalar.hpp"
#include "blas/next_blas.hpp"

namespace eigen_cl::blas {
namespace {

using namespace detail;

/// Makes views of a call's arguments, and notes whether they are all valid and none is empty.
class Arguments {
 public:
  explicit Arguments(const Call& call) : call_(call) { either(call.layout, Layout::rows, Layout::columns); }

  /// Whether it is the first.
  template <class Choice>
  bool either(Choice choice, Choice first, Choice second) {
    require(choice == first || choice == second);
    return choice == first;
  }

  void require(bool condition) { are_usable_ = are_usable_ && condition; }

  template <class Storage>
  View<Storage> matrix(Strided<Storage> array, Index rows, Index cols, Structure structure = {}) {
    const bool by_rows = call_.layout == Layout::rows;
    require(rows > 0 && cols > 0 && array.stride >= (by_rows ? cols : rows));
    return {array.data, 0, rows, cols, by_rows ? array.stride : 1, by_rows ? 1 : array.stride, false, structure};
  }

  /// The sizes are those after the operation, and the structure is that before it.
  View<const void> operand(Operation operation, Input array, Index rows, Index cols, Structure structure = {}) {
    if (operation == Operation::none) return matrix(array, rows, cols, structure);
    View<const void> view = matrix(array, cols, rows, structure).transposed();
    view.conjugated = either(operation, Operation::adjoint, Operation::transpose) && is_complex();
    return view;
  }

  template <class Storage>
  View<Storage> vector(Strided<Storage> array, Index size) {
    require(size > 0 && array.stride != 0);
    return {array.data, array.stride < 0 ? (1 - size) * array.stride : 0, size, 1, array.stride, 0};
  }

  Structure triangle(Half half) {
    return {either(half, Half::lower, Half::upper) ? Structure::Half::lower : Structure::Half::upper};
  }

  View<const void> mirrored(Mirror mirror, Half half, Input array, Index size) {
    const auto diagonal = mirror == Mirror::adjoint ? Structure::Diagonal::real : Structure::Diagonal::stored;
    return matrix(array, size, size, {triangle(half).half, diagonal, mirror});
  }

  [[nodiscard]] bool is_complex() const { return info(call_.scalar).parts == 2; }

  /// With an alpha of zero, BLAS reads no operand.
  [[nodiscard]] bool are_usable_with(Scale alpha) const { return are_usable_ && alpha != 0.0; }

  void multiply(Scale alpha, const View<const void>& a, const View<const void>& b, Scale beta,
                const View<void>& c) const {
    if (!are_usable_with(alpha)) return call_.by_next_blas();
    multiply_views(offer_of_next_blas(call_.scalar), {call_.scalar, alpha, a, b, beta, c}, call_.by_next_blas);
  }

 private:
  const Call& call_;
  bool are_usable_ = true;
};

void make_diagonal_real(ScalarType scalar, const View<void>& matrix) {
  const Index part_bytes = info(scalar).bytes / 2;
  for (Index line = 0; line < matrix.rows; ++line) {
    std::memset(first_byte(matrix.block({line, 1}, {line, 1}), scalar) + part_bytes, 0, as_size(part_bytes));
  }
}

}  // namespace

void gemm(const Call& call, Operation on_a, Operation on_b, Shape shape, Scale alpha, Input a, Input b, Scale beta,
          Output c) {
  Arguments given(call);
  given.multiply(alpha, given.operand(on_a, a, shape.m, shape.k), given.operand(on_b, b, shape.k, shape.n), beta,
                 given.matrix(c, shape.m, shape.n));
}

void gemv(const Call& call, Operation on_a, int m, int n, Scale alpha, Input a, Input x, Scale beta, Output y) {
  Arguments given(call);
  if (on_a != Operation::none) std::swap(m, n);
  given.multiply(alpha, given.operand(on_a, a, m, n), given.vector(x, n), beta, given.vector(y, m));
}

void symm(const Call& call, Mirror mirror, Side side, Half half, int m, int n, Scale alpha, Input a, Input b,
          Scale beta, Output c) {
  Arguments given(call);
  const bool is_left = given.either(side, Side::left, Side::right);
  const View<const void> square = given.mirrored(mirror, half, a, is_left ? m : n), other = given.matrix(b, m, n);
  given.multiply(alpha, is_left ? square : other, is_left ? other : square, beta, given.matrix(c, m, n));
}

void symv(const Call& call, Mirror mirror, Half half, int n, Scale alpha, Input a, Input x, Scale beta, Output y) {
  Arguments given(call);
  given.multiply(alpha, given.mirrored(mirror, half, a, n), given.vector(x, n), beta, given.vector(y, n));
}

void syrk(const Call& call, Mirror mirror, Half half, Operation on_a, int n, int k, Scale alpha, Input a, Scale beta,
          Output c) {
  Arguments given(call);
  const bool is_hermitian = mirror == Mirror::adjoint;
  if (given.is_complex()) given.require(on_a != (is_hermitian ? Operation::transpose : Operation::adjoint));
  const View<const void> left = given.operand(on_a, a, n, k);
  View<const void> right = left.transposed();
  right.conjugated = left.conjugated != is_hermitian;
  const View<void> result = given.matrix(c, n, n, given.triangle(half));
  // The imaginary parts of the diagonal may hold anything before, and are exactly zero after.
  const bool has_real_diagonal = is_hermitian && given.are_usable_with(alpha);
  if (has_real_diagonal) make_diagonal_real(call.scalar, result);
  given.multiply(alpha, left, right, beta, result);
  if (has_real_diagonal) make_diagonal_real(call.scalar, result);
}

void trsm_or_trmm(const Call& call, bool solves, const Triangle& a, int m, int n, Scale alpha, Output b,
                  OnBlock on_block) {
  Arguments given(call);
  const bool is_left = given.either(a.side, Side::left, Side::right);
  Structure structure = given.triangle(a.half);
  if (given.either(a.diagonal, Diagonal::unit, Diagonal::stored)) structure.diagonal = Structure::Diagonal::unit;
  const int size = is_left ? m : n;
  InPlace job{given.operand(a.operation, a.elements, size, size, structure), given.matrix(b, m, n), alpha, solves};
  if (!given.are_usable_with(alpha)) return call.by_next_blas();
  if (!is_left) job = {job.t.transposed(), job.x.transposed(), alpha, solves};
  substitute(offer_of_next_blas(call.scalar), job, [&](const InPlace& part) {
    const auto lines = static_cast<int>(part.x.rows), sides = static_cast<int>(part.x.cols);
    on_block(is_left ? lines : sides, is_left ? sides : lines, part.alpha, first_byte(part.t, call.scalar),
             first_byte(part.x, call.scalar));
  });
}

}  // namespace eigen_cl::blas
