// The exported functions, and the process-wide state behind them.
#include <eigen_cl/detail/backend.hpp>
#include <eigen_cl/options.hpp>
#include <eigen_cl/runtime.hpp>

#include "base/lifetime.hpp"
#include "base/platform.hpp"
#include "base/text.hpp"
#include "runtime/session.hpp"
#include "runtime/settings.hpp"

namespace eigen_cl {
namespace detail {

std::atomic<double> smallest_considered{0};

namespace {

class Process {
 public:
  /// Never destroyed: static destructors and other threads may still multiply during exit.
  static Process& instance() {
    static auto* const process = new Process;
    return *process;
  }

  std::shared_ptr<Session> session() {
    const std::lock_guard lock(mutex_);
    return session_;
  }

  void configure(const Options& options) {
    std::shared_ptr<Session> before;  // ends outside the lock
    const std::lock_guard lock(mutex_);
    before = session_;
    session_ = make_session(options, before.get());
    smallest_considered = session_->smallest_considered();
  }

  [[nodiscard]] const Counters& counters() const { return counters_; }

 private:
  Process() {
    const ParsedOptions parsed = parse_options(environment_variable);
    for (const std::string& complaint : parsed.complaints) report(complaint);
    configure(parsed.options);
    // A child must not inherit locks from threads that it does not have.
    call_around_fork([] { instance().mutex_.lock(); }, [] { instance().mutex_.unlock(); },
                     [] { instance().restart_in_child(); });
  }

  std::shared_ptr<Session> make_session(const Options& options, Session* before) {
    return {new Session(options, counters_, before), [](Session* session) {
              if (reason_opencl_is_gone() == nullptr) delete session;
            }};
  }

  void restart_in_child() {
    abandoned_.push_back(session_);
    session_ = make_session(session_->options(), nullptr);
    mutex_.unlock();
  }

  Counters counters_;
  std::mutex mutex_;
  std::shared_ptr<Session> session_;
  std::vector<std::shared_ptr<Session>> abandoned_;
};

std::shared_ptr<Session> session() { return Process::instance().session(); }

}  // namespace

void multiply(const Offer& offer, FunctionRef<> by_eigen, FunctionRef<UseProduct> lower) {
  session()->multiply(offer, by_eigen, lower);
}

std::string explain_route(const Offer& offer) { return session()->explain(offer); }

}  // namespace detail

Options options() { return detail::session()->options(); }

void configure(const Options& options) {
  detail::validate(options);
  detail::Process::instance().configure(options);
}

Stats stats() {
  const detail::Counters& counters = detail::Process::instance().counters();
  return {counters.device_products, counters.device_failures, counters.bytes_uploaded, counters.bytes_downloaded};
}

bool warm_up() { return detail::session()->warm_up() != nullptr; }

std::string device_name() {
  const std::shared_ptr<detail::Session> session = detail::session();
  const detail::Engine* const engine = session->warm_up();
  return engine != nullptr ? engine->device().name : std::string();
}

}  // namespace eigen_cl
