// Trains a network with one hidden layer, whose activation is x², by gradient descent. The weights stay on the device.
#include <eigen_cl/eigen_cl.hpp>

#include <iostream>

namespace {

using Matrix = eigen_cl::DeviceMatrix<float>;

struct Network {
  Matrix first, second;

  /// Returns the mean squared error before the step.
  float train(const Matrix& inputs, const Matrix& targets, float rate) {
    const Matrix hidden = first * inputs;
    const Matrix active = hidden.cwiseProduct(hidden);
    const Matrix errors = second * active - targets;
    const float step = rate / static_cast<float>(inputs.cols());
    first -= 2 * step * (second.transpose() * errors).cwiseProduct(hidden) * inputs.transpose();
    second -= step * errors * active.transpose();
    return errors.squaredNorm() / static_cast<float>(errors.size());
  }
};

}  // namespace

int main() try {
  const Matrix inputs(Eigen::MatrixXf::Random(8, 512));
  const Matrix targets = inputs.block(0, 0, 4, 512).cwiseProduct(inputs.block(4, 0, 4, 512));
  Network network{Matrix(0.3F * Eigen::MatrixXf::Random(32, 8)), Matrix(0.3F * Eigen::MatrixXf::Random(4, 32))};

  const float first_loss = network.train(inputs, targets, 0.2F);
  float loss = first_loss;
  for (int step = 1; step < 300; ++step) loss = network.train(inputs, targets, 0.2F);

  std::cout << "The loss fell from " << first_loss << " to " << loss << ", after " << eigen_cl::stats().device_products
            << " products on the device\n";
  return loss < first_loss / 100 ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
