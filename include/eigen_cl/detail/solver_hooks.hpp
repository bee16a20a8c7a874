// What stands in for Eigen's triangular solves and its LU. Eigen's own kernels still do all but their large products.
#pragma once

#include <eigen_cl/detail/hooks.hpp>

namespace eigen_cl::detail {

/// Solves with Eigen's kernel, whose arguments these are. A job on the right has been transposed.
template <class Scalar, int Side, int Mode, bool Conjugated, int TriangleOrder, int SidesOrder, int Step>
struct SolveByEigen {
  void operator()(const InPlace& job) const {
    using Int = EigenIndex<Scalar>;
    constexpr bool on_the_left = Side == eigen::on_the_left;
    const View<const void> t = on_the_left ? job.t : job.t.transposed();
    const View<void> x = on_the_left ? job.x : job.x.transposed();
    const auto size = static_cast<Int>(t.rows);
    const auto stride = [](const auto& view, int order) {
      return static_cast<Int>(order == eigen::row_major ? view.row_stride : view.col_stride);
    };
    Blocking<Scalar, SidesOrder, 4> blocking(static_cast<Int>(x.rows), static_cast<Int>(x.cols), size, 1, false);
    Eigen::internal::triangular_solve_matrix<Scalar, Int, Side, Mode | unhooked_bit, Conjugated, TriangleOrder,
                                             SidesOrder, Step>::run(size, static_cast<Int>(job.x.cols),
                                                                    static_cast<const Scalar*>(t.storage) + t.offset,
                                                                    stride(t, TriangleOrder),
                                                                    static_cast<Scalar*>(x.storage) + x.offset,
                                                                    stride(x, 1 - SidesOrder), stride(x, SidesOrder),
                                                                    blocking);
  }
};

template <class Triangle, class Sides, int Side, int Mode>
class SolveHook {
  using Scalar = typename Sides::Scalar;
  using Traits = Eigen::internal::blas_traits<Triangle>;

 public:
  static void run(const Triangle& t, Sides& x) {
    if constexpr (is_hooked_expression<Sides, Triangle, Sides>() && Traits::HasUsableDirectAccess) {
      // The largest general product in it is a quarter of this.
      const Shape whole{x.rows(), x.cols(), t.rows()};
      if (is_routed(whole.multiply_adds() / 4) && x.size() > 0 && may_allocate<Scalar>(0)) return offer(t, x);
    }
    Eigen::internal::triangular_solver_selector<Triangle, Sides, Side, Mode | unhooked_bit, eigen::no_unrolling,
                                                eigen::dynamic>::run(t, x);
  }

 private:
  [[gnu::noinline, gnu::cold]] static void offer(const Triangle& triangle, Sides& x) {
    constexpr bool is_conjugated = Traits::NeedToConjugate != 0;
    const Bare<Triangle>& t = Traits::extract(triangle);
    InPlace job{view_of<const void>(t, is_conjugated), view_of<void>(x)};
    job.t.structure = structure_of(Mode);
    if (Side != eigen::on_the_left) job = {job.t.transposed(), job.x.transposed()};
    substitute(offer_of<Scalar>(FrontEnd::hook, Threads::one), job,
               SolveByEigen<Scalar, Side, Mode, is_conjugated, Triangle::Flags & eigen::row_major,
                            Sides::Flags & eigen::row_major, Sides::InnerStrideAtCompileTime>());
  }
};

/// Eigen's LU sends thin products, and swaps rows one element of each column at a time, which takes longer still.
/// A fixed size above 16 is to Eigen the same as a dynamic one, but has no hook.
template <class Scalar, int Order, class Pivot>
class LuHook : public Eigen::internal::partial_lu_impl<Scalar, Order, Pivot, unhooked_bit> {
  using Unhooked = Eigen::internal::partial_lu_impl<Scalar, Order, Pivot, unhooked_bit>;

 public:
  /// Returns the first pivot that is zero, or -1.
  static Index blocked_lu(Index rows, Index cols, Scalar* a, Index stride, Pivot* pivots, Pivot& swaps,
                          Index widest_block = 256) {
    if constexpr (is_hooked<Scalar>) {
      const Shape largest_update{rows - cols / 2, cols / 2, cols / 2};
      if (is_routed(largest_update.multiply_adds()) && rows >= cols && may_allocate<Scalar>(0))
        return offer(kernel_view<Order, false>(a, rows, cols, stride).template on<void>(a), stride, pivots, swaps);
    }
    return Unhooked::blocked_lu(rows, cols, a, stride, pivots, swaps, widest_block);
  }

 private:
  [[gnu::noinline, gnu::cold]] static Index offer(const View<void>& a, Index stride, Pivot* pivots, Pivot& swaps) {
    auto* const elements = static_cast<Scalar*>(a.storage);
    Index first_zero = -1;
    swaps = 0;
    const auto factorise_panel = [&](Range cols) {
      Pivot own_swaps = 0;
      const Index zero =
          Unhooked::blocked_lu(a.rows - cols.start, cols.size, elements + a.index_of(cols.start, cols.start), stride,
                               pivots + cols.start, own_swaps);
      swaps += own_swaps;
      if (first_zero < 0 && zero >= 0) first_zero = cols.start + zero;
      for (Index col = cols.start; col < cols.end(); ++col) pivots[col] += static_cast<Pivot>(cols.start);
    };
    const auto swap_rows = [&](Range rows, Range cols) {
      const Index together = Order == eigen::row_major ? cols.size : 1;
      for (Index first = cols.start; first < cols.end(); first += together) {
        for (Index row = rows.start; row < rows.end(); ++row) {
          for (Index col = first; col < first + together; ++col)
            std::swap(elements[a.index_of(row, col)], elements[a.index_of(pivots[row], col)]);
        }
      }
    };
    const SolveByEigen<Scalar, eigen::on_the_left, eigen::lower | eigen::unit_diagonal, false, Order, Order, 1> solve;
    const auto subtract = [&](const View<const void>& left, const View<const void>& top, const View<void>& rest) {
      using Int = EigenIndex<Scalar>;
      const auto m = static_cast<Int>(rest.rows), n = static_cast<Int>(rest.cols), k = static_cast<Int>(left.cols);
      const auto step = static_cast<Int>(stride);
      Blocking<Scalar, Order> blocking(m, n, k, 1, true);
      Eigen::internal::general_matrix_matrix_product<Int, Scalar, Order, false, Scalar, Order, false, Order, 1>::run(
          m, n, k, elements + left.offset, step, elements + top.offset, step, elements + rest.offset, 1, step,
          Scalar(-1), blocking, nullptr);
    };
    factorise(offer_of<Scalar>(FrontEnd::hook, Threads::all), {a, factorise_panel, swap_rows, solve, subtract});
    return first_zero;
  }
};

}  // namespace eigen_cl::detail
