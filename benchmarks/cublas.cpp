// cuBLAS in its default math mode. From the host it copies, multiplies and copies back, with buffers already allocated.
#include <cublas_v2.h>
#include <cuda_runtime.h>

#include <array>
#include <stdexcept>

#include "base/numbers.hpp"
#include "base/scalar.hpp"
#include "base/text.hpp"
#include "contender.hpp"

namespace eigen_cl::bench {
namespace {

template <class Status>
void expect_success(Status status) {
  if (status != Status{})
    throw std::runtime_error(text("CUDA or cuBLAS failed with status ", static_cast<int>(status)));
}

std::shared_ptr<void> device_memory(const HostArray& array) {
  void* memory = nullptr;
  expect_success(cudaMalloc(&memory, as_size(array.bytes())));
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
  const auto a = device_memory(host.a), b = device_memory(host.b), c = device_memory(host.c);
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

}  // namespace

std::optional<Contender> cublas_contender() {
  int devices = 0;
  if (cudaGetDeviceCount(&devices) != cudaSuccess || devices == 0) return std::nullopt;
  cublasHandle_t created = nullptr;
  expect_success(cublasCreate(&created));
  const std::shared_ptr<cublasContext> handle(created, cublasDestroy);
  return Contender{"cuBLAS", false,
                   [=](const Case& test, Operands& operands) { return prepare(handle.get(), test, operands); }};
}

}  // namespace eigen_cl::bench
