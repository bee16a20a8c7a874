// The state that the exported functions share.
#pragma once

#include "resident/kept.hpp"
#include "runtime/session.hpp"

namespace eigen_cl::detail {

class Process {
 public:
  /// Never destroyed: static destructors and other threads may still multiply during exit.
  static Process& instance();

  /// Whether a product stays on the CPU and concerns no kept copy. For a small one under default settings, finding
  /// that out allocates nothing, not even the instance, so real-time code is safe from its first product on.
  static bool is_needless_for(double multiply_adds);

  std::shared_ptr<Session> session();
  void configure(const Options& options);

  [[nodiscard]] Counters& counters() { return counters_; }
  [[nodiscard]] KeptCopies& kept() { return kept_; }

  /// Call when the first kept copy has come or the last has gone.
  void update_smallest_considered();

 private:
  Process();
  std::shared_ptr<Session> make_session(const Options& options, const Session* before);

  Counters counters_;
  KeptCopies kept_;
  std::mutex mutex_;
  std::shared_ptr<Session> session_;
  std::vector<std::shared_ptr<Session>> abandoned_;
};

}  // namespace eigen_cl::detail
