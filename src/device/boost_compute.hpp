// Boost.Compute's handle classes. Only source files of this folder include it.
#pragma once

#include <eigen_cl/error.hpp>

#include <atomic>
#include <boost/compute/buffer.hpp>
#include <boost/compute/command_queue.hpp>
#include <boost/compute/context.hpp>
#include <boost/compute/device.hpp>
#include <boost/compute/event.hpp>
#include <boost/compute/exception/opencl_error.hpp>
#include <boost/compute/kernel.hpp>
#include <boost/compute/platform.hpp>
#include <boost/compute/program.hpp>
#include <boost/compute/system.hpp>
#include <mutex>

#include "base/text.hpp"
#include "device/context.hpp"
#include "device/discovery.hpp"

namespace eigen_cl::detail {

namespace compute = boost::compute;

struct FoundDevice::Native {
  compute::device device;
};
struct Context::Native {
  compute::context context;
  compute::command_queue only_kernel_queue;  // null where kernels may run side by side
};
struct Buffer::Native {
  compute::buffer buffer;
};
struct Event::Native {
  compute::event event;
};
struct Queue::Native {
  compute::command_queue queue;
  std::atomic<cl_int> failed_unmap{CL_SUCCESS};  // a deleter cannot throw, so the next finish() does
};
struct Program::Native {
  compute::program program;
};
struct Kernel::Native {
  compute::kernel kernel;
  std::mutex arguments_in_use;
};

inline std::string describe_failure(const char* call, cl_int code) {
  return text(call, " failed with OpenCL error ", code, " (", compute::opencl_error::to_string(code), ')');
}

/// Runs `work`, and turns its OpenCL error into an Error that names the call.
template <class Work>
auto checked(const char* call, const Work& work) {
  try {
    return work();
  } catch (const compute::opencl_error& error) {
    throw Error(describe_failure(call, error.error_code()));
  }
}

}  // namespace eigen_cl::detail
