// Reading and writing tuning files.
#include <eigen_cl/error.hpp>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "base/files.hpp"
#include "base/names.hpp"
#include "base/numbers.hpp"
#include "base/text.hpp"
#include "launch/embedded.hpp"
#include "launch/tuning.hpp"

namespace eigen_cl::detail {
namespace {

using Json = nlohmann::ordered_json;

constexpr int format_version = 1;
constexpr std::uintmax_t largest_file = 4 * mib;
constexpr int deepest_nesting = 8;

struct NamedScope {
  TuningScope scope;
  std::string_view name;
};
constexpr std::array<NamedScope, 3> named_scopes{
    {{TuningScope::vendor, "vendor"}, {TuningScope::architecture, "architecture"}, {TuningScope::device, "device"}}};

void expect_keys(const Json& object, std::initializer_list<std::string_view> keys) {
  for (const auto& [key, value] : object.get_ref<const Json::object_t&>()) {
    if (!std::ranges::contains(keys, key)) throw Error(text("the key ", Json(key).dump(), " is unknown"));
  }
}

TuningRecord parse_record(const Json& json) {
  expect_keys(json, {"scalars", "classes", "parameters"});
  TuningRecord record;
  for (const std::string& name : json.value("scalars", std::vector<std::string>())) {
    record.scalars.push_back(find_named(all_scalars, name, "scalar type").type);
  }
  for (const std::string& name : json.value("classes", std::vector<std::string>())) {
    record.classes.push_back(find_named(all_classes, name, "class").kernel_class);
  }
  for (const auto& [name, value] : json.at("parameters").get_ref<const Json::object_t&>()) {
    const Parameter parameter = find_named(all_parameters(), name, "parameter");
    if (!value.is_number_integer() || !parameter.accepts(value.get<std::int64_t>())) {
      throw Error(text(parameter.name, " is ", value.dump(), ", but must be ",
                       parameter.doubles ? "a power of two" : "an integer", " from ", parameter.least, " to ",
                       parameter.most));
    }
    record.parameters[std::string(parameter.name)] = value.get<int>();
  }
  return record;
}

TuningEntry parse_entry(const Json& json) {
  expect_keys(json, {"vendor", "architecture", "device", "measured_on", "records"});
  TuningEntry entry;
  for (const auto& [scope, key] : named_scopes) {
    if (!json.contains(key)) continue;
    if (entry.scope != TuningScope::any) throw Error("an entry has more than one of vendor, architecture and device");
    entry.scope = scope;
    entry.name = json.at(key).get<std::string>();
  }
  if (!json.value("measured_on", Json()).is_null()) entry.measured_on = json.at("measured_on").get<std::string>();
  for (const Json& record : json.at("records").get_ref<const Json::array_t&>())
    entry.records.push_back(parse_record(record));
  return entry;
}

Json record_to_json(const TuningRecord& record) {
  Json json;
  for (const ScalarType scalar : record.scalars) json["scalars"].push_back(info(scalar).name);
  for (const KernelClass kernel_class : record.classes) json["classes"].push_back(name_of(kernel_class));
  json["parameters"] = record.parameters;
  return json;
}

}  // namespace

Tuning Tuning::parse(const std::string& json) {
  try {
    const Json root = Json::parse(json, [](int depth, Json::parse_event_t /*event*/, Json& /*value*/) {
      if (depth > deepest_nesting) throw Error("it is nested too deeply");
      return true;
    });
    if (root.at("version") != format_version) {
      throw Error(
          text("its format version is ", root.at("version").dump(), ", and this release reads ", format_version));
    }
    expect_keys(root, {"version", "entries"});
    Tuning tuning;
    for (const Json& entry : root.at("entries").get_ref<const Json::array_t&>())
      tuning.entries.push_back(parse_entry(entry));
    return tuning;
  } catch (const Json::exception& error) {
    const std::string message = error.what();
    throw Error(message.substr(message.find("] ") + 2));  // without the library's error number
  }
}

std::string Tuning::to_json() const {
  Json root = {{"version", format_version}, {"entries", Json::array()}};
  for (const TuningEntry& entry : entries) {
    Json json;
    for (const auto& [scope, key] : named_scopes) {
      if (scope == entry.scope) json[std::string(key)] = entry.name;
    }
    json["measured_on"] = entry.measured_on.empty() ? Json() : Json(entry.measured_on);
    json["records"] = Json::array();
    for (const TuningRecord& record : entry.records) json["records"].push_back(record_to_json(record));
    root["entries"].push_back(json);
  }
  return root.dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
}

Tuning shipped_tuning() { return Tuning::parse(std::string(embedded::tuning_json)); }

std::filesystem::path user_tuning_file(const std::filesystem::path& cache_folder) {
  return cache_folder.empty() ? cache_folder : cache_folder / "tuning.json";
}

Tuning read_tuning(const std::filesystem::path& file) {
  std::error_code error;
  if (!std::filesystem::exists(file, error)) return {};
  try {
    const std::uintmax_t bytes = std::filesystem::file_size(file, error);
    if (error) throw Error(error.message());
    if (bytes > largest_file) throw Error(text("it is larger than ", largest_file / mib, " MiB"));
    const auto content = read_file(file);
    if (!content) throw Error("it cannot be opened");
    return Tuning::parse(*content);
  } catch (const Error& cause) {
    throw Error(text("the tuning file ", file.string(), " cannot be used: ", cause.what(), ". Mend or delete it"));
  }
}

}  // namespace eigen_cl::detail
