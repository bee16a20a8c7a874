#include "base/lifetime.hpp"

#include <atomic>
#include <chrono>
#include <cstdlib>
#include <mutex>
#include <thread>

#include "base/platform.hpp"

namespace eigen_cl::detail {
namespace {

std::atomic<bool> forked{false};
std::atomic<bool> exiting{false};
std::atomic<int> uses{0};
std::atomic<void (*)()> last_call{nullptr};
thread_local int uses_on_this_thread = 0;

void wait_for_other_threads() {
  if (exiting.exchange(true)) return;
  // A signal handler may call exit() on a thread that the others are waiting for.
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(uses_on_this_thread > 0 ? 2 : 30);
  while (!forked && uses > uses_on_this_thread && std::chrono::steady_clock::now() < deadline) {
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
  if (void (*const finish)() = last_call; finish != nullptr && !forked && uses == 0) finish();
}

}  // namespace

const char* reason_opencl_is_gone() {
  if (forked) return "OpenCL does not survive a fork";
  return exiting ? "the program is exiting" : nullptr;
}

DriverUse::DriverUse() {
  static std::once_flag first_use;
  std::call_once(first_use, [] {
    call_around_fork(nullptr, nullptr, [] { forked = true; });
    watch_exit();
  });
  ++uses;
  ++uses_on_this_thread;
}

DriverUse::~DriverUse() {
  --uses_on_this_thread;
  --uses;
}

void call_before_drivers_end(void (*finish)()) { last_call = finish; }

void watch_exit() { std::atexit(wait_for_other_threads); }

}  // namespace eigen_cl::detail
