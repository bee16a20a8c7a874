// cuBLAS's side of the studies that are more than one product. Both give nothing without cuBLAS or a device for it.
#pragma once

#include "contender.hpp"

namespace eigen_cl::bench {

constexpr int solver_steps = 200;

#ifdef HAVE_CUBLAS
/// host.c = host.a · host.b · third, for n x n floats in ordinary memory. The intermediate stays on the device.
std::optional<Attempt> cublas_chain(Index n, Operands& host, const HostArray& third);
/// Conjugate gradients, with A uploaded beforehand.
std::optional<Attempt> cublas_solver(Index n, const double* a, const double* b, double* x);
#else
inline std::optional<Attempt> cublas_chain(Index /*n*/, Operands& /*host*/, const HostArray& /*third*/) {
  return std::nullopt;
}
inline std::optional<Attempt> cublas_solver(Index /*n*/, const double* /*a*/, const double* /*b*/, double* /*x*/) {
  return std::nullopt;
}
#endif

}  // namespace eigen_cl::bench
