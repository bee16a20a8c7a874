#include "transparent/unhooked.hpp"

namespace eigen_cl::test {

Eigen::VectorXf square_times_without_hooks(const Eigen::MatrixXf& a, const Eigen::VectorXf& x) { return a * a * x; }

}  // namespace eigen_cl::test
