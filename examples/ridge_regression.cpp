// Ridge regression by the normal equations. The samples are uploaded once.
#include <eigen_cl/eigen_cl.hpp>

#include <Eigen/Cholesky>
#include <iostream>

int main() try {
  const Eigen::MatrixXd samples = Eigen::MatrixXd::Random(4000, 200);
  const Eigen::VectorXd true_weights = Eigen::VectorXd::Random(samples.cols());
  const Eigen::VectorXd targets = samples * true_weights;

  const auto kept = eigen_cl::keep_on_device(samples);  // both products read it
  Eigen::MatrixXd gram = eigen_cl::offload(samples.transpose() * samples);
  const Eigen::VectorXd moments = eigen_cl::offload(samples.transpose() * targets);
  gram.diagonal().array() += 1e-3;
  const double error = (gram.llt().solve(moments) - true_weights).norm();

  std::cout << "The weights are off by " << error << ", after " << eigen_cl::stats().device_products
            << " products on the device\n";
  return error < 1e-4 ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
