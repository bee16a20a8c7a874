#include "runtime/session.hpp"

#include "base/lifetime.hpp"
#include "base/text.hpp"
#include "runtime/settings.hpp"
#include "runtime/startup.hpp"

namespace eigen_cl::detail {
namespace {

constexpr int most_failures_in_a_row = 3;

}  // namespace

Session::Session(Options options, Counters& counters, const Session* before)
    : options_(std::move(options)), counters_(counters), router_(options_, cache_folder(options_)) {
  if (before == nullptr) return;
  inherited_ = before->started_ && before->kernels_ ? Device{before->kernels_, before->options_} : before->inherited_;
  if (!inherited_ || !would_choose(*inherited_)) return;
  router_.waive_start();
  if (inherited_->options.cache_dir == options_.cache_dir) kernels_ = inherited_->kernels;
}

bool Session::would_choose(const Device& device) const {
  // Only Mode::device takes a CPU-type device without being asked to.
  const bool is_cpu = device.kernels->context().info().kind == DeviceKind::cpu;
  return device.options.device == options_.device &&
         (!is_cpu || !options_.device.empty() || options_.mode == Mode::device);
}

std::string_view Session::obstacle(ScalarType scalar, bool may_throw) {
  if (options_.mode == Mode::cpu) return "the mode is cpu";
  if (const char* const reason = reason_opencl_is_gone()) return reason;
  if (!started_) {
    const DriverUse use;
    if (const char* const reason = reason_opencl_is_gone()) return reason;
    const std::lock_guard lock(starting_);
    if (!started_) start();
  }
  if (!store_) {
    fail_in_device_mode(why_no_engine_, may_throw);
    return why_no_engine_;
  }
  if (needs_fp64(scalar) && !engine_->device().has_fp64) return "the device has no double precision";
  return failures_in_a_row_ >= most_failures_in_a_row ? "the device keeps failing" : "";
}

void Session::start() {
  try {
    if (!kernels_) kernels_ = start_device(options_);
    engine_ = std::make_shared<Engine>(kernels_, load_kernel_table(kernels_->context().info(), options_), options_);
    store_ = make_device_store(engine_, counters_);
  } catch (const NoDevice& error) {
    why_no_engine_ = error.what();
    if (!options_.device.empty() && options_.mode != Mode::device) {
      report(text(why_no_engine_, "; products run on the CPU"));
    }
  } catch (const std::exception& error) {
    why_no_engine_ = note_failure(error.what());
  }
  watch_exit();
  started_ = true;
}

bool Session::warm_up(ScalarType scalar) {
  if (options_.mode == Mode::cpu) return false;
  const DriverUse use;
  if (!obstacle(scalar).empty()) return false;
  std::call_once(measured_, [&] {
    try {
      if (uses_cost_model()) router_.measure_device(*engine_);
    } catch (const std::exception& error) {
      note_failure(error.what());
    }
    router_.waive_start();
    kernels_->watch_new_programs();
  });
  return true;
}

void Session::fail_in_device_mode(std::string_view cause, bool may_throw) {
  if (options_.mode != Mode::device) return;
  if (may_throw) throw Error(text("eigen_cl: ", cause));
  report_takeover(cause);
}

void Session::report_takeover(std::string_view cause) {
  if (!failure_reported_.exchange(true)) report(text(cause, "; the CPU takes over"));
}

std::string Session::note_failure(std::string_view cause) {
  std::string message = kernels_ ? text(cause, " on ", kernels_->context().info().name) : std::string(cause);
  ++counters_.device_failures;
  if (options_.mode != Mode::device) {
    ++failures_in_a_row_;
    report_takeover(message);
  }
  return message;
}

}  // namespace eigen_cl::detail
