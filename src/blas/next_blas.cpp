#include "blas/next_blas.hpp"

#include <eigen_cl/detail/scalars.hpp>

#include <cstdlib>

#include "base/platform.hpp"
#include "base/text.hpp"

namespace eigen_cl::blas {
namespace {

using namespace detail;

template <class Scalar, char Letter>
struct NextProducts {
  static const NextRoutine& gemm() {
    static const NextRoutine routine(text(Letter, "gemm_").c_str());
    return routine;
  }

  static void multiply(const Shape& shape, const void* a, const void* b, void* c, bool /*on_threads*/) {
    const auto m = static_cast<int>(shape.m), n = static_cast<int>(shape.n), k = static_cast<int>(shape.k);
    const Scalar one = 1, zero = 0;
    if (n > 1) return gemm()("N", "N", &m, &n, &k, &one, a, &m, b, &k, &zero, c, &m, one_letter, one_letter);
    static const NextRoutine gemv(text(Letter, "gemv_").c_str());
    gemv("N", &m, &k, &one, a, &m, b, &n, &zero, c, &n, one_letter);
  }

  static const Offer& offer() {
    static const Offer described = [] {
      Offer offer;
      offer.scalar = ScalarTraits<Scalar>::type;
      offer.build.uses_blas = true;
      offer.build.blas_routine = gemm().address();
      offer.multiply_arrays = offer.multiply_sums = multiply;
      offer.is_intercepted = offer.must_not_throw = true;
      return offer;
    }();
    return described;
  }
};

}  // namespace

NextRoutine::NextRoutine(const char* name) : address_(next_blas_routine(name)) {
  if (address_ != nullptr) return;
  report(text("no other library in this program has ", name, "; link a BLAS after eigen_cl's, or install one"));
  std::abort();
}

const Offer& offer_of_next_blas(ScalarType scalar) {
  switch (scalar) {
    case ScalarType::float64: return NextProducts<double, 'd'>::offer();
    case ScalarType::complex64: return NextProducts<std::complex<float>, 'c'>::offer();
    case ScalarType::complex128: return NextProducts<std::complex<double>, 'z'>::offer();
    default: return NextProducts<float, 's'>::offer();
  }
}

}  // namespace eigen_cl::blas
