// Times the caller's Eigen and the device, for the cost model. Each takes a fraction of a second, plus kernel builds.
#pragma once

#include "exec/engine.hpp"
#include "plan/cost.hpp"

namespace eigen_cl::detail {

CpuRates measure_cpu(const Offer& offer);

/// These throw Error.
Curve measure_round_trip(Engine& engine);
double measure_multiply_adds_per_second(Engine& engine, ScalarType scalar);

}  // namespace eigen_cl::detail
