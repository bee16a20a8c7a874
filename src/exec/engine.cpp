#include "exec/engine.hpp"

#include <tuple>

#include "base/ranks.hpp"
#include "base/text.hpp"
#include "exec/host_copy.hpp"
#include "exec/mapped.hpp"
#include "exec/staged.hpp"
#include "plan/halves.hpp"

namespace eigen_cl::detail {
namespace {

// This many threads saturate the link.
constexpr unsigned most_useful_threads = 16;
constexpr double least_traffic_for_team = mib;
// Where memory is shared, tiles are extra host memory.
constexpr Index shared_memory_limit = 192 * mib;

bool should_map(const DeviceInfo& device, Transfer transfer) {
  return transfer == Transfer::automatic ? device.shares_host_memory : transfer == Transfer::mapped;
}

Index memory_limit(const DeviceInfo& device, const Options& options) {
  const Index usable = device.global_memory / 4 * 3;
  return static_cast<Index>(std::min<std::uint64_t>(options.memory_limit.value_or(as_size(usable)), as_size(usable)));
}

}  // namespace

Engine::Engine(const std::shared_ptr<KernelCache>& kernels, KernelTable table, const Options& options)
    : context_(kernels->context()),
      maps_(should_map(device(), options.transfer)),
      most_tile_memory_(device().shares_host_memory && !options.memory_limit ? shared_memory_limit
                                                                             : memory_limit(device(), options)),
      launcher_(kernels, std::move(table)),
      buffers_(context_, maps_ ? Placement::host : Placement::device, memory_limit(device(), options)),
      lanes_(context_),
      crew_(std::min(options.threads.value_or(most_useful_threads), own_processor_count())) {
  if (!maps_) lanes_.take()->upload_ring();  // pinning is slow, and belongs to the start
}

MemoryBudget Engine::tile_budget() const {
  return detail::tile_budget(std::min(most_tile_memory_, buffers_.limit()), device());
}

void Engine::with_helpers(const Team& team, double bytes, FunctionRef<> work) {
  const Crew::Caller caller(crew_);
  // Each caller has a team of its own, and together they would outnumber the cores.
  if (team.size > 1 && !maps_ && bytes >= least_traffic_for_team && !crew_.has_several_callers())
    return crew_.run_with_team(team, work);
  work();
}

void Engine::transfer(const Schedule& schedule, const Team& team, Traffic& traffic) {
  const std::shared_ptr<Lane> lane = lanes_.take();
  const std::size_t chunks = schedule.uploads.size() + schedule.downloads.size();
  with_helpers(team, as_double(schedule.chunk_bytes) * static_cast<double>(chunks - 1), [&] {
    prefault(crew_, schedule.result);
    run_schedule(schedule, *lane, crew_, traffic);
  });
}

bool Engine::is_safe(const HostProduct& product, const Team& team) {
  if (!has_structured_operand(product)) return true;
  const View<const void>& other = product.a.structure.is_general() ? product.a : product.b;
  bool safe = false;
  with_helpers(team, as_double(other.size() * info(product.scalar).bytes),
               [&] { safe = is_finite(crew_, product.scalar, other); });
  return safe;
}

std::string Engine::run_triangles(const HostProduct& product, const KeptOperands& kept, const Team& team,
                                  Progress& progress) {
  const auto [stored, mirror] = triangles_of(product);
  KeptOperands kept_stored, kept_mirror;
  if (kept.a) std::tie(kept_stored.a, kept_mirror.a) = triangles_of(*kept.a);
  if (kept.b) std::tie(kept_stored.b, kept_mirror.b) = triangles_of(*kept.b);
  try {
    run(stored, kept_stored, team, progress);
  } catch (...) {
    if (progress.unfinished) progress.unfinished->push_back(mirror);
    throw;
  }
  progress.downloads_written = 0;
  progress.unfinished = {mirror};
  return run(mirror, kept_mirror, team, progress) + " for each triangle";
}

std::string Engine::run(const HostProduct& product, const KeptOperands& kept, const Team& team, Progress& progress) {
  std::shared_ptr<Lane> lane = lanes_.take();
  const Execution::Settings settings{maps_ ? Overlap::none : Overlap::transfers_with_kernels,
                                     maps_ ? mapped_alignment(product) : tile_alignment,
                                     std::min(most_tile_memory_, buffers_.unreserved())};
  if (has_mirrored_operand(product) &&
      !find_tiles(product, detail::tile_budget(settings.memory, device()), settings.overlap, kept.residency())) {
    lane.reset();
    return run_triangles(product, kept, team, progress);
  }
  const Execution execution(product, kept, settings, launcher_, buffers_);
  with_helpers(team, execution.plan().traffic, [&] {
    prefault(crew_, result_of(product));
    maps_ ? run_mapped(execution, context_, *lane, crew_, progress) : run_staged(execution, *lane, crew_, progress);
  });
  const std::size_t steps = execution.steps().size();
  return text(name_of(execution.launch().kernel_class()), " kernel, ", steps, maps_ ? " mapped" : " staged",
              steps == 1 ? " step" : " steps", kept.a || kept.b ? ", kept operand" : "");
}

}  // namespace eigen_cl::detail
