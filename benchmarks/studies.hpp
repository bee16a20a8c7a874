// Measurements that are more than one product beside its peers. Each sets the options that it needs.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "report.hpp"

namespace eigen_cl::bench {

void study_memory(std::uint64_t seed, Report& report);
void study_small_products(std::uint64_t seed, Report& report);
void study_short_program(std::uint64_t seed, Report& report);
void study_routing(std::uint64_t seed, Report& report);
void study_callers(std::uint64_t seed, Report& report);
void study_limits(std::uint64_t seed, Report& report);
void study_resident_data(std::uint64_t seed, Report& report);
void study_transparent(std::uint64_t seed, Report& report);
void study_transparent_sizes(std::uint64_t seed, Report& report);

struct Study {
  std::string_view name;
  void (*run)(std::uint64_t seed, Report& report);
};

/// The first three need a process in which the device has not started.
inline constexpr std::array<Study, 9> all_studies{{{"small", study_small_products},
                                                   {"short-program", study_short_program},
                                                   {"memory", study_memory},
                                                   {"routing", study_routing},
                                                   {"callers", study_callers},
                                                   {"limits", study_limits},
                                                   {"resident-data", study_resident_data},
                                                   {"transparent", study_transparent},
                                                   {"transparent-sizes", study_transparent_sizes}}};

}  // namespace eigen_cl::bench
