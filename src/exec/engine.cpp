#include "exec/engine.hpp"

#include "base/platform.hpp"
#include "base/text.hpp"
#include "exec/host_copy.hpp"
#include "exec/mapped.hpp"
#include "exec/staged.hpp"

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
      crew_(std::min(options.threads.value_or(most_useful_threads), usable_processors())) {
  if (!maps_) lanes_.take()->upload_ring();  // pinning is slow, and belongs to the start
}

MemoryBudget Engine::tile_budget() const {
  return detail::tile_budget(std::min(most_tile_memory_, buffers_.limit()), device());
}

void Engine::with_helpers(const Team& team, double bytes, FunctionRef<> work) {
  const Crew::Caller caller(crew_);
  if (team.size > 1 && !maps_ && bytes >= least_traffic_for_team) return crew_.run_with_team(team, work);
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

std::string Engine::run(const HostProduct& product, const KeptOperands& kept, const Team& team, Progress& progress) {
  const std::shared_ptr<Lane> lane = lanes_.take();
  const Execution::Settings settings{maps_ ? Overlap::none : Overlap::transfers_with_kernels,
                                     maps_ ? mapped_alignment(product) : tile_alignment,
                                     std::min(most_tile_memory_, buffers_.unreserved())};
  const Execution execution(product, kept, settings, launcher_, buffers_);
  with_helpers(team, execution.plan().traffic, [&] {
    prefault(crew_, result_of(product));
    maps_ ? run_mapped(execution, context_, *lane, crew_, progress) : run_staged(execution, *lane, crew_, progress);
  });
  const std::size_t steps = execution.steps().size();
  return text(name_of(execution.launch().choice().spec.kernel_class), " kernel, ", steps, maps_ ? " mapped" : " staged",
              steps == 1 ? " step" : " steps", kept.a || kept.b ? ", kept operand" : "");
}

}  // namespace eigen_cl::detail
