// Host threads that share copying work. A pool's own queue is too slow for pieces that take 20 microseconds, so the
// pool only lends helpers, which take pieces from here until there have been none for a moment.
#pragma once

#include <eigen_cl/detail/backend.hpp>

#include <atomic>
#include <chrono>
#include <deque>
#include <functional>
#include <memory>
#include <mutex>

namespace boost::asio {
class thread_pool;  // NOLINT(readability-identifier-naming): Boost's
}

namespace eigen_cl::detail {

class Crew {
 public:
  /// Work in numbered pieces. It waits for them when it ends, because they use the caller's memory.
  class Job {
   public:
    Job(Crew& crew, std::size_t pieces, std::function<void(std::size_t)> work);
    Job(const Job&) = delete;
    Job& operator=(const Job&) = delete;
    ~Job();

    [[nodiscard]] bool is_done() const { return unfinished_.load(std::memory_order_acquire) == 0; }

   private:
    friend class Crew;
    Crew& crew_;
    std::function<void(std::size_t)> work_;
    std::size_t pieces_;
    std::size_t next_piece_ = 0;
    std::atomic<std::size_t> unfinished_;
  };

  /// While one lives, its thread counts as one of the crew's.
  class Caller {
   public:
    explicit Caller(Crew& crew);
    Caller(const Caller&) = delete;
    Caller& operator=(const Caller&) = delete;
    ~Caller() { --crew_.callers_; }

   private:
    Crew& crew_;
  };

  /// `threads` counts the caller.
  explicit Crew(unsigned threads);
  Crew(const Crew&) = delete;
  Crew& operator=(const Crew&) = delete;
  ~Crew();

  /// Helpers that are taking pieces right now. Waking one takes longer than a small product does.
  [[nodiscard]] unsigned ready_helpers() const { return ready_.load(std::memory_order_relaxed); }

  /// Now or a moment ago: busy callers are often alone for an instant.
  [[nodiscard]] bool has_several_callers() const;

  /// Runs `work` on this thread, with the rest of the team as helpers. OpenMP's threads go on spinning for
  /// milliseconds after Eigen has used them, so the pool's threads would have to fight them for the cores.
  void run_with_team(const Team& team, FunctionRef<> work);

  /// Does one waiting piece on this thread, if there is one.
  bool help();

 private:
  void submit(Job& job);
  void wake_helper();
  void serve();
  /// Helps until there has been no piece for a moment, or `stop` says so. Returns whether it did.
  template <class Stop>
  bool help_while_busy(const Stop& stop);
  /// If callers and helpers outnumber the crew's threads, counts this helper as asleep and returns true.
  bool leaves_a_core();

  unsigned helpers_;
  std::mutex mutex_;
  std::deque<Job*> jobs_;
  std::atomic<std::size_t> waiting_pieces_{0};
  std::atomic<unsigned> awake_{0};  // or waking
  std::atomic<unsigned> ready_{0};
  std::atomic<unsigned> callers_{0};
  std::atomic<std::chrono::steady_clock::time_point> crowded_until_{std::chrono::steady_clock::time_point::min()};
  std::unique_ptr<boost::asio::thread_pool> pool_;
};

}  // namespace eigen_cl::detail
