// How long a product from host memory takes on each side. Pure functions of measured rates.
#pragma once

#include <eigen_cl/detail/backend.hpp>

#include <array>
#include <optional>
#include <vector>

#include "base/numbers.hpp"
#include "plan/tiling.hpp"

namespace eigen_cl::detail {

/// The time to move an amount of data. Caches and fixed delays keep it from being proportional.
struct Curve {
  static constexpr std::array<Index, 5> bytes{64 * kib, 512 * kib, 4 * mib, 32 * mib, 256 * mib};
  std::array<double, bytes.size()> seconds{};

  static Curve straight(double delay_seconds, double bytes_per_second);
  [[nodiscard]] double seconds_for(double amount) const;
};

/// For one scalar type and build.
struct CpuRates {
  double multiply_adds_per_second = 0;  // of a large product on all its threads
  Curve reading;                        // the matrix of a GEMV
  // Eigen's threads pack A together, and wait for each other at every block of the depth.
  double sharing_seconds_per_mib = 0;
  double waiting_seconds_per_depth = 0;
};

struct DeviceRates {
  double multiply_adds_per_second = 0;  // for one scalar type, with no transfers
  Curve round_trip;                     // of a product that is all transfer
  MemoryBudget budget;
};

/// Typical of such a build, for use until it has been measured.
CpuRates typical_rates(ScalarType scalar, const CpuBuild& build, unsigned processors);

/// Those of a very fast device, so that no product is refused before a slower one has been measured.
DeviceRates hopeful_rates();

/// The offer of this product by a caller with the same CPU.
Offer describing(Offer offer, const HostProduct& product);

/// Eigen gives each thread at least this many columns of C.
constexpr Index columns_per_thread = 4;

inline bool uses_eigens_threads(const CpuBuild& build) { return build.threads > 1 && !build.uses_blas; }

/// How many of its threads Eigen would give the offer's matrix product.
int eigen_threads(const Offer& offer);

double cpu_seconds(const Offer& offer, const CpuRates& rates, unsigned processors);
double device_seconds(const Offer& offer, const DeviceRates& rates, Residency kept = {});

struct ChainWork {
  std::vector<Shape> products;
  std::vector<double> transfers;  // the bytes of the result, and of each upload
  double elementwise_bytes = 0;
};

/// What is to be routed: the offer's product, or a chain in its place.
struct Job {
  const Offer& offer;
  Residency kept = {};
  std::optional<ChainWork> chain = std::nullopt;

  [[nodiscard]] double multiply_adds() const;
  [[nodiscard]] bool is_empty() const;
};

struct Estimates {
  double cpu_seconds = 0;
  double device_seconds = 0;  // without the wait for other threads' products
  bool are_measured = false;
  double guessed_seconds = 0;    // for a CPU side that is hard to guess, before any correction
  bool is_better_apart = false;  // the products of a chain should be routed one by one
};

Estimates estimate(const Job& job, const CpuRates& cpu, const DeviceRates& device, unsigned processors);

}  // namespace eigen_cl::detail
