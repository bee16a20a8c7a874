// Every kernel is exact on small integers at every edge, and touches nothing outside its matrices.
// EIGEN_CL_TEST_VARIANTS=all tries every layout of every kernel instead of one each; =few shortens the shapes.
#include <gtest/gtest.h>

#include <algorithm>
#include <random>

#include "base/text.hpp"
#include "launch/trial.hpp"
#include "support/devices.hpp"

namespace eigen_cl::detail {
namespace {

using Value = std::complex<double>;

bool variants_are(const char* word) { return environment_variable("EIGEN_CL_TEST_VARIANTS") == word; }

struct Variant {
  ScalarType scalar;
  KernelClass kernel_class;
  bool a_depth_major, b_depth_major, aligned;
};

std::ostream& operator<<(std::ostream& out, const Variant& variant) {
  std::string name =
      text(info(variant.scalar).name, '_', name_of(variant.kernel_class), '_', variant.a_depth_major ? 'T' : 'N',
           variant.b_depth_major ? 'N' : 'T', variant.aligned ? "_aligned" : "");
  std::ranges::replace(name, '-', '_');
  return out << name;
}

std::vector<Variant> variants() {
  std::vector<Variant> result;
  unsigned turn = 0;
  for (const ScalarInfo& scalar : all_scalars) {
    for (const auto& [kernel_class, name] : all_classes) {
      const bool is_gemv = kernel_class >= KernelClass::gemv;
      // The others differ from these only in their parameters.
      const bool is_main = kernel_class == KernelClass::large || kernel_class == KernelClass::tensor_large ||
                           kernel_class == KernelClass::gemv || kernel_class == KernelClass::gemv_transposed;
      const bool tries_all =
          variants_are("all") || (scalar.type == ScalarType::float32 && kernel_class == KernelClass::small);
      if (!tries_all && !is_main && scalar.type != ScalarType::float32) continue;
      turn += 3;
      for (unsigned bits = 0; bits < 8; ++bits) {
        const bool transposed = is_gemv ? kernel_class >= KernelClass::gemv_transposed : (bits & 1U) != 0;
        if (tries_all ? is_gemv && bits % 4 != 0 : bits != turn % 8) continue;
        result.push_back({scalar.type, kernel_class, transposed, (bits & 2U) == 0, (bits & 4U) != 0});
      }
    }
  }
  return result;
}

/// A matrix of small integers, with a margin of another value around and between its lines.
struct Framed {
  Framed(ScalarType scalar, Index rows, Index cols, bool row_major, bool aligned, Value margin, std::mt19937& engine)
      : array(scalar, 0) {
    const Index line = row_major ? cols : rows;
    const Index pitch = aligned ? round_up(line + 1, 16) : (line + 1) | 1;
    view = {nullptr, aligned ? 16 : 3, rows, cols, row_major ? pitch : 1, row_major ? 1 : pitch, engine() % 2 == 0};
    size = view.extent().end() + (aligned ? 16 : 0);
    array = HostArray(scalar, size);
    for (Index index = 0; index < size; ++index) array.set(index, margin);
    const auto next = [&] { return static_cast<double>(engine() % 5) - 2; };
    for (Index index = 0; index < rows * cols; ++index)
      array.set(view.index_of(index % rows, index / rows), Value{next(), next()});
  }

  [[nodiscard]] Value at(Index row, Index col) const {
    return element_of(array.scalar(), view.on(array.data()), row, col);
  }

  HostArray array;
  View<const void> view;
  Index size = 0;
};

class Kernels : public testing::TestWithParam<Variant> {
 protected:
  void SetUp() override {
    const auto found = table_.at(GetParam().scalar, GetParam().kernel_class);
    if (!found) GTEST_SKIP() << "this device has no such kernel";
    spec = *found;
  }

  /// `piece` is the most that one launch may multiply.
  void expect_exact(Shape shape, Index slice_depth, std::optional<Shape> piece = std::nullopt) {
    const Variant& variant = GetParam();
    if (spec.family() == Family::gemv) shape.n = 1;
    const auto [m, n, k] = shape;
    const Framed a(variant.scalar, m, k, variant.a_depth_major, variant.aligned, NAN, engine_);
    const Framed b(variant.scalar, k, n, !variant.b_depth_major, variant.aligned, NAN, engine_);
    Framed c(variant.scalar, m, n, false, variant.aligned, 77, engine_);
    c.view.conjugated = false;
    const Value alpha(2, info(variant.scalar).parts - 1);
    const Value beta = engine_() % 2 == 0 ? 0 : -alpha;
    HostArray expected = c.array;
    for (Index index = 0; index < m * n; ++index) {
      const Index row = index % m;
      const Index col = index / m;
      Value sum = 0;
      for (Index depth = 0; depth < k; ++depth) sum += a.at(row, depth) * b.at(depth, col);
      expected.set(c.view.index_of(row, col), alpha * sum + beta * c.at(row, col));
      if (beta == 0.0) c.array.set(c.view.index_of(row, col), NAN);
    }

    Trial trial(real_kernels()->context(), a.array, b.array, c.array);
    const DeviceProduct whole = trial.product({c.size, 1, 0}, {});
    const DeviceProduct product{variant.scalar,
                                alpha,
                                a.view.on(whole.a.storage),
                                b.view.on(whole.b.storage),
                                beta,
                                c.view.on(whole.c.storage)};
    const Request request{
        variant.scalar, shape, {variant.a_depth_major, variant.b_depth_major, variant.aligned ? 128 : 1}};
    trial.run(Launch(*real_kernels(), request, {spec, piece.value_or(shape), slice_depth}, backup_for(spec, table_)),
              product);
    trial.download(whole);
    for (Index index = 0; index < c.size; ++index) {
      ASSERT_EQ(trial.c().get(index), expected.get(index)) << "index " << index << " of " << shape << ", beta " << beta;
    }
  }

  KernelSpec spec;

 private:
  KernelTable table_{real_device(), shipped_tuning(), {}};
  std::mt19937 engine_{1};
};

TEST_P(Kernels, AreExactAtEdgesInSlicesAndInPieces) {
  const Index m = spec.config.tile_m;
  const Index n = spec.tile_n();
  const Index k = spec.config.tile_k;
  if (variants_are("few")) return expect_exact({m + 1, 3, 2 * k + 1}, 2 * k);

  for (Index side = 1; side <= 17; ++side) expect_exact({side, side * 5 % 17 + 1, side * 11 % 17 + 1}, 32 * k);
  for (const Index off : {-1, 0, 1}) expect_exact({m + off, std::max<Index>(n - off, 1), 2 * k + off}, 32 * k);
  expect_exact({2 * m + 4, n + 1, 5 * k + 1}, 32 * k);
  expect_exact({m + 1, 5, 0}, k);
  expect_exact({m + 1, 5, 3 * k + 1}, k);
  expect_exact({3, 2, 41 * k}, k);
  expect_exact({m + 20, 20, 17}, 32 * k, Shape{16, 16, 16});
}

INSTANTIATE_TEST_SUITE_P(, Kernels, testing::ValuesIn(variants()), testing::PrintToStringParamName());

}  // namespace
}  // namespace eigen_cl::detail
