// CLBlast's GEMM, on the same device as eigen_cl.
#include <clblast.h>

#include <array>

#include "base/numbers.hpp"
#include "contender.hpp"
#include "device/boost_compute.hpp"

namespace eigen_cl::bench {
namespace {

void expect_success(clblast::StatusCode status) {
  if (status != clblast::StatusCode::kSuccess)
    throw Error(text("CLBlast failed with status ", static_cast<int>(status)));
}

// CLBlast ships no entry for Hopper. These are the fastest of its entries for other NVIDIA cards.
void use_best_known_parameters(cl_device_id device) {
  const std::array<const char*, 16> names{"GEMMK", "KREG", "KWG", "KWI", "MDIMA", "MDIMC", "MWG", "NDIMB",
                                          "NDIMC", "NWG",  "SA",  "SB",  "STRM",  "STRN",  "VWM", "VWN"};
  const auto use = [&](clblast::Precision precision, const std::array<std::size_t, 16>& values) {
    std::unordered_map<std::string, std::size_t> parameters;
    for (std::size_t i = 0; i < names.size(); ++i) parameters[names[i]] = values[i];
    expect_success(clblast::OverrideParameters(device, "Xgemm", precision, parameters));
  };
  use(clblast::Precision::kSingle, {0, 1, 32, 2, 8, 8, 64, 32, 16, 128, 1, 1, 1, 1, 2, 2});
  use(clblast::Precision::kDouble, {0, 1, 16, 2, 16, 16, 128, 16, 16, 128, 1, 1, 1, 1, 4, 4});
}

template <class Real>
Attempt prepare(const Context& context, const Case& test, Operands& host) {
  const Queue queue = context.make_queue();
  const auto transpose = [](bool yes) { return yes ? clblast::Transpose::kYes : clblast::Transpose::kNo; };
  const auto a_op = transpose(test.a_transposed), b_op = transpose(test.b_transposed);
  const std::size_t m = as_size(test.shape.m), n = as_size(test.shape.n), k = as_size(test.shape.k);
  const std::size_t lda = as_size(leading_a(test)), ldb = as_size(leading_b(test));
  cl_command_queue native_queue = queue.native->queue.get();
  std::size_t scratch_bytes = 0;
  expect_success(clblast::GemmTempBufferSize<Real>(clblast::Layout::kColMajor, a_op, b_op, m, n, k, 0, lda, 0, ldb, 0,
                                                   m, &native_queue, scratch_bytes));
  const auto allocate = [&](Index bytes) { return context.allocate(bytes, Placement::device); };
  const Buffer a = allocate(host.a.bytes()), b = allocate(host.b.bytes()), c = allocate(host.c.bytes());
  const Buffer scratch = allocate(static_cast<Index>(scratch_bytes) + 1);

  const auto upload = [=, &host] {
    queue.write_and_wait(a, host.a.data(), host.a.bytes());
    queue.write_and_wait(b, host.b.data(), host.b.bytes());
  };
  const auto run = [=] {
    cl_command_queue used_queue = native_queue;
    expect_success(clblast::Gemm<Real>(clblast::Layout::kColMajor, a_op, b_op, m, n, k, 1, a.native->buffer.get(), 0,
                                       lda, b.native->buffer.get(), 0, ldb, 0, c.native->buffer.get(), 0, m,
                                       &used_queue, nullptr, scratch.native->buffer.get()));
    queue.finish();
  };
  const auto download = [=, &host] { queue.read_and_wait(c, host.c.data(), host.c.bytes()); };
  upload();
  if (!test.is_from_host()) return {run, download};
  return {[=] {
    upload();
    run();
    download();
  }};
}

}  // namespace

Contender clblast_contender(const Context& context) {
  if (context.info().is_hopper()) use_best_known_parameters(context.make_queue().native->queue.get_device().id());
  return {"CLBlast", false, [=](const Case& test, Operands& operands) -> std::optional<Attempt> {
            if (test.shape.n == 1 || test.form == Form::create || test.scalar > ScalarType::float64)
              return std::nullopt;
            return test.scalar == ScalarType::float32 ? prepare<float>(context, test, operands)
                                                      : prepare<double>(context, test, operands);
          }};
}

}  // namespace eigen_cl::bench
