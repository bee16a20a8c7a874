// Every call that is specific to an operating system or a processor.
#pragma once

#include <cstddef>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>

namespace eigen_cl::detail {

/// Nothing if the variable is unset or blank.
std::optional<std::string> environment_variable(const char* name);

/// Allocates nothing.
bool has_environment_variable(const char* name);

/// The processors that this thread, or the program's OpenMP threads, may run on.
unsigned usable_processors();

/// The processors that the system would let this process use, wherever a launcher has bound it.
unsigned permitted_processors();

/// Threads that `start_threads` starts may run on all usable processors.
void on_usable_processors(const std::function<void()>& start_threads);

/// Empty where it cannot be told.
std::string processor_name();

/// Empty if the user has none.
std::filesystem::path user_cache_folder();

/// Whether NVIDIA's OpenCL library is installed, whether or not it is registered with the loader.
bool nvidia_library_is_installed();

/// The routine that the program would be bound to if the library with this code lacked it. Null if there is none.
/// Its library stays loaded.
void* next_linked_routine(const char* name);

/// The same, but from libraries that came with plugins too, and failing those from the named one.
void* other_loaded_routine(const char* name, const char* last_resort);

/// The file that holds the code, with links resolved. Empty if there is none.
std::filesystem::path library_of(const void* code);

constexpr std::size_t huge_page_bytes = std::size_t{2} << 20;

/// If the memory has never been touched, asks for huge pages to back it and returns true.
bool request_huge_pages_if_untouched(void* start, std::size_t bytes);

/// Copies without filling the cache with the destination. end_streaming() publishes such copies to other threads.
void copy_streaming(void* to, const void* from, std::size_t bytes);
void end_streaming();

/// Runs `start_driver` without floating-point traps, and then puts back the signal handlers that it replaced.
void keeping_signal_handlers(const std::function<void()>& start_driver);

/// Any of the callbacks may be null.
void call_around_fork(void (*before)(), void (*in_parent)(), void (*in_child)());

}  // namespace eigen_cl::detail
