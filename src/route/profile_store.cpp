#include "route/profile_store.hpp"

#include <eigen_cl/error.hpp>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "base/files.hpp"
#include "base/platform.hpp"
#include "base/ranks.hpp"
#include "base/text.hpp"

namespace eigen_cl::detail {
namespace {

// Part of every key. Raise it when a measurement changes its meaning, and it will be made again.
constexpr int method = 1;

bool is_plausible(double value) { return value > 1e-12 && value < 1e18; }

}  // namespace

ProfileStore::ProfileStore(const std::filesystem::path& cache_folder)
    : folder_(cache_folder.empty() ? cache_folder : cache_folder / "profile"),
      machine_(text("method ", method, ", ", processor_name(), " x ", own_processor_count(), ", ")) {}

std::optional<Measurement> ProfileStore::load(const std::string& key, std::size_t count) const {
  const auto content = folder_.empty() ? std::nullopt : read_file(folder_ / (digest(machine_ + key) + ".json"));
  if (!content) return std::nullopt;
  try {
    const auto json = nlohmann::json::parse(*content);
    Measurement measurement{json.at("subject").get<std::string>(), json.at("values").get<std::vector<double>>()};
    const std::vector<double>& values = measurement.values;
    if (values.size() != count || !std::ranges::all_of(values, is_plausible)) return std::nullopt;
    return measurement;
  } catch (const nlohmann::json::exception&) {
    return std::nullopt;
  }
}

void ProfileStore::save(const std::string& key, const Measurement& measurement) const {
  if (folder_.empty()) return;
  const nlohmann::json json{{"key", machine_ + key}, {"subject", measurement.subject}, {"values", measurement.values}};
  try {
    write_file_atomically(folder_ / (digest(machine_ + key) + ".json"),
                          json.dump(2, ' ', false, nlohmann::json::error_handler_t::replace) + '\n');
  } catch (const Error&) {
    // The next process measures again.
  }
}

}  // namespace eigen_cl::detail
