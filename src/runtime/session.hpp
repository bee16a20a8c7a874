// The library under one set of options: it decides where products run, and starts the device when one needs it.
#pragma once

#include <eigen_cl/detail/backend.hpp>
#include <eigen_cl/options.hpp>
#include <eigen_cl/runtime.hpp>

#include <atomic>
#include <memory>
#include <mutex>

#include "exec/engine.hpp"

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

  /// Why the product stays on the CPU; null if it does not. The text lives as long as the session.
  const char* refusal(ScalarType scalar, const Shape& shape);

  void run(const HostProduct& product, CpuMultiply recover);

  /// Null if there is no usable device. In Mode::device that throws Error instead.
  Engine* engine();

  void log(bool on_device, ScalarType scalar, const Shape& shape, std::string_view reason, double seconds) const;

 private:
  [[nodiscard]] double threshold() const;
  void start();
  void note_failure(const std::string& message);

  Options options_;
  Counters& counters_;
  std::mutex starting_;
  std::atomic<bool> started_{false};
  std::shared_ptr<KernelCache> kernels_;
  std::unique_ptr<Engine> engine_;
  std::string why_no_engine_;
  std::atomic<int> failures_in_a_row_{0};
  std::atomic<bool> failure_reported_{false};
};

}  // namespace eigen_cl::detail
