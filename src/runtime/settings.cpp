#include "runtime/settings.hpp"

#include <eigen_cl/error.hpp>

#include <charconv>
#include <map>

#include "base/platform.hpp"
#include "base/text.hpp"

namespace eigen_cl::detail {
namespace {

constexpr std::uint64_t smallest_memory_limit = 1 << 20;

template <class Value>
std::optional<Value> one_of(const std::string& word, const std::map<std::string, Value>& words) {
  const auto found = words.find(word);
  return found == words.end() ? std::nullopt : std::optional(found->second);
}

/// A number such as 512, 1.5 or 1e9 times its unit, if that lies in the range.
std::optional<std::uint64_t> quantity(const std::string& typed, const std::map<std::string, double>& units,
                                      double least, double most) {
  double number = 0;
  const auto [rest, error] = std::from_chars(typed.data(), typed.data() + typed.size(), number);
  const std::optional<double> unit = one_of(trimmed(rest), units);
  if (error != std::errc() || !unit || !(number * *unit >= least && number * *unit <= most)) return std::nullopt;
  const auto whole = static_cast<std::uint64_t>(number * *unit);
  if (*unit == 1 && static_cast<double>(whole) != number) return std::nullopt;
  return whole;
}

std::optional<std::uint64_t> byte_count(const std::string& typed) {
  std::map<std::string, double> units{{"", 1}, {"b", 1}};
  double scale = 1;
  for (const std::string prefix : {"k", "m", "g", "t"}) {
    scale *= 1024;
    units.insert({{prefix, scale}, {prefix + "b", scale}, {prefix + "ib", scale}});
  }
  return quantity(typed, units, smallest_memory_limit, 0x1p63);
}

std::optional<bool> switch_value(const std::string& word) {
  return one_of<bool>(word, {{"1", true},
                             {"true", true},
                             {"on", true},
                             {"yes", true},
                             {"0", false},
                             {"false", false},
                             {"off", false},
                             {"no", false}});
}

}  // namespace

ParsedOptions parse_options(const std::function<std::optional<std::string>(const char*)>& variable) {
  ParsedOptions parsed;
  Options& options = parsed.options;
  const auto read = [&](const char* name, auto& field, const char* accepted, const auto& parse) {
    const std::optional<std::string> typed = variable(name);
    if (!typed) return;
    if (const auto value = parse(folded(*typed))) {
      field = *value;
    } else {
      parsed.complaints.push_back(text(name, " is \"", *typed, "\", but accepts ", accepted, "; the default applies"));
    }
  };
  read("EIGEN_CL_MODE", options.mode, "auto, device or cpu", [](const std::string& word) {
    return one_of<Mode>(word, {{"auto", Mode::automatic}, {"device", Mode::device}, {"cpu", Mode::cpu}});
  });
  read("EIGEN_CL_KERNELS", options.kernels, "auto or portable", [](const std::string& word) {
    return one_of<Kernels>(word, {{"auto", Kernels::automatic}, {"portable", Kernels::portable}});
  });
  read("EIGEN_CL_TRANSFER", options.transfer, "auto, staged or mapped", [](const std::string& word) {
    return one_of<Transfer>(
        word, {{"auto", Transfer::automatic}, {"staged", Transfer::staged}, {"mapped", Transfer::mapped}});
  });
  read("EIGEN_CL_THRESHOLD", options.threshold, "a whole number of multiply-adds, such as 1000000 or 1e9",
       [](const std::string& typed) { return quantity(typed, {{"", 1}}, 0, 1e19); });
  read("EIGEN_CL_MEMORY_LIMIT", options.memory_limit, "a size of at least 1M, in bytes or with K, M or G", byte_count);
  read("EIGEN_CL_THREADS", options.threads, "a whole number from 1 to 65536", [](const std::string& typed) {
    const auto count = quantity(typed, {{"", 1}}, 1, 65536);
    return count ? std::optional(static_cast<unsigned>(*count)) : std::nullopt;
  });
  read("EIGEN_CL_LOG", options.log, "1 or 0", switch_value);
  options.device = variable("EIGEN_CL_DEVICE").value_or("");
  options.cache_dir = variable("EIGEN_CL_CACHE_DIR").value_or("");
  return parsed;
}

bool may_change_routes(bool (*is_set)(const char*)) {
  return is_set("EIGEN_CL_MODE") || is_set("EIGEN_CL_THRESHOLD") || is_set("EIGEN_CL_LOG");
}

void validate(const Options& options) {
  if (options.memory_limit && *options.memory_limit < smallest_memory_limit) {
    throw Error(text("Options::memory_limit is ", *options.memory_limit, ", but must be at least ",
                     smallest_memory_limit, " bytes"));
  }
  if (options.threads == 0U) throw Error("Options::threads is 0, but must be at least 1");
}

std::filesystem::path cache_folder(const Options& options) {
  if (!options.cache_dir.empty()) return options.cache_dir;
  const std::filesystem::path user_folder = user_cache_folder();
  return user_folder.empty() ? user_folder : user_folder / "eigen_cl";
}

}  // namespace eigen_cl::detail
