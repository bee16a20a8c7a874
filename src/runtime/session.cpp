#include "runtime/session.hpp"

#include <iomanip>

#include "base/lifetime.hpp"
#include "base/stopwatch.hpp"
#include "base/text.hpp"
#include "runtime/settings.hpp"
#include "runtime/startup.hpp"

namespace eigen_cl::detail {
namespace {

constexpr int most_failures_in_a_row = 3;

std::string milliseconds(double seconds) { return text(std::fixed, std::setprecision(3), seconds * 1e3, " ms"); }

std::string describe(const Offer& offer, const Route& route, std::string_view how = {}) {
  std::string line =
      text(route.on_device ? "device " : "cpu ", info(offer.scalar).name, ' ', offer.shape, " (", route.reason);
  if (const std::optional<Estimates>& estimates = route.estimates) {
    line += text(estimates->are_measured ? "; estimates: CPU " : "; unmeasured estimates: CPU ",
                 milliseconds(estimates->cpu_seconds), ", device ", milliseconds(estimates->device_seconds));
  }
  return text(line, how.empty() ? "" : "; ", how, ')');
}

}  // namespace

Session::Session(Options options, Counters& counters, Session* before)
    : options_(std::move(options)), counters_(counters), router_(options_, cache_folder(options_)) {
  if (before == nullptr || !before->started_ || !before->kernels_) return;
  const Options& old = before->options_;
  // Only Mode::device takes a CPU-type device without being asked to.
  const bool mode_matters = before->kernels_->context().info().kind == DeviceKind::cpu && old.mode != options_.mode;
  if (old.device != options_.device || mode_matters) return;
  router_.waive_start();
  if (old.cache_dir == options_.cache_dir) kernels_ = before->kernels_;
}

double Session::threshold() const {
  if (uses_cost_model()) return smallest_weighed;
  return options_.mode == Mode::device ? 0 : static_cast<double>(options_.threshold.value_or(0));
}

double Session::smallest_considered() const {
  if (options_.log) return 0;
  return options_.mode == Mode::cpu ? std::numeric_limits<double>::infinity() : threshold();
}

Route Session::route_of(const Offer& offer, Purpose purpose) {
  const double size = offer.shape.multiply_adds();
  if (options_.mode == Mode::cpu) return {false, "the mode is cpu"};
  if (size == 0) return {false, "it is empty"};
  if (size < threshold()) return {false, uses_cost_model() ? "it is small" : "it is below the threshold"};
  if (const char* const reason = reason_opencl_is_gone()) return {false, reason};
  if (started_ || !uses_cost_model() || purpose == Purpose::explaining) {
    if (const std::string_view reason = obstacle(offer.scalar); !reason.empty()) return {false, reason};
  }
  if (uses_cost_model()) return weighed_route(offer, purpose);
  return {true, options_.mode == Mode::device ? "the mode is device" : "it reaches the threshold"};
}

Route Session::weighed_route(const Offer& offer, Purpose purpose) {
  std::optional<DriverUse> use;
  std::string_view reason;
  const auto usable_engine = [&] {
    use.emplace();
    reason = obstacle(offer.scalar);
    return reason.empty() ? engine_.get() : nullptr;
  };
  try {
    std::optional<Route> route;
    if (purpose == Purpose::running) {
      route = router_.decide(offer, std::cref(usable_engine));
    } else if (Engine* const engine = usable_engine()) {
      route = router_.preview(offer, *engine);
    }
    if (use) watch_new_programs();
    return route.value_or(Route{false, reason});
  } catch (const std::exception& error) {
    note_failure(error.what());
    return {false, "the device failed while it was measured"};
  }
}

std::string_view Session::obstacle(ScalarType scalar) {
  if (const char* const reason = reason_opencl_is_gone()) return reason;
  if (!started_) {
    const DriverUse use;
    if (const char* const reason = reason_opencl_is_gone()) return reason;
    const std::lock_guard lock(starting_);
    if (!started_) start();
  }
  if (!engine_ && options_.mode == Mode::device) throw Error(text("eigen_cl: ", why_no_engine_));
  if (!engine_) return why_no_engine_;
  if (needs_fp64(scalar) && !engine_->device().has_fp64) return "the device has no double precision";
  return failures_in_a_row_ >= most_failures_in_a_row ? "the device keeps failing" : "";
}

void Session::start() {
  try {
    if (!kernels_) kernels_ = start_device(options_);
    engine_ = std::make_unique<Engine>(kernels_, load_kernel_table(kernels_->context().info(), options_), options_);
  } catch (const NoDevice& error) {
    why_no_engine_ = error.what();
    if (!options_.device.empty() && options_.mode != Mode::device)
      report(text(why_no_engine_, "; products run on the CPU"));
  } catch (const std::exception& error) {
    why_no_engine_ = note_failure(error.what());
  }
  watch_exit();
  started_ = true;
}

const Engine* Session::warm_up() {
  if (options_.mode == Mode::cpu) return nullptr;
  const DriverUse use;
  if (!obstacle(ScalarType::float32).empty()) return nullptr;
  router_.waive_start();
  try {
    if (uses_cost_model()) router_.measure_link(*engine_);
  } catch (const std::exception& error) {
    note_failure(error.what());
  }
  watch_new_programs();
  return engine_.get();
}

void Session::watch_new_programs() {
  if (kernels_) kernels_->watch_new_programs();
}

std::string Session::note_failure(std::string_view cause) {
  std::string message = kernels_ ? text(cause, " on ", kernels_->context().info().name) : std::string(cause);
  ++counters_.device_failures;
  if (options_.mode != Mode::device) {
    ++failures_in_a_row_;
    if (!failure_reported_.exchange(true)) report(text(message, "; the CPU takes over"));
  }
  return message;
}

bool Session::run(const HostProduct& product, const Team& team, const Route& route, Progress& progress,
                  std::string& how) {
  const DriverUse use;
  how = obstacle(product.scalar);  // evaluating the operands took time
  if (!how.empty()) return false;
  bool finished = false;
  try {
    const Router::Occupation occupation(router_, route);
    how = engine_->run(normalised(product), {}, team, progress);
    finished = true;
    failures_in_a_row_ = 0;
    ++counters_.device_products;
  } catch (const std::exception& error) {
    how = note_failure(error.what());
  }
  watch_new_programs();
  counters_.bytes_uploaded += as_size(progress.bytes_uploaded);
  counters_.bytes_downloaded += as_size(progress.bytes_downloaded);
  if (!finished && options_.mode == Mode::device) throw Error(text("eigen_cl: ", how));
  return finished;
}

void Session::multiply(const Offer& offer, FunctionRef<> by_eigen, FunctionRef<UseProduct> lower) {
  Route route = route_of(offer, Purpose::running);
  const Stopwatch stopwatch;
  std::string how;
  if (route.on_device) {
    lower([&](const HostProduct& product) {
      Progress progress;
      if (run(product, offer.team, route, progress, how)) return;
      route = {false, "the device did not finish it", route.estimates};
      for (const HostProduct& part : progress.unfinished.value_or(std::vector{product})) offer.recover(part);
    });
  } else {
    const Router::Occupation occupation(router_, route);
    by_eigen();
  }
  if (options_.log) report(text(describe(offer, route, how), ' ', milliseconds(stopwatch.seconds())));
}

std::string Session::explain(const Offer& offer) { return describe(offer, route_of(offer, Purpose::explaining)); }

}  // namespace eigen_cl::detail
