#include "check/check.hpp"

#include <eigen_cl/error.hpp>

#include <cstring>
#include <future>
#include <iomanip>

#include "base/numbers.hpp"
#include "base/text.hpp"
#include "check/cases.hpp"
#include "launch/trial.hpp"

namespace eigen_cl::detail {
namespace {

constexpr Index most_samples = 8192;

struct Findings {
  CheckCounts counts;
  std::string lines;
};

class ScalarCheck {
 public:
  ScalarCheck(KernelCache& kernels, const KernelTable& table, const CheckSettings& settings, ScalarType scalar)
      : kernels_(kernels), table_(table), settings_(settings), scalar_(scalar) {}

  Findings run() {
    for (const AccuracyCase& test : accuracy_cases(scalar_, settings_.deepest)) {
      run_case(test, test.shape.n, false, {KernelClass::large, KernelClass::tensor_large, KernelClass::tensor_small});
      run_case(test, 1, false, {KernelClass::gemv});
      run_case(test, 1, true, {KernelClass::gemv_transposed, KernelClass::gemv_transposed_shallow});
    }
    return findings_;
  }

 private:
  void run_case(const AccuracyCase& test, Index cols, bool a_depth_major, std::initializer_list<KernelClass> classes) {
    std::vector<KernelSpec> specs;
    for (const KernelClass kernel_class : classes) {
      const std::optional<KernelSpec>& spec = table_.at(scalar_, kernel_class);
      if (spec && is_accurate_at(*spec, test.shape.k)) specs.push_back(*spec);
    }
    if (specs.empty()) return;
    Trial trial(kernels_.context(), test.make_a(scalar_, a_depth_major), test.make_b(scalar_),
                HostArray(scalar_, test.shape.m * cols));
    const DeviceProduct product = trial.product({test.shape.m, cols, test.shape.k}, {a_depth_major, true});
    const Reference reference(trial.on_host(product), most_samples);
    for (const KernelSpec& spec : specs) {
      Choice choice = choose_with(spec, request_for(product), kernels_.context().info()).value();
      run_choice(test, trial, product, reference, choice);
      if (choice.slices(choice.piece.k) == 1) continue;
      choice.slice_depth = choice.piece.k;  // as in a product with enough tiles to fill the device
      run_choice(test, trial, product, reference, choice);
    }
  }

  void run_choice(const AccuracyCase& test, Trial& trial, const DeviceProduct& product, const Reference& reference,
                  const Choice& choice) {
    bool passed = false;
    std::string detail;
    try {
      const Launch launch(kernels_, request_for(product), choice, backup_for(choice.spec, table_));
      const ProductErrors errors = trial.check(launch, product, reference);
      const HostArray first = trial.c();
      trial.run(launch, product);
      trial.download(product);
      const bool repeats = std::memcmp(first.data(), trial.c().data(), as_size(first.bytes())) == 0;
      passed = repeats && meets(test.demand, errors);
      detail = text(std::setprecision(3), "mean ", errors.computed.mean, ", max ", errors.computed.worst, "; FMA loop ",
                    errors.fma_loop.mean, ", ", errors.fma_loop.worst, repeats ? "" : "; a second run gave other bits");
    } catch (const Error& error) {
      detail = error.what();
    }
    ++(passed ? findings_.counts.passed : findings_.counts.failed);
    if (passed && !settings_.verbose) return;
    findings_.lines +=
        text(passed ? "  ok    " : "  FAIL  ", info(scalar_).name, ' ', name_of(choice.spec.kernel_class),
             choice.slices(choice.piece.k) > 1 ? " split-k, " : ", ", test.name, ": ", detail, '\n');
  }

  KernelCache& kernels_;
  const KernelTable& table_;
  const CheckSettings& settings_;
  ScalarType scalar_;
  Findings findings_;
};

}  // namespace

CheckCounts check_accuracy(KernelCache& kernels, const KernelTable& table, const CheckSettings& settings,
                           std::ostream& out) {
  std::vector<std::future<Findings>> checks;  // side by side, because the CPU's reference takes most of the time
  for (const ScalarType scalar : settings.scalars) {
    checks.push_back(
        std::async(std::launch::async, [&, scalar] { return ScalarCheck(kernels, table, settings, scalar).run(); }));
  }
  CheckCounts total;
  for (std::size_t i = 0; i < checks.size(); ++i) {
    const auto [counts, lines] = checks[i].get();
    out << lines << info(settings.scalars[i]).name << ": ";
    if (counts.passed + counts.failed == 0) {
      out << "this device leaves it to the CPU" << std::endl;
    } else {
      out << text(counts.passed, " of ", counts.passed + counts.failed, " cases pass") << std::endl;
    }
    total.passed += counts.passed;
    total.failed += counts.failed;
  }
  return total;
}

}  // namespace eigen_cl::detail
