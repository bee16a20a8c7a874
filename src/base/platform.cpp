#include "base/platform.hpp"

#include <dlfcn.h>
#include <link.h>
#include <pthread.h>
#include <sched.h>
#include <sys/mman.h>
#include <unistd.h>
#if defined(__SSE2__)
#include <emmintrin.h>
#endif

#include <algorithm>
#include <array>
#include <cfenv>
#include <csignal>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <memory>
#include <thread>
#include <vector>

#include "base/text.hpp"

namespace eigen_cl::detail {
namespace {

/// In the order of loading.
std::vector<std::string> loaded_objects() {
  std::vector<std::string> names;
  const auto add = [](dl_phdr_info* object, std::size_t /*size*/, void* list) {
    static_cast<std::vector<std::string>*>(list)->emplace_back(object->dlpi_name);
    return 0;
  };
  dl_iterate_phdr(add, &names);
  return names;
}

/// The loader's own string for the name of the object that holds the code, or null. dladdr() would also search all of
/// the object's symbols.
const char* object_of(const void* code) {
  struct Search {
    std::uintptr_t address;
    const char* name;
  } search{reinterpret_cast<std::uintptr_t>(code), nullptr};
  const auto look = [](dl_phdr_info* object, std::size_t /*size*/, void* data) {
    Search& wanted = *static_cast<Search*>(data);
    const auto holds = [&](const auto& segment) {
      return segment.p_type == PT_LOAD && wanted.address - object->dlpi_addr - segment.p_vaddr < segment.p_memsz;
    };
    if (std::none_of(object->dlpi_phdr, object->dlpi_phdr + object->dlpi_phnum, holds)) return 0;
    wanted.name = object->dlpi_name;
    return 1;
  };
  dl_iterate_phdr(look, &search);
  return search.name;
}

/// Whether the code was loaded after the first call, which precedes the drivers.
bool came_with_a_driver(const void* code) {
  static const auto* const programs_own = new std::vector<std::string>(loaded_objects());
  const char* const object = object_of(code);
  return object != nullptr && !std::ranges::contains(*programs_own, object);
}

class SavedSignalHandlers {
 public:
  SavedSignalHandlers() {
    came_with_a_driver(nullptr);
    for (std::size_t signal = 1; signal < saved_.size(); ++signal) {
      sigaction(static_cast<int>(signal), nullptr, &saved_[signal]);
    }
  }
  SavedSignalHandlers(const SavedSignalHandlers&) = delete;
  SavedSignalHandlers& operator=(const SavedSignalHandlers&) = delete;
  ~SavedSignalHandlers() {
    for (std::size_t signal = 1; signal < saved_.size(); ++signal) {
      struct sigaction now{};
      sigaction(static_cast<int>(signal), nullptr, &now);
      // Another thread may have set a handler of the program's own meanwhile.
      if (now.sa_handler != saved_[signal].sa_handler &&
          came_with_a_driver(reinterpret_cast<const void*>(now.sa_handler))) {
        sigaction(static_cast<int>(signal), &saved_[signal], nullptr);
      }
    }
  }

 private:
  std::array<struct sigaction, 32> saved_{};  // the standard signals; drivers may need real-time ones
};

template <class Function>
Function* loaded_function(const char* name) {
  return reinterpret_cast<Function*>(dlsym(RTLD_DEFAULT, name));
}

// OMP_PROC_BIND pins even the main thread to one place, although the program may use them all.
void add_openmp_places(cpu_set_t& processors) {
  auto* const count_places = loaded_function<int()>("omp_get_num_places");
  auto* const count_members = loaded_function<int(int)>("omp_get_place_num_procs");
  auto* const list_members = loaded_function<void(int, int*)>("omp_get_place_proc_ids");
  if (count_places == nullptr || count_members == nullptr || list_members == nullptr) return;
  for (int place = 0; place < count_places(); ++place) {
    std::vector<int> members(static_cast<std::size_t>(count_members(place)));
    list_members(place, members.data());
    for (const int member : members) CPU_SET(static_cast<std::size_t>(member), &processors);
  }
}

std::optional<cpu_set_t> own_processors() {
  cpu_set_t processors;
  return sched_getaffinity(0, sizeof processors, &processors) == 0 ? std::optional(processors) : std::nullopt;
}

void while_pinned(const cpu_set_t& own, const cpu_set_t& processors, const std::function<void()>& work) {
  const auto pin = [](const cpu_set_t* set) { sched_setaffinity(0, sizeof *set, set); };
  const std::unique_ptr<const cpu_set_t, decltype(pin)> pin_again(&own, pin);
  pin(&processors);
  work();
}

}  // namespace

std::optional<std::string> environment_variable(const char* name) {
  const char* const value = std::getenv(name);
  if (value == nullptr || trimmed(value).empty()) return std::nullopt;
  return trimmed(value);
}

bool has_environment_variable(const char* name) { return std::getenv(name) != nullptr; }

unsigned usable_processors() {
  std::optional<cpu_set_t> processors = own_processors();
  if (!processors) return std::max(1U, std::thread::hardware_concurrency());
  add_openmp_places(*processors);
  return static_cast<unsigned>(CPU_COUNT(&*processors));
}

void on_usable_processors(const std::function<void()>& start_threads) {
  const std::optional<cpu_set_t> own = own_processors();
  if (!own) return start_threads();
  cpu_set_t all = *own;
  add_openmp_places(all);
  while_pinned(*own, all, start_threads);
}

unsigned permitted_processors() {
  const std::optional<cpu_set_t> own = own_processors();
  if (!own) return usable_processors();
  cpu_set_t all;
  std::memset(&all, 0xff, sizeof all);  // the system leaves out those that it forbids
  unsigned count = 1;
  while_pinned(*own, all, [&] { count = usable_processors(); });
  return count;
}

std::string processor_name() {
  std::ifstream processors("/proc/cpuinfo");
  for (std::string line; std::getline(processors, line) && !line.empty();) {
    if (line.starts_with("model name") || line.starts_with("CPU part")) return trimmed(line.substr(line.find(':') + 1));
  }
  return {};
}

std::filesystem::path user_cache_folder() {
  if (const auto folder = environment_variable("XDG_CACHE_HOME")) return *folder;
  if (const auto home = environment_variable("HOME")) return std::filesystem::path(*home) / ".cache";
  return {};
}

bool nvidia_library_is_installed() { return dlopen("libnvidia-opencl.so.1", RTLD_LAZY | RTLD_LOCAL) != nullptr; }

void* next_linked_routine(const char* name) {
  void* const routine = dlsym(RTLD_NEXT, name);
  const char* const home = object_of(routine);
  // A handle that stays open keeps the library when the plugin that brought it is unloaded.
  if (home != nullptr && dlopen(home, RTLD_LAZY | RTLD_NOLOAD) != nullptr) return routine;
  dlerror();  // the error is not the program's
  return nullptr;
}

void* other_loaded_routine(const char* name, const char* last_resort) {
  if (void* const linked = next_linked_routine(name)) return linked;
  const char* const own = object_of(reinterpret_cast<const void*>(&other_loaded_routine));
  const void* const before_us = dlsym(RTLD_DEFAULT, name);  // may be a wrapper that calls ours
  for (const std::string& library : loaded_objects()) {
    void* const handle = dlopen(library.c_str(), RTLD_LAZY | RTLD_NOLOAD);
    if (handle == nullptr) continue;
    void* const routine = dlsym(handle, name);
    const char* const home = object_of(routine);
    // The handle keeps the library loaded.
    if (routine != before_us && home != nullptr && home != own && library == home) return routine;
    dlclose(handle);
  }
  void* const handle = dlopen(last_resort, RTLD_LAZY | RTLD_LOCAL);  // linkers drop a library that ours covers
  void* const routine = handle == nullptr ? nullptr : dlsym(handle, name);
  return object_of(routine) == own ? nullptr : routine;
}

std::filesystem::path library_of(const void* code) {
  const char* const object = object_of(code);
  std::error_code ignored;
  return object == nullptr ? std::filesystem::path() : std::filesystem::canonical(object, ignored);
}

bool request_huge_pages_if_untouched(void* start, std::size_t bytes) {
  if (std::align(huge_page_bytes, huge_page_bytes, start, bytes) == nullptr) return false;
  unsigned char resident = 0;
  if (mincore(start, 1, &resident) != 0 || (resident & 1U) != 0) return false;
  return madvise(start, bytes / huge_page_bytes * huge_page_bytes, MADV_HUGEPAGE) == 0;
}

#if defined(__SSE2__)

void copy_streaming(void* to, const void* from, std::size_t bytes) {
  constexpr std::size_t line = 64;
  auto* const target = static_cast<std::byte*>(to);
  const auto* const source = static_cast<const std::byte*>(from);
  std::size_t done = std::min(bytes, (line - reinterpret_cast<std::uintptr_t>(to) % line) % line);
  std::memcpy(target, source, done);
  for (; done + line <= bytes; done += line) {
    for (std::size_t part = done; part < done + line; part += sizeof(__m128i)) {
      _mm_stream_si128(reinterpret_cast<__m128i*>(target + part),
                       _mm_loadu_si128(reinterpret_cast<const __m128i*>(source + part)));
    }
  }
  std::memcpy(target + done, source + done, bytes - done);
}

void end_streaming() { _mm_sfence(); }

#else

void copy_streaming(void* to, const void* from, std::size_t bytes) { std::memcpy(to, from, bytes); }
void end_streaming() {}

#endif

void keeping_signal_handlers(const std::function<void()>& start_driver) {
  const SavedSignalHandlers saved;
  // The driver's threads would inherit the program's floating-point traps, and kernels multiply padding by Inf.
  std::fenv_t environment;
  std::feholdexcept(&environment);
  const std::unique_ptr<const std::fenv_t, int (*)(const std::fenv_t*)> restore(&environment, std::fesetenv);
  start_driver();
}

void call_around_fork(void (*before)(), void (*in_parent)(), void (*in_child)()) {
  pthread_atfork(before, in_parent, in_child);
}

}  // namespace eigen_cl::detail
