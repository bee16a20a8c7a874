// Takes a product or a chain from the host to the side that is chosen for it, and sees it finished.
#pragma once

#include "base/stopwatch.hpp"
#include "resident/kept.hpp"
#include "runtime/session.hpp"

namespace eigen_cl::detail {

/// Products with fewer multiply-adds stay on the CPU, and are not logged.
double smallest_dispatched(const Session& session);

class Dispatch {
 public:
  Dispatch(Session& session, KeptCopies& kept, const Offer& offer) : session_(session), kept_(kept), offer_(offer) {}

  void multiply(FunctionRef<> by_eigen, FunctionRef<UseProduct> lower);
  bool multiply_chain(const Term& chain, const Result& result);
  std::string explain();
  std::string explain_chain(const Term& chain);

 private:
  enum class Purpose { running, explaining };

  [[nodiscard]] Job single_job() const;
  [[nodiscard]] Job chain_job(const Term& chain) const;
  std::string_view obstacle();
  Route route_of(const Job& job, Purpose purpose);
  Route weighed_route(const Job& job, Purpose purpose);

  /// Returns whether `work` ran to its end on the device; otherwise how_ says why not.
  bool ran_on_device(const Route& route, FunctionRef<> work);
  void run(const HostProduct& product, Progress& progress);
  /// A line for each product.
  [[nodiscard]] std::vector<std::string> describe(const Job& job, const Route& route) const;
  void start_log_timer();
  void log(const Job& job, const Route& route) const;

  Session& session_;
  KeptCopies& kept_;
  const Offer& offer_;
  std::string how_;
  std::optional<Stopwatch> log_timer_;
};

}  // namespace eigen_cl::detail
