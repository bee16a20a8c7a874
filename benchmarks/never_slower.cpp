// What the automatic mode costs beside plain Eigen.
#include <eigen_cl/eigen_cl.hpp>

#include <Eigen/Core>
#include <random>

#include "base/numbers.hpp"
#include "base/platform.hpp"
#include "base/scalar.hpp"
#include "base/text.hpp"
#include "studies.hpp"
#include "timing.hpp"

namespace eigen_cl::bench {
namespace {

using Eigen::MatrixXf;

[[gnu::noinline]] void by_eigen(MatrixXf& c, const MatrixXf& a, const MatrixXf& b) { c.noalias() = a * b; }
[[gnu::noinline]] void by_offload(MatrixXf& c, const MatrixXf& a, const MatrixXf& b) { c.noalias() = offload(a * b); }

/// Calls one of the two above.
Attempt repeating(decltype(by_eigen)* multiply, Index times, MatrixXf& c, const MatrixXf& a) {
  return {[=, &c, &a] {
    for (Index time = 0; time < times; ++time) multiply(c, a, a);
  }};
}

constexpr Index most_elements = 64 * mib;

/// Three in four are matrix products, the others matrix times vector.
std::vector<Case> routing_cases(std::uint64_t seed) {
  std::mt19937_64 engine(seed);
  std::vector<Case> cases;
  while (cases.size() < 200) {
    const bool is_gemv = cases.size() % 4 == 0;
    const auto side = [&] {
      return std::lround(std::exp2(std::uniform_real_distribution<>(is_gemv ? 6 : 4, is_gemv ? 15 : 13)(engine)));
    };
    const Shape shape{side(), is_gemv ? 1 : side(), side()};
    if (shape.multiply_adds() > 1e10 || shape.m * shape.k > most_elements) continue;
    cases.push_back({all_scalars[engine() % 2].type, shape, Form::noalias, "Eigen", 0, engine() % 2 == 0,
                     !is_gemv && engine() % 2 == 0});
  }
  return cases;
}

class RoutingStudy {
 public:
  RoutingStudy(std::uint64_t seed, Report& report) : report_(report), cases_(routing_cases(seed)) {
    for (const ScalarType scalar : {ScalarType::float32, ScalarType::float64})
      operands_.push_back(operands_for({scalar, {8192, 8192, 8192}, {}, {}}, seed));
    use_mode(Mode::device);
    for (const Case& test : cases_) device_seconds_.push_back(time_in_turns({checked_offload(test)}, 3, 0.002)[0]);
  }

  void run(int threads) {
    Eigen::setNbThreads(threads);
    use_mode(Mode::automatic);
    warm_up();
    std::array<double, 2> worst{};  // of the products on the CPU, and of those on the device
    double total = 0;
    double least_total = 0;
    double eigen_total = 0;
    for (std::size_t i = 0; i < cases_.size(); ++i) {
      const Case& test = cases_[i];
      const Attempt ours = checked_offload(test);
      const std::uint64_t products = stats().device_products;
      const int rounds = test.shape.multiply_adds() > 5e8 * threads ? 3 : 15;
      const std::vector<double> seconds =
          time_against(ours, eigen_contender().prepare(test, operands_of(test)).value(), rounds, 0.001);
      const bool on_device = stats().device_products > products;
      worst[on_device ? 1 : 0] = std::max(worst[on_device ? 1 : 0], seconds[0] / seconds[1]);
      total += seconds[0];
      eigen_total += seconds[1];
      least_total += std::min(seconds[1], on_device ? seconds[0] : device_seconds_[i]);
      report_.add_detail("routing", {{"case", test.describe()},
                                     {"threads", threads},
                                     {"on_device", on_device},
                                     {"auto", seconds[0]},
                                     {"Eigen", seconds[1]},
                                     {"device", device_seconds_[i]}});
    }
    const std::string name = text("routing, Eigen on ", threads, threads == 1 ? " thread: " : " threads: ");
    report_.add_figure(name + "worst offloaded product / Eigen", worst[1], Bound::at_most, 1.1);
    report_.add_figure(name + "worst refused product / Eigen", worst[0], Bound::at_most, 1.1);
    report_.add_figure(name + "total / always the faster side", total / least_total, Bound::at_most, 1.1);
    report_.add_figure(name + "total / Eigen", total / eigen_total);
  }

 private:
  Operands& operands_of(const Case& test) { return operands_[static_cast<std::size_t>(test.scalar)]; }

  Attempt checked_offload(const Case& test) {
    Attempt attempt = prepare_offload(test, operands_of(test)).value();
    expect_right(test, attempt, operands_of(test));
    return attempt;
  }

  Report& report_;
  std::vector<Case> cases_;
  std::vector<Operands> operands_;
  std::vector<double> device_seconds_;
};

}  // namespace

void study_small_products(std::uint64_t /*seed*/, Report& report) {
  use_mode(Mode::automatic);
  Eigen::setNbThreads(1);
  for (const Index n : {4, 8, 16, 32, 64}) {
    const MatrixXf a = MatrixXf::Random(n, n);
    MatrixXf c(n, n);
    const Index times = 4096 / n;
    const std::vector<double> seconds =
        time_in_turns({repeating(by_offload, times, c, a), repeating(by_eigen, times, c, a)}, 51, 0.001);
    const double allowed = std::max(5.0, 0.03e9 * seconds[1] / as_double(times));
    report.add_figure(text("small, n = ", n, ": ns beyond Eigen's ", std::lround(1e9 * seconds[1] / as_double(times))),
                      1e9 * (seconds[0] - seconds[1]) / as_double(times), Bound::at_most, allowed);
  }
  Eigen::setNbThreads(0);
}

void study_short_program(std::uint64_t /*seed*/, Report& report) {
  Eigen::setNbThreads(1);
  for (const Index n : {100, 300, 1000}) {
    const MatrixXf a = MatrixXf::Random(n, n);
    MatrixXf c(n, n);
    const auto times = static_cast<Index>(0.2 / time_in_turns({repeating(by_eigen, 1, c, a)}, 3, 0.01)[0]);
    Attempt program = repeating(by_offload, times, c, a);
    program.reset = [] { use_mode(Mode::automatic); };  // forgets the work seen, as a new process would
    const std::vector<double> seconds = time_against(program, repeating(by_eigen, times, c, a), 5, 0);
    report.add_figure(text("short program, 0.2 s of n = ", n, ": time / Eigen"), seconds[0] / seconds[1],
                      Bound::at_most, 1.05);
  }
  Eigen::setNbThreads(0);
}

void study_routing(std::uint64_t seed, Report& report) {
  RoutingStudy study(seed, report);
  study.run(1);
  study.run(static_cast<int>(usable_processors()));
}

}  // namespace eigen_cl::bench
