#include "route/router.hpp"

#include <utility>

#include "base/platform.hpp"

namespace eigen_cl::detail {
namespace {

// The device must win by this factor, which covers the errors of both estimates.
constexpr double margin = 1.2;
// To create a context and load kernels, and to build and measure those of a new scalar type.
constexpr double start_seconds = 1.5;
constexpr double measuring_seconds = 1.5;
// From here on, reading the profile is too brief to notice.
constexpr double seconds_before_reading = 0.05;

constexpr std::string_view unpaid = "the work so far does not pay for starting the device; warm_up() starts it at once";

double saving_of(const Estimates& estimates) {
  return std::max(0.0, estimates.cpu_seconds - margin * estimates.device_seconds);
}

}  // namespace

Router::Router(const Options& options, std::filesystem::path cache_folder)
    : processors_(usable_processors()), profile_(options, std::move(cache_folder)) {}

Router::Occupation::Occupation(Router& router, const Route& route)
    : router_(router),
      nanoseconds_(route.on_device && route.estimates ? static_cast<std::int64_t>(route.estimates->device_seconds * 1e9)
                                                      : 0) {
  ++router_.products_running_;
  router_.backlog_nanoseconds_ += nanoseconds_;
}

Router::Occupation::~Occupation() {
  --router_.products_running_;
  router_.backlog_nanoseconds_ -= nanoseconds_;
}

Estimates Router::estimate(const Offer& offer) {
  const Rates rates = profile_.rates_for(offer);
  const double on_cpu = cpu_seconds(offer, rates.cpu, processors_);
  const double quickest_answer = rates.device.round_trip.seconds.front();
  // Planning tiles would itself slow a product as brief as that.
  return {on_cpu, on_cpu < quickest_answer ? quickest_answer : device_seconds(offer.scalar, offer.shape, rates.device),
          rates.are_measured};
}

double Router::price_of_going_on(const Estimates& estimates) const {
  if (start_is_waived_) return 0;
  return (start_is_paid_ ? 0 : start_seconds) + (estimates.are_measured ? 0 : measuring_seconds);
}

Route Router::weigh(const Estimates& estimates) const {
  if (saving_of(estimates) == 0) return {false, "the device would not be clearly faster", estimates};
  if (saving_of(estimates) <= 1e-9 * static_cast<double>(backlog_nanoseconds_)) {
    return {false, "the device is busy with other threads' products", estimates};
  }
  return {true, "the device is faster", estimates};
}

std::optional<Route> Router::decide(const Offer& offer, const std::function<Engine*()>& start) {
  const std::lock_guard lock(mutex_);
  Estimates estimates = estimate(offer);
  if (cpu_seconds_seen_ < seconds_before_reading) {
    cpu_seconds_seen_ += estimates.cpu_seconds;
    if (cpu_seconds_seen_ >= seconds_before_reading || start_is_waived_) {
      cpu_seconds_seen_ = seconds_before_reading;
      profile_.open_store();
      estimates = estimate(offer);
    }
  }
  if (saving_of(estimates) == 0) return weigh(estimates);
  savings_ += saving_of(estimates) / (1 + products_running_);  // threads that work side by side share the clock
  const double price = price_of_going_on(estimates);
  if (savings_ < price) return Route{false, unpaid, estimates};
  savings_ -= price;

  Engine* const engine = start();
  if (engine == nullptr) return std::nullopt;
  // Only now is it known whether the stored rates are this device's.
  if (!std::exchange(start_is_paid_, true) || !estimates.are_measured) {
    profile_.measure(offer, *engine);
    estimates = estimate(offer);
  }
  return weigh(estimates);
}

Route Router::preview(const Offer& offer, Engine& engine) {
  const std::lock_guard lock(mutex_);
  profile_.measure(offer, engine);
  const Estimates estimates = estimate(offer);
  const Route route = weigh(estimates);
  return route.on_device && savings_ + saving_of(estimates) < price_of_going_on(estimates)
             ? Route{false, unpaid, estimates}
             : route;
}

void Router::measure_link(Engine& engine) {
  const std::lock_guard lock(mutex_);
  profile_.measure_link(engine);
}

}  // namespace eigen_cl::detail
