// Work for the caller's OpenMP threads.
#pragma once

#include <eigen_cl/detail/backend.hpp>

#include <atomic>
#include <exception>

#include "base/numbers.hpp"

namespace eigen_cl::detail {

/// Calls work(member) on each thread, and then throws the first exception, which may not leave a parallel region.
inline void run_on(const Team& team, FunctionRef<int> work) {
  std::atomic<bool> has_failed{false};
  std::exception_ptr failure;
  team.run(team.size, [&](int member) {
    try {
      work(member);
    } catch (...) {
      if (!has_failed.exchange(true)) failure = std::current_exception();
    }
  });
  if (failure) std::rethrow_exception(failure);
}

/// Calls `work` for pieces that cover the range, on all threads unless it is short.
inline void share(const Team& team, Range range, FunctionRef<Range> work) {
  constexpr Index granule = 32;
  if (team.size == 1 || range.size <= granule) return work(range);
  const Index piece = round_up(ceil_div(range.size, team.size), granule);
  std::atomic<Index> next{range.start};  // OpenMP may give fewer threads than were asked for
  run_on(team, [&](int /*member*/) {
    for (Index start = next.fetch_add(piece); start < range.end(); start = next.fetch_add(piece))
      work({start, std::min(piece, range.end() - start)});
  });
}

}  // namespace eigen_cl::detail
