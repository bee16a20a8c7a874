// The plain product that front ends lend to the library, compiled with the caller's flags. It calls Eigen's kernels
// directly: that compiles much sooner than an expression, and no hook is in the way.
#pragma once

#include <eigen_cl/detail/eigen_names.hpp>
#include <eigen_cl/detail/product.hpp>

#include <new>
#include <type_traits>
#include <utility>

namespace eigen_cl::detail {

/// Eigen::Index, which programs may redefine.
template <class Scalar>
using EigenIndex = decltype(std::declval<Eigen::internal::level3_blocking<Scalar, Scalar>>().mc());

template <class Scalar, int Order = eigen::col_major, int DepthFactor = 1>
using Blocking = Eigen::internal::gemm_blocking_space<Order, Scalar, Scalar, eigen::dynamic, eigen::dynamic,
                                                      eigen::dynamic, DepthFactor, false>;

template <class Scalar>
using BlasGemv = Eigen::internal::general_matrix_vector_product_gemv<EigenIndex<Scalar>, Scalar, eigen::col_major,
                                                                     false, Scalar, false>;

/// Whether EIGEN_USE_BLAS applies to the type.
template <class Scalar, class = void>
inline constexpr bool uses_blas = false;
template <class Scalar>
inline constexpr bool uses_blas<Scalar, std::void_t<decltype(sizeof(BlasGemv<Scalar>))>> = true;

/// Packs into memory that is not Eigen's, which EIGEN_NO_MALLOC would refuse.
template <class Scalar>
class OwnBlocking : public Blocking<Scalar> {
 public:
  using Blocking<Scalar>::Blocking;
  OwnBlocking(const OwnBlocking&) = delete;
  OwnBlocking& operator=(const OwnBlocking&) = delete;

  ~OwnBlocking() {
    if (!owns_blocks_) return;
    ::operator delete(std::exchange(this->m_blockA, nullptr), alignment);
    ::operator delete(std::exchange(this->m_blockB, nullptr), alignment);
  }

  void allocate_own() {
    const auto allocate = [&](Index lines) {
      return static_cast<Scalar*>(
          ::operator new(static_cast<std::size_t>(lines * this->kc()) * sizeof(Scalar), alignment));
    };
    owns_blocks_ = true;
    this->m_blockA = allocate(this->mc());
    this->m_blockB = allocate(this->nc());
  }

 private:
  static constexpr std::align_val_t alignment{128};
  bool owns_blocks_ = false;
};

template <class Scalar>
struct ArrayProduct {
  using Int = EigenIndex<Scalar>;
  using Kernel = Eigen::internal::general_matrix_matrix_product<Int, Scalar, eigen::col_major, false, Scalar,
                                                                eigen::col_major, false, eigen::col_major, 1>;
  using Traits = typename Kernel::Traits;

  Int m, n, k;
  const Scalar *a, *b;
  Scalar* c;
  Blocking<Scalar>& blocking;

  void initParallelSession(Int threads) const {  // NOLINT(readability-identifier-naming): Eigen calls it
    blocking.initParallel(m, n, k, threads);
    blocking.allocateA();
  }

  void operator()(Int row, Int rows, Int col, Int cols, Eigen::internal::GemmParallelInfo<Int>* info = nullptr) const {
    Kernel::run(rows, cols, k, a + row, m, b + col * k, k, c + row + col * m, 1, m, Scalar(1), blocking, info);
  }
};

template <class Scalar>
void multiply_arrays(const Shape& shape, const void* a_array, const void* b_array, void* c_array, bool on_threads) {
  using Int = EigenIndex<Scalar>;
  const auto m = static_cast<Int>(shape.m), n = static_cast<Int>(shape.n), k = static_cast<Int>(shape.k);
  const auto *const a = static_cast<const Scalar*>(a_array), *const b = static_cast<const Scalar*>(b_array);
  auto* const c = static_cast<Scalar*>(c_array);
  for (Index index = 0; index < shape.m * shape.n; ++index) c[index] = Scalar(0);
  if (n == 1) {
    using Columns = Eigen::internal::const_blas_data_mapper<Scalar, Int, eigen::col_major>;
    using Rows = Eigen::internal::const_blas_data_mapper<Scalar, Int, eigen::row_major>;
    constexpr int version = uses_blas<Scalar> ? eigen::specialised : eigen::built_in;
    return Eigen::internal::general_matrix_vector_product<Int, Scalar, Columns, eigen::col_major, false, Scalar, Rows,
                                                          false, version>::run(m, k, {a, m}, {b, 1}, c, 1, Scalar(1));
  }
  OwnBlocking<Scalar> blocking(m, n, k, 1, true);
  const ArrayProduct<Scalar> product{m, n, k, a, b, c, blocking};
  if (on_threads) return Eigen::internal::parallelize_gemm<true>(product, m, n, k, false);
  blocking.allocate_own();
  product(0, m, 0, n);
}

}  // namespace eigen_cl::detail
