#include "reference/errors.hpp"

#include <cmath>
#include <limits>
#include <random>

#include "base/numbers.hpp"
#include "base/visit_scalar.hpp"

namespace eigen_cl::detail {
namespace {

using Precise = std::complex<long double>;

struct ElementErrors {
  double computed = 0;
  double fma_loop = 0;
};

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

// Which part of a complex product is Inf and which NaN depends on the order of its terms.
template <class Scalar>
bool is_same_special(std::complex<double> value, std::complex<double> expected) {
  if (Eigen::NumTraits<Scalar>::IsComplex) return !std::isfinite(size_of(value));
  return std::isnan(expected.real()) ? std::isnan(value.real()) : value == expected;
}

template <class Scalar>
ElementErrors errors_at(const HostProduct& product, Index row, Index col) {
  using Limits = std::numeric_limits<typename Eigen::NumTraits<Scalar>::Real>;
  constexpr double infinity = std::numeric_limits<double>::infinity();
  SumOf<Scalar> sum = 0;
  Precise exact = 0;
  // Below the smallest normal number, rounding errors no longer shrink.
  long double scale = static_cast<double>(Limits::min());
  for (Index depth = 0; depth < product.a.cols; ++depth) {
    const auto a = value_at<Scalar>(product.a, row, depth);
    const auto b = value_at<Scalar>(product.b, depth, col);
    sum = multiply_add(a, b, sum);
    const long double a_real = std::real(a), a_imag = std::imag(a), b_real = std::real(b), b_imag = std::imag(b);
    exact += Precise(a_real * b_real - a_imag * b_imag, a_real * b_imag + a_imag * b_real);
    scale += size_of({a_real, a_imag}) * size_of({b_real, b_imag});
  }
  const std::complex<double> computed = value_at<Scalar>(product.c, row, col);
  const std::complex<double> looped = to_complex(static_cast<Scalar>(sum));
  if (!std::isfinite(size_of(looped))) return {is_same_special<Scalar>(computed, looped) ? 0 : infinity, 0};
  const auto error_of = [&](Precise value) {
    const auto error = static_cast<double>(std::ldexp(size_of(value - exact) / scale, Limits::digits));
    return std::isnan(error) ? infinity : error;
  };
  return {error_of(computed), error_of(looped)};
}

void include(ErrorSummary& summary, double error, Index samples) {
  summary.mean += error / as_double(samples);
  summary.worst = std::max(summary.worst, error);
}

}  // namespace

ProductErrors measure_errors(const HostProduct& product, Index most_samples) {
  const View<void>& c = product.c;
  ProductErrors errors;
  errors.samples = std::min(most_samples, c.size());
  std::mt19937_64 engine(as_size(c.size()));
  const std::array<Index, 4> corners{c.size() - 1, 0, c.rows - 1, c.size() - c.rows};
  for (Index sample = 0; sample < errors.samples; ++sample) {
    Index index = sample;
    if (errors.samples < c.size()) {
      index = sample < 4 ? corners[as_size(sample)] : static_cast<Index>(engine() % as_size(c.size()));
    }
    const ElementErrors element = visit_scalar(
        product.scalar, [&](auto zero) { return errors_at<decltype(zero)>(product, index % c.rows, index / c.rows); });
    include(errors.computed, element.computed, errors.samples);
    include(errors.fma_loop, element.fma_loop, errors.samples);
  }
  return errors;
}

}  // namespace eigen_cl::detail
