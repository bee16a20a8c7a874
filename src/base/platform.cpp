#include "base/platform.hpp"

#include <dlfcn.h>
#include <pthread.h>
#include <sched.h>
#include <sys/mman.h>
#include <unistd.h>
#if defined(__SSE2__)
#include <emmintrin.h>
#endif

#include <algorithm>
#include <array>
#include <csignal>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <memory>
#include <thread>

#include "base/text.hpp"

namespace eigen_cl::detail {
namespace {

class SavedSignalHandlers {
 public:
  SavedSignalHandlers() {
    for (std::size_t signal = 1; signal < saved_.size(); ++signal) {
      sigaction(static_cast<int>(signal), nullptr, &saved_[signal]);
    }
  }
  SavedSignalHandlers(const SavedSignalHandlers&) = delete;
  SavedSignalHandlers& operator=(const SavedSignalHandlers&) = delete;
  ~SavedSignalHandlers() {
    for (std::size_t signal = 1; signal < saved_.size(); ++signal) {
      sigaction(static_cast<int>(signal), &saved_[signal], nullptr);
    }
  }

 private:
  std::array<struct sigaction, 32> saved_{};  // the standard signals; drivers may need real-time ones
};

}  // namespace

std::optional<std::string> environment_variable(const char* name) {
  const char* const value = std::getenv(name);
  if (value == nullptr || trimmed(value).empty()) return std::nullopt;
  return trimmed(value);
}

unsigned usable_processors() {
  cpu_set_t processors;
  if (sched_getaffinity(0, sizeof processors, &processors) == 0) return static_cast<unsigned>(CPU_COUNT(&processors));
  return std::max(1U, std::thread::hardware_concurrency());
}

std::string processor_name() {
  std::ifstream processors("/proc/cpuinfo");
  for (std::string line; std::getline(processors, line) && !line.empty();) {
    if (line.rfind("model name", 0) == 0 || line.rfind("CPU part", 0) == 0)
      return trimmed(line.substr(line.find(':') + 1));
  }
  return {};
}

std::filesystem::path user_cache_folder() {
  if (const auto folder = environment_variable("XDG_CACHE_HOME")) return *folder;
  if (const auto home = environment_variable("HOME")) return std::filesystem::path(*home) / ".cache";
  return {};
}

bool nvidia_library_is_installed() { return dlopen("libnvidia-opencl.so.1", RTLD_LAZY | RTLD_LOCAL) != nullptr; }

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
  start_driver();
}

void call_around_fork(void (*before)(), void (*in_parent)(), void (*in_child)()) {
  pthread_atfork(before, in_parent, in_child);
}

}  // namespace eigen_cl::detail
