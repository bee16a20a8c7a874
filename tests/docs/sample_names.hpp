// What the samples in the README and the manual take for granted.
#pragma once

#include <eigen_cl/eigen_cl.hpp>
#include <eigen_cl/interop.hpp>

#include <Eigen/IterativeLinearSolvers>
#include <iostream>

namespace sample {

extern Eigen::MatrixXf A, B, C;
extern Eigen::VectorXf b, x, y;
extern eigen_cl::DeviceMatrix<float> dA;
extern boost::compute::kernel kernel;

}  // namespace sample
