// A library that the benchmark can time.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "cases.hpp"
#include "launch/kernel_cache.hpp"
#include "reference/host_array.hpp"

namespace eigen_cl::bench {

/// Column-major and without gaps; a transposed operand is stored as its transpose.
struct Operands {
  HostArray a, b, c;
};

struct Attempt {
  std::function<void()> run;              // timed; returns when the result is complete
  std::function<void()> collect = [] {};  // puts the result into the operands' C
  std::function<void()> reset = [] {};    // before each run
  std::string note = {};
};

struct Contender {
  std::string name;
  bool runs_on_cpu = false;
  /// Nothing if the library does not do this case.
  std::function<std::optional<Attempt>(const Case&, Operands&)> prepare;
};

inline Index leading_a(const Case& test) { return test.a_transposed ? test.shape.k : test.shape.m; }
inline Index leading_b(const Case& test) { return test.b_transposed ? test.shape.n : test.shape.k; }

std::optional<Attempt> prepare_offload(const Case& test, Operands& operands);
/// Loads the library, whose routines would clash with those of another BLAS if it were linked.
std::optional<Attempt> prepare_blas(const char* library, const Case& test, Operands& operands);
Contender eigen_cl_contender(const std::shared_ptr<KernelCache>& kernels);
Contender eigen_contender();
Contender clblast_contender(const Context& context);
/// Nothing if CUDA has no device.
std::optional<Contender> cublas_contender();
std::optional<Contender> cublas_xt_contender();

}  // namespace eigen_cl::bench
