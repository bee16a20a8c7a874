// DeviceMatrix computes what Eigen computes, on the device and in host memory.
#include <eigen_cl/interop.hpp>

#include <boost/compute/program.hpp>

#include "support/offload.hpp"
#include "support/shim.hpp"

namespace eigen_cl::test {
namespace {

using Complex = std::complex<float>;

template <class Work>
std::string error_of(const Work& work) {
  try {
    work();
  } catch (const Error& error) {
    return error.what();
  }
  return "no error";
}

class DeviceMatrices : public testing::TestWithParam<Mode> {
 protected:
  void SetUp() override {
    Options settings = on_device();
    settings.mode = GetParam();
    configure(settings);
    ASSERT_EQ(DeviceMatrix<float>(1, 1).is_on_device(), has_device());
  }

  static bool has_device() { return GetParam() == Mode::device; }

  template <class Scalar>
  static void expect_arithmetic() {
    const auto a = integers<Dense<Scalar>>(12, 8, 1);
    const auto b = integers<Dense<Scalar>>(8, 12, 2);
    const DeviceMatrix<Scalar> on_a(a);
    const DeviceMatrix<Scalar> product = on_a * DeviceMatrix<Scalar>(b);
    EXPECT_TRUE(same((product - product * Scalar(2)).to_host(), -by_loops(a, b)));
    EXPECT_EQ(on_a.squaredNorm(), a.cwiseAbs2().template cast<double>().sum());
  }

  const MatrixXf a = integers(24, 24, 1);
  const MatrixXf b = integers(24, 24, 2);
  const VectorXf x = integers(24, 1, 3);
};

TEST_P(DeviceMatrices, MultiplyWithoutTransfers) {
  const DeviceMatrix<float> on_a(a);
  const DeviceMatrix<float> on_b(b);
  DeviceMatrix<float> on_c;
  const Stats used = stats_of([&] {
    on_c = on_a * on_b;
    on_c -= 2 * on_a.transpose() * on_b;
    finish();
  });
  EXPECT_EQ(on_c.is_on_device(), has_device());
  EXPECT_EQ(used.device_products, has_device() ? 2U : 0U);
  EXPECT_EQ(used.bytes_uploaded + used.bytes_downloaded, 0U);
  EXPECT_TRUE(same(on_c.to_host(), by_loops(a, b) - 2 * by_loops(a.transpose(), b)));
}

TEST_P(DeviceMatrices, TakeEveryScalarType) {
  expect_arithmetic<double>();
  expect_arithmetic<Eigen::half>();
  expect_arithmetic<Eigen::bfloat16>();
}

TEST_P(DeviceMatrices, RoundNarrowSumsOnce) {
  using Narrow = Eigen::bfloat16;
  const MatrixXf matrix = integers(4200, 90, 1), vector = integers(90, 1, 2);
  const Dense<Narrow> narrow = matrix.cast<Narrow>(), expected = by_loops(matrix, vector).cast<Narrow>();
  const DeviceMatrix<Narrow> plain(narrow), flipped(narrow.transpose()), on_vector(vector.cast<Narrow>());
  const Stats used = stats_of([&] {
    EXPECT_TRUE(same((plain * on_vector).to_host(), expected));
    EXPECT_TRUE(same((flipped.transpose() * on_vector).to_host(), expected));
    EXPECT_TRUE(same((on_vector.transpose() * flipped).to_host(), expected.transpose()));
  });
  EXPECT_EQ(used.device_products, has_device() ? 3U : 0U);
}

// The same statements run on both, so that every kind of overlap between the two sides comes up.
TEST_P(DeviceMatrices, FollowEigenThroughRandomAliasedUpdates) {
  for (unsigned seed = 0; seed < 60; ++seed) {
    std::mt19937 engine(seed);
    const auto pick = [&](Index count) { return static_cast<Index>(engine() % static_cast<unsigned>(count)); };
    auto host = integers<Dense<Complex>>(20, 20, seed);
    DeviceMatrix<Complex> device(host);
    const Index side = 1 + pick(20);
    std::array<Index, 6> at{};
    for (Index& start : at) start = seed % 3 == 0 ? 0 : pick(21 - side);
    const Complex scale(2, -1);
    const auto update = [&](auto& matrix, const auto& protect) {
      auto to = matrix.block(at[0], at[1], side, side);
      const auto p = matrix.block(at[2], at[3], side, side);
      const auto q = matrix.block(at[4], at[5], side, side);
      switch (seed % 5) {
        case 0: to = protect(q + scale * p); break;
        case 1: to += protect(p.adjoint() * q); break;
        case 2: to -= protect(p.cwiseProduct(q.conjugate())); break;
        case 3: to = protect((scale * p * q).transpose() - q); break;
        default: to.row(0) = protect(p.row(0) * q);
      }
    };
    update(host, [](const auto& expression) { return Dense<Complex>(expression); });
    update(device, [](const auto& expression) { return expression; });
    ASSERT_TRUE(same(device.to_host(), host)) << "seed " << seed;
    ASSERT_EQ(device.row(1).dot(device.col(2)), host.row(1).dot(host.col(2)));
  }
}

TEST_P(DeviceMatrices, HaveVectorsDotsAndNorms) {
  const VectorXf values = integers(5000, 1, 1);
  DeviceVector<float> v(values);
  v *= 4;
  v /= 2;
  EXPECT_EQ(v.dot(DeviceVector<float>(values)), 2 * values.squaredNorm());
  EXPECT_FLOAT_EQ(v.norm(), 2 * values.norm());
  EXPECT_TRUE(same(DeviceVector<float>(7).to_host(), VectorXf::Zero(7)));
  v = DeviceMatrix<float>(a) * DeviceVector<float>(x);
  EXPECT_TRUE(same(v.to_host(), by_loops(a, x)));
}

TEST_P(DeviceMatrices, MixWithHostOperands) {
  DeviceMatrix<float> on_a(a);
  Dense<float, Eigen::RowMajor> c = b;
  c = offload(c.topRows(5) * on_a);
  EXPECT_TRUE(same(c, by_loops(b.topRows(5), a)));
  on_a += offload(on_a * b.cwiseAbs());
  on_a -= offload(a * b);
  EXPECT_TRUE(same(on_a.to_host(), a + by_loops(a, b.cwiseAbs()) - by_loops(a, b)));
}

TEST_P(DeviceMatrices, TransferOnlyTheirHostOperands) {
  const DeviceMatrix<float> on_a(a);
  DeviceMatrix<float> result;
  const Stats used = stats_of([&] {
    const DeviceMatrix<float> first = offload(on_a * b);
    result = offload(first * x.asDiagonal());
  });
  EXPECT_EQ(used.bytes_uploaded + used.bytes_downloaded, has_device() ? sizeof(float) * (24 * 24 + 24) : 0);
  EXPECT_TRUE(same(result.to_host(), MatrixXf(by_loops(a, b) * x.asDiagonal())));
}

TEST_P(DeviceMatrices, KeepTheParenthesesOfSums) {
  DeviceVector<float> one(VectorXf::Ones(4));
  const DeviceVector<float> large = 0x1p23F * one;
  const DeviceVector<float> next = large + one;
  EXPECT_TRUE(same((3 * (next - large)).to_host(), VectorXf::Constant(4, 3)));
  one += 8 * large - 8 * large;
  EXPECT_TRUE(same(one.to_host(), VectorXf::Ones(4)));
}

TEST_P(DeviceMatrices, AreValuesThatCopyExactly) {
  Dense<Complex> odd(2, 2);
  odd << Complex(INFINITY, 0), Complex(-0.F, 1), Complex(1e-30F, -INFINITY), 4;
  DeviceMatrix<Complex> first(odd);
  const DeviceMatrix<Complex> second = first;
  first.setZero();
  const DeviceMatrix<Complex> third = std::move(first);
  EXPECT_TRUE(same(second.to_host(), odd));
  EXPECT_TRUE(std::signbit(second.to_host()(0, 1).real()));
  EXPECT_EQ(third.norm(), 0);
}

TEST_P(DeviceMatrices, MayBeEmpty) {
  const DeviceMatrix<float> none(3, 0);
  EXPECT_TRUE(same((none * none.transpose()).to_host(), MatrixXf::Zero(3, 3)));
  EXPECT_TRUE(same(none.to_host(), MatrixXf(3, 0)));
  EXPECT_EQ(none.norm(), 0);
}

TEST_P(DeviceMatrices, NameBothShapesWhenTheyDoNotMatch) {
  DeviceMatrix<float> wide(2, 3);
  const DeviceMatrix<float> square(4, 4);
  const auto both = testing::AllOf(HasSubstr("2x3"), HasSubstr("4x4"));
  EXPECT_THAT(error_of([&] { wide = wide * square; }), both);
  EXPECT_THAT(error_of([&] { wide += square; }), both);
  EXPECT_THAT(error_of([&] { return wide.dot(square); }), both);
  EXPECT_THAT(error_of([&] { return wide.block(0, 0, 4, 4); }), both);
  EXPECT_THAT(error_of([&] { return DeviceVector<float>(wide); }), HasSubstr("2x3"));
  EXPECT_THAT(error_of([&] { return DeviceMatrix<float>(-1, 2); }), HasSubstr("-1x2"));
}

TEST_P(DeviceMatrices, OutliveTheOptionsThatTheyWereMadeUnder) {
  const DeviceMatrix<float> earlier(a);
  configure(on_device());
  const DeviceMatrix<float> later = 2 * earlier.transpose() * DeviceMatrix<float>(b);
  EXPECT_TRUE(same((earlier + later).to_host(), a + 2 * by_loops(a.transpose(), b)));
}

INSTANTIATE_TEST_SUITE_P(, DeviceMatrices, testing::Values(Mode::device, Mode::cpu),
                         [](const auto& each) { return each.param == Mode::device ? "OnDevice" : "OnHost"; });

TEST(DeviceMemory, IsLimitedAndReused) {
  Options settings = on_device();
  settings.memory_limit = 1 << 20;
  configure(settings);
  EXPECT_THAT(error_of([] { return DeviceMatrix<float>(512, 512); }), HasSubstr("no room for 1048576 bytes"));
  for (Index rows = 400; rows < 410; ++rows) EXPECT_EQ(DeviceMatrix<float>(rows, 512).norm(), 0);
  const DeviceMatrix<float> most(430, 512);
  EXPECT_TRUE(multiplies_on_device(200, 200, 200));
}

TEST(DeviceMemory, ThatFailsThrowsInEveryMode) {
  configure(on_device_or_cpu());
  const DeviceMatrix<float> ones(MatrixXf::Ones(8, 8));
  shim.fail(1);
  EXPECT_THAT(error_of([&] { return ones.to_host(); }), HasSubstr(device_name()));
  EXPECT_EQ(ones.squaredNorm(), 64);
}

TEST(Interop, RunsAUsersKernelInOrder) {
  configure(on_device());
  const MatrixXf a = integers(24, 24, 1);
  DeviceMatrix<float> matrix(a);
  boost::compute::command_queue queue = queue_of(matrix);
  const char* const source =
      "kernel void relu(global float* x) { x[get_global_id(0)] = max(x[get_global_id(0)], 0.f); }";
  auto relu = boost::compute::program::build_with_source(source, queue.get_context()).create_kernel("relu");
  relu.set_arg(0, buffer_of(matrix));
  matrix = matrix * matrix;
  queue.enqueue_1d_range_kernel(relu, 0, static_cast<std::size_t>(matrix.size()), 0);
  EXPECT_TRUE(same((-matrix).to_host(), -by_loops(a, a).cwiseMax(0)));
  EXPECT_THROW(buffer_of(DeviceMatrix<float>()), Error);
}

}  // namespace
}  // namespace eigen_cl::test
