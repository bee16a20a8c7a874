// Options as people type them.
#pragma once

#include <eigen_cl/options.hpp>

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace eigen_cl::detail {

struct ParsedOptions {
  Options options;
  std::vector<std::string> complaints;  // one for each variable that keeps its default because its value is bad
};

/// `variable` gives a variable's value, or nothing if it is unset.
ParsedOptions parse_options(const std::function<std::optional<std::string>(const char*)>& variable);

/// Whether a variable is set that may bring small products into the library.
bool may_change_routes(bool (*is_set)(const char*));

/// Throws Error, naming the field.
void validate(const Options& options);

/// Empty if there is none.
std::filesystem::path cache_folder(const Options& options);

}  // namespace eigen_cl::detail
