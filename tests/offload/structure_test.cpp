// Triangular and self-adjoint products of any shape and strides, given to the library as every front end gives them.
#include "support/offload.hpp"
#include "support/scattered.hpp"

namespace eigen_cl::test {
namespace {

using detail::Structure;
using Half = Structure::Half;
using Diagonal = Structure::Diagonal;
using Rest = Structure::Rest;

bool counts(const Structure& structure, Index row, Index col) {
  if (structure.is_general()) return true;
  return structure.half == Half::lower ? col - row <= structure.shift : col - row >= structure.shift;
}

/// What the structure makes of the matrix. The elements that it must not read become NaN.
template <class Matrix>
Dense<typename Matrix::Scalar> spelled_out(Matrix matrix, const Structure& structure, bool conjugated) {
  using Scalar = typename Matrix::Scalar;
  const Dense<Scalar> stored = matrix;
  Dense<Scalar> whole = stored;
  for (Index col = 0; col < matrix.cols(); ++col) {
    for (Index row = 0; row < matrix.rows(); ++row) {
      const bool is_one = row == col && structure.diagonal == Diagonal::unit;
      if (row == col && structure.diagonal == Diagonal::real) whole(row, col) = Eigen::numext::real(stored(row, col));
      if (counts(structure, row, col) && !is_one) continue;
      matrix(row, col) = Scalar(NAN);
      whole(row, col) = Scalar(is_one ? 1.0F : 0.0F);
      if (structure.rest == Rest::transposed) whole(row, col) = stored(col, row);
      if (structure.rest == Rest::adjoint) whole(row, col) = Eigen::numext::conj(stored(col, row));
    }
  }
  if (conjugated) whole = whole.conjugate().eval();
  return whole;
}

class Structures : public testing::TestWithParam<Transfer> {
 protected:
  enum class Place { a, b, c };

  static void use(std::optional<std::uint64_t> memory_limit) {
    Options settings = on_device();
    settings.transfer = GetParam();
    settings.memory_limit = memory_limit;
    configure(settings);
  }

  Index pick(Index count) { return static_cast<Index>(engine_() % static_cast<unsigned>(count)); }

  Structure random_structure(Place place) {
    const Structure plain{pick(2) == 0 ? Half::lower : Half::upper};
    switch (pick(place == Place::c ? 2 : 5)) {
      case 0: return plain;
      case 1: return plain.strict();
      case 2: return {plain.half, Diagonal::unit};
      case 3: return {plain.half, Diagonal::real, Rest::adjoint};
      default: return {plain.half, Diagonal::stored, Rest::transposed};
    }
  }

  /// The structured matrix has sides from `shortest` to `longest`, and the third side is short.
  template <class Scalar>
  void expect_random_product_exact(Index shortest, Index longest, bool keeps) {
    const auto place = static_cast<Place>(pick(3));
    const Structure structure = random_structure(place);
    const Index side = shortest + pick(longest - shortest + 1);
    const bool is_square = structure.is_mirrored() || place == Place::c || pick(2) == 0;
    const Index other_side = is_square ? side : 1 + pick(longest);
    const Index third = pick(3) == 0 ? 1 : 1 + pick(12);
    const detail::Shape shape = place == Place::a   ? detail::Shape{side, third, other_side}
                                : place == Place::b ? detail::Shape{third, side, other_side}
                                                    : detail::Shape{side, side, third};
    Scattered<Scalar> a(shape.m, shape.k, engine_), b(shape.k, shape.n, engine_), c(shape.m, shape.n, engine_);
    auto a_map = a.map(), b_map = b.map(), c_map = c.map();
    detail::HostProduct product{detail::ScalarTraits<Scalar>::type,
                                2,
                                detail::view_of<const void>(a_map, pick(2) == 0),
                                detail::view_of<const void>(b_map, pick(2) == 0),
                                pick(2) == 0 ? 0 : -1,
                                detail::view_of<void>(c_map)};
    (place == Place::a   ? product.a.structure
     : place == Place::b ? product.b.structure
                         : product.c.structure) = structure;

    const Dense<Scalar> sums = by_loops(spelled_out(a_map, product.a.structure, product.a.conjugated),
                                        spelled_out(b_map, product.b.structure, product.b.conjugated));
    Scattered<Scalar> expected = c;
    auto expected_map = expected.map();
    for (Index col = 0; col < shape.n; ++col) {
      for (Index row = 0; row < shape.m; ++row) {
        if (!counts(product.c.structure, row, col)) continue;
        expected_map(row, col) = Scalar(2) * sums(row, col) - (product.beta == 0.0 ? Scalar(0) : c_map(row, col));
      }
    }
    const Kept kept = keeps ? keep_on_device(place == Place::b ? b_map : a_map) : Kept();
    const detail::Offer offer = detail::offer_of<Scalar>(detail::FrontEnd::offload, detail::Threads::one);
    const Stats used =
        stats_of([&] { detail::multiply_views(offer, product, [] { ADD_FAILURE() << "it was refused"; }); });
    ASSERT_EQ(used.device_products, 1U);
    ASSERT_TRUE(same(c.storage, expected.storage))
        << shape.m << 'x' << shape.n << 'x' << shape.k << ", structure in " << static_cast<int>(place);
  }

 private:
  std::mt19937 engine_{11};
};

TEST_P(Structures, AreExactAndTouchOnlyTheirHalf) {
  use(std::nullopt);
  for (int round = 0; round < 150; ++round) expect_random_product_exact<float>(1, 70, round % 3 == 0);
  for (int round = 0; round < 60; ++round) expect_random_product_exact<std::complex<float>>(1, 40, round % 3 == 0);
}

TEST_P(Structures, AreExactInBands) {
  use(std::nullopt);
  for (int round = 0; round < 12; ++round) expect_random_product_exact<float>(1020, 1400, round % 3 == 0);
}

TEST_P(Structures, AreExactInTiles) {
  use(1 << 20);
  for (int round = 0; round < 20; ++round) expect_random_product_exact<float>(400, 700, false);
}

TEST_P(Structures, LeaveMostOfTheUnusedHalfAtHome) {
  use(std::nullopt);
  const MatrixXf square = integers(2048, 2048, 1), thin = integers(2048, 4, 2);
  const auto most = static_cast<std::uint64_t>(square.size()) * sizeof(float) * 2 / 3;
  MatrixXf c;
  const Stats operand = stats_of([&] { c = offload(square.selfadjointView<Eigen::Lower>() * thin); });
  c.setZero(2048, 2048);
  const Stats result = stats_of([&] { offload(c.selfadjointView<Eigen::Lower>()).rankUpdate(thin); });
  EXPECT_EQ(operand.device_products + result.device_products, 2U);
  if (GetParam() == Transfer::mapped) return;  // which counts whole buffers
  EXPECT_LT(operand.bytes_uploaded, most);
  EXPECT_LT(result.bytes_downloaded, most);
}

TEST_P(Structures, KeepInfinityAwayFromTheZeros) {
  use(std::nullopt);
  const MatrixXf triangle = MatrixXf::Ones(40, 40);
  VectorXf x = VectorXf::Ones(40);
  x(39) = INFINITY;
  const VectorXf y = offload(triangle.triangularView<Eigen::Lower>() * x);
  EXPECT_TRUE(same(y.head(39), VectorXf::LinSpaced(39, 1, 39)));
  EXPECT_EQ(y(39), INFINITY);
}

INSTANTIATE_TEST_SUITE_P(, Structures, testing::Values(Transfer::staged, Transfer::mapped),
                         [](const auto& each) { return each.param == Transfer::staged ? "Staged" : "Mapped"; });

}  // namespace
}  // namespace eigen_cl::test
