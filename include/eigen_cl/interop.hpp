// For running kernels of your own on a DeviceMatrix. Including this needs Boost's headers, and linking OpenCL.
#pragma once

#include <eigen_cl/device_matrix.hpp>

#include <boost/compute/buffer.hpp>
#include <boost/compute/command_queue.hpp>

namespace eigen_cl {
namespace detail {

template <class Scalar, int Cols>
NativeHandles handles_of(const DeviceMatrix<Scalar, Cols>& matrix) {
  if (!matrix.is_on_device())
    throw Error("eigen_cl: the matrix is empty or in host memory, so it has no OpenCL buffer");
  return native_handles(*matrix.term().array);
}

}  // namespace detail

/// Holds the elements column by column, with no gaps. It is the matrix's until that ends, moves or changes its shape.
template <class Scalar, int Cols>
boost::compute::buffer buffer_of(const DeviceMatrix<Scalar, Cols>& matrix) {
  return boost::compute::buffer(static_cast<cl_mem>(detail::handles_of(matrix).buffer));
}

/// Commands in this queue run in order with eigen_cl's own work on the matrix.
template <class Scalar, int Cols>
boost::compute::command_queue queue_of(const DeviceMatrix<Scalar, Cols>& matrix) {
  return boost::compute::command_queue(static_cast<cl_command_queue>(detail::handles_of(matrix).queue));
}

}  // namespace eigen_cl
