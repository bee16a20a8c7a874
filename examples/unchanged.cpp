// Plain Eigen, with no word of eigen_cl. It is built twice: as it is, and linked to eigen_cl::transparent.
#include <Eigen/Cholesky>
#include <chrono>
#include <cstdlib>
#include <iostream>

int main(int argc, char** argv) {
  const int n = argc > 1 ? std::atoi(argv[1]) : 6000;
  if (n < 1) {
    std::cerr << "The argument is the size of the matrices, such as 6000\n";
    return 2;
  }
  const Eigen::MatrixXd a = Eigen::MatrixXd::Random(n, n), b = Eigen::MatrixXd::Random(n, n);

  const auto start = std::chrono::steady_clock::now();
  const Eigen::MatrixXd system = a * a.transpose() + Eigen::MatrixXd::Identity(n, n);
  const Eigen::MatrixXd x = system.llt().solve(b);
  const std::chrono::duration<double> time = std::chrono::steady_clock::now() - start;

  const Eigen::VectorXd image = a.transpose().lazyProduct(x.col(0));
  const double residual = (a.lazyProduct(image) + x.col(0) - b.col(0)).norm() / b.col(0).norm();
  std::cout << argv[0] << ": " << time.count() << " s, relative residual " << residual << '\n';
  return residual < 1e-9 ? 0 : 1;
}
