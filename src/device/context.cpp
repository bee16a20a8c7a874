#include "device/context.hpp"

#include <array>
#include <cstdint>
#include <utility>

#include "base/numbers.hpp"
#include "base/platform.hpp"
#include "device/boost_compute.hpp"

namespace eigen_cl::detail {
namespace {

// OpenCL aligns a buffer for its widest vector type.
constexpr Index buffer_alignment = 128;
constexpr std::size_t longest_build_log = 600;

template <class Handle, class Object>
Handle wrapped(Object object) {
  Handle result;
  result.native.reset(new typename Handle::Native{std::move(object)});
  return result;
}

Buffer make_buffer(const compute::context& context, Index bytes, cl_mem_flags flags, void* memory) {
  auto buffer = wrapped<Buffer>(
      checked("clCreateBuffer", [&] { return compute::buffer(context, as_size(bytes), flags, memory); }));
  buffer.bytes = bytes;
  buffer.alignment = buffer_alignment;
  while (reinterpret_cast<std::uintptr_t>(memory) % as_size(buffer.alignment) != 0) buffer.alignment /= 2;
  return buffer;
}

Program build(compute::program program, const std::string& options) {
  checked("clBuildProgram", [&] {
    try {
      keeping_signal_handlers([&] { program.build(options); });
    } catch (const compute::program_build_failure& failure) {
      throw Error(text(describe_failure("clBuildProgram", failure.error_code()), ": ",
                       trimmed(failure.build_log()).substr(0, longest_build_log)));
    }
  });
  return wrapped<Program>(std::move(program));
}

// Boost.Compute's rectangular transfers wait.
template <class Enqueue, class Memory>
Event enqueue_lines(const char* call, Enqueue enqueue, const Queue& queue, const Buffer& buffer, const Lines& lines,
                    Memory* memory) {
  using Triple = std::array<std::size_t, 3>;
  const Triple in_buffer{as_size(lines.offset % lines.pitch), as_size(lines.offset / lines.pitch), 0};
  const Triple on_host{};
  const Triple region{as_size(lines.length), as_size(lines.count), 1};
  const std::size_t pitch = as_size(lines.pitch);
  compute::event event;
  const cl_int status = enqueue(queue.native->queue.get(), buffer.native->buffer.get(), CL_FALSE, in_buffer.data(),
                                on_host.data(), region.data(), pitch, 0, pitch, 0, memory, 0, nullptr, &event.get());
  if (status != CL_SUCCESS) throw Error(describe_failure(call, status));
  return wrapped<Event>(std::move(event));
}

}  // namespace

void* Buffer::handle() const { return native->buffer.get(); }

void* Queue::handle() const { return native->queue.get(); }

bool Event::is_complete() const {
  const cl_int status = checked("clGetEventInfo", [&] { return native->event.status(); });
  if (status < 0) throw Error(describe_failure("a queued command", status));
  return status == CL_COMPLETE;
}

void Event::wait() const {
  checked("clWaitForEvents", [&] { native->event.wait(); });
}

Kernel Program::kernel(const std::string& name) const {
  Kernel result{std::make_shared<Kernel::Native>()};
  result.native->kernel = checked("clCreateKernel", [&] { return native->program.create_kernel(name); });
  result.max_group_size = static_cast<Index>(checked("clGetKernelWorkGroupInfo", [&] {
    const compute::device device = native->program.get_devices().at(0);
    return result.native->kernel.get_work_group_info<std::size_t>(device, CL_KERNEL_WORK_GROUP_SIZE);
  }));
  return result;
}

std::string Program::binary() const {
  const auto bytes = checked("clGetProgramInfo", [&] { return native->program.binary(); });
  return {bytes.begin(), bytes.end()};
}

KernelArgument::KernelArgument(const Buffer& buffer) : data_(&buffer.native->buffer.get()), bytes_(sizeof(cl_mem)) {}

Event Queue::write(const Buffer& to, const Lines& lines, const void* from) const {
  if (lines.count > 1)
    return enqueue_lines("clEnqueueWriteBufferRect", clEnqueueWriteBufferRect, *this, to, lines, from);
  return wrapped<Event>(checked("clEnqueueWriteBuffer", [&] {
    return native->queue.enqueue_write_buffer_async(to.native->buffer, as_size(lines.offset), as_size(lines.length),
                                                    from);
  }));
}

Event Queue::read(const Buffer& from, const Lines& lines, void* to) const {
  if (lines.count > 1) return enqueue_lines("clEnqueueReadBufferRect", clEnqueueReadBufferRect, *this, from, lines, to);
  return wrapped<Event>(checked("clEnqueueReadBuffer", [&] {
    return native->queue.enqueue_read_buffer_async(from.native->buffer, as_size(lines.offset), as_size(lines.length),
                                                   to);
  }));
}

void Queue::write_and_wait(const Buffer& to, const void* from, Index bytes) const {
  checked("clEnqueueWriteBuffer",
          [&] { native->queue.enqueue_write_buffer(to.native->buffer, 0, as_size(bytes), from); });
}

void Queue::read_and_wait(const Buffer& from, void* to, Index bytes) const {
  checked("clEnqueueReadBuffer",
          [&] { native->queue.enqueue_read_buffer(from.native->buffer, 0, as_size(bytes), to); });
}

void Queue::launch(const Kernel& kernel, Index groups, Index group_size,
                   std::initializer_list<KernelArgument> arguments) const {
  const std::lock_guard lock(kernel.native->arguments_in_use);
  checked("clSetKernelArg", [&] {
    std::size_t index = 0;
    for (const KernelArgument& argument : arguments) {
      kernel.native->kernel.set_arg(index++, argument.bytes_, argument.data_);
    }
  });
  // Boost.Compute always asks for an event here, which makes the launch slower.
  const std::size_t local = as_size(group_size);
  const std::size_t global = as_size(groups) * local;
  const cl_int status = clEnqueueNDRangeKernel(native->queue.get(), kernel.native->kernel.get(), 1, nullptr, &global,
                                               &local, 0, nullptr, nullptr);
  if (status != CL_SUCCESS) throw Error(describe_failure("clEnqueueNDRangeKernel", status));
}

Event Queue::flushed_marker() const {
  auto marker = wrapped<Event>(
      checked("clEnqueueMarkerWithWaitList", [&] { return native->queue.enqueue_marker(compute::wait_list()); }));
  flush();
  return marker;
}

std::shared_ptr<std::byte> Queue::map(const Buffer& buffer, Index bytes, MapFor use) const {
  const cl_map_flags flags = use == MapFor::reading ? CL_MAP_READ : CL_MAP_READ | CL_MAP_WRITE;
  void* const memory = checked("clEnqueueMapBuffer", [&] {
    return native->queue.enqueue_map_buffer(buffer.native->buffer, flags, 0, as_size(bytes));
  });
  return {static_cast<std::byte*>(memory), [queue = native, buffer](std::byte* mapped) {
            const cl_int status =
                clEnqueueUnmapMemObject(queue->queue.get(), buffer.native->buffer.get(), mapped, 0, nullptr, nullptr);
            if (status != CL_SUCCESS) queue->failed_unmap = status;
          }};
}

// Boost.Compute's flush() and finish() do not report errors in every version.
void Queue::flush() const {
  const cl_int status = clFlush(native->queue.get());
  if (status != CL_SUCCESS) throw Error(describe_failure("clFlush", status));
}

void Queue::finish() const {
  const cl_int status = clFinish(native->queue.get());
  if (status != CL_SUCCESS) throw Error(describe_failure("clFinish", status));
  if (const cl_int unmap = native->failed_unmap.exchange(CL_SUCCESS); unmap != CL_SUCCESS) {
    throw Error(describe_failure("clEnqueueUnmapMemObject", unmap));
  }
}

void Queue::finish_quietly() const noexcept { clFinish(native->queue.get()); }

Context::Context(const FoundDevice& device) : info_(device.info), native_(std::make_shared<Native>()) {
  keeping_signal_handlers(
      [&] { native_->context = checked("clCreateContext", [&] { return compute::context(device.native->device); }); });
  // PoCL miscounts the users of a kernel that runs on two queues with different global sizes, and aborts.
  if (info_.vendor == "pocl") native_->only_kernel_queue = make_queue().native->queue;
}

Queue Context::make_queue() const {
  return wrapped<Queue>(checked(
      "clCreateCommandQueue", [&] { return compute::command_queue(native_->context, native_->context.get_device()); }));
}

Queue Context::make_kernel_queue() const {
  return native_->only_kernel_queue.get() != nullptr ? wrapped<Queue>(native_->only_kernel_queue) : make_queue();
}

Buffer Context::allocate(Index bytes, Placement placement) const {
  const cl_mem_flags where = placement == Placement::host ? CL_MEM_ALLOC_HOST_PTR : 0;
  return make_buffer(native_->context, bytes, CL_MEM_READ_WRITE | where, nullptr);
}

Buffer Context::wrap(const void* memory, Index bytes) const {
  return make_buffer(native_->context, bytes, CL_MEM_READ_ONLY | CL_MEM_USE_HOST_PTR, const_cast<void*>(memory));
}

Program Context::build_source(const std::string& source, const std::string& options) const {
  const auto create = [&] { return compute::program::create_with_source(source, native_->context); };
  return build(checked("clCreateProgramWithSource", create), options);
}

Program Context::build_binary(const std::string& binary) const {
  const auto create = [&] {
    const auto* const bytes = reinterpret_cast<const unsigned char*>(binary.data());
    return compute::program::create_with_binary(bytes, binary.size(), native_->context);
  };
  return build(checked("clCreateProgramWithBinary", create), "");
}

}  // namespace eigen_cl::detail
