// OpenCL's objects as shared handles that keep Boost.Compute out of the other layers. Every failure throws Error.
#pragma once

#include <cstddef>
#include <initializer_list>
#include <memory>
#include <string>

#include "device/discovery.hpp"

namespace eigen_cl::detail {

struct Buffer {
  struct Native;
  std::shared_ptr<Native> native;
  Index bytes = 0;
  Index alignment = 0;  // of its first byte

  /// The cl_mem.
  [[nodiscard]] void* handle() const;
};

struct Event {
  struct Native;
  std::shared_ptr<Native> native;

  /// Does not wait. Throws if the command failed.
  [[nodiscard]] bool is_complete() const;
  /// Throws if the command failed.
  void wait() const;
};

/// Threads may share one.
struct Kernel {
  struct Native;
  std::shared_ptr<Native> native;
  Index max_group_size = 0;
};

struct Program {
  struct Native;
  std::shared_ptr<Native> native;

  [[nodiscard]] Kernel kernel(const std::string& name) const;
  [[nodiscard]] std::string binary() const;
};

class KernelArgument {
 public:
  KernelArgument(const Buffer& buffer);  // NOLINT(google-explicit-constructor): made for braced lists
  KernelArgument(const void* data, std::size_t bytes) : data_(data), bytes_(bytes) {}

 private:
  friend struct Queue;
  const void* data_;
  std::size_t bytes_;
};

/// Equal stretches of memory, in bytes, that are as far apart on the host as in the buffer.
struct Lines {
  Index offset = 0;  // in the buffer
  Index length = 0;
  Index count = 1;
  Index pitch = 0;
};

enum class MapFor { reading, staging };

/// Runs commands in order. Unless it says otherwise a call does not wait; flush() hands commands to the device.
struct Queue {
  struct Native;
  std::shared_ptr<Native> native;

  /// The cl_command_queue.
  [[nodiscard]] void* handle() const;

  Event write(const Buffer& to, const Lines& lines, const void* from) const;
  Event read(const Buffer& from, const Lines& lines, void* to) const;
  void write_and_wait(const Buffer& to, const void* from, Index bytes) const;
  void read_and_wait(const Buffer& from, void* to, Index bytes) const;
  void launch(const Kernel& kernel, Index groups, Index group_size,
              std::initializer_list<KernelArgument> arguments) const;
  /// Completes when all earlier commands have.
  [[nodiscard]] Event flushed_marker() const;
  /// Waits. The memory is unmapped when the pointer is dropped.
  [[nodiscard]] std::shared_ptr<std::byte> map(const Buffer& buffer, Index bytes, MapFor use) const;
  void flush() const;
  /// Waits for all commands.
  void finish() const;
  /// For cleaning up after a failure: commands may still be using memory that is about to be freed.
  void finish_quietly() const noexcept;
};

enum class Placement { device, host };

class Context {
 public:
  struct Native;
  explicit Context(const FoundDevice& device);

  [[nodiscard]] const DeviceInfo& info() const { return info_; }
  /// For transfers.
  [[nodiscard]] Queue make_queue() const;
  /// On some devices, all of these are one queue.
  [[nodiscard]] Queue make_kernel_queue() const;
  [[nodiscard]] Buffer allocate(Index bytes, Placement placement) const;
  /// A read-only buffer over the caller's memory.
  [[nodiscard]] Buffer wrap(const void* memory, Index bytes) const;
  [[nodiscard]] Program build_source(const std::string& source, const std::string& options) const;
  [[nodiscard]] Program build_binary(const std::string& binary) const;

 private:
  DeviceInfo info_;
  std::shared_ptr<Native> native_;
};

}  // namespace eigen_cl::detail
