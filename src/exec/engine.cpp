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
// Such a device's buffers are extra host memory.
constexpr Index shared_memory_limit = 192 * mib;

bool should_map(const DeviceInfo& device, Transfer transfer) {
  return transfer == Transfer::automatic ? device.shares_host_memory : transfer == Transfer::mapped;
}

Index memory_limit(const DeviceInfo& device, const Options& options) {
  const Index usable = device.global_memory / 4 * 3;
  if (options.memory_limit) return static_cast<Index>(std::min<std::uint64_t>(*options.memory_limit, as_size(usable)));
  return device.shares_host_memory ? std::min(usable, shared_memory_limit) : usable;
}

}  // namespace

Engine::Engine(const std::shared_ptr<KernelCache>& kernels, KernelTable table, const Options& options)
    : context_(kernels->context()),
      maps_(should_map(device(), options.transfer)),
      launcher_(kernels, std::move(table)),
      buffers_(context_, maps_ ? Placement::host : Placement::device, memory_limit(device(), options)),
      lanes_(context_),
      crew_(std::min(options.threads.value_or(most_useful_threads), usable_processors())) {
  if (!maps_) lanes_.take()->upload_ring();  // pinning is slow, and belongs to the start
}

std::string Engine::run(const HostProduct& product, const Team& team, Progress& progress) {
  const HostProduct normal = normalised(product);
  const std::shared_ptr<Lane> lane = lanes_.take();
  const Execution execution(normal, maps_ ? Overlap::none : Overlap::transfers_with_kernels,
                            maps_ ? mapped_alignment(normal) : tile_alignment, launcher_, buffers_);
  const auto work = [&] {
    prefault(crew_, normal);
    maps_ ? run_mapped(execution, context_, *lane, crew_, progress) : run_staged(execution, *lane, crew_, progress);
  };
  if (team.size > 1 && !maps_ && execution.plan().traffic >= least_traffic_for_team) {
    crew_.run_with_team(team, work);
  } else {
    work();
  }
  const std::size_t steps = execution.steps().size();
  return text(name_of(execution.launch().choice().spec.kernel_class), " kernel, ", steps, maps_ ? " mapped" : " staged",
              steps == 1 ? " step" : " steps");
}

}  // namespace eigen_cl::detail
