// Data that stays on the device, through the interfaces that users call.
#include <eigen_cl/eigen_cl.hpp>

#include <Eigen/Core>
#include <utility>

#include "base/text.hpp"
#include "cublas_studies.hpp"
#include "runtime/startup.hpp"
#include "studies.hpp"
#include "timing.hpp"

namespace eigen_cl::bench {
namespace {

using Eigen::MatrixXf;
using Eigen::VectorXf;

Case float_case(const Shape& shape, Form form) { return {ScalarType::float32, shape, form, {}}; }

Eigen::Map<MatrixXf> map_of(HostArray& array, Index rows, Index cols) {
  return {static_cast<float*>(array.data()), rows, cols};
}

void expect(bool is_so, const char* what) {
  if (!is_so) throw Error(text("it is not so that ", what));
}

void study_kept_gemv(std::uint64_t seed, Report& report) {
  constexpr Index n = 8192;
  const Case test = float_case({n, 1, n}, Form::assign);
  Operands operands = operands_for(test, seed);
  use_mode(Mode::automatic);
  const Kept kept = keep_on_device(map_of(operands.a, n, n));
  const Attempt ours = prepare_offload(test, operands).value();
  expect_right(test, ours, operands);
  const Stats before = stats();
  ours.run();
  const auto moved =
      stats().bytes_uploaded + stats().bytes_downloaded - before.bytes_uploaded - before.bytes_downloaded;
  report.add_figure("kept float 8192^2 times a host vector: KiB moved", static_cast<double>(moved) / 1024,
                    Bound::at_most, 64);
  const std::vector<double> seconds = time_in_turns({ours, eigen_contender().prepare(test, operands).value()}, 3, 0.05);
  report.add_figure("kept float 8192^2 times a host vector: ms", 1e3 * seconds[0]);
  report.add_figure("kept float 8192^2 times a host vector: Eigen's time / ours", seconds[1] / seconds[0],
                    Bound::at_least, 100);
}

void study_chain(std::uint64_t seed, Report& report) {
  constexpr Index n = 4096;
  Operands operands = operands_for(float_case({n, n, n}, Form::assign), seed);
  HostArray third = HostArray::random(ScalarType::float32, n * n, seed + 2);
  const auto a = map_of(operands.a, n, n), b = map_of(operands.b, n, n), c = map_of(third, n, n);
  auto result = map_of(operands.c, n, n);
  std::vector<Attempt> attempts{{[&] { result = offload(a * b * c); }}};
  if (const std::optional<Attempt> peer = cublas_chain(n, operands, third)) attempts.push_back(*peer);
  const VectorXf probe = VectorXf::Random(n);
  for (const Attempt& attempt : attempts) {
    result.setZero();
    attempt.run();
    expect((result * probe).isApprox(a * (b * (c * probe)), 1e-4F), "the chain is right");
  }
  const std::vector<double> seconds = time_in_turns(attempts, 3, 0.05);
  report.add_figure("float 4096, A * B * C from the host: ms", 1e3 * seconds[0]);
  if (seconds.size() > 1)
    report.add_figure("float 4096, A * B * C from the host: cuBLAS's time / ours", seconds[1] / seconds[0],
                      Bound::at_least, 3);
}

void study_device_matrix(std::uint64_t seed, Report& report) {
  const Contender bare = eigen_cl_contender(start_device(options()));
  for (const Index n : {64, 2048, 4096}) {
    const Case test = float_case({n, n, n}, Form::resident);
    Operands operands = operands_for(test, seed);
    const DeviceMatrix<float> a(map_of(operands.a, n, n)), b(map_of(operands.b, n, n));
    DeviceMatrix<float> c;
    const auto calling = [&](int calls) {
      return Attempt{[&, calls] {
                       for (int call = 0; call < calls; ++call) c = a * b;
                       finish();
                     },
                     [&] { map_of(operands.c, n, n) = c.to_host(); }};
    };
    expect_right(test, calling(1), operands);
    const std::vector<double> seconds = time_in_turns({calling(1), bare.prepare(test, operands).value()}, 9, 0.01);
    const std::string name = text("dC = dA * dB, float ", n);
    if (n == 64) {
      report.add_figure(name + ": us a call, queued", 1e3 * time_in_turns({calling(1000)}, 5, 0)[0], Bound::at_most,
                        15);
      report.add_figure(name + ": us a call, with finish() after each", 1e6 * seconds[0]);
    } else {
      report.add_figure(name + ": time / the bare kernels", seconds[0] / seconds[1], Bound::at_most, 1.05);
    }
  }
}

void study_solver(Report& report) {
  constexpr Index n = 16384;
  // Symmetric, and so ill-conditioned that it is still converging after all the steps.
  Eigen::MatrixXd host_a(n, n);
  const Eigen::VectorXd noise = Eigen::VectorXd::Random(2 * n) / 1000;
  for (Index col = 0; col < n; ++col) host_a.col(col) = noise.segment(col, n);
  host_a.diagonal() += Eigen::VectorXd::LinSpaced(n, 1, 1000);
  const Eigen::VectorXd b = Eigen::VectorXd::Random(n);
  Eigen::VectorXd solution(n);
  const DeviceMatrix<double> a(host_a);
  std::vector<Attempt> attempts{{[&] {
    DeviceVector<double> x(n), residual(b), direction = residual, image;
    double squared = residual.squaredNorm();
    for (int step = 0; step < solver_steps; ++step) {
      image = a * direction;
      const double length = squared / direction.dot(image);
      x += length * direction;
      residual -= length * image;
      const double before = std::exchange(squared, residual.squaredNorm());
      direction = residual + squared / before * direction;
    }
    solution.col(0) = x.to_host();  // in place: the peer holds its address
  }}};
  if (const auto peer = cublas_solver(n, host_a.data(), b.data(), solution.data())) attempts.push_back(*peer);
  for (const Attempt& attempt : attempts) {
    solution.setZero();
    attempt.run();
    expect((host_a * solution).isApprox(b, 1e-3), "the solver converges");
  }
  const std::vector<double> seconds = time_in_turns(attempts, 3, 0);
  report.add_figure("200 conjugate-gradient steps, double 16384^2: ms", 1e3 * seconds[0]);
  if (seconds.size() > 1)
    report.add_figure("200 conjugate-gradient steps: cuBLAS's time / ours", seconds[1] / seconds[0], Bound::at_least,
                      0.9);
}

}  // namespace

void study_resident_data(std::uint64_t seed, Report& report) {
  study_kept_gemv(seed, report);
  study_chain(seed, report);
  use_mode(Mode::device);
  study_device_matrix(seed, report);
  study_solver(report);
}

}  // namespace eigen_cl::bench
