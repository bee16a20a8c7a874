#include <cblas.h>

#include "contender.hpp"

namespace eigen_cl::bench {
namespace {

template <class Real, class Gemm>
Attempt prepare(const Case& test, Operands& operands, Gemm gemm) {
  return {[=, &operands] {
    const auto size = [](Index value) { return static_cast<blasint>(value); };
    gemm(CblasColMajor, test.a_transposed ? CblasTrans : CblasNoTrans, test.b_transposed ? CblasTrans : CblasNoTrans,
         size(test.shape.m), size(test.shape.n), size(test.shape.k), 1, static_cast<const Real*>(operands.a.data()),
         size(leading_a(test)), static_cast<const Real*>(operands.b.data()), size(leading_b(test)), 0,
         static_cast<Real*>(operands.c.data()), size(test.shape.m));
  }};
}

}  // namespace

Contender openblas_contender() {
  return {"OpenBLAS", true, [](const Case& test, Operands& operands) -> std::optional<Attempt> {
            if (!test.is_from_host() || test.form == Form::create || test.scalar > ScalarType::float64)
              return std::nullopt;
            return test.scalar == ScalarType::float32 ? prepare<float>(test, operands, cblas_sgemm)
                                                      : prepare<double>(test, operands, cblas_dgemm);
          }};
}

}  // namespace eigen_cl::bench
