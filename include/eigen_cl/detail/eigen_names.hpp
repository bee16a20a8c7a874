// The parts of Eigen that the front ends name, declared without its headers. The transparent mode is read before a
// source file's own `#define EIGEN_...` lines, so it must not include them.
#pragma once

// Eigen fixes these names.
// NOLINTBEGIN(readability-identifier-naming)
namespace Eigen {

struct half;
struct bfloat16;
struct DenseShape;
template <class, int, int, int, int, int>
class Matrix;
template <class, class, class>
class IndexedView;
template <class>
class NestByValue;
template <class>
class Transpose;
template <class, unsigned>
class TriangularView;
template <class, unsigned>
class SelfAdjointView;

inline int nbThreads();

namespace internal {

template <class>
struct packet_traits;
template <class>
struct blas_traits;
template <class>
struct scalar_real_ref_op;
template <class>
struct scalar_imag_ref_op;
template <class, class, int>
class const_blas_data_mapper;
template <class, class>
class level3_blocking;
template <int, class, class, int, int, int, int, bool>
class gemm_blocking_space;
template <class>
struct GemmParallelInfo;
template <class, class, class, class, class, class, class>
struct gemm_functor;
template <bool Condition, class Functor, class Index>
void parallelize_gemm(const Functor& func, Index rows, Index cols, Index depth, bool transpose);

template <class, class, class, class, int>
struct generic_product_impl;
template <class, class, int, bool, class, int, bool, int, int>
struct general_matrix_matrix_product;
template <class, class, class, int, bool, class, class, bool, int>
struct general_matrix_vector_product;
template <class, class, int, bool, class, bool>
struct general_matrix_vector_product_gemv;
template <class, class, int, bool, class, int, bool, int, int, int, int>
struct general_matrix_matrix_triangular_product;
template <class, int, bool, class, int, bool>
struct selfadjoint_product_impl;
template <class, class, int, int, bool, bool, int>
struct selfadjoint_matrix_vector_product;
template <class, class, int, bool, int, bool, int, bool, int, int, int>
struct product_triangular_matrix_matrix;
template <class, int, class, bool, class, bool, int, int>
struct triangular_matrix_vector_product;
template <class, class, int, int, int, int>
struct triangular_solver_selector;
template <class, class, int, int, bool, int, int, int>
struct triangular_solve_matrix;
template <class, int, class, int>
struct partial_lu_impl;

}  // namespace internal
}  // namespace Eigen
// NOLINTEND(readability-identifier-naming)

/// The values of Eigen's constants.
namespace eigen_cl::detail::eigen {

inline constexpr int dynamic = -1;
inline constexpr int col_major = 0, row_major = 1;
inline constexpr unsigned direct_access_bit = 0x40;
inline constexpr int lower = 1, upper = 2, unit_diagonal = 4, zero_diagonal = 8, self_adjoint = 16;
inline constexpr int on_the_left = 1;
inline constexpr int specialised = 0, built_in = 1;
inline constexpr int no_unrolling = 0;
inline constexpr int gemm_product = 8;

}  // namespace eigen_cl::detail::eigen
