#include "plan/cost.hpp"

#include <algorithm>

#include "base/scalar.hpp"
#include "plan/halves.hpp"

namespace eigen_cl::detail {
namespace {

constexpr double typical_cycles_per_second = 2.5e9;
constexpr double typical_bytes_per_second = 15e9;
constexpr double unoptimised_slowdown = 30;
// Eigen reads some shapes and layouts in this share of the time that the probe took.
constexpr double best_gemv_share = 0.7;
// Kernels spend as long on a part of a tile as on a whole one.
constexpr Index shortest_tile_side = 16;
// For transfers, OpenMP may have to start anew the threads that Eigen left out. They then spin, which slows the caller.
constexpr double seconds_to_gather_team = 4e-4;

double threads_of(const CpuBuild& build, unsigned processors) {
  return build.uses_blas ? static_cast<double>(processors) : std::max(build.threads, 1);
}

double kernel_seconds(const Shape& shape, const DeviceRates& rates) {
  const auto padded = [](Index side) { return round_up(side, shortest_tile_side); };
  return Shape{padded(shape.m), padded(shape.n), padded(shape.k)}.multiply_adds() / rates.multiply_adds_per_second;
}

HostProduct outline_of(const Offer& offer) {
  HostProduct product = product_of_shape(offer.scalar, offer.shape);
  product.a.structure = offer.a.structure;
  product.b.structure = offer.b.structure;
  product.c.structure = offer.c_structure;
  return product;
}

/// Of the multiply-adds of a general product.
double work_share(const HostProduct& product) {
  if (has_mirrored_operand(product)) return 1;
  return stored_share(product.a) * stored_share(product.b) * stored_share(product.c);
}

double transfer_seconds(const HostProduct& product, const DeviceRates& rates, Residency kept) {
  constexpr Overlap overlap = Overlap::transfers_with_kernels;
  if (!has_mirrored_operand(product))
    return rates.round_trip.seconds_for(plan_tiles(product, rates.budget, overlap, kept).traffic);
  const std::optional<TilePlan> whole = find_tiles(product, rates.budget, overlap, kept);
  return whole ? rates.round_trip.seconds_for(whole->traffic)
               : 2 * transfer_seconds(triangles_of(product).first, rates, kept);
}

}  // namespace

Curve Curve::straight(double delay_seconds, double bytes_per_second) {
  Curve curve;
  for (std::size_t i = 0; i < bytes.size(); ++i)
    curve.seconds[i] = delay_seconds + as_double(bytes[i]) / bytes_per_second;
  return curve;
}

double Curve::seconds_for(double amount) const {
  if (amount <= as_double(bytes.front())) return seconds.front();
  for (std::size_t i = 1; i < bytes.size(); ++i) {
    const double share = (amount - as_double(bytes[i - 1])) / as_double(bytes[i] - bytes[i - 1]);
    if (share <= 1) return seconds[i - 1] + share * (seconds[i] - seconds[i - 1]);
  }
  return seconds.back() * amount / as_double(bytes.back());
}

CpuRates typical_rates(ScalarType scalar, const CpuBuild& build, unsigned processors) {
  const ScalarInfo& type = info(scalar);
  double lanes = build.lanes * (build.has_fma ? 2.0 : 1.0);
  if (build.uses_blas) lanes = 128 / as_double(type.bytes);
  if (is_narrow(scalar)) lanes /= 8;  // Eigen converts to float and back for each operation
  const double slowdown = build.is_optimised || build.uses_blas ? 1 : unoptimised_slowdown;
  const double per_thread = lanes / type.parts * typical_cycles_per_second / slowdown;
  return {per_thread * threads_of(build, processors),
          Curve::straight(0, std::min(typical_bytes_per_second, per_thread * as_double(type.bytes)))};
}

DeviceRates hopeful_rates() { return {1e13, Curve::straight(30e-6, 40e9), {gib, gib}}; }

Offer describing(Offer offer, const HostProduct& product) {
  offer.shape = product.shape();
  offer.c_is_row_major = !is_column_major(product.c);
  offer.adds_to_c = product.beta != 0.0;
  offer.a = product.a;
  offer.b = product.b;
  offer.c = addresses_of(product.c, product.scalar);
  offer.c_structure = product.c.structure;
  return offer;
}

int eigen_threads(const Offer& offer) {
  const Index columns = offer.c_is_row_major ? offer.shape.m : offer.shape.n;
  return static_cast<int>(std::clamp<Index>(columns / columns_per_thread, 1, std::max(offer.build.threads, 1)));
}

// Where it errs, it errs low: a product that stays on the CPU is never slower than Eigen.
double cpu_seconds(const Offer& offer, const CpuRates& rates, unsigned processors) {
  const HostProduct product = offer.c_is_row_major ? outline_of(offer).transposed() : outline_of(offer);
  const Shape shape = product.shape();
  const auto bytes_of = [&](const auto& view) {
    return as_double(info(offer.scalar).bytes * view.rows) * as_double(view.cols) * stored_share(view);
  };
  if (shape.m == 1 || shape.n == 1)
    return best_gemv_share * rates.reading.seconds_for(bytes_of(product.a) + bytes_of(product.b) + bytes_of(product.c));

  // Eigen's threads share out the columns of B and C, but each reads all of A, and one of them clears C.
  const bool shares_all = offer.build.uses_blas;
  const double threads = threads_of(offer.build, processors);
  const double busy = shares_all ? std::clamp(as_double(std::max(shape.m, shape.n) / columns_per_thread), 1.0, threads)
                                 : eigen_threads(offer);
  const double bytes = bytes_of(product.a) / (shares_all ? busy : 1) + bytes_of(product.b) / busy +
                       bytes_of(product.c) / (offer.adds_to_c ? busy : 1);
  const double cores = std::min<double>(threads, processors);
  // The waits of a team that outnumbers the cores say nothing of a smaller one that does not.
  const bool works_as_measured = busy > 1 && (busy > cores) == (threads > cores);
  const double teamwork = works_as_measured
                              ? rates.sharing_seconds_per_mib * bytes_of(product.a) / mib * (1 - 1 / busy) +
                                    rates.waiting_seconds_per_depth * as_double(shape.k) * (busy - 1) / (threads - 1)
                              : 0;
  return work_share(product) * shape.multiply_adds() / rates.multiply_adds_per_second * cores / std::min(busy, cores) +
         rates.reading.seconds_for(bytes) + teamwork;
}

// Where it errs, it errs high: it counts nothing for the overlap of transfers and kernels, or for skipped zeros.
double device_seconds(const Offer& offer, const DeviceRates& rates, Residency kept) {
  const Shape& shape = offer.shape;
  const HostProduct product = normalised(outline_of(offer));
  if (product.c.rows != shape.m) std::swap(kept.a, kept.b);  // it was transposed
  if (has_structured_operand(product)) {
    // The host searches the other operand for Inf and NaN, which takes about as long as its upload.
    (product.a.structure.is_general() ? kept.a : kept.b) = false;
  }
  const bool is_gemv = shape.m == 1 || shape.n == 1;
  const bool is_hidden = is_gemv && !kept.a;  // a GEMV reads its matrix faster than it arrives
  const bool gathers_team = !is_gemv && offer.team.size > 1 && offer.build.threads == 1;
  return transfer_seconds(product, rates, kept) + (is_hidden ? 0 : kernel_seconds(shape, rates)) +
         (gathers_team ? seconds_to_gather_team : 0);
}

double Job::multiply_adds() const {
  if (!chain) return offer.shape.multiply_adds();
  double sum = 0;
  for (const Shape& shape : chain->products) sum += shape.multiply_adds();
  return sum;
}

bool Job::is_empty() const {
  const auto has_no_work = [](const Shape& shape) { return shape.multiply_adds() == 0; };
  return multiply_adds() == 0 || (chain && std::ranges::any_of(chain->products, has_no_work));
}

Estimates estimate(const Job& job, const CpuRates& cpu, const DeviceRates& device, unsigned processors) {
  if (!job.chain) {
    const double on_cpu = cpu_seconds(job.offer, cpu, processors);
    const double quickest_answer = device.round_trip.seconds.front();
    // Planning tiles would itself slow a product as brief as that.
    return {on_cpu, on_cpu < quickest_answer ? quickest_answer : device_seconds(job.offer, device, job.kept)};
  }
  Estimates estimates;
  estimates.cpu_seconds = job.chain->elementwise_bytes > 0 ? cpu.reading.seconds_for(job.chain->elementwise_bytes) : 0;
  double seconds_apart = estimates.cpu_seconds;
  Offer part = job.offer;
  for (const Shape& shape : job.chain->products) {
    part.shape = shape;
    const double on_cpu = cpu_seconds(part, cpu, processors);
    estimates.cpu_seconds += on_cpu;
    estimates.device_seconds += kernel_seconds(shape, device);
    seconds_apart += std::min(on_cpu, device_seconds(part, device));
  }
  for (const double bytes : job.chain->transfers) estimates.device_seconds += device.round_trip.seconds_for(bytes);
  estimates.is_better_apart = seconds_apart < estimates.device_seconds;
  return estimates;
}

}  // namespace eigen_cl::detail
