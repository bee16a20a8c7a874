// Products as a user writes them, with and without offload().
#include <eigen_cl/eigen_cl.hpp>

#include "base/scalar.hpp"
#include "base/visit_scalar.hpp"
#include "contender.hpp"

namespace eigen_cl::bench {
namespace {

template <class Scalar, class Wrap>
Attempt attempt_of(const Case& test, Operands& operands, Wrap wrap) {
  using Matrix = Eigen::Matrix<Scalar, Eigen::Dynamic, Eigen::Dynamic>;
  using Map = Eigen::Map<Matrix>;
  const auto map = [](HostArray& array, Index rows, Index size) {
    return Map(static_cast<Scalar*>(array.data()), rows, size / rows);
  };
  const Shape shape = test.shape;
  const Map a = map(operands.a, leading_a(test), shape.m * shape.k);
  const Map b = map(operands.b, leading_b(test), shape.k * shape.n);
  const Map result = map(operands.c, shape.m, shape.m * shape.n);
  const auto created = std::make_shared<Matrix>();
  const auto assign = [=](const auto& product) {
    Map c = result;
    if (test.form == Form::create) {
      Matrix fresh = wrap(product);
      created->swap(fresh);
    } else if (test.form == Form::noalias) {
      c.noalias() = wrap(product);
    } else {
      c = wrap(product);
    }
  };
  const auto times_b = [=](const auto& left) { test.b_transposed ? assign(left * b.transpose()) : assign(left * b); };
  return {[=] { test.a_transposed ? times_b(a.transpose()) : times_b(a); },
          [=] {
            if (test.form == Form::create) Map(result).noalias() = *created;
          },
          [=] { created->resize(0, 0); }};
}

template <class Wrap>
std::optional<Attempt> prepare(const Case& test, Operands& operands, Wrap wrap) {
  return visit_scalar(test.scalar, [&](auto zero) -> std::optional<Attempt> {
    using Scalar = decltype(zero);
    if constexpr (std::is_same_v<SumOf<Scalar>, Scalar>) {
      if (test.is_from_host()) return attempt_of<Scalar>(test, operands, wrap);
    }
    return std::nullopt;
  });
}

}  // namespace

std::optional<Attempt> prepare_offload(const Case& test, Operands& operands) {
  return prepare(test, operands, [](const auto& product) { return offload(product); });
}

Contender eigen_contender() {
  return {"Eigen", true, [](const Case& test, Operands& operands) {
            return prepare(test, operands, [](const auto& product) { return product; });
          }};
}

}  // namespace eigen_cl::bench
