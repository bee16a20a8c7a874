// Looking configs up in tunings.
#include "launch/tuning.hpp"

#include <algorithm>

#include "base/text.hpp"

namespace eigen_cl::detail {
namespace {

bool applies(const TuningEntry& entry, const DeviceInfo& device) {
  switch (entry.scope) {
    case TuningScope::vendor: return folded(entry.name) == folded(device.vendor);
    case TuningScope::architecture: return folded(entry.name) == folded(device.architecture);
    case TuningScope::device: return folded(entry.name) == folded(device.name);
    case TuningScope::any: break;
  }
  return true;
}

/// The least specific first.
std::vector<const TuningEntry*> entries_for(const DeviceInfo& device, const Tuning& tuning) {
  std::vector<const TuningEntry*> result;
  for (const TuningEntry& entry : tuning.entries) {
    if (applies(entry, device)) result.push_back(&entry);
  }
  std::ranges::stable_sort(result, [](auto* left, auto* right) { return left->scope < right->scope; });
  return result;
}

template <class Value>
bool selects(const std::vector<Value>& filter, Value value) {
  return filter.empty() || std::ranges::contains(filter, value);
}

void overlay(const TuningEntry& entry, KernelSpec& spec) {
  for (const TuningRecord& record : entry.records) {
    if (!selects(record.scalars, spec.scalar) || !selects(record.classes, spec.kernel_class)) continue;
    for (const Parameter& parameter : all_parameters()) {
      const auto value = record.parameters.find(std::string(parameter.name));
      if (value != record.parameters.end()) spec.config.*parameter.field = value->second;
    }
  }
}

std::optional<KernelSpec> resolve(KernelSpec spec, const std::vector<const TuningEntry*>& entries,
                                  const DeviceInfo& device) {
  std::optional<KernelSpec> best = shrunk_to_fit(spec, device);
  for (const TuningEntry* entry : entries) {
    overlay(*entry, spec);
    if (const auto fitting = shrunk_to_fit(spec, device)) best = fitting;
  }
  return best;
}

std::string describe(const TuningEntry& entry, std::string_view source) {
  return text(source, " entry for ", entry.scope == TuningScope::any ? "any device" : entry.name,
              entry.measured_on.empty() ? " (unmeasured)" : text(" (measured on ", entry.measured_on, ')'));
}

}  // namespace

void Tuning::record(const DeviceInfo& device, const KernelSpec& spec) {
  auto entry = std::find_if(entries.rbegin(), entries.rend(), [&](const TuningEntry& candidate) {
    return candidate.scope == TuningScope::device && applies(candidate, device);
  });
  if (entry == entries.rend()) {
    entries.push_back({TuningScope::device, device.name, device.name, {}});
    entry = entries.rbegin();
  }
  TuningRecord added{{spec.scalar}, {spec.kernel_class}, {}};
  for (const Parameter& parameter : parameters_of(spec.family())) {
    added.parameters[std::string(parameter.name)] = spec.config.*parameter.field;
  }
  const auto is_replaced = [&](const TuningRecord& old) {
    return old.scalars == added.scalars && old.classes == added.classes;
  };
  std::erase_if(entry->records, is_replaced);
  entry->records.push_back(added);
}

KernelTable::KernelTable(const DeviceInfo& device, const Tuning& shipped, const Tuning& user) {
  std::vector<const TuningEntry*> entries = entries_for(device, shipped);
  if (!entries.empty()) origin_ = describe(*entries.back(), "the shipped");
  for (const TuningEntry* entry : entries_for(device, user)) {
    entries.push_back(entry);
    origin_ = describe(*entry, "your");
  }
  for (const ScalarInfo& scalar : all_scalars) {
    for (const NamedClass& named : all_classes) {
      at(scalar.type, named.kernel_class) = resolve({scalar.type, named.kernel_class, {}}, entries, device);
    }
  }
}

void KernelTable::drop_tensor_cores(ScalarType scalar) {
  at(scalar, KernelClass::tensor_large).reset();
  at(scalar, KernelClass::tensor_small).reset();
}

}  // namespace eigen_cl::detail
