// Sends a product to the side that will finish it sooner, once the program has shown enough work to pay for a start.
// With a stored profile, decisions rest on estimates and never on the clock, so routes are the same on every run.
#pragma once

#include <atomic>
#include <functional>
#include <mutex>

#include "base/stopwatch.hpp"
#include "route/profile.hpp"

namespace eigen_cl::detail {

struct Route {
  bool on_device = false;
  std::string_view reason;
  std::optional<Estimates> estimates = std::nullopt;
};

/// Eigen finishes anything smaller in about the time that a device needs to answer at all.
constexpr double smallest_weighed = 0x1p19;

class Router {
 public:
  Router(const Options& options, std::filesystem::path cache_folder);

  /// The caller has chosen to pay for the start, so products need not.
  void waive_start() { start_is_waived_ = true; }

  /// Counts the product as work seen. `start` gives the engine, or null if it cannot run this product.
  /// Nothing in that case. Throws Error if the device fails while it is measured.
  std::optional<Route> decide(const Job& job, const std::function<Engine*()>& start);

  /// What decide() would say, from measured rates, without counting the product.
  Route preview(const Job& job, Engine& engine);

  /// Measures what needs no caller: the link, and the float and double kernels. Throws Error.
  void measure_device(Engine& engine);

  /// Lives while a product runs, so that other threads' decisions allow for it.
  class Occupation {
   public:
    Occupation(Router& router, const Route& route);
    Occupation(const Occupation&) = delete;
    Occupation& operator=(const Occupation&) = delete;
    ~Occupation();

   private:
    Router& router_;
    std::int64_t nanoseconds_;
    double guessed_seconds_;
    std::optional<Stopwatch> stopwatch_;
  };

 private:
  Estimates estimates_for(const Job& job);
  [[nodiscard]] double price_of_going_on(const Estimates& estimates) const;
  [[nodiscard]] Route weigh(const Estimates& estimates) const;

  unsigned processors_;
  std::mutex mutex_;
  Profile profile_;
  double cpu_seconds_seen_ = 0;
  double savings_ = 0;  // what the device would have saved so far, less what has been spent on it
  std::atomic<bool> start_is_waived_{false};
  bool start_is_paid_ = false;
  std::atomic<bool> is_preparing_{false};  // the mutex is held for seconds
  std::atomic<int> products_running_{0};
  std::atomic<std::int64_t> backlog_nanoseconds_{0};
  std::atomic<std::int64_t> guessed_nanoseconds_{0}, spent_nanoseconds_{0};  // by refused, unmeasured products
};

}  // namespace eigen_cl::detail
