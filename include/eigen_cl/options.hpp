// Settings. Each field starts from the environment variable named beside it.
#pragma once

#include <eigen_cl/detail/export.hpp>

#include <cstdint>
#include <optional>
#include <string>

namespace eigen_cl {

enum class Mode {
  automatic,  ///< Each product runs on the faster side; after a device failure the CPU takes over.
  device,     ///< Every supported product runs on the device; a failure throws Error.
  cpu,        ///< OpenCL is never started.
};

enum class Kernels {
  automatic,  ///< Tensor cores where the device has them.
  portable,   ///< Only the portable OpenCL C kernels.
};

enum class Transfer {
  automatic,  ///< `mapped` where host and device share memory, else `staged`.
  staged,     ///< Copy through pinned memory.
  mapped,     ///< Let the device read host memory in place.
};

struct Options {
  Mode mode = Mode::automatic;                ///< EIGEN_CL_MODE
  std::string device;                         ///< EIGEN_CL_DEVICE: an index or part of a name; empty for the best GPU
  std::optional<std::uint64_t> threshold;     ///< EIGEN_CL_THRESHOLD: offload when m·n·k reaches it, with no cost model
  std::optional<std::uint64_t> memory_limit;  ///< EIGEN_CL_MEMORY_LIMIT: most bytes of device memory, at least 1 MiB
  std::optional<unsigned> threads;            ///< EIGEN_CL_THREADS: most host threads for transfers, at least 1
  std::string cache_dir;                      ///< EIGEN_CL_CACHE_DIR: empty for the user's cache folder
  bool log = false;                           ///< EIGEN_CL_LOG
  Kernels kernels = Kernels::automatic;       ///< EIGEN_CL_KERNELS
  Transfer transfer = Transfer::automatic;    ///< EIGEN_CL_TRANSFER
};

/// The options in force.
EIGEN_CL_EXPORT Options options();

/// Replaces all options, for products that start from now on. Throws Error, and changes nothing, if one is invalid.
EIGEN_CL_EXPORT void configure(const Options& options);

}  // namespace eigen_cl
