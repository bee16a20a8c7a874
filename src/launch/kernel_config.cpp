#include "launch/kernel_config.hpp"

#include <algorithm>

#include "base/numbers.hpp"
#include "base/scalar.hpp"
#include "base/text.hpp"

namespace eigen_cl::detail {
namespace {

using Misfit = std::optional<std::string_view>;

// Hopper grants statically sized local arrays far more than the 48 KiB that its driver reports.
constexpr Index hopper_local_memory = 227 * kib;
constexpr int widest_vector = 16;

Index local_memory_of(const KernelSpec& spec) {
  const KernelConfig& c = spec.config;
  const Index rows = c.tile_m + c.tile_n;
  const Index parts = info(spec.scalar).parts;
  switch (spec.family()) {
    case Family::gemm: return (rows + Index{2} * c.pad * c.vector) * c.stages * c.tile_k * sum_bytes(spec.scalar);
    case Family::gemv: {
      const Index lanes_k = std::max(std::min(c.threads_m, c.tile_k / c.vector), c.threads_m * c.vector / c.tile_m);
      return (Index{2} * c.tile_k + lanes_k * (c.tile_m + 1)) * sum_bytes(spec.scalar) + 64;
    }
    case Family::hopper_mma: return rows * c.stages * (c.tile_k + 4) * sum_bytes(spec.scalar);
    case Family::hopper_wgmma: break;
  }
  return (c.tile_m * parts + c.tile_n) * c.stages * c.tile_k * parts * spec.packed_bytes() + 256;
}

Misfit gemm_misfit(const KernelConfig& c, ScalarType scalar) {
  if (c.tile_m < c.threads_m * c.vector || c.tile_n < std::max(c.threads_n, c.vector) || c.tile_k < c.vector) {
    return "the tile is too small for its work-items and vectors";
  }
  if (c.unroll_k > c.tile_k || c.paired_n > c.threads_n || c.stages > 2) return "its parameters contradict each other";
  const Index threads = Index{c.threads_m} * c.threads_n;
  if (sum_bytes(scalar) * c.tile_m * c.tile_n > 2 * kib * threads) return "a work-item has too many sums";
  const Index prefetched_runs = Index{c.tile_m + c.tile_n} * c.tile_k / c.vector;
  if (c.stages == 2 && prefetched_runs > 32 * threads) return "a work-item has too much to load";
  return std::nullopt;
}

Misfit gemv_misfit(const KernelConfig& c) {
  const int runs = c.tile_m * c.tile_k / c.vector;
  if (c.tile_m < c.vector || c.tile_k < c.vector || runs < c.threads_m) {
    return "the tile is too small for its work-items and vectors";
  }
  if (runs > 32 * c.threads_m || c.tile_k > 256 * c.threads_m) return "a work-item has too much to load";
  return std::nullopt;
}

Misfit mma_misfit(const KernelConfig& c, ScalarType scalar) {
  // A warp is 4 x 8 work-items, and multiplies blocks of 8 x 16.
  if (c.threads_m < 4 || c.threads_n < 8 || c.tile_m < 2 * c.threads_m || c.tile_n < 2 * c.threads_n || c.tile_k < 8 ||
      c.stages < 2) {
    return "the tile does not suit the instruction";
  }
  const Index threads = Index{c.threads_m} * c.threads_n;
  if (sum_bytes(scalar) * c.tile_m * c.tile_n > std::min(512 * threads, 128 * kib)) return "it has too many sums";
  return std::nullopt;
}

Misfit wgmma_misfit(const KernelConfig& c, ScalarType scalar) {
  const int parts = info(scalar).parts;
  // Float's accuracy rests on starting a fresh sum every 32 terms.
  const bool depth_suits = is_narrow(scalar) ? c.tile_k >= 32 && c.tile_k <= 128 : c.tile_k * parts == 32;
  if (c.tile_m * parts != 128 || (c.tile_n != 128 && c.tile_n != 256) || !depth_suits || c.stages < 2) {
    return "the tile does not suit the instruction";
  }
  return std::nullopt;
}

// The next smaller config: fewer work-items first, then less local memory.
bool shrink(KernelSpec& spec, const DeviceInfo& device) {
  KernelConfig& c = spec.config;
  const bool is_gemv = spec.family() == Family::gemv;
  if (spec.threads() <= device.max_group_size && !is_gemv && c.stages > 1) {
    c.stages = 1;
  } else if (spec.threads() <= device.max_group_size && !is_gemv && c.tile_k > std::max(8, c.vector)) {
    c.tile_k /= 2;
    c.unroll_k = std::min(c.unroll_k, c.tile_k);
  } else if (!is_gemv && c.threads_n > c.threads_m) {
    c.threads_n /= 2;
    c.tile_n = std::max(c.tile_n / 2, c.vector);
    c.paired_n = std::min(c.paired_n, c.threads_n);
  } else if (c.threads_m > 1) {
    c.threads_m /= 2;
    int& side = is_gemv && c.tile_k > c.tile_m ? c.tile_k : c.tile_m;
    side = std::max(side / 2, c.vector);
  } else {
    return false;
  }
  return true;
}

}  // namespace

const std::vector<Parameter>& all_parameters() {
  static const auto* const parameters = new std::vector<Parameter>{
      {"tile_m", &KernelConfig::tile_m, 1, 1024, true},
      {"tile_n", &KernelConfig::tile_n, 1, 1024, true},
      {"tile_k", &KernelConfig::tile_k, 1, 4096, true},
      {"threads_m", &KernelConfig::threads_m, 1, 1024, true},
      {"threads_n", &KernelConfig::threads_n, 1, 1024, true},
      {"vector", &KernelConfig::vector, 1, widest_vector, true},
      {"unroll_k", &KernelConfig::unroll_k, 1, 32, true},
      {"paired_n", &KernelConfig::paired_n, 1, 8, true},
      {"pad", &KernelConfig::pad, 0, 1, false},
      {"stages", &KernelConfig::stages, 1, 8, false},
      {"groups_per_unit", &KernelConfig::groups_per_unit, 1, 64, true},
      {"mad", &KernelConfig::mad, 0, 1, false},
      {"stagger", &KernelConfig::stagger, 0, 1, false},
      {"global_fence", &KernelConfig::global_fence, 0, 1, false},
  };
  return *parameters;
}

std::vector<Parameter> parameters_of(Family family) {
  using C = KernelConfig;
  const auto is_read = [&](int KernelConfig::* field) {
    const auto is_one_of = [&](auto... fields) { return ((field == fields) || ...); };
    switch (family) {
      case Family::gemm: return field != &C::groups_per_unit;
      case Family::gemv:
        return is_one_of(&C::tile_m, &C::tile_k, &C::threads_m, &C::vector, &C::groups_per_unit, &C::mad);
      case Family::hopper_mma:
        return is_one_of(&C::tile_m, &C::tile_n, &C::tile_k, &C::threads_m, &C::threads_n, &C::stages);
      case Family::hopper_wgmma: break;
    }
    return is_one_of(&C::tile_m, &C::tile_n, &C::tile_k, &C::stages);
  };
  std::vector<Parameter> result;
  std::copy_if(all_parameters().begin(), all_parameters().end(), std::back_inserter(result),
               [&](const Parameter& parameter) { return is_read(parameter.field); });
  return result;
}

Family KernelSpec::family() const {
  if (kernel_class >= KernelClass::gemv) return Family::gemv;
  if (kernel_class < KernelClass::tensor_large) return Family::gemm;
  return needs_fp64(scalar) ? Family::hopper_mma : Family::hopper_wgmma;
}

int KernelSpec::threads() const {
  if (family() == Family::hopper_wgmma) return 256;
  return family() == Family::gemv ? config.threads_m : config.threads_m * config.threads_n;
}

int KernelSpec::run() const {
  return uses_tensor_cores(family()) ? static_cast<int>(16 / info(scalar).bytes) : config.vector;
}

Index KernelSpec::packed_bytes() const {
  if (family() != Family::hopper_wgmma) return 0;
  return is_narrow(scalar) ? 2 : 6;
}

std::string KernelSpec::describe() const {
  std::string result;
  for (const Parameter& parameter : parameters_of(family())) {
    result += text(result.empty() ? "" : " ", parameter.name, '=', config.*parameter.field);
  }
  return result;
}

Misfit misfit(const KernelSpec& spec, const DeviceInfo& device) {
  const bool is_tensor = uses_tensor_cores(spec.family());
  if (is_tensor && !device.is_hopper()) return "the device is not a Hopper GPU";
  if (needs_fp64(spec.scalar) && !device.has_fp64) return "the device has no double precision";
  for (const Parameter& parameter : all_parameters()) {
    if (!parameter.accepts(spec.config.*parameter.field)) return "a parameter is out of range";
  }
  if (spec.run() * info(spec.scalar).parts > widest_vector) return "its vectors are too wide";
  if (spec.threads() > device.max_group_size) return "it has too many work-items";
  if (local_memory_of(spec) > (is_tensor ? hopper_local_memory : device.local_memory)) {
    return "it needs too much local memory";
  }
  switch (spec.family()) {
    case Family::gemm: return gemm_misfit(spec.config, spec.scalar);
    case Family::gemv: return gemv_misfit(spec.config);
    case Family::hopper_mma: return mma_misfit(spec.config, spec.scalar);
    case Family::hopper_wgmma: break;
  }
  return wgmma_misfit(spec.config, spec.scalar);
}

std::optional<KernelSpec> shrunk_to_fit(KernelSpec spec, const DeviceInfo& device) {
  while (misfit(spec, device)) {
    if (uses_tensor_cores(spec.family()) || !shrink(spec, device)) return std::nullopt;
  }
  return spec;
}

}  // namespace eigen_cl::detail
