#include "runtime/process.hpp"

#include "base/lifetime.hpp"
#include "base/platform.hpp"
#include "base/text.hpp"
#include "runtime/dispatch.hpp"
#include "runtime/settings.hpp"

namespace eigen_cl::detail {

constexpr double options_unread = -1;
std::atomic<double> smallest_routed{options_unread};
std::atomic<double> smallest_considered{options_unread};

bool Process::is_needless_for(double multiply_adds) {
  if (smallest_considered == options_unread && !may_change_routes(has_environment_variable)) {
    for (std::atomic<double>* smallest : {&smallest_routed, &smallest_considered}) {
      double unread = options_unread;
      smallest->compare_exchange_strong(unread, smallest_weighed);
    }
  }
  return !is_considered(multiply_adds);
}

Process& Process::instance() {
  // Unlike the guard of a static, call_once survives a fork in its midst.
  static std::once_flag created;
  static Process* process = nullptr;
  std::call_once(created, [] { process = new Process; });
  return *process;
}

Process::Process() {
  const ParsedOptions parsed = parse_options(environment_variable);
  for (const std::string& complaint : parsed.complaints) report(complaint);
  configure(parsed.options);

  // A child must not inherit locks from threads that it does not have.
  static constexpr auto lock = [] { std::lock(instance().mutex_, instance().kept_.mutex()); };
  static constexpr auto unlock = [] {
    instance().kept_.mutex().unlock();
    instance().mutex_.unlock();
  };
  call_around_fork(lock, unlock, [] {
    Process& process = instance();
    process.abandoned_.push_back(process.session_);
    process.session_ = process.make_session(process.session_->options(), nullptr);
    unlock();
  });
}

std::shared_ptr<Session> Process::make_session(const Options& options, const Session* before) {
  return {new Session(options, counters_, before), delete_unless_opencl_is_gone<Session>};
}

std::shared_ptr<Session> Process::session() {
  const std::lock_guard lock(mutex_);
  return session_;
}

void Process::configure(const Options& options) {
  std::shared_ptr<Session> before;  // ends outside the lock
  {
    const std::lock_guard lock(mutex_);
    before = session_;
    session_ = make_session(options, before.get());
  }
  update_smallest_considered();
}

void Process::update_smallest_considered() {
  const std::lock_guard lock(mutex_);
  smallest_routed = smallest_dispatched(*session_);
  smallest_considered = kept_.is_empty() ? smallest_routed.load() : 0;
}

}  // namespace eigen_cl::detail
