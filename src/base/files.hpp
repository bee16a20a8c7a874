#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

namespace eigen_cl::detail {

/// Nothing if the file cannot be opened.
std::optional<std::string> read_file(const std::filesystem::path& path);

/// Creates the folder if needed. Readers see the old file or the whole new one. Throws Error.
void write_file_atomically(const std::filesystem::path& path, std::string_view content);

}  // namespace eigen_cl::detail
