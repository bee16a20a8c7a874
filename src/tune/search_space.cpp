#include "tune/search_space.hpp"

#include <algorithm>
#include <cmath>

#include "base/numbers.hpp"
#include "base/scalar.hpp"

namespace eigen_cl::detail {
namespace {

using Field = int KernelConfig::*;

constexpr std::array<std::pair<Field, Field>, 8> coupled_fields{{
    {&KernelConfig::tile_m, &KernelConfig::threads_m},
    {&KernelConfig::tile_n, &KernelConfig::threads_n},
    {&KernelConfig::tile_m, &KernelConfig::tile_n},
    {&KernelConfig::threads_m, &KernelConfig::threads_n},
    {&KernelConfig::tile_k, &KernelConfig::unroll_k},
    {&KernelConfig::tile_k, &KernelConfig::stages},
    {&KernelConfig::tile_k, &KernelConfig::tile_m},
    {&KernelConfig::tile_k, &KernelConfig::threads_m},
}};

KernelSpec moved(KernelSpec spec, const Parameter& parameter, bool up) {
  int& value = spec.config.*parameter.field;
  if (parameter.doubles) {
    value = up ? value * 2 : value / 2;
  } else {
    value += up ? 1 : -1;
  }
  return spec;
}

// A class is of use only while its tiles suit its shapes.
bool keeps_its_role(const KernelSpec& spec) {
  const KernelConfig& c = spec.config;
  switch (spec.kernel_class) {
    case KernelClass::medium: return c.tile_m * c.tile_n <= 64 * 128;
    case KernelClass::small: return c.tile_m * c.tile_n <= 32 * 64;
    case KernelClass::tall: return c.tile_n <= 16;
    case KernelClass::wide:
    case KernelClass::gemv_few_rows: return c.tile_m <= 16;
    case KernelClass::gemv:
    case KernelClass::gemv_unaligned: return c.tile_m <= 128;
    case KernelClass::gemv_transposed_shallow: return c.tile_k <= 128;
    default: return true;
  }
}

}  // namespace

Workload workload_of(ScalarType scalar, KernelClass kernel_class, const DeviceInfo& device) {
  // About eight tiles of 128 x 128 for each compute unit.
  const Index side = round_up(static_cast<Index>(352 * std::sqrt(as_double(device.compute_units))), 256);
  // Enough for a GEMV to outgrow the caches.
  const Index elements = std::max(16 * side * side, 32 * mib) / info(scalar).bytes;
  const Index wide_side = round_up(static_cast<Index>(std::sqrt(as_double(elements))), 256);
  const Index depth = side / info(scalar).parts;
  const Layout plain{false, true};
  const Layout transposed{true, true};
  switch (kernel_class) {
    case KernelClass::large:
    case KernelClass::tensor_large: return {{side, side, depth}, plain};
    case KernelClass::tensor_small: return {{side / 4, side / 4, depth / 4}, plain};
    case KernelClass::medium: return {{side / 4, side / 4, 512}, plain};
    case KernelClass::small: return {{side / 8, side / 8, 128}, plain};
    case KernelClass::tall: return {{4 * side, 16, 1024}, plain};
    case KernelClass::wide: return {{16, 4 * side, 1024}, plain};
    case KernelClass::gemv: return {{wide_side, 1, wide_side}, plain};
    case KernelClass::gemv_unaligned: return {{wide_side + 1, 1, wide_side - 1}, plain};
    case KernelClass::gemv_few_rows: return {{32, 1, elements / 32}, plain};
    case KernelClass::gemv_transposed: return {{wide_side, 1, wide_side}, transposed};
    case KernelClass::gemv_transposed_unaligned: return {{wide_side + 1, 1, wide_side - 1}, transposed};
    case KernelClass::gemv_transposed_shallow: break;
  }
  return {{elements / 128, 1, 128}, transposed};
}

std::vector<KernelSpec> neighbours_of(const KernelSpec& spec, const DeviceInfo& device) {
  std::vector<KernelSpec> neighbours;
  const auto offer = [&](const KernelSpec& candidate) {
    // mad may round twice, so it is never worth turning on for speed alone.
    if (candidate.config.mad <= spec.config.mad && keeps_its_role(candidate) && !misfit(candidate, device)) {
      neighbours.push_back(candidate);
    }
  };
  const std::vector<Parameter> parameters = parameters_of(spec.family());
  for (const Parameter& first : parameters) {
    for (const bool up : {true, false}) {
      const KernelSpec once = moved(spec, first, up);
      offer(once);
      for (const Parameter& second : parameters) {
        if (!std::ranges::contains(coupled_fields, std::pair(first.field, second.field))) continue;
        offer(moved(once, second, true));
        offer(moved(once, second, false));
      }
    }
  }
  return neighbours;
}

}  // namespace eigen_cl::detail
