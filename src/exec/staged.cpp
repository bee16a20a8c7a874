#include "exec/staged.hpp"

#include <chrono>
#include <thread>

#include "exec/host_copy.hpp"

namespace eigen_cl::detail {
namespace {

// Each transfer costs the driver several microseconds, and the first and the last overlap nothing.
constexpr Index smallest_chunk = mib;
constexpr Index largest_chunk = 2 * mib;
// With fewer helpers, the calling thread's share of the copying outweighs its slower response.
constexpr unsigned helpers_to_only_coordinate = 4;
constexpr std::chrono::milliseconds longest_spin(2);
constexpr std::chrono::microseconds nap(50);

/// A stretch of a tile that crosses the link in one transfer.
struct Chunk {
  const Buffer* buffer = nullptr;
  Index pitch = 0;
  Region region;                // within the tile
  std::size_t step = 0;         // that it is for
  std::size_t after_steps = 0;  // the steps that must be complete before the transfer starts
  View<const void> lines;       // of an upload
  std::unique_ptr<Crew::Job> copy;
  Event transfer;

  [[nodiscard]] Index first_element() const { return region.rows.start + region.cols.start * pitch; }
  [[nodiscard]] Index elements() const { return (region.cols.size - 1) * pitch + region.rows.size; }
};

struct Ring {
  std::byte* memory;
  std::size_t slots, slot_bytes;

  [[nodiscard]] std::byte* slot(std::size_t chunk) const { return memory + chunk % slots * slot_bytes; }
};

struct Stage {
  std::size_t after_uploads = 0;
  std::size_t after_downloads = 0;  // of the tile that had C's slot before
  Event kernels;
};

// Only the calling thread talks to OpenCL, and it enqueues a command only when all that it needs is complete. So the
// state is a count of how many chunks or steps have passed each point, and a failure leaves nothing waiting.
class Pipeline {
 public:
  Pipeline(const Execution& execution, Lane& lane, Crew& crew, Progress& progress)
      : execution_(execution),
        lane_(lane),
        crew_(crew),
        progress_(progress),
        operand_bytes_(info(execution.product().scalar).bytes),
        result_bytes_(sum_bytes(execution.product().scalar)),
        chunk_bytes_(execution.plan().bytes() < 32 * mib ? smallest_chunk : largest_chunk),
        upload_ring_{lane.upload_ring(), as_size(upload_ring_bytes / chunk_bytes_), as_size(chunk_bytes_)},
        download_ring_{lane.download_ring(), as_size(download_ring_bytes / chunk_bytes_), as_size(chunk_bytes_)} {
    list_work();
  }

  void run() {
    auto last_advance = std::chrono::steady_clock::now();
    while (committed_ < downloads_.size()) {
      const bool uploads_moved = advance_uploads();
      const bool kernels_moved = advance_kernels();
      const bool downloads_moved = advance_downloads();
      const bool helps = crew_.ready_helpers() < helpers_to_only_coordinate;
      const auto waited = std::chrono::steady_clock::now() - last_advance;
      if (uploads_moved || kernels_moved || downloads_moved || ((helps || waited > longest_spin) && crew_.help())) {
        last_advance += waited;
      } else if (waited > longest_spin) {
        std::this_thread::sleep_for(nap);
      } else {
        std::this_thread::yield();
      }
    }
  }

  /// After a failure. Every chunk that was received is committed when this object ends.
  void record_unfinished() {
    if (received_ == 0) return;
    const std::size_t step = downloads_[received_ - 1].step;
    progress_.unfinished = execution_.remaining_from(step + 1);
    for (std::size_t i = received_; i < downloads_.size() && downloads_[i].step == step; ++i) {
      progress_.unfinished->push_back(ending_in(downloads_[i]));
    }
  }

 private:
  void list_work() {
    const TilePlan& plan = execution_.plan();
    // For each slot, how many steps or downloads must be complete before it may be overwritten.
    std::vector<std::size_t> a_users(as_size(plan.a.count)), b_users(as_size(plan.b.count)),
        c_readers(as_size(plan.c.count));
    for (const Step& step : execution_.steps()) {
      const std::size_t index = stages_.size();
      if (step.loads_a) list_uploads(execution_.a_tile(step), a_users[as_size(step.a_slot)]);
      if (step.loads_b) list_uploads(execution_.b_tile(step), b_users[as_size(step.b_slot)]);
      a_users[as_size(step.a_slot)] = index + 1;
      if (!plan.b_is_in_a()) b_users[as_size(step.b_slot)] = index + 1;
      stages_.push_back({uploads_.size(), c_readers[as_size(step.c_slot)], {}});
      if (!step.finishes_c) continue;
      const Index pitch = execution_.c_pitch(step);
      for (const Region& region : stretches(step.rows.size, step.cols.size, pitch, chunk_bytes_ / result_bytes_)) {
        downloads_.push_back({&execution_.c_buffer(step), pitch, region, index, index + 1, {}, {}, {}});
      }
      c_readers[as_size(step.c_slot)] = downloads_.size();
    }
  }

  void list_uploads(const Execution::Tile& tile, std::size_t after_steps) {
    for (const Region& region :
         stretches(tile.lines.rows, tile.lines.cols, tile.pitch, chunk_bytes_ / operand_bytes_)) {
      uploads_.push_back({tile.on_device.storage,
                          tile.pitch,
                          region,
                          stages_.size(),
                          after_steps,
                          tile.lines.block(region.rows, region.cols),
                          {},
                          {}});
    }
  }

  [[nodiscard]] HostProduct ending_in(const Chunk& download) const {
    const Step& step = execution_.steps()[download.step];
    const auto [rows, cols] = download.region;
    return execution_.ending_in({step.rows.start + rows.start, rows.size}, {step.cols.start + cols.start, cols.size});
  }

  bool advance_uploads() {
    const std::size_t before = packing_ + sent_ + arrived_;
    while (arrived_ < sent_ && uploads_[arrived_].transfer.is_complete()) uploads_[arrived_++].transfer = {};
    for (; packing_ < uploads_.size() && packing_ < arrived_ + upload_ring_.slots; ++packing_) {
      Chunk& chunk = uploads_[packing_];
      chunk.copy =
          start_packing(crew_, execution_.product().scalar, chunk.lines, upload_ring_.slot(packing_), chunk.pitch);
    }
    for (; sent_ < packing_ && uploads_[sent_].copy->is_done() && computed_ >= uploads_[sent_].after_steps; ++sent_) {
      Chunk& chunk = uploads_[sent_];
      chunk.copy.reset();
      chunk.transfer = lane_.upload_queue().write(*chunk.buffer, chunk.first_element() * operand_bytes_,
                                                  upload_ring_.slot(sent_), chunk.elements() * operand_bytes_);
      lane_.upload_queue().flush();
      progress_.bytes_uploaded += chunk.lines.size() * operand_bytes_;
    }
    return packing_ + sent_ + arrived_ != before;
  }

  bool advance_kernels() {
    const std::size_t before = launched_ + computed_;
    while (computed_ < launched_ && stages_[computed_].kernels.is_complete()) stages_[computed_++].kernels = {};
    for (; launched_ < stages_.size(); ++launched_) {
      Stage& stage = stages_[launched_];
      if (arrived_ < stage.after_uploads || received_ < stage.after_downloads) break;
      const Step& step = execution_.steps()[launched_];
      const Queue& queue = lane_.kernel_queue();
      execution_.enqueue(queue, step, execution_.a_tile(step).on_device, execution_.b_tile(step).on_device);
      stage.kernels = queue.marker();
      queue.flush();
    }
    return launched_ + computed_ != before;
  }

  bool advance_downloads() {
    const std::size_t before = requested_ + received_ + committed_;
    while (committed_ < received_ && downloads_[committed_].copy->is_done()) downloads_[committed_++].copy.reset();
    for (; received_ < requested_ && downloads_[received_].transfer.is_complete(); ++received_) {
      Chunk& chunk = downloads_[received_];
      chunk.transfer = {};
      chunk.copy = start_committing(crew_, ending_in(chunk), download_ring_.slot(received_), chunk.pitch);
      progress_.bytes_downloaded += chunk.region.rows.size * chunk.region.cols.size * result_bytes_;
    }
    for (; requested_ < downloads_.size() && requested_ < committed_ + download_ring_.slots; ++requested_) {
      Chunk& chunk = downloads_[requested_];
      if (computed_ < chunk.after_steps) break;
      chunk.transfer = lane_.download_queue().read(*chunk.buffer, chunk.first_element() * result_bytes_,
                                                   download_ring_.slot(requested_), chunk.elements() * result_bytes_);
      lane_.download_queue().flush();
    }
    return requested_ + received_ + committed_ != before;
  }

  const Execution& execution_;
  Lane& lane_;
  Crew& crew_;
  Progress& progress_;
  Index operand_bytes_, result_bytes_, chunk_bytes_;
  Ring upload_ring_, download_ring_;

  std::vector<Chunk> uploads_;
  std::size_t packing_ = 0, sent_ = 0, arrived_ = 0;
  std::vector<Stage> stages_;
  std::size_t launched_ = 0, computed_ = 0;
  std::vector<Chunk> downloads_;
  std::size_t requested_ = 0, received_ = 0, committed_ = 0;
};

}  // namespace

void run_staged(const Execution& execution, Lane& lane, Crew& crew, Progress& progress) {
  Pipeline pipeline(execution, lane, crew, progress);
  try {
    pipeline.run();
  } catch (...) {
    lane.finish_quietly();
    pipeline.record_unfinished();
    throw;
  }
}

}  // namespace eigen_cl::detail
