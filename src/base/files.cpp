#include "base/files.hpp"

#include <eigen_cl/error.hpp>

#include <cerrno>
#include <fstream>
#include <random>
#include <sstream>

#include "base/text.hpp"

namespace eigen_cl::detail {

std::optional<std::string> read_file(const std::filesystem::path& path) {
  std::ifstream file(path, std::ios::binary);
  if (!file) return std::nullopt;
  std::ostringstream content;
  content << file.rdbuf();
  return content.str();
}

void write_file_atomically(const std::filesystem::path& path, std::string_view content) {
  std::error_code error;
  std::filesystem::create_directories(std::filesystem::absolute(path).parent_path(), error);
  std::random_device random;
  const std::filesystem::path draft = text(path.string(), '.', random(), random(), ".tmp");
  if (!error) {
    std::ofstream file(draft, std::ios::binary);
    file << content;
    file.close();
    if (!file) error.assign(errno != 0 ? errno : EIO, std::generic_category());
  }
  if (!error) std::filesystem::rename(draft, path, error);
  if (error) {
    std::error_code ignored;
    std::filesystem::remove(draft, ignored);
    throw Error(text("cannot write ", path.string(), ": ", error.message()));
  }
}

}  // namespace eigen_cl::detail
