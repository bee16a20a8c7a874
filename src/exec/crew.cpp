#include "exec/crew.hpp"

#include <boost/asio/post.hpp>
#include <boost/asio/thread_pool.hpp>
#include <thread>

#include "base/platform.hpp"
#include "base/scope.hpp"
#include "base/team.hpp"

namespace eigen_cl::detail {
namespace {

// Several times what it costs to wake a thread.
constexpr std::chrono::microseconds patience(300);
constexpr std::chrono::microseconds nap(50);
// Longer than OpenMP's threads spin after a region.
constexpr std::chrono::milliseconds memory_of_crowd(20);
// The caller copies this many pieces before a helper could wake.
constexpr std::size_t pieces_left_to_caller = 4;

}  // namespace

Crew::Job::Job(Crew& crew, std::size_t pieces, std::function<void(std::size_t)> work)
    : crew_(crew), work_(std::move(work)), pieces_(pieces), unfinished_(pieces) {
  if (pieces > 0) crew.submit(*this);
}

Crew::Job::~Job() {
  while (!is_done()) {
    if (!crew_.help()) std::this_thread::yield();
  }
}

Crew::Caller::Caller(Crew& crew) : crew_(crew) {
  if (++crew.callers_ > 1) crew.crowded_until_ = std::chrono::steady_clock::now() + memory_of_crowd;
}

Crew::Crew(unsigned threads) : helpers_(threads - 1) {
  if (helpers_ > 0) on_usable_processors([&] { pool_ = std::make_unique<boost::asio::thread_pool>(helpers_); });
}

Crew::~Crew() {
  if (pool_) pool_->join();
}

bool Crew::has_several_callers() const {
  return callers_ > 1 || std::chrono::steady_clock::now() < crowded_until_.load();
}

void Crew::submit(Job& job) {
  {
    while (!mutex_.try_lock()) std::this_thread::yield();  // sleeping on the lock would stall the whole pipeline
    const std::lock_guard lock(mutex_, std::adopt_lock);
    jobs_.push_back(&job);
    waiting_pieces_ += job.pieces_;
  }
  wake_helper();
}

void Crew::wake_helper() {
  unsigned awake = awake_.load();
  if (awake + callers_ <= helpers_ && awake < helpers_ && awake + pieces_left_to_caller < waiting_pieces_.load() &&
      awake_.compare_exchange_strong(awake, awake + 1)) {
    try {
      boost::asio::post(*pool_, [this] { serve(); });
    } catch (const std::bad_alloc&) {
      --awake_;  // the caller does the work itself
    }
  }
}

bool Crew::help() {
  if (waiting_pieces_.load(std::memory_order_relaxed) == 0) return false;
  std::unique_lock lock(mutex_, std::try_to_lock);
  if (!lock || jobs_.empty()) return false;
  Job& job = *jobs_.front();
  const std::size_t piece = job.next_piece_++;
  if (job.next_piece_ == job.pieces_) jobs_.pop_front();
  --waiting_pieces_;
  lock.unlock();
  job.work_(piece);
  job.unfinished_.fetch_sub(1, std::memory_order_release);
  return true;
}

template <class Stop>
bool Crew::help_while_busy(const Stop& stop) {
  ++ready_;
  bool stopped = false;
  for (auto last_work = std::chrono::steady_clock::now();
       !stopped && std::chrono::steady_clock::now() - last_work < patience; stopped = stop()) {
    if (help()) {
      last_work = std::chrono::steady_clock::now();
    } else {
      std::this_thread::yield();
    }
  }
  --ready_;
  return stopped;
}

void Crew::serve() {
  // Each helper wakes two more, so that no thread pays for waking them all.
  wake_helper();
  wake_helper();
  if (help_while_busy([this] { return leaves_a_core(); })) return;
  --awake_;
  wake_helper();  // for a job that arrived while this helper still counted as awake
}

bool Crew::leaves_a_core() {
  unsigned awake = awake_.load();
  return awake + callers_ > helpers_ + 1 && awake_.compare_exchange_strong(awake, awake - 1);
}

void Crew::run_with_team(const Team& team, FunctionRef<> work) {
  const unsigned guests = std::min(static_cast<unsigned>(team.size - 1), helpers_);
  std::atomic<bool> finished{false};
  awake_ += guests;
  const AtScopeEnd dismiss([&] { awake_ -= guests; });
  run_on(team, [&](int member) {
    if (member == 0) {
      const AtScopeEnd finish([&] { finished = true; });
      work();
    }
    while (!finished && static_cast<unsigned>(member) <= guests) {
      help_while_busy([&] { return finished.load(); });
      while (!finished && waiting_pieces_ == 0) std::this_thread::sleep_for(nap);
    }
  });
}

}  // namespace eigen_cl::detail
