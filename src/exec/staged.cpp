#include "exec/staged.hpp"

#include "exec/pipeline.hpp"

namespace eigen_cl::detail {
namespace {

Schedule schedule_of(const Execution& execution, const Queue& queue) {
  const TilePlan& plan = execution.plan();
  Schedule schedule(result_of(execution.product()), plan.bytes());
  // For each slot, how many stages or downloads must be complete before it may be overwritten.
  std::vector<std::size_t> a_users(as_size(plan.a.count)), b_users(as_size(plan.b.count)),
      c_readers(as_size(plan.c.count));
  for (const Step& step : execution.steps()) {
    const std::size_t stages = schedule.stages.size() + 1;
    const auto use = [&](const Execution::Tile& tile, bool loads, std::size_t& users) {
      if (loads) schedule.add_uploads(tile.lines, tile.slot, users);
      users = stages;
    };
    if (plan.a.count > 0) use(execution.a_tile(step), step.loads_a, a_users[as_size(step.a_slot)]);
    if (plan.b.count > 0) use(execution.b_tile(step), step.loads_b, b_users[as_size(step.b_slot)]);
    schedule.stages.push_back({schedule.uploads.size(), c_readers[as_size(step.c_slot)]});
    if (!step.finishes_c) continue;
    schedule.add_downloads(execution.c_tile(step), step.rows.start, step.cols.start, stages);
    c_readers[as_size(step.c_slot)] = schedule.downloads.size();
  }
  schedule.launch = [&](std::size_t stage) {
    const Step& step = execution.steps()[stage];
    execution.enqueue(queue, step, execution.a_tile(step).on_device, execution.b_tile(step).on_device);
    return queue.flushed_marker();
  };
  return schedule;
}

/// The rest of the last step that was written, and all later steps.
std::vector<HostProduct> unfinished_after(std::size_t written, const Schedule& schedule, const Execution& execution) {
  const std::size_t stages = schedule.downloads[written - 1].after_stages;
  std::vector<HostProduct> parts = execution.remaining_from(stages);
  for (; written < schedule.downloads.size() && schedule.downloads[written].after_stages == stages; ++written) {
    parts.push_back(execution.ending_in(schedule.downloads[written].region));
  }
  return parts;
}

}  // namespace

void run_staged(const Execution& execution, Lane& lane, Crew& crew, Progress& progress) {
  const Schedule schedule = schedule_of(execution, lane.kernel_queue());
  try {
    run_schedule(schedule, lane, crew, progress);
  } catch (...) {
    if (progress.downloads_written > 0)
      progress.unfinished = unfinished_after(progress.downloads_written, schedule, execution);
    throw;
  }
}

}  // namespace eigen_cl::detail
