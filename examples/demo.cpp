// Multiplies two matrices with Eigen and with eigen_cl, compares the results, and prints both times.
#include <eigen_cl/eigen_cl.hpp>

#include <Eigen/Core>
#include <algorithm>
#include <chrono>
#include <iostream>
#include <limits>

namespace {

template <class Work>
double best_milliseconds(const Work& work) {
  double best = std::numeric_limits<double>::infinity();
  for (int run = 0; run < 3; ++run) {  // the first run on a device builds its kernels
    const auto start = std::chrono::steady_clock::now();
    work();
    best = std::min(best, std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count());
  }
  return best;
}

int run_demo() {
  const bool has_gpu = eigen_cl::warm_up();
  if (!has_gpu) {
    std::cout << "No GPU is in use, so this demo runs the kernels on a CPU through OpenCL (such as PoCL).\n"
                 "A real program would stay with Eigen here. `eigen-cl info` says more.\n";
    eigen_cl::Options options = eigen_cl::options();
    options.mode = eigen_cl::Mode::device;
    eigen_cl::configure(options);
  }
  std::cout << "Device: " << eigen_cl::device_name() << '\n';

  const Eigen::Index n = has_gpu ? 4096 : 1024;
  const Eigen::MatrixXf a = Eigen::MatrixXf::Random(n, n);
  const Eigen::MatrixXf b = Eigen::MatrixXf::Random(n, n);
  Eigen::MatrixXf expected(n, n);
  Eigen::MatrixXf c(n, n);
  const double eigen_time = best_milliseconds([&] { expected.noalias() = a * b; });
  const double offload_time = best_milliseconds([&] { c = eigen_cl::offload(a * b); });

  const float difference = (c - expected).norm() / expected.norm();
  const bool is_right = difference < 1e-5F;
  std::cout.precision(4);
  std::cout << "C = A * B, float, " << n << " x " << n << '\n'
            << "  Eigen:    " << eigen_time << " ms on " << Eigen::nbThreads() << " threads\n"
            << "  eigen_cl: " << offload_time << " ms, " << eigen_cl::stats().device_products
            << " products on the device\n"
            << "The results " << (is_right ? "agree" : "DIFFER") << ": relative difference " << difference << '\n';
  return is_right ? 0 : 1;
}

}  // namespace

int main() {
  try {
    return run_demo();
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
