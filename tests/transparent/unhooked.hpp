// Products in a file that is compiled without the hooks.
#pragma once

#include <Eigen/Core>

namespace eigen_cl::test {

/// a · a · x, by a general product and a matrix-vector one.
Eigen::VectorXf square_times_without_hooks(const Eigen::MatrixXf& a, const Eigen::VectorXf& x);

}  // namespace eigen_cl::test
