#include "blas/next_blas.hpp"

#include <eigen_cl/detail/scalars.hpp>

#include <array>
#include <cstdlib>

#include "base/platform.hpp"
#include "base/text.hpp"

namespace eigen_cl::blas {
namespace {

using namespace detail;

struct Products {
  NextRoutine gemm, gemv;
};

// In the order of ScalarType.
const std::array<Products, 4> all_products{{{NextRoutine("sgemm_"), NextRoutine("sgemv_")},
                                            {NextRoutine("dgemm_"), NextRoutine("dgemv_")},
                                            {NextRoutine("cgemm_"), NextRoutine("cgemv_")},
                                            {NextRoutine("zgemm_"), NextRoutine("zgemv_")}}};

[[maybe_unused]] const bool looked_ahead = [] {
  for (const Products& products : all_products) {
    products.gemm.look_ahead();
    products.gemv.look_ahead();
  }
  return true;
}();

template <class Scalar>
void multiply(const Shape& shape, const void* a, const void* b, void* c, bool /*on_threads*/) {
  const Products& next = all_products[static_cast<std::size_t>(ScalarTraits<Scalar>::type)];
  const auto m = static_cast<int>(shape.m), n = static_cast<int>(shape.n), k = static_cast<int>(shape.k);
  const Scalar one = 1, zero = 0;
  if (n == 1) return next.gemv("N", &m, &k, &one, a, &m, b, &n, &zero, c, &n, one_letter);
  next.gemm("N", "N", &m, &n, &k, &one, a, &m, b, &k, &zero, c, &m, one_letter, one_letter);
}

}  // namespace

bool NextRoutine::look_ahead() const {
  void* const linked = next_linked_routine(name_);
  if (linked != nullptr) address_ = linked;
  return linked != nullptr;
}

void* NextRoutine::search() const {
  if (void* const found = other_loaded_routine(name_, "libblas.so.3")) return address_ = found;
  report(text("no other shared library in this program has ", name_, "; link one after eigen_cl's BLAS"));
  std::abort();
}

Offer offer_of_next_blas(ScalarType scalar) {
  constexpr std::array<MultiplyArrays, 4> multiplies{multiply<float>, multiply<double>, multiply<std::complex<float>>,
                                                     multiply<std::complex<double>>};
  const auto index = static_cast<std::size_t>(scalar);
  Offer offer;
  offer.scalar = scalar;
  offer.build.uses_blas = true;
  offer.build.blas_routine = all_products[index].gemm.address();
  offer.multiply_arrays = offer.multiply_sums = multiplies[index];
  offer.is_intercepted = offer.must_not_throw = true;
  return offer;
}

}  // namespace eigen_cl::blas
