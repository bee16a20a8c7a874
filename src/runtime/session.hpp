// The library under one set of options: it starts the device when something needs it, and counts its failures.
#pragma once

#include <eigen_cl/options.hpp>

#include <atomic>
#include <memory>
#include <mutex>

#include "resident/device_store.hpp"
#include "route/router.hpp"

namespace eigen_cl::detail {

class Session {
 public:
  /// Takes over the device of the sessions before, if the options choose the same one.
  Session(Options options, Counters& counters, const Session* before);

  [[nodiscard]] const Options& options() const { return options_; }
  [[nodiscard]] bool uses_cost_model() const { return options_.mode == Mode::automatic && !options_.threshold; }
  [[nodiscard]] Router& router() { return router_; }
  [[nodiscard]] Counters& counters() { return counters_; }
  [[nodiscard]] bool has_started() const { return started_; }

  /// Starts the device, and says why it cannot run this type; empty if it can. The text lives as long as the session.
  /// Having no device is a failure in Mode::device.
  std::string_view obstacle(ScalarType scalar, bool may_throw = true);

  /// Starts and measures the device. Returns whether it can run this type.
  bool warm_up(ScalarType scalar);

  /// Once there has been no obstacle.
  [[nodiscard]] Engine& engine() const { return *engine_; }
  [[nodiscard]] const std::shared_ptr<DeviceStore>& store() const { return store_; }

  void note_success() { failures_in_a_row_ = 0; }
  /// For a failure that the CPU can make good. Returns the cause with the device's name.
  std::string note_failure(std::string_view cause);
  /// Throws Error in that mode, or else reports that the CPU takes over.
  void fail_in_device_mode(std::string_view cause, bool may_throw);

 private:
  /// A context with its kernels, and the options that chose it.
  struct Device {
    std::shared_ptr<KernelCache> kernels;
    Options options;
  };

  [[nodiscard]] bool would_choose(const Device& device) const;
  void start();
  void report_takeover(std::string_view cause);

  Options options_;
  Counters& counters_;
  Router router_;
  std::optional<Device> inherited_;
  std::mutex starting_;
  std::atomic<bool> started_{false};
  std::shared_ptr<KernelCache> kernels_;
  std::shared_ptr<Engine> engine_;
  std::shared_ptr<DeviceStore> store_;
  std::string why_no_engine_;
  std::atomic<int> failures_in_a_row_{0};
  std::atomic<bool> failure_reported_{false};
  std::once_flag measured_;
};

}  // namespace eigen_cl::detail
