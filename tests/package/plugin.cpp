#include <eigen_cl/eigen_cl.hpp>

#include <Eigen/Core>

extern "C" bool multiplies_on_device() {
  const Eigen::MatrixXf ones = Eigen::MatrixXf::Ones(64, 64);
  const std::uint64_t before = eigen_cl::stats().device_products;
  const Eigen::MatrixXf product = eigen_cl::offload(ones * ones);
  return (product.array() == 64).all() && eigen_cl::stats().device_products == before + 1;
}
