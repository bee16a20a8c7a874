#include "base/ranks.hpp"

#include <algorithm>
#include <array>
#include <charconv>

#include "base/platform.hpp"

namespace eigen_cl::detail {
namespace {

// Slurm comes last: under mpirun, its variables describe the launcher's own process.
constexpr std::array<std::array<const char*, 2>, 4> launchers{{
    {"OMPI_COMM_WORLD_LOCAL_RANK", "OMPI_COMM_WORLD_LOCAL_SIZE"},
    {"MPI_LOCALRANKID", "MPI_LOCALNRANKS"},
    {"MV2_COMM_WORLD_LOCAL_RANK", "MV2_COMM_WORLD_LOCAL_SIZE"},
    {"SLURM_LOCALID", "SLURM_STEP_TASKS_PER_NODE"},
}};

/// Slurm lists all hosts, as in "4(x2),3", and fills the first ones fullest.
std::optional<unsigned> leading_number(const std::optional<std::string>& value) {
  unsigned number = 0;
  if (!value || std::from_chars(value->data(), value->data() + value->size(), number).ec != std::errc()) return {};
  return number;
}

}  // namespace

LocalRank local_rank(const std::function<std::optional<std::string>(const char*)>& variable) {
  for (const auto& [index_name, count_name] : launchers) {
    if (const std::optional<unsigned> index = leading_number(variable(index_name))) {
      return {*index, std::max(leading_number(variable(count_name)).value_or(1), 1U)};
    }
  }
  return {};
}

unsigned own_processor_count() {
  const unsigned ranks = local_rank(environment_variable).count;
  return ranks == 1 ? usable_processors() : std::clamp(permitted_processors() / ranks, 1U, usable_processors());
}

}  // namespace eigen_cl::detail
