// The tunable parameters of a kernel, and whether a set of them can run. Tuner, tuning files and launcher all ask here.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/device_info.hpp"

namespace eigen_cl::detail {

/// The shapes that a config is meant for.
enum class KernelClass : std::uint8_t {
  large,
  medium,
  small,
  tall,
  wide,
  tensor_large,
  tensor_small,
  gemv,
  gemv_unaligned,
  gemv_few_rows,
  gemv_transposed,
  gemv_transposed_unaligned,
  gemv_transposed_shallow,
};

struct NamedClass {
  KernelClass kernel_class;
  std::string_view name;
};

inline constexpr std::array<NamedClass, 13> all_classes{{
    {KernelClass::large, "large"},
    {KernelClass::medium, "medium"},
    {KernelClass::small, "small"},
    {KernelClass::tall, "tall"},
    {KernelClass::wide, "wide"},
    {KernelClass::tensor_large, "tensor-large"},
    {KernelClass::tensor_small, "tensor-small"},
    {KernelClass::gemv, "gemv"},
    {KernelClass::gemv_unaligned, "gemv-unaligned"},
    {KernelClass::gemv_few_rows, "gemv-few-rows"},
    {KernelClass::gemv_transposed, "gemv-transposed"},
    {KernelClass::gemv_transposed_unaligned, "gemv-transposed-unaligned"},
    {KernelClass::gemv_transposed_shallow, "gemv-transposed-shallow"},
}};

constexpr std::string_view name_of(KernelClass kernel_class) {
  return all_classes[static_cast<std::size_t>(kernel_class)].name;
}

enum class Family : std::uint8_t { gemm, gemv, hopper_mma, hopper_wgmma };

constexpr bool uses_tensor_cores(Family family) {
  return family == Family::hopper_mma || family == Family::hopper_wgmma;
}

/// docs/tuning.md says what each parameter means. These defaults fit any device.
struct KernelConfig {
  int tile_m = 16;
  int tile_n = 16;
  int tile_k = 8;
  int threads_m = 4;
  int threads_n = 4;
  int vector = 1;
  int unroll_k = 1;
  int paired_n = 1;
  int pad = 0;
  int stages = 1;
  int groups_per_unit = 4;
  int mad = 0;
  int stagger = 0;
  int global_fence = 0;
};

struct Parameter {
  std::string_view name;
  int KernelConfig::* field;
  int least;
  int most;
  bool doubles;  // its values are powers of two; otherwise every integer

  [[nodiscard]] bool accepts(std::int64_t value) const {
    return value >= least && value <= most && (!doubles || (value & (value - 1)) == 0);
  }
};

const std::vector<Parameter>& all_parameters();

/// Those that the family's kernel reads.
std::vector<Parameter> parameters_of(Family family);

/// A config with what it is for.
struct KernelSpec {
  ScalarType scalar = ScalarType::float32;
  KernelClass kernel_class = KernelClass::large;
  KernelConfig config;

  [[nodiscard]] Family family() const;
  [[nodiscard]] int threads() const;
  [[nodiscard]] int tile_n() const { return family() == Family::gemv ? 1 : config.tile_n; }
  /// Elements in one load from global memory.
  [[nodiscard]] int run() const;
  /// Bytes that hopper_pack.cl writes for each real value.
  [[nodiscard]] Index packed_bytes() const;
  [[nodiscard]] std::string describe() const;
};

/// Why the kernel cannot run on the device; nothing if it can.
std::optional<std::string_view> misfit(const KernelSpec& spec, const DeviceInfo& device);

/// The nearest smaller portable config that fits, if there is one.
std::optional<KernelSpec> shrunk_to_fit(KernelSpec spec, const DeviceInfo& device);

}  // namespace eigen_cl::detail
