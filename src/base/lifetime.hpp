// The parts of a process's life in which OpenCL must be left alone: in a forked child, whose driver threads are gone,
// and during exit, when drivers free their state.
#pragma once

namespace eigen_cl::detail {

/// Why OpenCL may not be used now; null if it may.
const char* reason_opencl_is_gone();

/// While one lives, exit waits. Create it before asking reason_opencl_is_gone().
class DriverUse {
 public:
  DriverUse();
  DriverUse(const DriverUse&) = delete;
  DriverUse& operator=(const DriverUse&) = delete;
  ~DriverUse();
};

/// A deleter for what holds OpenCL objects.
template <class Holder>
void delete_unless_opencl_is_gone(Holder* holder) {
  if (reason_opencl_is_gone() == nullptr) delete holder;
}

/// Exit calls this once no other thread uses OpenCL, to let queued work end.
void call_before_drivers_end(void (*finish)());

/// Call when a driver may have set up more state. Exit handlers run in reverse order, and ours must precede its.
void watch_exit();

}  // namespace eigen_cl::detail
