// Keeps measurements in the cache folder, a small file each, so that processes never overwrite each other's.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace eigen_cl::detail {

struct Measurement {
  std::string subject;  // what was measured, where the key does not settle it
  std::vector<double> values;
};

class ProfileStore {
 public:
  /// With an empty or unusable folder it keeps nothing.
  explicit ProfileStore(const std::filesystem::path& cache_folder);

  /// Nothing unless the file is whole, and has `count` positive values.
  [[nodiscard]] std::optional<Measurement> load(const std::string& key, std::size_t count) const;
  void save(const std::string& key, const Measurement& measurement) const;

 private:
  std::filesystem::path folder_;
  std::string machine_;  // machines may share a home folder
};

}  // namespace eigen_cl::detail
