// Describes the caller's own Eigen to the library. All of this is compiled with the caller's flags.
#pragma once

#include <eigen_cl/detail/backend.hpp>
#include <eigen_cl/detail/recovery.hpp>
#include <eigen_cl/detail/scalars.hpp>

#include <Eigen/Core>

namespace eigen_cl::detail {

template <class Lhs, class Rhs>
Shape shape_of(const Lhs& lhs, const Rhs& rhs) {
  return {lhs.rows(), rhs.cols(), lhs.cols()};
}

template <class Scalar>
CpuBuild cpu_build() {
  CpuBuild build;
  build.lanes = Eigen::internal::packet_traits<Scalar>::size;
  build.threads = Eigen::nbThreads();
#ifdef EIGEN_HAS_OPENMP
  if (omp_get_num_threads() > 1) build.threads = 1;  // Eigen does not nest parallel regions
#endif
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

/// For a product that is assigned to a `Destination`.
template <class Destination>
Offer offer_of(const Shape& shape, bool adds_to_c) {
  using Scalar = typename Destination::Scalar;
  Offer offer{ScalarTraits<Scalar>::type, shape, cpu_build<Scalar>(), multiply_arrays<Scalar>, multiply_on_cpu<Scalar>};
  offer.c_is_row_major = Destination::IsRowMajor;
  offer.adds_to_c = adds_to_c;
#ifdef EIGEN_HAS_OPENMP
  offer.team.size = offer.build.threads;
  offer.team.run = [](FunctionRef<int> work) {
#pragma omp parallel num_threads(Eigen::nbThreads())
    work(omp_get_thread_num());
  };
#endif
  return offer;
}

}  // namespace eigen_cl::detail
