#include "route/router.hpp"

#include <thread>
#include <utility>

#include "base/ranks.hpp"
#include "base/scope.hpp"

namespace eigen_cl::detail {
namespace {

// The device must win by this factor, which covers the errors of both estimates.
constexpr double margin = 1.2;
// To create a context and load kernels, and to build and measure those of a new scalar type.
constexpr double start_seconds = 1.5;
constexpr double measuring_seconds = 1.5;
// From here on, reading the profile is too brief to notice.
constexpr double seconds_before_reading = 0.05;
// Until then, a few slow first calls could mislead.
constexpr double seconds_before_correcting = 1;

constexpr std::string_view unpaid = "the work so far does not pay for starting the device; warm_up() starts it at once";

std::int64_t as_nanoseconds(double seconds) { return static_cast<std::int64_t>(seconds * 1e9); }

double saving_of(const Estimates& estimates) {
  return std::max(0.0, estimates.cpu_seconds - margin * estimates.device_seconds);
}

auto raised(std::atomic<bool>& flag) {
  flag = true;
  return AtScopeEnd([&flag] { flag = false; });
}

}  // namespace

Router::Router(const Options& options, std::filesystem::path cache_folder)
    : processors_(own_processor_count()), profile_(options, std::move(cache_folder)) {}

Router::Occupation::Occupation(Router& router, const Route& route)
    : router_(router),
      nanoseconds_(route.on_device && route.estimates ? as_nanoseconds(route.estimates->device_seconds) : 0),
      guessed_seconds_(!route.on_device && route.estimates ? route.estimates->guessed_seconds : 0) {
  if (guessed_seconds_ > 0) stopwatch_.emplace();
  ++router_.products_running_;
  router_.backlog_nanoseconds_ += nanoseconds_;
}

Router::Occupation::~Occupation() {
  --router_.products_running_;
  router_.backlog_nanoseconds_ -= nanoseconds_;
  if (!stopwatch_) return;
  router_.guessed_nanoseconds_ += as_nanoseconds(guessed_seconds_);
  router_.spent_nanoseconds_ += as_nanoseconds(stopwatch_->seconds());
}

Estimates Router::estimates_for(const Job& job) {
  const Rates rates = profile_.rates_for(job.offer);
  Estimates estimates = estimate(job, rates.cpu, rates.device, processors_);
  estimates.are_measured = rates.are_measured;
  // Compiler flags tell Eigen's speed, but one BLAS is a hundred times as fast as another. So is one release's half.
  if (rates.are_measured || !(job.offer.build.uses_blas || job.offer.scalar == ScalarType::float16)) return estimates;
  estimates.guessed_seconds = estimates.cpu_seconds * job.offer.work_if_refused;
  if (cpu_seconds_seen_ < seconds_before_reading) return estimates;  // the store may yet have its rates
  const std::int64_t guessed = guessed_nanoseconds_, spent = spent_nanoseconds_;
  if (spent > std::max(guessed, as_nanoseconds(seconds_before_correcting)) && guessed > 0) {
    estimates.cpu_seconds *= as_double(spent) / as_double(guessed);
  }
  return estimates;
}

double Router::price_of_going_on(const Estimates& estimates) const {
  if (start_is_waived_) return 0;
  return (start_is_paid_ ? 0 : start_seconds) + (estimates.are_measured ? 0 : measuring_seconds);
}

Route Router::weigh(const Estimates& estimates) const {
  if (estimates.is_better_apart) return {false, "its products are faster apart", estimates};
  if (saving_of(estimates) == 0) return {false, "the device would not be clearly faster", estimates};
  if (saving_of(estimates) <= 1e-9 * static_cast<double>(backlog_nanoseconds_)) {
    return {false, "the device is busy with other threads' products", estimates};
  }
  return {true, "the device is faster", estimates};
}

std::optional<Route> Router::decide(const Job& job, const std::function<Engine*()>& start) {
  std::unique_lock lock(mutex_, std::defer_lock);
  while (!lock.try_lock()) {
    if (!is_preparing_) {
      std::this_thread::yield();
      continue;
    }
    const Estimates typical =
        estimate(job, typical_rates(job.offer.scalar, job.offer.build, processors_), hopeful_rates(), processors_);
    if (typical.cpu_seconds < start_seconds)
      return Route{false, "another thread is starting or measuring the device", typical};
    lock.lock();
    break;
  }
  Estimates estimates = estimates_for(job);
  if (cpu_seconds_seen_ < seconds_before_reading) {
    cpu_seconds_seen_ += estimates.cpu_seconds;
    if (cpu_seconds_seen_ >= seconds_before_reading || start_is_waived_) {
      cpu_seconds_seen_ = seconds_before_reading;
      profile_.open_store();
      estimates = estimates_for(job);
    }
  }
  if (saving_of(estimates) == 0) return weigh(estimates);
  // Threads that work side by side share the clock.
  const double savings = savings_ + saving_of(estimates) / (1 + products_running_);
  const double price = price_of_going_on(estimates);
  if (savings < price) {
    if (!job.chain) savings_ = savings;  // a refused chain comes back as single products
    return Route{false, unpaid, estimates};
  }
  savings_ = savings - price;
  if (start_is_paid_ && estimates.are_measured) return weigh(estimates);

  const auto preparing = raised(is_preparing_);
  Engine* const engine = start();
  if (engine == nullptr) return std::nullopt;
  start_is_paid_ = true;
  profile_.measure(job.offer, *engine);  // only now is it known whether the stored rates are this device's
  return weigh(estimates_for(job));
}

Route Router::preview(const Job& job, Engine& engine) {
  const std::lock_guard lock(mutex_);
  const auto preparing = raised(is_preparing_);
  profile_.measure(job.offer, engine);
  const Estimates estimates = estimates_for(job);
  const Route route = weigh(estimates);
  return route.on_device && savings_ + saving_of(estimates) < price_of_going_on(estimates)
             ? Route{false, unpaid, estimates}
             : route;
}

void Router::measure_device(Engine& engine) {
  const std::lock_guard lock(mutex_);
  const auto preparing = raised(is_preparing_);
  profile_.measure_kernels(ScalarType::float32, engine);
  if (engine.device().has_fp64) profile_.measure_kernels(ScalarType::float64, engine);
}

}  // namespace eigen_cl::detail
