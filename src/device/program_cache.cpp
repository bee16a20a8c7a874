#include "device/program_cache.hpp"

#include <eigen_cl/error.hpp>

#include <boost/algorithm/string/erase.hpp>
#include <boost/algorithm/string/replace.hpp>
#include <optional>

#include "base/files.hpp"
#include "base/text.hpp"

namespace eigen_cl::detail {
namespace {

// NVIDIA's driver compiles for sm_90, which lacks wgmma, but its binaries are PTX and it loads PTX for sm_90a.
std::string retargeted_to_sm_90a(std::string ptx) {
  boost::erase_all(ptx, "//sm_90a ");
  if (!ptx.contains(".target sm_90a")) boost::replace_first(ptx, ".target sm_90", ".target sm_90a");
  return ptx;
}

// A file is the digest of the key and the binary, then the binary. A damaged binary can abort a driver.
std::optional<Program> load(const Context& context, const std::filesystem::path& file, const std::string& key) {
  const auto content = read_file(file);
  if (!content || content->size() <= digest_length) return std::nullopt;
  const std::string binary = content->substr(digest_length);
  if (content->compare(0, digest_length, digest(key + binary)) != 0) return std::nullopt;
  try {
    return context.build_binary(binary);
  } catch (const Error&) {
    return std::nullopt;
  }
}

}  // namespace

Program load_or_build(const Context& context, const ProgramRecipe& recipe, const std::filesystem::path& cache_folder) {
  const DeviceInfo& device = context.info();
  const std::string key = text(device.name, '\n', device.driver, '\n', recipe.options, '\n', recipe.source);
  const std::filesystem::path file = cache_folder / "kernels" / (digest(key) + ".bin");
  if (!cache_folder.empty()) {
    if (auto program = load(context, file, key)) return *program;
  }

  Program program = context.build_source(recipe.source, recipe.options);
  std::string binary;
  if (recipe.needs_sm_90a) {
    binary = retargeted_to_sm_90a(program.binary());
    program = context.build_binary(binary);
  }
  if (cache_folder.empty()) return program;
  try {
    if (binary.empty()) binary = program.binary();
    write_file_atomically(file, digest(key + binary) + binary);
  } catch (const Error&) {
    // The cache only saves time: the next process builds again.
  }
  return program;
}

}  // namespace eigen_cl::detail
