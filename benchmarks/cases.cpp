#include "cases.hpp"

#include <array>
#include <cmath>
#include <random>

#include "base/scalar.hpp"
#include "base/text.hpp"

namespace eigen_cl::bench {
namespace {

constexpr ScalarType f32 = ScalarType::float32;
constexpr ScalarType f64 = ScalarType::float64;

Shape cube(Index n) { return {n, n, n}; }

Suite host_suite() {
  Suite suite{"host", {}};
  for (const ScalarType scalar : {f32, f64}) {
    for (const auto& [n, target] : {std::pair{1024, 1.5}, {2048, 2.5}, {4096, 3.0}, {8192, 4.0}}) {
      for (const Form form : {Form::assign, Form::noalias})
        suite.cases.push_back({scalar, cube(n), form, "cuBLAS", target});
    }
    for (const Shape& shape : {Shape{256, 256, 262144}, Shape{8192, 8192, 128}, Shape{8192, 32, 8192}}) {
      suite.cases.push_back({scalar, shape, Form::assign, "cuBLAS", 2.5});
    }
  }
  suite.cases.push_back({f32, cube(4096), Form::create, "cuBLAS", 3});
  return suite;
}

Suite resident_suite() {
  Suite suite{"resident", {}};
  const auto add = [&](ScalarType scalar, const Shape& shape, double target, bool a = false, bool b = false) {
    suite.cases.push_back({scalar, shape, Form::resident, "cuBLAS", target, a, b});
  };
  for (const Index n : {4096, 8192}) {
    for (const bool a : {false, true}) {
      for (const bool b : {false, true}) add(f32, cube(n), 2.4, a, b);
    }
  }
  add(f32, cube(2048), 2);
  add(f32, {4097, 4095, 4099}, 2);
  add(ScalarType::complex64, cube(4096), 2);
  for (const Index n : {2048, 4096, 8192}) add(f64, cube(n), 0.9);
  add(f64, cube(4096), 0.9, true, true);
  add(f64, {4097, 4095, 4099}, 0.9);
  for (const Index n : {2048, 4096}) add(ScalarType::complex128, cube(n), 0.9);
  for (const ScalarType scalar : {ScalarType::float16, ScalarType::bfloat16}) add(scalar, cube(8192), 0.7);
  return suite;
}

Suite gemv_suite() {
  Suite suite{"gemv", {}};
  for (const ScalarType scalar : {f32, f64}) {
    for (const auto& [rows, cols] : {std::pair{8192, 8192}, {10001, 9999}, {1000000, 128}, {128, 1000000}}) {
      suite.cases.push_back({scalar, {rows, 1, cols}, Form::resident, "cuBLAS", 0.95});
      suite.cases.push_back({scalar, {cols, 1, rows}, Form::resident, "cuBLAS", 0.95, true});
    }
  }
  return suite;
}

template <class MakeCase>
std::vector<Case> random_cases(std::uint64_t seed, int count, double longest_side, const MakeCase& make_case) {
  std::mt19937_64 engine(seed);
  std::uniform_real_distribution<double> exponent(6, std::log2(longest_side));
  const auto side = [&] { return std::lround(std::exp2(exponent(engine))); };
  std::vector<Case> cases;
  for (int i = 0; i < count; ++i) cases.push_back(make_case(Shape{side(), side(), side()}, engine()));
  return cases;
}

}  // namespace

std::string Case::describe() const {
  constexpr std::array<const char*, 6> forms{
      "C =", "C.noalias() =", "Matrix C =", "BLAS", "resident", "resident, portable"};
  return text(info(scalar).name, ' ', shape, ' ', a_transposed ? 'T' : 'N', b_transposed ? 'T' : 'N', ' ',
              forms[static_cast<std::size_t>(form)]);
}

std::vector<Suite> all_suites(std::uint64_t seed) {
  const auto resident_float = [](const Shape& shape, std::uint64_t /*bits*/) {
    return Case{f32, shape, Form::resident, "cuBLAS", 0.6};
  };
  const auto any_from_host = [](const Shape& shape, std::uint64_t bits) {
    return Case{all_scalars[bits / 4 % 4].type, shape, Form::assign, "cuBLAS", 0, (bits & 1U) != 0, (bits & 2U) != 0};
  };
  return {
      host_suite(),
      resident_suite(),
      gemv_suite(),
      {"random", random_cases(seed, 50, 16384, resident_float), 1.2},
      {"random-host", random_cases(seed, 24, 8192, any_from_host)},
      {"blas",
       {{f64, cube(8192), Form::blas, "cublasXt", 3},
        {f32, cube(8192), Form::blas, "cublasXt"},
        {f64, cube(1024), Form::blas, "cublasXt"}}},
      {"portable", {{f32, cube(4096), Form::portable, "CLBlast", 1}, {f64, cube(4096), Form::portable, "CLBlast", 1}}},
      {"pocl", {{f32, cube(1024), Form::portable, "CLBlast", 2}}}};
}

}  // namespace eigen_cl::bench
