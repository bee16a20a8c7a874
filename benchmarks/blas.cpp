// Products through the CBLAS interface of a library.
#include <cblas.h>
#include <dlfcn.h>
#include <eigen_cl/error.hpp>

#include "contender.hpp"

namespace eigen_cl::bench {
namespace {

template <class Real, class Gemm>
Attempt prepare(const Case& test, Operands& operands, void* routine) {
  return {[=, &operands] {
    const auto size = [](Index value) { return static_cast<int>(value); };
    reinterpret_cast<Gemm*>(routine)(
        CblasColMajor, test.a_transposed ? CblasTrans : CblasNoTrans, test.b_transposed ? CblasTrans : CblasNoTrans,
        size(test.shape.m), size(test.shape.n), size(test.shape.k), 1, static_cast<const Real*>(operands.a.data()),
        size(leading_a(test)), static_cast<const Real*>(operands.b.data()), size(leading_b(test)), 0,
        static_cast<Real*>(operands.c.data()), size(test.shape.m));
  }};
}

}  // namespace

std::optional<Attempt> prepare_blas(const char* library, const Case& test, Operands& operands) {
  if (!test.is_from_host() || test.form == Form::create || test.scalar > ScalarType::float64) return std::nullopt;
  void* const handle = dlopen(library, RTLD_NOW);
  if (handle == nullptr) throw Error(dlerror());
  return test.scalar == ScalarType::float32
             ? prepare<float, decltype(cblas_sgemm)>(test, operands, dlsym(handle, "cblas_sgemm"))
             : prepare<double, decltype(cblas_dgemm)>(test, operands, dlsym(handle, "cblas_dgemm"));
}

}  // namespace eigen_cl::bench
