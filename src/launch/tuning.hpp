// Tuning files, shipped and the user's own, and the configs that they give a device. docs/tuning.md has the format.
#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/scalar.hpp"
#include "launch/kernel_config.hpp"

namespace eigen_cl::detail {

struct TuningRecord {
  std::vector<ScalarType> scalars;   // empty: all
  std::vector<KernelClass> classes;  // empty: all
  std::map<std::string, int> parameters;
};

/// From the least specific to the most.
enum class TuningScope { any, vendor, architecture, device };

struct TuningEntry {
  TuningScope scope = TuningScope::any;
  std::string name;         // of the vendor, architecture or device
  std::string measured_on;  // empty: unmeasured
  std::vector<TuningRecord> records;
};

struct Tuning {
  std::vector<TuningEntry> entries;

  /// Throws Error, naming the cause.
  static Tuning parse(const std::string& json);
  [[nodiscard]] std::string to_json() const;

  /// Replaces what this device's entry had for the spec's scalar type and class.
  void record(const DeviceInfo& device, const KernelSpec& spec);
};

Tuning shipped_tuning();

std::filesystem::path user_tuning_file(const std::filesystem::path& cache_folder);

/// Empty if there is no such file. Throws Error, naming the file and the cause, if it is damaged.
Tuning read_tuning(const std::filesystem::path& file);

/// The config of each scalar type and class on one device; none where the device cannot run that kernel.
class KernelTable {
 public:
  KernelTable() = default;
  KernelTable(const DeviceInfo& device, const Tuning& shipped, const Tuning& user);

  std::optional<KernelSpec>& at(ScalarType scalar, KernelClass kernel_class) {
    return specs_[static_cast<std::size_t>(scalar)][static_cast<std::size_t>(kernel_class)];
  }
  [[nodiscard]] const std::optional<KernelSpec>& at(ScalarType scalar, KernelClass kernel_class) const {
    return specs_[static_cast<std::size_t>(scalar)][static_cast<std::size_t>(kernel_class)];
  }

  void drop_tensor_cores(ScalarType scalar);

  /// The most specific entry that applied, in words.
  [[nodiscard]] const std::string& origin() const { return origin_; }

 private:
  std::array<std::array<std::optional<KernelSpec>, all_classes.size()>, all_scalars.size()> specs_;
  std::string origin_;
};

}  // namespace eigen_cl::detail
