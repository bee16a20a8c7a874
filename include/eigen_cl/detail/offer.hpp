// Describes the caller's own Eigen to the library. All of this is compiled with the caller's flags.
#pragma once

#include <eigen_cl/detail/backend.hpp>
#include <eigen_cl/detail/lowering.hpp>
#include <eigen_cl/detail/recovery.hpp>
#include <eigen_cl/detail/scalars.hpp>

#include <Eigen/Core>

namespace eigen_cl::detail {

template <class Lhs, class Rhs>
Shape shape_of(const Lhs& lhs, const Rhs& rhs) {
  return {lhs.rows(), rhs.cols(), lhs.cols()};
}

inline Team team() {
#ifdef EIGEN_HAS_OPENMP
  const auto run = [](int size, FunctionRef<int> work) {
#pragma omp parallel num_threads(size)
    work(omp_get_thread_num());
  };
  if (omp_get_num_threads() == 1) return {Eigen::nbThreads(), run};  // Eigen does not nest parallel regions
#endif
  return {};
}

template <class Scalar>
CpuBuild cpu_build(int threads) {
  CpuBuild build;
  build.lanes = Eigen::internal::packet_traits<Scalar>::size;
  build.threads = threads;
#ifdef EIGEN_HAS_SINGLE_INSTRUCTION_MADD
  build.has_fma = true;
#endif
#ifdef EIGEN_USE_BLAS
  build.uses_blas = std::is_same_v<SumOf<Scalar>, Scalar>;
#endif
#if defined(__GNUC__) && !defined(__OPTIMIZE__)
  build.is_optimised = false;
#endif
  return build;
}

template <class Scalar>
void multiply_arrays(const Shape& shape, const void* a, const void* b, void* c) {
  using Matrix = Eigen::Matrix<Scalar, Eigen::Dynamic, Eigen::Dynamic>;
  Eigen::Map<Matrix>(static_cast<Scalar*>(c), shape.m, shape.n).noalias() =
      Eigen::Map<const Matrix>(static_cast<const Scalar*>(a), shape.m, shape.k) *
      Eigen::Map<const Matrix>(static_cast<const Scalar*>(b), shape.k, shape.n);
}

/// For products that are assigned to a `Destination`.
template <class Destination>
Offer offer_of(bool adds_to_c) {
  using Scalar = typename Destination::Scalar;
  const Team threads = team();
  return {ScalarTraits<Scalar>::type, {},      cpu_build<Scalar>(threads.size), multiply_arrays<Scalar>,
          multiply_on_cpu<Scalar>,    threads, Destination::IsRowMajor,         adds_to_c};
}

template <class Operand>
View<const void> view_if_in_memory(const Operand& operand) {
  if constexpr (is_in_memory<Bare<Operand>>) {
    const Bare<Operand>& matrix = Eigen::internal::blas_traits<Operand>::extract(operand);
    return view_of<const void>(matrix);
  } else {
    return {};
  }
}

template <class Destination, class Lhs, class Rhs>
Offer offer_of(const Lhs& a, const Rhs& b, bool adds_to_c) {
  Offer offer = offer_of<Destination>(adds_to_c);
  offer.shape = shape_of(a, b);
  offer.a = view_if_in_memory(a);
  offer.b = view_if_in_memory(b);
  return offer;
}

}  // namespace eigen_cl::detail
