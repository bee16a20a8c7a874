#include "runtime/dispatch.hpp"

#include <algorithm>
#include <format>

#include "base/lifetime.hpp"
#include "base/text.hpp"
#include "exec/cpu_product.hpp"
#include "plan/halves.hpp"
#include "resident/evaluation.hpp"
#include "runtime/on_cpu.hpp"

namespace eigen_cl::detail {
namespace {

constexpr std::string_view unfinished = "the device did not finish it";

std::string milliseconds(double seconds) { return std::format("{:.3f} ms", seconds * 1e3); }

double threshold_of(const Session& session) {
  if (session.uses_cost_model()) return smallest_weighed;
  return session.options().mode == Mode::device ? 0 : static_cast<double>(session.options().threshold.value_or(0));
}

/// Empty for a general product.
std::string_view structure_name(const Offer& offer) {
  if (!offer.c_structure.is_general()) return ", triangular result";
  if (offer.a.structure.is_mirrored() || offer.b.structure.is_mirrored()) return ", self-adjoint";
  return offer.a.structure.is_general() && offer.b.structure.is_general() ? "" : ", triangular";
}

/// Operands before the operations on them.
template <class Visit>
void for_each_node(const Term& term, const Visit& visit) {
  if (term.kind != Term::Kind::leaf) {
    for_each_node(*term.left, visit);
    for_each_node(*term.right, visit);
  }
  visit(term);
}

}  // namespace

double smallest_dispatched(const Session& session) {
  if (session.options().log) return 0;
  return session.options().mode == Mode::cpu ? std::numeric_limits<double>::infinity() : threshold_of(session);
}

Job Dispatch::single_job() const {
  return {offer_,
          {kept_.holder_of(offer_.scalar, offer_.a) != nullptr, kept_.holder_of(offer_.scalar, offer_.b) != nullptr}};
}

Job Dispatch::chain_job(const Term& chain) const {
  const auto bytes_of = [&](const View<const void>& view) {
    return as_double(view.size() * info(offer_.scalar).bytes);
  };
  ChainWork work;
  work.transfers.push_back(bytes_of(chain.view));
  std::vector<View<const void>> uploads;
  for_each_node(chain, [&](const Term& node) {
    if (node.kind == Term::Kind::product) work.products.push_back({node.rows(), node.cols(), node.left->cols()});
    if (node.kind == Term::Kind::elementwise) work.elementwise_bytes += 2 * bytes_of(node.view);
    if (node.kind != Term::Kind::leaf || kept_.holder_of(offer_.scalar, node.view)) return;
    const View<const void> lines = lines_of(node.view);
    if (std::ranges::any_of(uploads, [&](const auto& other) { return are_same(other, lines); })) return;
    uploads.push_back(lines);
    work.transfers.push_back(bytes_of(lines));
  });
  return {offer_, {}, std::move(work)};
}

std::string_view Dispatch::obstacle() { return session_.obstacle(offer_.scalar, !offer_.must_not_throw); }

Route Dispatch::route_of(const Job& job, Purpose purpose) {
  const Mode mode = session_.options().mode;
  const bool weighs = session_.uses_cost_model();
  if (mode == Mode::cpu) return {false, "the mode is cpu"};
  if (job.is_empty()) return {false, "it is empty"};
  if (job.multiply_adds() < threshold_of(session_))
    return {false, weighs ? "it is small" : "it is below the threshold"};
  if (const char* const reason = reason_opencl_is_gone()) return {false, reason};
  if (session_.has_started() || !weighs || purpose == Purpose::explaining) {
    if (const std::string_view reason = obstacle(); !reason.empty()) return {false, reason};
  }
  if (weighs) return weighed_route(job, purpose);
  return {true, mode == Mode::device ? "the mode is device" : "it reaches the threshold"};
}

Route Dispatch::weighed_route(const Job& job, Purpose purpose) {
  const OnCpu probes;
  std::optional<DriverUse> use;
  std::string_view reason;
  const auto usable_engine = [&] {
    use.emplace();
    reason = obstacle();
    return reason.empty() ? &session_.engine() : nullptr;
  };
  try {
    std::optional<Route> route;
    if (purpose == Purpose::running) {
      route = session_.router().decide(job, std::cref(usable_engine));
    } else if (Engine* const engine = usable_engine()) {
      route = session_.router().preview(job, *engine);
    }
    if (use && reason.empty()) session_.engine().launcher().kernels().watch_new_programs();
    return route.value_or(Route{false, reason});
  } catch (const std::exception& error) {
    session_.note_failure(error.what());
    return {false, "the device failed while it was measured"};
  }
}

bool Dispatch::ran_on_device(const Route& route, FunctionRef<> work) {
  const DriverUse use;
  how_ = obstacle();  // evaluating the operands took time
  if (!how_.empty()) return false;
  bool finished = false;
  try {
    const Router::Occupation occupation(session_.router(), route);
    work();
    finished = true;
    session_.note_success();
  } catch (const NoRoom&) {
    return false;
  } catch (const std::exception& error) {
    how_ = session_.note_failure(error.what());
  }
  session_.engine().launcher().kernels().watch_new_programs();
  if (!finished) session_.fail_in_device_mode(how_, !offer_.must_not_throw);
  return finished;
}

void Dispatch::run(const HostProduct& product, Progress& progress) {
  const std::optional<Term> a = kept_.take(product.scalar, product.a, *session_.store(), offer_.team);
  const std::optional<Term> b = kept_.take(product.scalar, product.b, *session_.store(), offer_.team);
  KeptOperands kept;
  if (a) kept.a = a->view.on<const Buffer>(&a->array->buffer);
  if (b) kept.b = b->view.on<const Buffer>(&b->array->buffer);
  // OpenMP ends and starts threads whenever a team's size changes, so it stays as Eigen would have had it.
  Team team = offer_.team;
  if (product.c.cols > 1 && offer_.build.threads > 1) team.size = std::min(team.size, eigen_threads(offer_));
  how_ = session_.engine().run(product, kept, team, progress);
  ++session_.counters().device_products;
}

void Dispatch::multiply(FunctionRef<> by_eigen, FunctionRef<UseProduct> lower) {
  const Job job = single_job();
  Route route = route_of(job, Purpose::running);
  start_log_timer();
  const auto leave_to_eigen = [&] {
    const OnCpu refused(&offer_);
    const Router::Occupation occupation(session_.router(), route);
    by_eigen();
  };
  const auto use = [&](const HostProduct& product) {
    Progress progress;
    bool is_safe = true;
    const bool finished = ran_on_device(route, [&] {
      is_safe = session_.engine().is_safe(product, offer_.team);
      if (is_safe) run(normalised(product), progress);
    });
    session_.counters().add(progress);
    if (finished && is_safe) return;
    route = {false, is_safe ? unfinished : "Inf or NaN would meet the zeros of a triangle", route.estimates};
    if (has_structured_operand(product) && !progress.unfinished) return leave_to_eigen();
    const OnCpu recovery;
    for (const HostProduct& part : progress.unfinished.value_or(std::vector{product}))
      multiply_on_cpu(part, offer_.multiply_sums, offer_.build.threads > 1);
  };
  route.on_device ? lower(use) : leave_to_eigen();
  log(job, route);
}

bool Dispatch::multiply_chain(const Term& chain, const Result& result) {
  if (!is_column_major(result.c))
    return multiply_chain(transposed(chain), {result.scalar, result.c.transposed(), result.beta});
  const Job job = chain_job(chain);
  Route route = route_of(job, Purpose::running);
  if (!route.on_device) return false;
  start_log_timer();
  const HostCode code{offer_.scalar, offer_.team, offer_.multiply_sums};
  Unwritten unwritten;
  const bool finished = ran_on_device(route, [&] {
    Store& store = *session_.store();
    const auto find_kept = [&](const View<const void>& operand) {
      return kept_.take(code.scalar, operand, store, code.team);
    };
    Evaluation(store, code, find_kept).copy_to_host(chain, result, unwritten);
  });
  if (!finished && !unwritten) return false;
  if (!finished) {
    route = {false, unfinished, route.estimates};
    const OnCpu recovery;
    const std::shared_ptr<Store> host = host_store();
    Evaluation on_host(*host, code);
    const Term whole = on_host.dense(chain);
    Unwritten ignored;
    for (const Region& region : *unwritten)
      on_host.copy_to_host(block_of(whole, region.rows, region.cols), result.part(region), ignored);
  }
  log(job, route);
  return true;
}

std::vector<std::string> Dispatch::describe(const Job& job, const Route& route) const {
  std::string reason(route.reason);
  if (job.chain) reason += "; one of a chain, which all times are for";
  if (const std::optional<Estimates>& estimates = route.estimates) {
    reason += text(estimates->are_measured ? "; estimates: CPU " : "; unmeasured estimates: CPU ",
                   milliseconds(estimates->cpu_seconds), ", device ", milliseconds(estimates->device_seconds));
  }
  if (!how_.empty()) reason += "; " + how_;
  std::vector<std::string> lines;
  for (const Shape& shape : job.chain ? job.chain->products : std::vector{offer_.shape}) {
    lines.push_back(text(route.on_device ? "device " : "cpu ", info(offer_.scalar).name, ' ', shape,
                         structure_name(offer_), " (", reason, ')'));
  }
  return lines;
}

void Dispatch::start_log_timer() {
  if (session_.options().log) log_timer_.emplace();
}

void Dispatch::log(const Job& job, const Route& route) const {
  if (!log_timer_) return;
  const double seconds = log_timer_->seconds();
  for (const std::string& line : describe(job, route)) report(text(line, ' ', milliseconds(seconds)));
}

std::string Dispatch::explain() {
  const Job job = single_job();
  return describe(job, route_of(job, Purpose::explaining)).front();
}

std::string Dispatch::explain_chain(const Term& chain) {
  const Job job = chain_job(chain);
  const Route route = route_of(job, Purpose::explaining);
  std::string lines;
  if (!route.on_device) return lines;
  for (const std::string& line : describe(job, route)) lines += line + '\n';
  return lines;
}

}  // namespace eigen_cl::detail
