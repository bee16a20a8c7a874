#include "runtime/session.hpp"

#include <iomanip>

#include "base/stopwatch.hpp"
#include "base/text.hpp"
#include "runtime/lifetime.hpp"
#include "runtime/startup.hpp"

namespace eigen_cl::detail {
namespace {

constexpr std::uint64_t default_threshold = std::uint64_t{512} * 512 * 512;
constexpr int most_failures_in_a_row = 3;

}  // namespace

Session::Session(Options options, Counters& counters, Session* before) : options_(std::move(options)), counters_(counters) {
  if (before == nullptr || !before->started_) return;
  const Options& old = before->options_;
  if (old.device == options_.device && old.mode == options_.mode && old.cache_dir == options_.cache_dir) kernels_ = before->kernels_;
}

double Session::threshold() const {
  return options_.mode == Mode::device ? 0 : static_cast<double>(options_.threshold.value_or(default_threshold));
}

double Session::smallest_considered() const {
  if (options_.log) return 0;
  return options_.mode == Mode::cpu ? std::numeric_limits<double>::infinity() : threshold();
}

const char* Session::refusal(ScalarType scalar, const Shape& shape) {
  if (options_.mode == Mode::cpu) return "the mode is cpu";
  if (shape.multiply_adds() == 0) return "it is empty";
  if (shape.multiply_adds() < threshold()) return "it is below the threshold";
  if (const char* const reason = reason_opencl_is_gone()) return reason;
  const Engine* const started = engine();
  if (started == nullptr) return started_ ? why_no_engine_.c_str() : reason_opencl_is_gone();
  if (needs_fp64(scalar) && !started->device().has_fp64) return "the device has no double precision";
  if (failures_in_a_row_ >= most_failures_in_a_row) return "the device keeps failing";
  return nullptr;
}

Engine* Session::engine() {
  if (options_.mode == Mode::cpu || reason_opencl_is_gone() != nullptr) return nullptr;
  if (!started_) {
    const DriverUse use;
    if (reason_opencl_is_gone() != nullptr) return nullptr;
    const std::lock_guard lock(starting_);
    if (!started_) start();
  }
  if (!engine_ && options_.mode == Mode::device) throw Error(text("eigen_cl: ", why_no_engine_));
  return engine_.get();
}

void Session::start() {
  try {
    if (!kernels_) kernels_ = start_device(options_);
    engine_ = std::make_unique<Engine>(kernels_, load_kernel_table(kernels_->context().info(), options_), options_);
  } catch (const NoDevice& error) {
    why_no_engine_ = error.what();
    if (!options_.device.empty() && options_.mode != Mode::device) report(text(why_no_engine_, "; products run on the CPU"));
  } catch (const std::exception& error) {
    why_no_engine_ = error.what();
    note_failure(why_no_engine_);
  }
  watch_exit();
  started_ = true;
}

void Session::note_failure(const std::string& message) {
  ++counters_.device_failures;
  if (options_.mode == Mode::device) return;
  ++failures_in_a_row_;
  if (!failure_reported_.exchange(true)) report(text(message, "; the CPU takes over"));
}

void Session::run(const HostProduct& product, CpuMultiply recover) {
  const Stopwatch stopwatch;
  Progress progress;
  std::string how;
  bool ran = false;
  // The options or the process may have changed since the product was accepted.
  if (const DriverUse use; const char* const reason = refusal(product.scalar, product.shape())) {
    how = reason;
  } else {
    const std::size_t programs = kernels_->size();
    try {
      how = engine_->run(product, progress);
      ran = true;
      failures_in_a_row_ = 0;
      ++counters_.device_products;
    } catch (const std::exception& error) {
      how = text(error.what(), " on ", engine_->device().name);
      note_failure(how);
    }
    if (kernels_->size() != programs) watch_exit();
    counters_.bytes_uploaded += as_size(progress.bytes_uploaded);
    counters_.bytes_downloaded += as_size(progress.bytes_downloaded);
    if (!ran && options_.mode == Mode::device) throw Error(text("eigen_cl: ", how));
  }
  if (!ran) {
    for (const HostProduct& part : progress.unfinished.value_or(std::vector{product})) recover(part);
  }
  log(ran, product.scalar, product.shape(), how, stopwatch.seconds());
}

void Session::log(bool on_device, ScalarType scalar, const Shape& shape, std::string_view reason, double seconds) const {
  if (!options_.log) return;
  report(text(on_device ? "device " : "cpu ", info(scalar).name, ' ', shape, " (", reason, ") ", std::fixed,
              std::setprecision(3), seconds * 1e3, " ms"));
}

}  // namespace eigen_cl::detail
