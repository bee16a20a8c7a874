// The C++ types that the device can multiply.
#pragma once

#include <eigen_cl/detail/eigen_names.hpp>
#include <eigen_cl/detail/product.hpp>

#include <complex>
#include <type_traits>

namespace eigen_cl::detail {

template <class Scalar>
struct ScalarTraits {
  static constexpr bool supported = false;
};

/// `Sum` is the type in which products are added up.
template <ScalarType Type, class SumType>
struct SupportedScalar {
  static constexpr bool supported = true;
  static constexpr ScalarType type = Type;
  using Sum = SumType;
};

template <>
struct ScalarTraits<float> : SupportedScalar<ScalarType::float32, float> {};
template <>
struct ScalarTraits<double> : SupportedScalar<ScalarType::float64, double> {};
template <>
struct ScalarTraits<std::complex<float>> : SupportedScalar<ScalarType::complex64, std::complex<float>> {};
template <>
struct ScalarTraits<std::complex<double>> : SupportedScalar<ScalarType::complex128, std::complex<double>> {};
template <>
struct ScalarTraits<Eigen::half> : SupportedScalar<ScalarType::float16, float> {};
template <>
struct ScalarTraits<Eigen::bfloat16> : SupportedScalar<ScalarType::bfloat16, float> {};

template <class Scalar>
using SumOf = typename ScalarTraits<Scalar>::Sum;

template <class Scalar>
inline constexpr bool is_complex = false;
template <class Real>
inline constexpr bool is_complex<std::complex<Real>> = true;

template <class Scalar>
std::complex<double> to_complex(const Scalar& value) {
  return static_cast<std::complex<double>>(static_cast<SumOf<Scalar>>(value));
}

template <class Scalar>
Scalar from_complex(std::complex<double> value) {
  if constexpr (is_complex<Scalar>) {
    return static_cast<Scalar>(value);
  } else {
    return static_cast<Scalar>(static_cast<SumOf<Scalar>>(value.real()));
  }
}

}  // namespace eigen_cl::detail
