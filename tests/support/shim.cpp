#include "support/shim.hpp"

#include <CL/cl.h>
#include <CL/cl_ext.h>
#include <dlfcn.h>

#include <array>
#include <cstring>
#include <string>
#include <tuple>
#include <type_traits>

namespace eigen_cl::test {

Shim shim;

namespace {

char broken_platform;

bool fails(const char* function) {
  const long call = ++shim.calls;
  if (call < shim.first_failing_call || call > shim.last_failing_call) return false;
  shim.failed_function = function;
  return true;
}

template <class Function>
Function* next(const char* name) {
  return reinterpret_cast<Function*>(dlsym(RTLD_NEXT, name));
}

/// Calls the loader, unless it is this call's turn to fail.
template <class Function, class... Arguments>
auto forward(const char* name, Arguments... arguments) {
  using Result = std::invoke_result_t<Function, Arguments...>;
  if (!fails(name)) return next<Function>(name)(arguments...);
  if constexpr (std::is_pointer_v<Result>) {
    *std::get<sizeof...(Arguments) - 1>(std::tuple(arguments...)) = CL_OUT_OF_RESOURCES;
    return Result(nullptr);
  } else {
    return Result(CL_OUT_OF_RESOURCES);
  }
}

template <class Handle>
Handle counted(Handle handle) {
  if (handle != nullptr) ++shim.live_handles;
  return handle;
}

cl_int counting_event(cl_int status, const cl_event* event) {
  if (status == CL_SUCCESS && event != nullptr) ++shim.live_handles;
  return status;
}

void disguise(cl_device_info query, void* value, std::size_t size) {
  const auto set = [&](auto replacement) { std::memcpy(value, &replacement, sizeof replacement); };
  if (query == CL_DEVICE_TYPE && shim.is_gpu) set(cl_device_type{CL_DEVICE_TYPE_GPU});
  if (query == CL_DEVICE_TYPE && shim.is_cpu) set(cl_device_type{CL_DEVICE_TYPE_CPU});
  if (query == CL_DRIVER_VERSION && shim.has_other_driver) set('X');
  if (query == CL_DEVICE_MAX_WORK_GROUP_SIZE && shim.has_small_limits) set(std::size_t{32});
  if (query == CL_DEVICE_MAX_WORK_ITEM_SIZES && shim.has_small_limits) set(std::array<std::size_t, 3>{1024, 1, 1});
  if (query == CL_DEVICE_LOCAL_MEM_SIZE && shim.has_small_limits) set(cl_ulong{16384});
  if (query == CL_DEVICE_EXTENSIONS && shim.lacks_fp64) {
    if (void* const found = memmem(value, size, "cl_khr_fp64", 11)) *static_cast<char*>(found) = 'x';
  }
}

}  // namespace
}  // namespace eigen_cl::test

using eigen_cl::test::counted;
using eigen_cl::test::counting_event;
using eigen_cl::test::shim;

#define FORWARD(function, ...) eigen_cl::test::forward<decltype(function)>(#function, __VA_ARGS__)
#define NEXT(function) eigen_cl::test::next<decltype(function)>(#function)
#define COUNT_REFERENCES(Name, Handle)                                                   \
  cl_int clRetain##Name(Handle handle) { return NEXT(clRetain##Name)(counted(handle)); } \
  cl_int clRelease##Name(Handle handle) {                                                \
    --shim.live_handles;                                                                 \
    return NEXT(clRelease##Name)(handle);                                                \
  }

// OpenCL fixes these names.
// NOLINTBEGIN(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)
extern "C" {

COUNT_REFERENCES(MemObject, cl_mem)
COUNT_REFERENCES(Event, cl_event)
COUNT_REFERENCES(Kernel, cl_kernel)
COUNT_REFERENCES(CommandQueue, cl_command_queue)

cl_int clGetPlatformIDs(cl_uint room, cl_platform_id* platforms, cl_uint* count) {
  if (shim.has_no_platform) return CL_PLATFORM_NOT_FOUND_KHR;
  if (!shim.has_broken_platform) return FORWARD(clGetPlatformIDs, room, platforms, count);
  if (platforms != nullptr) *platforms++ = reinterpret_cast<cl_platform_id>(&eigen_cl::test::broken_platform);
  const cl_int status = FORWARD(clGetPlatformIDs, platforms != nullptr ? room - 1 : 0, platforms, count);
  if (count != nullptr) ++*count;
  return status;
}

cl_int clGetPlatformInfo(cl_platform_id platform, cl_platform_info query, size_t size, void* value, size_t* used) {
  if (static_cast<void*>(platform) == &eigen_cl::test::broken_platform) return CL_INVALID_PLATFORM;
  return FORWARD(clGetPlatformInfo, platform, query, size, value, used);
}

cl_int clGetDeviceIDs(cl_platform_id platform, cl_device_type type, cl_uint room, cl_device_id* devices,
                      cl_uint* count) {
  return shim.has_no_device ? CL_DEVICE_NOT_FOUND : FORWARD(clGetDeviceIDs, platform, type, room, devices, count);
}

cl_int clGetDeviceInfo(cl_device_id device, cl_device_info query, size_t size, void* value, size_t* used) {
  const cl_int status = FORWARD(clGetDeviceInfo, device, query, size, value, used);
  if (status == CL_SUCCESS && value != nullptr) eigen_cl::test::disguise(query, value, size);
  return status;
}

cl_context clCreateContext(const cl_context_properties* properties, cl_uint count, const cl_device_id* devices,
                           void (*notify)(const char*, const void*, size_t, void*), void* data, cl_int* status) {
  return FORWARD(clCreateContext, properties, count, devices, notify, data, status);
}

cl_command_queue clCreateCommandQueue(cl_context context, cl_device_id device, cl_command_queue_properties properties,
                                      cl_int* status) {
  return counted(FORWARD(clCreateCommandQueue, context, device, properties, status));
}

cl_mem clCreateBuffer(cl_context context, cl_mem_flags flags, size_t bytes, void* memory, cl_int* status) {
  if (memory == nullptr && static_cast<long>(bytes) > shim.largest_allocation)
    shim.largest_allocation = static_cast<long>(bytes);
  return counted(FORWARD(clCreateBuffer, context, flags, bytes, memory, status));
}

cl_program clCreateProgramWithSource(cl_context context, cl_uint count, const char** sources, const size_t* sizes,
                                     cl_int* status) {
  ++shim.source_builds;
  return FORWARD(clCreateProgramWithSource, context, count, sources, sizes, status);
}

cl_int clBuildProgram(cl_program program, cl_uint count, const cl_device_id* devices, const char* options,
                      void (*notify)(cl_program, void*), void* data) {
  if (shim.during_build != nullptr) shim.during_build();
  return FORWARD(clBuildProgram, program, count, devices, options, notify, data);
}

cl_kernel clCreateKernel(cl_program program, const char* name, cl_int* status) {
  return counted(FORWARD(clCreateKernel, program, name, status));
}

cl_int clSetKernelArg(cl_kernel kernel, cl_uint index, size_t size, const void* value) {
  return FORWARD(clSetKernelArg, kernel, index, size, value);
}

cl_int clEnqueueNDRangeKernel(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions, const size_t* offset,
                              const size_t* global, const size_t* local, cl_uint waits, const cl_event* events,
                              cl_event* event) {
  if (shim.during_launch != nullptr) shim.during_launch();
  if (shim.has_small_limits && *local > 32) return CL_INVALID_WORK_GROUP_SIZE;
  return counting_event(
      FORWARD(clEnqueueNDRangeKernel, queue, kernel, dimensions, offset, global, local, waits, events, event), event);
}

cl_int clEnqueueWriteBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocks, size_t offset, size_t bytes,
                            const void* from, cl_uint waits, const cl_event* events, cl_event* event) {
  return counting_event(FORWARD(clEnqueueWriteBuffer, queue, buffer, blocks, offset, bytes, from, waits, events, event),
                        event);
}

cl_int clEnqueueReadBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocks, size_t offset, size_t bytes, void* to,
                           cl_uint waits, const cl_event* events, cl_event* event) {
  const cl_int status = counting_event(
      FORWARD(clEnqueueReadBuffer, queue, buffer, blocks, offset, bytes, to, waits, events, event), event);
  if (blocks == CL_TRUE && shim.spoils_blocking_reads) std::memset(to, 0, bytes / 2);
  return status;
}

cl_int clEnqueueWriteBufferRect(cl_command_queue queue, cl_mem buffer, cl_bool blocks, const size_t* origin,
                                const size_t* host_origin, const size_t* region, size_t pitch, size_t slice,
                                size_t host_pitch, size_t host_slice, const void* from, cl_uint waits,
                                const cl_event* events, cl_event* event) {
  return counting_event(FORWARD(clEnqueueWriteBufferRect, queue, buffer, blocks, origin, host_origin, region, pitch,
                                slice, host_pitch, host_slice, from, waits, events, event),
                        event);
}

cl_int clEnqueueReadBufferRect(cl_command_queue queue, cl_mem buffer, cl_bool blocks, const size_t* origin,
                               const size_t* host_origin, const size_t* region, size_t pitch, size_t slice,
                               size_t host_pitch, size_t host_slice, void* to, cl_uint waits, const cl_event* events,
                               cl_event* event) {
  return counting_event(FORWARD(clEnqueueReadBufferRect, queue, buffer, blocks, origin, host_origin, region, pitch,
                                slice, host_pitch, host_slice, to, waits, events, event),
                        event);
}

void* clEnqueueMapBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocks, cl_map_flags flags, size_t offset,
                         size_t bytes, cl_uint waits, const cl_event* events, cl_event* event, cl_int* status) {
  void* const memory =
      FORWARD(clEnqueueMapBuffer, queue, buffer, blocks, flags, offset, bytes, waits, events, event, status);
  counting_event(*status, event);
  return memory;
}

cl_int clEnqueueUnmapMemObject(cl_command_queue queue, cl_mem buffer, void* memory, cl_uint waits,
                               const cl_event* events, cl_event* event) {
  return counting_event(FORWARD(clEnqueueUnmapMemObject, queue, buffer, memory, waits, events, event), event);
}

cl_int clEnqueueMarkerWithWaitList(cl_command_queue queue, cl_uint waits, const cl_event* events, cl_event* event) {
  return counting_event(FORWARD(clEnqueueMarkerWithWaitList, queue, waits, events, event), event);
}

// Only a command that has ended counts as a call, so that polling does not shift the count. It fails as a kernel does.
cl_int clGetEventInfo(cl_event event, cl_event_info query, size_t size, void* value, size_t* used) {
  const cl_int status = NEXT(clGetEventInfo)(event, query, size, value, used);
  auto* const state = static_cast<cl_int*>(value);
  const bool has_ended = query == CL_EVENT_COMMAND_EXECUTION_STATUS && state != nullptr && *state == CL_COMPLETE;
  if (has_ended && eigen_cl::test::fails("a queued command")) *state = CL_OUT_OF_RESOURCES;
  return status;
}

cl_int clWaitForEvents(cl_uint count, const cl_event* events) { return FORWARD(clWaitForEvents, count, events); }

cl_int clFlush(cl_command_queue queue) { return FORWARD(clFlush, queue); }

// A device that reports a failure has stopped working on the queue.
cl_int clFinish(cl_command_queue queue) {
  NEXT(clFinish)(queue);
  return FORWARD(clFinish, queue);
}
}
// NOLINTEND(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)
