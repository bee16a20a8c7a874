#include "check/cases.hpp"

#include <cmath>
#include <limits>

#include "base/numbers.hpp"
#include "base/text.hpp"
#include "base/visit_scalar.hpp"

namespace eigen_cl::detail {
namespace {

using Value = std::complex<double>;
using Formula = AccuracyCase::Formula;

// Every side is a multiple of 16, so that all cases share each kernel's aligned build.
constexpr Shape special_shape{272, 272, 272};

struct Limits {
  double largest;
  double smallest_normal;
};

Limits limits_of(ScalarType scalar) {
  return visit_scalar(scalar, [](auto zero) {
    using Real = std::numeric_limits<typename Eigen::NumTraits<decltype(zero)>::Real>;
    return Limits{static_cast<double>(Real::max()), static_cast<double>(Real::min())};
  });
}

/// In [-1, 1], and the same for the same two indices.
double hashed(Index first, Index second) {
  std::uint64_t bits = as_size(first) * 0x9e3779b97f4a7c15U + as_size(second);
  for (int round = 0; round < 3; ++round) bits = (bits ^ (bits >> 31U)) * 0xbf58476d1ce4e5b9U;
  return static_cast<double>(static_cast<std::int64_t>(bits)) * 0x1p-63;
}

Formula scaled(double factor) {
  return [=](Index /*line*/, Index /*depth*/, Value random) { return factor * random; };
}

Formula permutation(Index stride) {
  return [=](Index line, Index depth, Value /*random*/) {
    return Value(line * stride % special_shape.k == depth ? 1 : 0);
  };
}

Formula integers(double largest) {
  return [=](Index /*line*/, Index /*depth*/, Value random) {
    return Value(std::round(largest * random.real()), std::round(largest * random.imag()));
  };
}

void add_statistical_cases(std::vector<AccuracyCase>& cases, ScalarType scalar, Index depth) {
  const Shape shape = depth <= 4096 ? Shape{256, 16, depth} : Shape{16, depth <= 65536 ? 16 : 4, depth};
  const double exponents = scalar == ScalarType::float16 ? 3 : 40;  // half has no such range
  const Formula positive = [](Index /*line*/, Index /*depth*/, Value random) {
    return Value(std::abs(random.real()), std::abs(random.imag())) / 4.0;  // a million terms must fit in a half
  };
  const auto wide = [=](Index salt) -> Formula {
    return [=](Index line, Index at, Value random) {
      return random * std::exp2(std::round(exponents * hashed(line + salt, at)));
    };
  };
  // The second half of each sum takes back all but a hundredth of the first.
  const auto mirrored = [=](Index salt, double second_sign) -> Formula {
    return [=](Index line, Index at, Value random) {
      const Index first = at % ceil_div(depth, 2);
      return (at == first ? 1 : second_sign) * Value(hashed(line + salt, first), hashed(first, line + salt)) +
             random / 100.0;
    };
  };
  const auto add = [&](const char* name, const Formula& a, const Formula& b) {
    cases.push_back({text(name, ", k = ", depth), shape, Demand::no_worse_than_fma, a, b});
  };
  add("signed", scaled(1), scaled(1));
  add("positive", positive, positive);
  add("cancelling", mirrored(0, 1), mirrored(shape.m, -1));
  add("wide range", wide(0), wide(shape.m));
}

void add_special_cases(std::vector<AccuracyCase>& cases, ScalarType scalar) {
  const Limits limits = limits_of(scalar);
  const auto add = [&](const char* name, Demand demand, const Formula& a, const Formula& b) {
    cases.push_back({name, special_shape, demand, a, b});
  };
  const auto sprinkled = [](double special) -> Formula {
    return [=](Index line, Index depth, Value random) {
      return line % 5 == 0 && depth == line ? Value(line % 2 == 0 ? special : -special) : random;
    };
  };
  const Formula near_largest = [=](Index line, Index /*depth*/, Value random) {
    return Value(limits.largest * (line % 2 == 0 ? 1 : random.real()));
  };
  add("A * I", Demand::exact, scaled(1), permutation(1));
  add("permutation * B", Demand::exact, permutation(7), scaled(1));
  add("small integers", Demand::exact, integers(100), integers(2));
  add("largest * I", Demand::exact, near_largest, permutation(1));
  add("subnormal * I", Demand::exact, scaled(limits.smallest_normal), permutation(1));
  add("tiny * I", Demand::exact, scaled(limits.smallest_normal * 64), permutation(1));
  add("infinities", Demand::rounding_only, sprinkled(std::numeric_limits<double>::infinity()), integers(2));
  add("NaN", Demand::rounding_only, scaled(1), sprinkled(std::numeric_limits<double>::quiet_NaN()));
  add("near the largest", Demand::rounding_only, near_largest, scaled(1.0 / 1024));
  add("subnormal operands", Demand::rounding_only, scaled(limits.smallest_normal), scaled(1024));
  const double root = std::sqrt(limits.smallest_normal) / 8;
  add("subnormal results", Demand::rounding_only, scaled(root), scaled(root));
}

HostArray filled(ScalarType scalar, Index lines, Index depths, bool depth_major, const Formula& formula,
                 std::uint64_t seed) {
  HostArray array(scalar, lines * depths);
  RandomNumbers random(seed);
  for (Index index = 0; index < lines * depths; ++index) {
    const Index line = depth_major ? index / depths : index % lines;
    const Index depth = depth_major ? index % depths : index / lines;
    array.set(index, formula(line, depth, random.next()));
  }
  return array;
}

}  // namespace

bool meets(Demand demand, const ProductErrors& errors) {
  const auto [computed, fma_loop, samples] = errors;
  switch (demand) {
    // The FMA loop is exact here too, but for rounding to a narrow C.
    case Demand::exact: return computed.mean <= fma_loop.mean && computed.worst <= fma_loop.worst;
    case Demand::rounding_only: return errors.is_rounding_only();
    case Demand::no_worse_than_fma: break;
  }
  const double noise = 1 / std::sqrt(as_double(samples));
  // Two orders of summation that are equally good can differ in their maximum by nearly a factor of two.
  return computed.mean <= fma_loop.mean * (1 + 4 * noise) && computed.worst <= fma_loop.worst * (2 + 4 * noise);
}

HostArray AccuracyCase::make_a(ScalarType scalar, bool depth_major) const {
  return filled(scalar, shape.m, shape.k, depth_major, a, 1);
}

HostArray AccuracyCase::make_b(ScalarType scalar) const { return filled(scalar, shape.n, shape.k, true, b, 2); }

std::vector<AccuracyCase> accuracy_cases(ScalarType scalar, Index deepest) {
  std::vector<AccuracyCase> cases;
  for (const Index depth : {1, 2, 16, 64, 128, 256, 512, 1024, 4096, 65536, 1000000}) {
    if (depth <= deepest) add_statistical_cases(cases, scalar, depth);
  }
  add_special_cases(cases, scalar);
  return cases;
}

}  // namespace eigen_cl::detail
