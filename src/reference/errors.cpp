#include "reference/errors.hpp"

#include <cmath>
#include <limits>
#include <random>

#include "base/numbers.hpp"
#include "base/scalar.hpp"
#include "base/visit_scalar.hpp"
#include "reference/host_array.hpp"

namespace eigen_cl::detail {
namespace {

using Precise = std::complex<long double>;

template <class Real>
Real multiply_add(Real a, Real b, Real sum) {
  return std::fma(a, b, sum);
}

template <class Real>
std::complex<Real> multiply_add(std::complex<Real> a, std::complex<Real> b, std::complex<Real> sum) {
  return {std::fma(-a.imag(), b.imag(), std::fma(a.real(), b.real(), sum.real())),
          std::fma(a.imag(), b.real(), std::fma(a.real(), b.imag(), sum.imag()))};
}

template <class Scalar, class Storage>
SumOf<Scalar> value_at(const View<Storage>& view, Index row, Index col) {
  const auto value = static_cast<SumOf<Scalar>>(static_cast<const Scalar*>(view.storage)[view.index_of(row, col)]);
  return view.conjugated ? Eigen::numext::conj(value) : value;
}

long double size_of(Precise value) { return std::abs(value.real()) + std::abs(value.imag()); }

bool is_finite(std::complex<double> value) { return std::isfinite(value.real()) && std::isfinite(value.imag()); }

template <class Scalar>
Reference::Sample sample_at(const HostProduct& product, Index row, Index col) {
  using Limits = std::numeric_limits<typename Eigen::NumTraits<Scalar>::Real>;
  SumOf<Scalar> sum = 0;
  Precise exact = 0;
  // Below the smallest normal number, rounding errors no longer shrink.
  long double scale = static_cast<double>(Limits::min());
  for (Index depth = 0; depth < product.a.cols; ++depth) {
    const auto a = value_at<Scalar>(product.a, row, depth);
    const auto b = value_at<Scalar>(product.b, depth, col);
    sum = multiply_add(a, b, sum);
    if (!is_finite(sum)) continue;  // long double is very slow with Inf and NaN, and they need no exact sum
    const long double a_real = std::real(a), a_imag = std::imag(a), b_real = std::real(b), b_imag = std::imag(b);
    exact += Precise(a_real * b_real - a_imag * b_imag, a_real * b_imag + a_imag * b_real);
    scale += size_of({a_real, a_imag}) * size_of({b_real, b_imag});
  }
  return {row, col, exact, to_complex(static_cast<Scalar>(sum)), std::ldexp(scale, -Limits::digits)};
}

double error_of(std::complex<double> value, const Reference::Sample& sample, ScalarType scalar) {
  constexpr double infinity = std::numeric_limits<double>::infinity();
  if (is_finite(sample.fma_loop)) {
    return is_finite(value) ? static_cast<double>(size_of(Precise(value) - sample.exact) / sample.unit) : infinity;
  }
  // Which part of a complex product is Inf and which NaN depends on the order of its terms.
  if (info(scalar).parts == 2) return is_finite(value) ? infinity : 0;
  return (std::isnan(sample.fma_loop.real()) ? std::isnan(value.real()) : value == sample.fma_loop) ? 0 : infinity;
}

void include(ErrorSummary& summary, double error, Index samples) {
  summary.mean += error / as_double(samples);
  summary.worst = std::max(summary.worst, error);
}

}  // namespace

Reference::Reference(const HostProduct& product, Index most_samples) : scalar_(product.scalar) {
  const View<void>& c = product.c;
  std::mt19937_64 engine(as_size(c.size()));
  const std::array<Index, 4> corners{c.size() - 1, 0, c.rows - 1, c.size() - c.rows};
  for (Index sample = 0; sample < std::min(most_samples, c.size()); ++sample) {
    Index index = sample;
    if (most_samples < c.size()) {
      index = sample < 4 ? corners[as_size(sample)] : static_cast<Index>(engine() % as_size(c.size()));
    }
    samples_.push_back(visit_scalar(
        scalar_, [&](auto zero) { return sample_at<decltype(zero)>(product, index % c.rows, index / c.rows); }));
  }
}

ProductErrors Reference::errors_of(const View<void>& c) const {
  ProductErrors errors;
  errors.samples = static_cast<Index>(samples_.size());
  for (const Sample& sample : samples_) {
    const std::complex<double> computed = element_of(scalar_, c.on<const void>(c.storage), sample.row, sample.col);
    include(errors.computed, error_of(computed, sample, scalar_), errors.samples);
    include(errors.fma_loop, error_of(sample.fma_loop, sample, scalar_), errors.samples);
  }
  return errors;
}

}  // namespace eigen_cl::detail
