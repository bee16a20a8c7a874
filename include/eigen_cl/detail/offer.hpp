// Describes the caller's own Eigen and its products to the library. All of this is compiled with the caller's flags.
#pragma once

#include <eigen_cl/detail/array_product.hpp>
#include <eigen_cl/detail/backend.hpp>
#include <eigen_cl/detail/lowering.hpp>
#include <eigen_cl/detail/scalars.hpp>

#ifdef _OPENMP
#include <omp.h>
#endif

namespace eigen_cl::detail {

enum class FrontEnd : bool { offload, hook };

/// Eigen shares out only general products among its threads.
enum class Threads : bool { one, all };

/// A template, so that a file without Eigen need not define nbThreads().
template <class Scalar>
int eigen_thread_count() {
#ifdef _OPENMP
  if (omp_get_num_threads() > 1) return 1;  // Eigen does not nest parallel regions
#endif
  const int threads = Eigen::nbThreads();
  return threads > 1 ? threads : 1;
}

template <class Scalar>
Team team() {
#ifdef _OPENMP
  return {eigen_thread_count<Scalar>(), [](int size, FunctionRef<int> work) {
#pragma omp parallel num_threads(size)
            work(omp_get_thread_num());
          }};
#else
  return {};
#endif
}

template <class Scalar>
CpuBuild cpu_build(int threads) {
  CpuBuild build;
  build.lanes = Eigen::internal::packet_traits<Scalar>::size;
  build.threads = threads;
#if defined(__FMA__) || defined(__ARM_FEATURE_FMA) || defined(__ALTIVEC__)
  build.has_fma = build.lanes > 1;
#endif
  build.uses_blas = uses_blas<Scalar>;
#if defined(__GNUC__) && !defined(__OPTIMIZE__)
  build.is_optimised = false;
#endif
  return build;
}

/// With no product yet.
template <class Scalar>
Offer offer_of(FrontEnd front_end, Threads threads) {
  Offer offer;
  offer.scalar = ScalarTraits<Scalar>::type;
  offer.team = team<Scalar>();
  offer.build = cpu_build<Scalar>(threads == Threads::all ? eigen_thread_count<Scalar>() : 1);
  offer.multiply_arrays = multiply_arrays<Scalar>;
  offer.multiply_sums = multiply_arrays<SumOf<Scalar>>;
  offer.is_intercepted = front_end == FrontEnd::hook;
  return offer;
}

template <class Lhs, class Rhs>
Shape shape_of(const Lhs& lhs, const Rhs& rhs) {
  return {lhs.rows(), rhs.cols(), lhs.cols()};
}

/// For a product that is written to the `c_structure` of a `Destination`.
template <class Destination, class Lhs, class Rhs>
Offer offer_of(FrontEnd front_end, const Lhs& a, const Rhs& b, bool adds_to_c, Structure c_structure = {}) {
  const bool is_general = mode_of<Lhs> == 0 && mode_of<Rhs> == 0 && c_structure.is_general();
  Offer offer = offer_of<typename Destination::Scalar>(front_end, is_general ? Threads::all : Threads::one);
  offer.shape = shape_of(a, b);
  offer.c_is_row_major = Destination::IsRowMajor;
  offer.adds_to_c = adds_to_c;
  offer.a = view_if_in_memory(a);
  offer.b = view_if_in_memory(b);
  offer.c_structure = c_structure;
  return offer;
}

/// If not, Eigen's own assertion should say so.
template <class Destination, class Lhs, class Rhs>
bool shapes_agree(const Destination& c, const Lhs& a, const Rhs& b) {
  return a.cols() == b.rows() && c.rows() == a.rows() && c.cols() == b.cols();
}

/// c = alpha · a · b + beta · c, on either side. Kept out of line, so that small products do not pay for it.
template <class Destination, class Lhs, class Rhs>
[[gnu::noinline, gnu::cold]] void offer_product(FrontEnd front_end, Destination& c, const Lhs& a, const Rhs& b,
                                                typename Destination::Scalar alpha, double beta, FunctionRef<> by_eigen,
                                                Structure c_structure = {}) {
  using Scalar = typename Destination::Scalar;
  Offer offer = offer_of<Destination>(front_end, a, b, beta != 0, c_structure);
  View<void> c_view = view_of<void>(c);
  c_view.structure = c_structure;
  offer.c = addresses_of(c_view.on<const void>(c_view.storage), sizeof(Scalar));
  multiply(offer, by_eigen, [&](UseProduct use) {
    with_view(a, [&](const View<const void>& a_view, const Scalar& a_scale) {
      with_view(b, [&](const View<const void>& b_view, const Scalar& b_scale) {
        use({offer.scalar, to_complex(alpha * a_scale * b_scale), a_view, b_view, beta, c_view});
      });
    });
  });
}

}  // namespace eigen_cl::detail
