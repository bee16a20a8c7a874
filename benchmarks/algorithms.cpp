#include "algorithms.hpp"

#include <Spectra/SymEigsSolver.h>

#include <Eigen/Dense>
#include <Eigen/IterativeLinearSolvers>
#include <array>
#include <unsupported/Eigen/MatrixFunctions>

#ifdef HAS_HOOKS
#include <eigen_cl/keep.hpp>
#define KEEP(matrix) const Kept kept = keep_on_device(matrix)
#define ALGORITHMS algorithms_with_hooks
#else
#define KEEP(matrix)
#define ALGORITHMS algorithms_without_hooks
#endif

namespace eigen_cl::bench {
namespace {

using Eigen::Index;
using Eigen::MatrixXd;
using Eigen::MatrixXf;
using Eigen::VectorXd;

constexpr Index solver_steps = 100;

template <class Vector>
std::vector<double> samples_of(const Vector& vector) {
  return {vector(0), vector(vector.size() / 2), vector(vector.size() - 1)};
}

/// Uniform in [-1, 1]. Unlike a generator's numbers, those of a symmetric matrix can be written in one pass.
double noise(Index row, Index col, unsigned seed) {
  auto bits = static_cast<std::uint64_t>(row << 32 | col) + seed * 0x9e3779b97f4a7c15;
  for (int round = 0; round < 3; ++round) bits = (bits ^ bits >> 31) * 0xd1342543de82ef95;
  return static_cast<double>(bits >> 11) * 0x1p-52 - 1;
}

/// It needs pivoting.
MatrixXd general(Index n, unsigned seed) {
  return MatrixXd::NullaryExpr(n, n, [=](Index row, Index col) { return noise(row, col, seed); });
}

/// Symmetric and positive definite, with a condition number of about 100 when it is large.
MatrixXd definite(Index n, unsigned seed) {
  const double scale = std::sqrt(0.75 / static_cast<double>(n));
  MatrixXd matrix = MatrixXd::NullaryExpr(
      n, n, [=](Index row, Index col) { return scale * noise(std::max(row, col), std::min(row, col), seed); });
  matrix.diagonal().array() += 1.02 + 8 / static_cast<double>(n);
  return matrix;
}

template <decltype(general)* Make>
std::shared_ptr<void> data_of(Index n, unsigned seed) {
  return std::make_shared<MatrixXd>(Make(n, seed));
}

template <class Work>
auto on_matrix(Work work) {
  return [=](void* data) { return work(*static_cast<const MatrixXd*>(data)); };
}

using Factors = std::array<MatrixXf, 3>;

std::shared_ptr<void> factors(Index n, unsigned seed) {
  return std::make_shared<Factors>(
      Factors{definite(n, seed).cast<float>(), general(n, seed).cast<float>(), MatrixXf(n, n)});
}

std::vector<double> by_product(void* data) {
  auto& [a, b, c] = *static_cast<Factors*>(data);
  c(0, 0) = NAN;  // the other library's result must not pass for this one's
  c.noalias() = a * b;
  return samples_of(c.diagonal());
}

std::vector<double> by_conjugate_gradients(const MatrixXd& a) {
  KEEP(a);
  Eigen::ConjugateGradient<MatrixXd> solver(a);
  solver.setMaxIterations(std::min(solver_steps, a.rows())).setTolerance(0);
  return samples_of(solver.solve(VectorXd::Ones(a.rows())).eval());
}

std::vector<double> by_spectra(const MatrixXd& a) {
  KEEP(a);
  Spectra::DenseSymMatProd<double> operation(a);
  Spectra::SymEigsSolver<Spectra::DenseSymMatProd<double>> solver(operation, 1, std::min<Index>(20, a.rows()));
  solver.init();
  solver.compute(Spectra::SortRule::LargestAlge, 1000, 1e-8);
  return samples_of(solver.eigenvalues());
}

}  // namespace

std::vector<Algorithm> ALGORITHMS() {
  return {{"float product", 4096, 8, factors, by_product},
          {"exp()", 4096, 4, data_of<definite>,
           on_matrix([](const MatrixXd& a) { return samples_of(MatrixXd(a.exp()).diagonal()); })},
          {"inverse()", 4096, 4, data_of<general>,
           on_matrix([](const MatrixXd& a) { return samples_of(a.inverse().eval().diagonal()); })},
          {"LLT", 8192, 4, data_of<definite>,
           on_matrix([](const MatrixXd& a) { return samples_of(a.llt().matrixLLT().diagonal()); })},
          {"PartialPivLU", 8192, 1.5, data_of<general>,
           on_matrix([](const MatrixXd& a) { return samples_of(a.partialPivLu().matrixLU().diagonal()); })},
          {"ConjugateGradient", 16384, 30, data_of<definite>, on_matrix(by_conjugate_gradients)},
          {"SymEigsSolver", 16384, 30, data_of<definite>, on_matrix(by_spectra)}};
}

}  // namespace eigen_cl::bench
