#include "exec/pipeline.hpp"

#include <chrono>
#include <thread>

#include "base/scalar.hpp"
#include "plan/halves.hpp"

namespace eigen_cl::detail {
namespace {

// Each transfer costs the driver several microseconds, and the first and the last overlap nothing.
constexpr Index smallest_chunk = mib;
constexpr Index largest_chunk = 2 * mib;
// With fewer helpers, or other products to keep the link busy, the calling thread's share of the copying outweighs its
// slower response.
constexpr unsigned helpers_to_only_coordinate = 4;
constexpr std::chrono::milliseconds longest_spin(2);
constexpr std::chrono::microseconds nap(50);

Lines lines_of(const Chunk& chunk, Index element_bytes) {
  const View<const Buffer>& view = chunk.on_device;
  if (!chunk.has_gaps) return {view.offset * element_bytes, view.extent().size * element_bytes};
  return {view.offset * element_bytes, view.rows * element_bytes, view.cols, view.col_stride * element_bytes};
}

/// Pinned memory that chunks take turns in.
class Ring {
 public:
  struct Slot {
    std::byte* memory = nullptr;
    std::unique_ptr<Crew::Job> copy;
    Event transfer;
  };

  Ring(std::byte* memory, Index bytes, Index chunk_bytes) : slots_(as_size(bytes / chunk_bytes)) {
    for (std::size_t i = 0; i < slots_.size(); ++i) slots_[i].memory = memory + i * as_size(chunk_bytes);
  }

  [[nodiscard]] std::size_t size() const { return slots_.size(); }
  Slot& operator[](std::size_t chunk) { return slots_[chunk % slots_.size()]; }

 private:
  std::vector<Slot> slots_;
};

// Only the calling thread talks to OpenCL, and it enqueues a command only when all that it needs is complete. So the
// state is a count of how many chunks or stages have passed each point, and a failure leaves nothing waiting.
class Pipeline {
 public:
  Pipeline(const Schedule& schedule, Lane& lane, Crew& crew, Traffic& traffic)
      : schedule_(schedule),
        lane_(lane),
        crew_(crew),
        traffic_(traffic),
        up_(lane.upload_ring(), upload_ring_bytes, schedule.chunk_bytes),
        down_(lane.download_ring(), download_ring_bytes, schedule.chunk_bytes),
        kernels_(schedule.stages.size()) {}

  void run() {
    auto last_advance = std::chrono::steady_clock::now();
    while (committed_ < schedule_.downloads.size() || arrived_ < schedule_.uploads.size()) {
      const bool uploads_moved = advance_uploads();
      const bool kernels_moved = advance_kernels();
      const bool downloads_moved = advance_downloads();
      const bool helps = crew_.has_several_callers() || crew_.ready_helpers() < helpers_to_only_coordinate;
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

 private:
  bool advance_uploads() {
    const std::vector<Upload>& uploads = schedule_.uploads;
    const ScalarInfo& scalar = info(schedule_.result.scalar);
    const std::size_t before = packing_ + sent_ + arrived_;
    while (arrived_ < sent_ && up_[arrived_].transfer.is_complete()) ++arrived_;
    for (; packing_ < uploads.size() && packing_ < arrived_ + up_.size(); ++packing_) {
      const Upload& chunk = uploads[packing_];
      up_[packing_].copy =
          start_packing(crew_, scalar.type, chunk.from, up_[packing_].memory, chunk.on_device.col_stride);
    }
    for (; sent_ < packing_ && up_[sent_].copy->is_done() && computed_ >= uploads[sent_].after_stages; ++sent_) {
      const View<const Buffer>& to = uploads[sent_].on_device;
      up_[sent_].transfer =
          lane_.upload_queue().write(*to.storage, lines_of(uploads[sent_], scalar.bytes), up_[sent_].memory);
      lane_.upload_queue().flush();
      traffic_.bytes_uploaded += to.size() * scalar.bytes;
    }
    return packing_ + sent_ + arrived_ != before;
  }

  bool advance_kernels() {
    const std::size_t before = launched_ + computed_;
    while (computed_ < launched_ && kernels_[computed_].is_complete()) kernels_[computed_++] = {};
    for (; launched_ < kernels_.size(); ++launched_) {
      const Stage& stage = schedule_.stages[launched_];
      if (arrived_ < stage.after_uploads || received_ < stage.after_downloads) break;
      kernels_[launched_] = schedule_.launch(launched_);
    }
    return launched_ + computed_ != before;
  }

  bool advance_downloads() {
    const std::vector<Download>& downloads = schedule_.downloads;
    const Index bytes = schedule_.result.incoming_bytes();
    const std::size_t before = requested_ + received_ + committed_;
    while (committed_ < received_ && down_[committed_].copy->is_done()) ++committed_;
    for (; received_ < requested_ && down_[received_].transfer.is_complete(); ++received_) {
      const Download& chunk = downloads[received_];
      Ring::Slot& slot = down_[received_];
      slot.copy = start_committing(crew_, schedule_.result.part(chunk.region), slot.memory, chunk.on_device.col_stride);
      traffic_.bytes_downloaded += chunk.on_device.size() * bytes;
      ++traffic_.downloads_written;  // at the latest when its job ends
    }
    for (; requested_ < downloads.size() && requested_ < committed_ + down_.size(); ++requested_) {
      if (computed_ < downloads[requested_].after_stages) break;
      const Download& chunk = downloads[requested_];
      Ring::Slot& slot = down_[requested_];
      slot.transfer = lane_.download_queue().read(*chunk.on_device.storage, lines_of(chunk, bytes), slot.memory);
      lane_.download_queue().flush();
    }
    return requested_ + received_ + committed_ != before;
  }

  const Schedule& schedule_;
  Lane& lane_;
  Crew& crew_;
  Traffic& traffic_;
  Ring up_, down_;
  std::vector<Event> kernels_;
  std::size_t packing_ = 0, sent_ = 0, arrived_ = 0;
  std::size_t launched_ = 0, computed_ = 0;
  std::size_t requested_ = 0, received_ = 0, committed_ = 0;
};

/// Calls use(chunk, region) for the stretches of the view, less what lies outside its half.
template <class Use>
void for_each_chunk(const View<const Buffer>& view, Index most_elements, std::size_t after_stages, const Use& use) {
  for (const auto& [rows, cols] : stretches(view.rows, view.cols, view.col_stride, most_elements)) {
    const Range stored = stored_rows(view.block(rows, cols), {0, cols.size});
    const Region region{{rows.start + stored.start, stored.size}, cols};
    if (stored.size > 0) use(Chunk{view.block(region.rows, cols), after_stages, stored.size < rows.size}, region);
  }
}

}  // namespace

Schedule::Schedule(const Result& into, Index total_bytes)
    : result(into), chunk_bytes(total_bytes < 32 * mib ? smallest_chunk : largest_chunk) {}

void Schedule::add_uploads(const View<const void>& from, const View<const Buffer>& to, std::size_t after_stages) {
  for_each_chunk(to, chunk_bytes / info(result.scalar).bytes, after_stages,
                 [&](const Chunk& chunk, const Region& region) {
                   uploads.push_back({chunk, from.block(region.rows, region.cols)});
                 });
}

void Schedule::add_downloads(const View<const Buffer>& from, Index row, Index col, std::size_t after_stages) {
  for_each_chunk(from, chunk_bytes / result.incoming_bytes(), after_stages,
                 [&](const Chunk& chunk, const Region& region) {
                   const auto& [rows, cols] = region;
                   downloads.push_back({chunk, {{row + rows.start, rows.size}, {col + cols.start, cols.size}}});
                 });
}

void run_schedule(const Schedule& schedule, Lane& lane, Crew& crew, Traffic& traffic) {
  try {
    Pipeline(schedule, lane, crew, traffic).run();
  } catch (...) {
    lane.finish_quietly();
    throw;
  }
}

}  // namespace eigen_cl::detail
