// Moves data to and from a device with memory of its own. Copying ordinary memory is the bottleneck, so the crew packs
// it into a pinned ring while the link, the kernels and the way back all work on earlier parts.
#pragma once

#include <functional>
#include <vector>

#include "exec/host_copy.hpp"
#include "exec/lanes.hpp"

namespace eigen_cl::detail {

/// A stretch of a column-major matrix that crosses the link in one transfer.
struct Chunk {
  View<const Buffer> on_device;
  std::size_t after_stages = 0;  // that must be complete before the transfer starts
  bool has_gaps = false;         // its columns are cut short, to the half of the matrix that counts
};

struct Upload : Chunk {
  View<const void> from;
};

struct Download : Chunk {
  Region region;  // of the result
};

struct Stage {
  std::size_t after_uploads = 0;
  std::size_t after_downloads = 0;
};

/// Each list runs in its own order.
struct Schedule {
  Schedule(const Result& into, Index total_bytes);

  void add_uploads(const View<const void>& from, const View<const Buffer>& to, std::size_t after_stages);
  /// `from` is the part of the result that starts at this row and column.
  void add_downloads(const View<const Buffer>& from, Index row, Index col, std::size_t after_stages);

  Result result;
  Index chunk_bytes;
  std::vector<Upload> uploads;
  std::vector<Stage> stages;
  std::vector<Download> downloads;
  /// Enqueues a stage's kernels, and returns an event that follows them.
  std::function<Event(std::size_t stage)> launch;
};

/// Kept up to date as a schedule runs, so that it is still right after a failure.
struct Traffic {
  Index bytes_uploaded = 0;
  Index bytes_downloaded = 0;
  std::size_t downloads_written = 0;
};

/// Throws Error. By then nothing uses the host's memory any more.
void run_schedule(const Schedule& schedule, Lane& lane, Crew& crew, Traffic& traffic);

}  // namespace eigen_cl::detail
