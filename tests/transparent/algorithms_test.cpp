// Eigen's and Spectra's algorithms with all their products on the device. Plain loops check the results.
#include <Spectra/SymEigsSolver.h>

#include <Eigen/Dense>
#include <Eigen/IterativeLinearSolvers>
#include <unsupported/Eigen/MatrixFunctions>

#include "support/offload.hpp"

namespace eigen_cl::test {
namespace {

using Eigen::MatrixXd;
using Eigen::VectorXd;

class Algorithms : public OnDevice {
 protected:
  static constexpr Index n = 100;

  template <class Work>
  static MatrixXd from_device(const Work& work) {
    MatrixXd result;
    EXPECT_GT(stats_of([&] { result = work(); }).device_products, 0U);
    return result;
  }

  static void expect_close(const MatrixXd& actual, const MatrixXd& expected) {
    EXPECT_LT((actual - expected).norm(), 1e-10 * expected.norm());
  }

  const MatrixXd identity = MatrixXd::Identity(n, n);
  const MatrixXd a = integers<MatrixXd>(n, n, 1) / 7;
  const MatrixXd definite = by_loops(a, a.transpose()) + identity;
  const MatrixXd b = integers<MatrixXd>(n, 40, 2);
};

TEST_F(Algorithms, Llt) {
  const MatrixXd l = from_device([&] { return MatrixXd(definite.llt().matrixL()); });
  expect_close(by_loops(l, l.transpose()), definite);
}

TEST_F(Algorithms, Ldlt) {
  expect_close(by_loops(definite, from_device([&]() -> MatrixXd { return definite.ldlt().solve(b); })), b);
}

TEST_F(Algorithms, Lu) {
  expect_close(by_loops(a, from_device([&]() -> MatrixXd { return a.partialPivLu().solve(b); })), b);
}

TEST_F(Algorithms, Inverse) {
  expect_close(by_loops(a, from_device([&]() -> MatrixXd { return a.inverse(); })), identity);
}

TEST_F(Algorithms, Qr) {
  Eigen::HouseholderQR<MatrixXd> qr;
  const MatrixXd q = from_device([&]() -> MatrixXd { return qr.compute(a).householderQ(); });
  expect_close(by_loops(q, MatrixXd(qr.matrixQR().triangularView<Eigen::Upper>())), a);
  expect_close(by_loops(q, q.transpose()), identity);
}

TEST_F(Algorithms, Svd) {
#if EIGEN_VERSION_AT_LEAST(5, 0, 0)
  Eigen::BDCSVD<MatrixXd, Eigen::ComputeThinU | Eigen::ComputeThinV> svd;
  const MatrixXd u = from_device([&] { return svd.compute(a).matrixU(); });
#else
  Eigen::BDCSVD<MatrixXd> svd;
  const MatrixXd u = from_device([&] { return svd.compute(a, Eigen::ComputeThinU | Eigen::ComputeThinV).matrixU(); });
#endif
  expect_close(by_loops(u * svd.singularValues().asDiagonal(), svd.matrixV().transpose()), a);
  expect_close(by_loops(u, u.transpose()), identity);
}

TEST_F(Algorithms, Exponential) {
  MatrixXd series = identity, term = identity;
  for (int power = 1; power < 40; ++power) series += term = by_loops(term, a) / power;
  expect_close(from_device([&]() -> MatrixXd { return a.exp(); }), series);
}

TEST_F(Algorithms, ConjugateGradientsUploadAKeptMatrixOnce) {
  const Kept kept = keep_on_device(definite);
  const Eigen::ConjugateGradient<MatrixXd> solver(definite);
  VectorXd x;
  const Stats used = stats_of([&] { x = solver.solve(b.col(0)); });
  expect_close(by_loops(definite, x), b.col(0));
  EXPECT_GT(used.device_products, 20U);
  EXPECT_LT(used.bytes_uploaded, used.device_products * 2 * n * sizeof(double));
}

TEST_F(Algorithms, Spectra) {
  Spectra::DenseSymMatProd<double> operation(definite);
  Spectra::SymEigsSolver<Spectra::DenseSymMatProd<double>> solver(operation, 3, 20);
  const MatrixXd vectors = from_device([&] {
    solver.init();
    solver.compute(Spectra::SortRule::LargestAlge, 1000, 1e-12);
    return solver.eigenvectors();
  });
  ASSERT_EQ(vectors.cols(), 3);
  expect_close(by_loops(definite, vectors), vectors * solver.eigenvalues().asDiagonal());
}

}  // namespace
}  // namespace eigen_cl::test
