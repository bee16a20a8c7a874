#include "route/profile.hpp"

#include <algorithm>
#include <tuple>
#include <utility>

#include "base/platform.hpp"
#include "base/ranks.hpp"
#include "base/text.hpp"
#include "route/measure.hpp"

namespace eigen_cl::detail {
namespace {

// The link's values are its curve and the two sizes of its budget. A CPU's are its curve, its rate, and
// the two costs of Eigen's threads if it has those.
constexpr std::size_t points = Curve::bytes.size();

Curve curve_in(const Measurement& measurement) {
  Curve curve;
  std::copy_n(measurement.values.begin(), points, curve.seconds.begin());
  return curve;
}

std::vector<double> values_of(const Curve& curve, std::initializer_list<double> more) {
  std::vector<double> values(curve.seconds.begin(), curve.seconds.end());
  values.insert(values.end(), more);
  return values;
}

std::size_t cpu_value_count(const CpuBuild& build) { return points + (uses_eigens_threads(build) ? 3 : 1); }

CpuRates cpu_rates_in(const Measurement& measurement) {
  const std::vector<double>& values = measurement.values;
  const auto after_curve = [&](std::size_t index) {
    return points + index < values.size() ? values[points + index] : 0;
  };
  return {after_curve(0), curve_in(measurement), after_curve(1), after_curve(2)};
}

auto fields_of(const CpuBuild& build) {
  return std::tie(build.lanes, build.threads, build.has_fma, build.uses_blas, build.is_optimised, build.blas_routine);
}

std::string cpu_key(const Offer& offer) {
  const CpuBuild& build = offer.build;
  std::string key = text("Eigen, ", info(offer.scalar).name, ", ", build.lanes, " lanes, ", build.threads, " threads",
                         build.has_fma ? ", FMA" : "", build.is_optimised ? "" : ", unoptimised");
  if (!build.uses_blas) return key;
  key += ", " + library_of(build.blas_routine).string();
  for (const char* name : {"OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"}) {
    key += text(", BLAS with ", name, '=', environment_variable(name).value_or(""));
  }
  return key;
}

std::string subject_of(const Engine& engine) { return text(engine.device().name, ", ", engine.device().driver); }

}  // namespace

Profile::Profile(const Options& options, std::filesystem::path cache_folder)
    : cache_folder_(std::move(cache_folder)),
      device_key_(text("device \"", folded(options.device), "\", transfer ", static_cast<int>(options.transfer),
                       ", kernels ", static_cast<int>(options.kernels), ", threads ", options.threads.value_or(0),
                       ", memory ", options.memory_limit.value_or(0), ", rank ",
                       local_rank(environment_variable).index)),
      processors_(own_processor_count()) {}

void Profile::open_store() {
  if (!store_) store_.emplace(cache_folder_);
}

template <class MakeKey>
Profile::Slot& Profile::looked_up(Slot& slot, const MakeKey& make_key, std::size_t count) {
  if (store_ && !std::exchange(slot.looked_up, true)) slot.measurement = store_->load(make_key(), count);
  return slot;
}

Profile::Slot& Profile::link_slot() {
  return looked_up(link_, [&] { return device_key_; }, points + 2);
}

std::string Profile::kernel_key(ScalarType scalar) const { return text(device_key_, ", ", info(scalar).name); }

Profile::Slot& Profile::kernel_slot(ScalarType scalar) {
  return looked_up(kernels_[static_cast<std::size_t>(scalar)], [&] { return kernel_key(scalar); }, 1);
}

Profile::Slot& Profile::cpu_slot(const Offer& offer) {
  auto slot = std::ranges::find_if(cpus_, [&](const CpuSlot& known) {
    return known.scalar == offer.scalar && fields_of(known.build) == fields_of(offer.build);
  });
  if (slot == cpus_.end()) slot = cpus_.insert(slot, {{}, offer.scalar, offer.build});
  return looked_up(*slot, [&] { return cpu_key(offer); }, cpu_value_count(offer.build));
}

Rates Profile::rates_for(const Offer& offer) {
  const std::optional<Measurement>& link = link_slot().measurement;
  const std::optional<Measurement>& kernels = kernel_slot(offer.scalar).measurement;
  const std::optional<Measurement>& cpu = cpu_slot(offer).measurement;
  const bool has_kernels = link && kernels && kernels->subject == link->subject;
  Rates rates{cpu ? cpu_rates_in(*cpu) : typical_rates(offer.scalar, offer.build, processors_), hopeful_rates(),
              cpu && has_kernels};
  if (link) {
    const auto size_at = [&](std::size_t index) { return std::max(static_cast<Index>(link->values[index]), mib / 2); };
    rates.device.round_trip = curve_in(*link);
    rates.device.budget = {size_at(points), size_at(points + 1)};
  }
  if (has_kernels) rates.device.multiply_adds_per_second = kernels->values[0];
  return rates;
}

void Profile::keep(Slot& slot, const std::string& key, Measurement measurement) {
  store_->save(key, measurement);
  slot.measurement = std::move(measurement);
}

void Profile::measure_link(Engine& engine) {
  open_store();
  const std::string subject = subject_of(engine);
  if (const Slot& link = link_slot(); link.measurement && link.measurement->subject == subject) return;
  const MemoryBudget budget = engine.tile_budget();
  keep(link_, device_key_,
       {subject, values_of(measure_round_trip(engine), {as_double(budget.bytes), as_double(budget.largest_buffer)})});
}

void Profile::measure_kernels(ScalarType scalar, Engine& engine) {
  measure_link(engine);
  const std::string subject = subject_of(engine);
  if (Slot& kernels = kernel_slot(scalar); !kernels.measurement || kernels.measurement->subject != subject) {
    keep(kernels, kernel_key(scalar), {subject, {measure_multiply_adds_per_second(engine, scalar)}});
  }
}

void Profile::measure(const Offer& offer, Engine& engine) {
  measure_kernels(offer.scalar, engine);
  if (Slot& cpu = cpu_slot(offer); !cpu.measurement) {
    const CpuRates rates = measure_cpu(offer);
    std::vector<double> values =
        values_of(rates.reading,
                  {rates.multiply_adds_per_second, rates.sharing_seconds_per_mib, rates.waiting_seconds_per_depth});
    values.resize(cpu_value_count(offer.build));
    keep(cpu, cpu_key(offer), {"", std::move(values)});
  }
}

}  // namespace eigen_cl::detail
