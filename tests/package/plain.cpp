// Knows nothing of eigen_cl. The log shows where its product ran.
#include <Eigen/Core>

int main() {
  const Eigen::MatrixXf ones = Eigen::MatrixXf::Ones(64, 64);
  const Eigen::MatrixXf product = ones * ones;
  return (product.array() == 64).all() ? 0 : 1;
}
