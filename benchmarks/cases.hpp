// The products that the benchmark times, with their targets.
#pragma once

#include <eigen_cl/detail/product.hpp>

#include <cstdint>
#include <string>
#include <vector>

namespace eigen_cl::bench {

using namespace detail;

enum class Form {
  assign,    // C = A * B, all in ordinary host memory
  noalias,   // C.noalias() = A * B
  create,    // Matrix C = A * B
  blas,      // the BLAS library, all in ordinary host memory
  resident,  // operands and result stay on the device
  portable,  // the same, without tensor cores
};

struct Case {
  ScalarType scalar = ScalarType::float32;
  Shape shape;
  Form form = Form::assign;
  std::string peer;   // that the target refers to
  double target = 0;  // the peer's time over ours; 0 if there is none
  bool a_transposed = false;
  bool b_transposed = false;

  [[nodiscard]] bool is_from_host() const { return form < Form::resident; }
  [[nodiscard]] std::string describe() const;
};

struct Suite {
  std::string name;
  std::vector<Case> cases;
  double mean_target = 0;  // for the geometric mean of the ratios; 0 if there is none
};

/// The seed draws the shapes of the random suites.
std::vector<Suite> all_suites(std::uint64_t seed);

}  // namespace eigen_cl::bench
