#include "route/measure.hpp"

#include <cmath>
#include <thread>

#include "base/platform.hpp"
#include "base/stopwatch.hpp"
#include "launch/trial.hpp"

namespace eigen_cl::detail {
namespace {

constexpr Index largest_probe = 32 * mib;
constexpr Index longest_side = 1024;
constexpr Index widest_narrow = 256;
// A larger probe would only take longer to give the same rate.
constexpr double long_enough = 0.01;
constexpr int runs = 5;

Shape gemv_of(Index bytes, ScalarType scalar) {
  const Index elements = bytes / info(scalar).bytes;
  const Index rows = std::min(longest_side, elements / 128);
  return {rows, 1, elements / rows};
}

/// Operands for every probe. A and B share their memory.
class Arrays {
 public:
  explicit Arrays(ScalarType scalar)
      : pattern_(HostArray::random(scalar, 64 * kib / info(scalar).bytes, 1)),
        data_(scalar, largest_probe / info(scalar).bytes),
        c_(scalar, longest_side) {
    refill();
  }

  /// Leaves the data in no cache.
  void refill() {
    for (Index at = 0; at < largest_probe; at += pattern_.bytes()) {
      copy_streaming(static_cast<std::byte*>(data_.data()) + at, pattern_.data(), as_size(pattern_.bytes()));
    }
    end_streaming();
  }

  [[nodiscard]] HostProduct gemv(Index bytes) {
    const auto [m, n, k] = gemv_of(bytes, data_.scalar());
    return {data_.scalar(),
            1,
            dense_view<const void>(data_.data(), m, k),
            dense_view<const void>(data_.data(), k, n),
            0,
            dense_view(c_.data(), m, n)};
  }

  /// Overwrites the second half of the data.
  [[nodiscard]] HostProduct gemm(const Shape& shape) {
    const auto [m, n, k] = shape;
    return {data_.scalar(),
            1,
            dense_view<const void>(data_.data(), m, k),
            dense_view<const void>(data_.data(), k, n),
            0,
            dense_view<void>(static_cast<std::byte*>(data_.data()) + largest_probe / 2, m, n)};
  }

 private:
  HostArray pattern_, data_, c_;
};

/// `seconds_for` times an amount of bytes.
template <class SecondsFor>
Curve curve_of(const SecondsFor& seconds_for) {
  Curve curve;
  for (std::size_t i = 0; i < Curve::bytes.size(); ++i) {
    const bool extrapolates = i > 0 && (Curve::bytes[i] > largest_probe || curve.seconds[i - 1] > long_enough);
    curve.seconds[i] = extrapolates ? curve.seconds[i - 1] * as_double(Curve::bytes[i] / Curve::bytes[i - 1])
                                    : seconds_for(Curve::bytes[i]);
  }
  return curve;
}

}  // namespace

// It keeps the best times, since other load on the machine must not make the device look better.
CpuRates measure_cpu(const Offer& offer) {
  Arrays arrays(offer.scalar);
  const auto best_seconds = [&](const HostProduct& product, bool cold) {
    double best = HUGE_VAL;
    for (int run = 0; run < runs && (run < 2 || best < long_enough); ++run) {
      if (cold) arrays.refill();
      const Stopwatch stopwatch;
      offer.multiply_arrays(product.shape(), product.a.storage, product.b.storage, product.c.storage,
                            offer.build.threads > 1);
      best = std::min(best, stopwatch.seconds());
    }
    return best;
  };
  CpuRates rates;
  rates.reading = curve_of([&](Index bytes) { return best_seconds(arrays.gemv(bytes), false); });
  if (rates.reading.seconds_for(largest_probe) < long_enough) {
    rates.reading.seconds.back() =
        best_seconds(arrays.gemv(largest_probe), true) * as_double(Curve::bytes.back() / largest_probe);
  }
  double seconds = 0;
  for (Index side = 128; side <= longest_side && seconds < long_enough; side *= 2) {
    seconds = best_seconds(arrays.gemm({side, side, side}), false);
    rates.multiply_adds_per_second = std::max(rates.multiply_adds_per_second, as_double(side * side * side) / seconds);
  }
  if (!uses_eigens_threads(offer.build)) return rates;

  // What a narrow product takes beyond the estimate so far. Stored values are positive.
  const auto excess_seconds = [&](Index rows, Index depth) {
    const HostProduct narrow =
        arrays.gemm({rows, std::min(columns_per_thread * offer.build.threads, widest_narrow), depth});
    const double estimate = cpu_seconds(describing(offer, narrow), rates, static_cast<unsigned>(offer.build.threads));
    return std::max(best_seconds(narrow, false) - estimate, 1e-7);
  };
  constexpr Index deep = 4096, shallow = 256;
  rates.waiting_seconds_per_depth = excess_seconds(32, deep) / deep;
  rates.sharing_seconds_per_mib =
      excess_seconds(deep / 2, shallow) * mib / as_double(deep / 2 * shallow * info(offer.scalar).bytes);
  return rates;
}

Curve measure_round_trip(Engine& engine) {
  Arrays arrays(ScalarType::float32);
  return curve_of([&](Index bytes) {
    std::vector<double> times;
    for (int run = 0; run < runs; ++run) {
      // Programs do other work between products, and meanwhile the helpers fall asleep.
      for (const Stopwatch pause; pause.seconds() < 1e-3;) std::this_thread::yield();
      Progress progress;
      const Stopwatch stopwatch;
      engine.run(arrays.gemv(bytes), {}, {}, progress);
      times.push_back(stopwatch.seconds());
    }
    return median(times);
  });
}

double measure_multiply_adds_per_second(Engine& engine, ScalarType scalar) {
  // Three matrices take half of the memory that may be used, and the workspace the rest.
  const Index half = std::min(engine.tile_budget().bytes / 2, largest_probe);
  Index side = longest_side;
  while (3 * side * side * info(scalar).bytes > half) side /= 2;
  const Shape shape{side, side, side};
  Trial trial = Trial::random(engine.context(), scalar, shape);
  const DeviceProduct product = trial.product(shape, {});
  Request request = request_for(product);
  request.workspace_limit = engine.tile_budget().bytes / 2;
  const Launch launch = engine.launcher().prepare(request);
  return shape.multiply_adds() / median_seconds([&] { trial.run(launch, product); }, long_enough, 3, 25);
}

}  // namespace eigen_cl::detail
