// Solves A x = b with every matrix and vector on the device. Only two numbers come back in each step.
#include <eigen_cl/eigen_cl.hpp>

#include <iostream>

int main() try {
  using Vector = eigen_cl::DeviceVector<double>;
  constexpr Eigen::Index n = 512;
  const Eigen::MatrixXd noise = Eigen::MatrixXd::Random(n, n);
  const Eigen::MatrixXd host_a = noise + noise.transpose() + 50 * Eigen::MatrixXd::Identity(n, n);
  const Eigen::VectorXd b = Eigen::VectorXd::Random(n);

  const eigen_cl::DeviceMatrix<double> a(host_a);
  Vector x(n);
  Vector residual(b);
  Vector direction = residual;
  double squared = residual.squaredNorm();
  for (int step = 0; step < n && squared > 1e-20; ++step) {
    const Vector image = a * direction;
    const double length = squared / direction.dot(image);
    x += length * direction;
    residual -= length * image;
    const double before = squared;
    squared = residual.squaredNorm();
    direction = residual + squared / before * direction;
  }

  const double error = (host_a * x.to_host() - b).norm();
  std::cout << "The residual is " << error << ", after " << eigen_cl::stats().device_products
            << " products on the device\n";
  return error < 1e-8 ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
