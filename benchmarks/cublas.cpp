// cuBLAS in its default math mode. From the host it copies, multiplies and copies back, with buffers already allocated.
#include <cublasXt.h>
#include <cublas_v2.h>
#include <cuda_runtime.h>

#include <array>
#include <stdexcept>

#include "base/numbers.hpp"
#include "base/scalar.hpp"
#include "base/text.hpp"
#include "cublas_studies.hpp"

namespace eigen_cl::bench {
namespace {

template <class Status>
void expect_success(Status status) {
  if (status != Status{})
    throw std::runtime_error(text("CUDA or cuBLAS failed with status ", static_cast<int>(status)));
}

std::shared_ptr<void> device_memory(Index bytes) {
  void* memory = nullptr;
  expect_success(cudaMalloc(&memory, as_size(bytes)));
  return {memory, cudaFree};
}

void copy(void* to, const void* from, Index bytes) {
  expect_success(cudaMemcpy(to, from, as_size(bytes), cudaMemcpyDefault));
}

cublasOperation_t operation(bool transposed) { return transposed ? CUBLAS_OP_T : CUBLAS_OP_N; }

template <class Real, class Gemv>
void multiply(cublasHandle_t handle, const Case& test, const void* a, const void* b, void* c, Gemv gemv) {
  constexpr std::array<cudaDataType, 6> types{CUDA_R_32F, CUDA_R_64F, CUDA_C_32F, CUDA_C_64F, CUDA_R_16F, CUDA_R_16BF};
  const std::array<Real, 2> one{1, 0};
  const std::array<Real, 2> zero{0, 0};
  const auto m = static_cast<int>(test.shape.m), n = static_cast<int>(test.shape.n), k = static_cast<int>(test.shape.k);
  const auto lda = static_cast<int>(leading_a(test)), ldb = static_cast<int>(leading_b(test));
  if (n == 1 && test.scalar <= ScalarType::float64) {
    expect_success(gemv(handle, operation(test.a_transposed), lda, test.a_transposed ? m : k, one.data(),
                        static_cast<const Real*>(a), lda, static_cast<const Real*>(b), 1, zero.data(),
                        static_cast<Real*>(c), 1));
  } else {
    const cudaDataType type = types[static_cast<std::size_t>(test.scalar)];
    expect_success(cublasGemmEx(handle, operation(test.a_transposed), operation(test.b_transposed), m, n, k, one.data(),
                                a, type, lda, b, type, ldb, zero.data(), c, type, m,
                                needs_fp64(test.scalar) ? CUBLAS_COMPUTE_64F : CUBLAS_COMPUTE_32F,
                                CUBLAS_GEMM_DEFAULT));
  }
  expect_success(cudaDeviceSynchronize());
}

Attempt prepare(cublasHandle_t handle, const Case& test, Operands& host) {
  const auto a = device_memory(host.a.bytes()), b = device_memory(host.b.bytes()), c = device_memory(host.c.bytes());
  const auto upload = [=, &host] {
    copy(a.get(), host.a.data(), host.a.bytes());
    copy(b.get(), host.b.data(), host.b.bytes());
  };
  const auto run = [=] {
    if (needs_fp64(test.scalar)) return multiply<double>(handle, test, a.get(), b.get(), c.get(), cublasDgemv);
    multiply<float>(handle, test, a.get(), b.get(), c.get(), cublasSgemv);
  };
  const auto download = [=, &host] { copy(host.c.data(), c.get(), host.c.bytes()); };
  upload();
  if (!test.is_from_host()) return {run, download};

  const auto created = std::make_shared<std::shared_ptr<void>>();
  const auto from_host = [=, &host] {
    upload();
    run();
    if (test.form != Form::create) return download();
    created->reset(std::malloc(as_size(host.c.bytes())), std::free);
    copy(created->get(), c.get(), host.c.bytes());
  };
  return {from_host, download, [=] { created->reset(); }};
}

/// Null if CUDA has no device.
std::shared_ptr<cublasContext> new_handle() {
  int devices = 0;
  if (cudaGetDeviceCount(&devices) != cudaSuccess || devices == 0) return nullptr;
  cublasHandle_t created = nullptr;
  expect_success(cublasCreate(&created));
  return {created, cublasDestroy};
}

/// `vectors` holds b, followed by room for three more. The solution replaces the second.
void solve(cublasHandle_t handle, int n, const double* a, double* vectors) {
  double* const residual = vectors;
  double* const x = residual + n;
  double* const direction = x + n;
  double* const image = direction + n;
  const auto dot = [&](const double* left, const double* right) {
    double sum = 0;
    expect_success(cublasDdot(handle, n, left, 1, right, 1, &sum));
    return sum;
  };
  const auto add = [&](double factor, const double* from, double* to) {
    expect_success(cublasDaxpy(handle, n, &factor, from, 1, to, 1));
  };
  const double one = 1, zero = 0;
  expect_success(cudaMemset(x, 0, as_size(n) * sizeof(double)));
  expect_success(cublasDcopy(handle, n, residual, 1, direction, 1));
  double squared = dot(residual, residual);
  for (int step = 0; step < solver_steps; ++step) {
    expect_success(cublasDgemv(handle, CUBLAS_OP_N, n, n, &one, a, n, direction, 1, &zero, image, 1));
    const double length = squared / dot(direction, image);
    add(length, direction, x);
    add(-length, image, residual);
    const double before = squared;
    squared = dot(residual, residual);
    const double ratio = squared / before;
    expect_success(cublasDscal(handle, n, &ratio, direction, 1));
    add(1, residual, direction);
  }
}

}  // namespace

std::optional<Attempt> cublas_chain(Index n, Operands& host, const HostArray& third) {
  const auto handle = new_handle();
  if (!handle) return std::nullopt;
  const Index bytes = third.bytes();
  const auto a = device_memory(bytes), b = device_memory(bytes), c = device_memory(bytes),
             between = device_memory(bytes);
  const Case square{ScalarType::float32, {n, n, n}, Form::resident, {}};
  return Attempt{[=, &host, &third] {
    copy(a.get(), host.a.data(), bytes);
    copy(b.get(), host.b.data(), bytes);
    copy(c.get(), third.data(), bytes);
    multiply<float>(handle.get(), square, a.get(), b.get(), between.get(), cublasSgemv);
    multiply<float>(handle.get(), square, between.get(), c.get(), a.get(), cublasSgemv);
    copy(host.c.data(), a.get(), bytes);
  }};
}

std::optional<Attempt> cublas_solver(Index n, const double* a, const double* b, double* x) {
  const auto handle = new_handle();
  if (!handle) return std::nullopt;
  const Index vector_bytes = n * Index{sizeof(double)};
  const auto matrix = device_memory(n * vector_bytes), vectors = device_memory(4 * vector_bytes);
  copy(matrix.get(), a, n * vector_bytes);
  return Attempt{[=] {
    auto* const first = static_cast<double*>(vectors.get());
    copy(first, b, vector_bytes);
    solve(handle.get(), static_cast<int>(n), static_cast<const double*>(matrix.get()), first);
    copy(x, first + n, vector_bytes);
  }};
}

std::optional<Contender> cublas_contender() {
  const auto handle = new_handle();
  if (!handle) return std::nullopt;
  return Contender{"cuBLAS", false,
                   [=](const Case& test, Operands& operands) { return prepare(handle.get(), test, operands); }};
}

std::optional<Contender> cublas_xt_contender() {
  if (!new_handle()) return std::nullopt;
  cublasXtHandle_t created = nullptr;
  expect_success(cublasXtCreate(&created));
  const std::shared_ptr<cublasXtContext> handle(created, cublasXtDestroy);
  int first_device = 0;
  expect_success(cublasXtDeviceSelect(created, 1, &first_device));
  expect_success(cublasXtSetBlockDim(created, 4096));  // larger blocks are sent fewer times than its own 1024
  return Contender{
      "cublasXt", false, [=](const Case& test, Operands& host) -> std::optional<Attempt> {
        if (test.form != Form::blas) return std::nullopt;
        const auto run = [=, &host](auto one, auto gemm) {
          using Real = decltype(one);
          const Real zero = 0;
          expect_success(gemm(handle.get(), operation(test.a_transposed), operation(test.b_transposed),
                              as_size(test.shape.m), as_size(test.shape.n), as_size(test.shape.k), &one,
                              static_cast<const Real*>(host.a.data()), as_size(leading_a(test)),
                              static_cast<const Real*>(host.b.data()), as_size(leading_b(test)), &zero,
                              static_cast<Real*>(host.c.data()), as_size(test.shape.m)));
        };
        return Attempt{[=] { needs_fp64(test.scalar) ? run(1.0, cublasXtDgemm) : run(1.0F, cublasXtSgemm); }};
      }};
}

}  // namespace eigen_cl::bench
