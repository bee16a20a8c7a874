// The processes of one MPI job on this host, which share its GPUs and cores.
#pragma once

#include <functional>
#include <optional>
#include <string>

namespace eigen_cl::detail {

struct LocalRank {
  unsigned index = 0;
  unsigned count = 1;
};

/// As the launchers of Open MPI, MPICH, Intel MPI, MVAPICH and Slurm state it. `variable` gives a variable's value.
LocalRank local_rank(const std::function<std::optional<std::string>(const char*)>& variable);

/// The usable processors, but no more than this rank's share of the host's.
unsigned own_processor_count();

}  // namespace eigen_cl::detail
