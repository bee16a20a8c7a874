// The library under one set of options: it starts the device when a product needs it, and deals with its failures.
#pragma once

#include <eigen_cl/detail/backend.hpp>
#include <eigen_cl/options.hpp>

#include <atomic>
#include <memory>
#include <mutex>

#include "exec/engine.hpp"
#include "route/router.hpp"

namespace eigen_cl::detail {

struct Counters {
  std::atomic<std::uint64_t> device_products{0};
  std::atomic<std::uint64_t> device_failures{0};
  std::atomic<std::uint64_t> bytes_uploaded{0};
  std::atomic<std::uint64_t> bytes_downloaded{0};
};

class Session {
 public:
  /// Takes over the device of the session before, if the options choose the same one.
  Session(Options options, Counters& counters, Session* before);

  [[nodiscard]] const Options& options() const { return options_; }
  [[nodiscard]] double smallest_considered() const;

  void multiply(const Offer& offer, FunctionRef<> by_eigen, FunctionRef<UseProduct> lower);
  std::string explain(const Offer& offer);

  /// Null if there is no usable device. In Mode::device that throws Error instead.
  const Engine* warm_up();

 private:
  enum class Purpose { running, explaining };

  [[nodiscard]] bool uses_cost_model() const { return options_.mode == Mode::automatic && !options_.threshold; }
  [[nodiscard]] double threshold() const;
  Route route_of(const Offer& offer, Purpose purpose);
  Route weighed_route(const Offer& offer, Purpose purpose);

  /// Starts the device, and says why it cannot run this type; empty if it can. The text lives as long as the session.
  std::string_view obstacle(ScalarType scalar);
  void start();
  void watch_new_programs();

  /// Returns whether the device finished the product. `how` says in what way, or why not.
  bool run(const HostProduct& product, const Team& team, const Route& route, Progress& progress, std::string& how);
  /// Returns the cause with the device's name.
  std::string note_failure(std::string_view cause);

  Options options_;
  Counters& counters_;
  Router router_;
  std::mutex starting_;
  std::atomic<bool> started_{false};
  std::shared_ptr<KernelCache> kernels_;
  std::unique_ptr<Engine> engine_;
  std::string why_no_engine_;
  std::atomic<int> failures_in_a_row_{0};
  std::atomic<bool> failure_reported_{false};
};

}  // namespace eigen_cl::detail
