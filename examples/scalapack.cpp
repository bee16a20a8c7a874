// C = A * B for block-cyclic matrices in Eigen storage. ScaLAPACK distributes the work, and each rank's local products
// go through eigen_cl's BLAS. Run it as `mpirun -np 2 scalapack 16384`.
#include <eigen_cl/runtime.hpp>

#include <Eigen/Core>
#include <algorithm>
#include <array>
#include <chrono>
#include <cmath>
#include <cstdlib>
#include <iostream>
#include <sstream>

#include "scalapack.hpp"

namespace {

using Eigen::Index;

/// This rank's share of the rows, or of the columns.
struct Axis {
  int block = 1;
  int place = 0;
  int places = 1;

  [[nodiscard]] int share_of(int size) const {
    const int first = 0;
    return numroc_(&size, &block, &place, &first, &places);
  }
  [[nodiscard]] Index global(Index local) const { return (local / block * places + place) * block + local % block; }
};

/// Noise that any rank can compute.
double element(Index row, Index col, int matrix) {
  return std::sin(static_cast<double>((row * 7919 + col * (104729 + matrix)) % 1000003));
}

}  // namespace

int main(int argc, char** argv) {
  const int n = argc > 1 ? std::atoi(argv[1]) : 4096;
  if (n < 1) {
    std::cerr << "The argument is the size of the matrices, such as 4096\n";
    return 2;
  }
  int rank = 0, ranks = 1, context = 0;
  Cblacs_pinfo(&rank, &ranks);
  int grid_rows = static_cast<int>(std::sqrt(ranks));
  while (ranks % grid_rows != 0) --grid_rows;
  Cblacs_get(-1, 0, &context);
  Cblacs_gridinit(&context, "Row", grid_rows, ranks / grid_rows);
  const int block = std::clamp(n / ranks, 1, 1024);
  Axis rows{block}, cols{block};
  Cblacs_gridinfo(context, &rows.places, &cols.places, &rows.place, &cols.place);

  const auto local_part = [&](int matrix) -> Eigen::MatrixXd {
    return Eigen::MatrixXd::NullaryExpr(rows.share_of(n), cols.share_of(n), [&](Index row, Index col) {
      return element(rows.global(row), cols.global(col), matrix);
    });
  };
  const Eigen::MatrixXd a = local_part(0), b = local_part(1);
  Eigen::MatrixXd c = Eigen::MatrixXd::Zero(a.rows(), a.cols());
  const std::array<int, 9> layout{1, context, n, n, block, block, 0, 0, std::max(rows.share_of(n), 1)};

  eigen_cl::warm_up();
  const double one = 1, zero = 0;
  const int first = 1;
  Cblacs_barrier(context, "All");
  const auto start = std::chrono::steady_clock::now();
  pdgemm_("N", "N", &n, &n, &n, &one, a.data(), &first, &first, layout.data(), b.data(), &first, &first, layout.data(),
          &zero, c.data(), &first, &first, layout.data());
  Cblacs_barrier(context, "All");
  const std::chrono::duration<double> time = std::chrono::steady_clock::now() - start;

  bool is_right = true;
  for (Index sample = 0; sample < 200 && c.size() > 0; ++sample) {
    const Index row = sample * 7919 % c.rows(), col = sample * 104729 % c.cols();
    double sum = 0;
    for (Index depth = 0; depth < n; ++depth)
      sum += element(rows.global(row), depth, 0) * element(depth, cols.global(col), 1);
    is_right = is_right && std::abs(c(row, col) - sum) < 1e-12 * n;
  }
  std::ostringstream line;  // whole, so that the ranks' lines do not mix
  line << "rank " << rank << ": " << (is_right ? "right" : "WRONG") << " in " << time.count() << " s, after "
       << eigen_cl::stats().device_products << " products on the device " << eigen_cl::device_name() << '\n';
  std::cout << line.str() << std::flush;
  Cblacs_exit(0);
  return is_right ? 0 : 1;
}
