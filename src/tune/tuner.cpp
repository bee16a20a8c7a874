#include "tune/tuner.hpp"

#include <algorithm>
#include <iomanip>
#include <set>

#include "base/files.hpp"
#include "base/numbers.hpp"
#include "base/stopwatch.hpp"
#include "base/text.hpp"
#include "launch/trial.hpp"
#include "runtime/settings.hpp"
#include "runtime/startup.hpp"
#include "tune/search_space.hpp"

namespace eigen_cl::detail {
namespace {

constexpr double least_gain = 1.015;  // smaller ones are noise
constexpr double timing_seconds = 0.02;
constexpr Index checked_samples = 256;

/// Times configs of one scalar type and class, after checking them against the CPU.
class Bench {
 public:
  Bench(std::shared_ptr<KernelCache> kernels, const KernelTable& table, const KernelSpec& start)
      : kernels_(std::move(kernels)),
        backup_(backup_for(start, table)),
        workload_(workload_of(start.scalar, start.kernel_class, kernels_->context().info())),
        trial_(Trial::random(kernels_->context(), start.scalar, workload_.shape)),
        product_(trial_.product(workload_.shape, workload_.layout)) {}

  [[nodiscard]] double gigaflops(double seconds) const {
    const int parts = info(product_.scalar).parts;
    return 2e-9 * parts * parts * workload_.shape.multiply_adds() / seconds;
  }

  /// Throws Error.
  [[nodiscard]] Launch build(const KernelSpec& spec) const {
    const Request request = request_for(product_);
    const std::optional<Choice> choice = choose_with(spec, request, kernels_->context().info());
    if (!choice) throw Error("its workspace does not fit");
    return {*kernels_, request, *choice, backup_};
  }

  /// Throws Error if the kernel fails or is wrong.
  double seconds(const Launch& launch) {
    const auto corner = [](Index side) { return Range{0, std::min<Index>(side, 301)}; };  // has edge tiles
    const auto [m, n, k] = workload_.shape;
    expect_right(launch, product_.part(corner(m), corner(n), corner(k)));
    return median_seconds([&] { trial_.run(launch, product_); }, timing_seconds, 3, 101);
  }

  void expect_right(const Launch& launch) { expect_right(launch, product_); }

 private:
  void expect_right(const Launch& launch, const DeviceProduct& product) {
    if (!trial_.check(launch, product, checked_samples).is_rounding_only()) throw Error("it gave a wrong result");
  }

  std::shared_ptr<KernelCache> kernels_;
  std::optional<KernelSpec> backup_;
  Workload workload_;
  Trial trial_;
  DeviceProduct product_;
};

class Tuner {
 public:
  Tuner(const Options& options, const TuneSettings& settings, std::ostream& out)
      : options_(options), settings_(settings), out_(out), file_(user_tuning_file(cache_folder(options))) {
    if (file_.empty()) throw Error("there is no cache folder for the results: set EIGEN_CL_CACHE_DIR");
    // A damaged file or a folder that cannot be written stops the run before it takes any time.
    const Tuning user = read_tuning(file_);
    kernels_ = start_device(options_, KernelStorage::memory_only);
    if (!std::filesystem::exists(file_)) write_file_atomically(file_, user.to_json());
    device_ = kernels_->context().info();
    table_ = KernelTable(device_, shipped_tuning(), user);
  }

  void run() {
    std::vector<KernelSpec> starts;
    for (const KernelClass kernel_class : settings_.classes) {
      for (const ScalarType scalar : settings_.scalars) {
        if (const auto& spec = table_.at(scalar, kernel_class)) starts.push_back(*spec);
      }
    }
    // If time runs out, the kernels that matter most have been tuned.
    std::ranges::stable_sort(starts, [](auto& a, auto& b) { return weight_of(a) > weight_of(b); });
    double weight_left = 0;
    for (const KernelSpec& start : starts) weight_left += weight_of(start);

    out_ << text("Tuning ", starts.size(), " kernels on ", device_.name, " for about ", settings_.seconds, " s")
         << std::endl;
    clock_ = {};  // a slow start of the device must not use up a short budget
    std::size_t done = 0;
    for (; done < starts.size() && clock_.seconds() < settings_.seconds; ++done) {
      const KernelSpec& start = starts[done];
      out_ << text('[', done + 1, '/', starts.size(), "] ", info(start.scalar).name, ' ', name_of(start.kernel_class),
                   ": ")
           << std::flush;
      try {
        climb(start, clock_.seconds() + (settings_.seconds - clock_.seconds()) * weight_of(start) / weight_left);
      } catch (const SaveFailure&) {
        throw;
      } catch (const Error& error) {
        out_ << "skipped: " << error.what() << std::endl;
      }
      weight_left -= weight_of(start);
    }
    if (done < starts.size()) {
      out_ << text("Time ran out before the last ", starts.size() - done,
                   "; use --seconds, --scalar or --class to reach them.\n");
    }
    out_ << "The results are in " << file_.string() << std::endl;
  }

 private:
  class SaveFailure : public Error {
   public:
    using Error::Error;
  };

  static double weight_of(const KernelSpec& spec) {
    const bool is_main_scalar = spec.scalar == ScalarType::float32 || spec.scalar == ScalarType::float64;
    const bool is_main_class =
        spec.kernel_class == KernelClass::large || spec.kernel_class == KernelClass::tensor_large ||
        spec.kernel_class == KernelClass::gemv || spec.kernel_class == KernelClass::gemv_transposed;
    return (is_main_scalar ? 4 : 1) * (is_main_class ? 2 : 1);
  }

  void climb(KernelSpec best, double deadline) {
    auto bench = std::make_unique<Bench>(kernels_, table_, best);
    const double start_seconds = bench->seconds(bench->build(best));
    double best_seconds = start_seconds;
    std::set<std::string> tried{best.describe()};
    int failures = 0;
    do {
      const std::optional<KernelSpec> candidate = next_candidate(best, tried);
      if (!candidate) break;
      try {
        const Launch launch = bench->build(*candidate);
        const double seconds = bench->seconds(launch);
        note(*candidate, text(std::lround(bench->gigaflops(seconds)), " GFLOP/s"));
        if (seconds * least_gain > best_seconds) continue;
        bench->expect_right(launch);
        best = *candidate;
        best_seconds = seconds;
      } catch (const Error& error) {
        ++failures;
        note(*candidate, error.what());
        if (device_is_lost(*bench, best)) {
          kernels_ = start_device(options_, KernelStorage::memory_only);
          bench = std::make_unique<Bench>(kernels_, table_, best);
        }
        continue;
      }
      save(best);
    } while (clock_.seconds() < deadline);
    out_ << text(std::fixed, std::setprecision(1), bench->gigaflops(start_seconds), " -> ",
                 bench->gigaflops(best_seconds), " GFLOP/s (", tried.size() - 1, " tried, ", failures, " failed)")
         << std::endl;
  }

  // Shuffled, so that short runs explore different moves.
  std::optional<KernelSpec> next_candidate(const KernelSpec& best, std::set<std::string>& tried) {
    std::vector<KernelSpec> neighbours = neighbours_of(best, device_);
    std::ranges::shuffle(neighbours, random_);
    for (const KernelSpec& spec : neighbours) {
      if (tried.insert(spec.describe()).second) return spec;
    }
    return std::nullopt;
  }

  // A kernel that faults can take its whole context with it.
  static bool device_is_lost(Bench& bench, const KernelSpec& known_to_work) {
    try {
      bench.seconds(bench.build(known_to_work));
      return false;
    } catch (const Error&) {
      return true;
    }
  }

  void note(const KernelSpec& spec, const std::string& outcome) {
    if (settings_.verbose) out_ << "\n    " << spec.describe() << ": " << outcome << ' ' << std::flush;
  }

  void save(const KernelSpec& spec) {
    table_.at(spec.scalar, spec.kernel_class) = spec;
    try {
      Tuning user = read_tuning(file_);  // afresh: another run may be tuning another device
      user.record(device_, spec);
      write_file_atomically(file_, user.to_json());
    } catch (const Error& error) {
      throw SaveFailure(error.what());
    }
  }

  const Options& options_;
  const TuneSettings& settings_;
  std::ostream& out_;
  std::filesystem::path file_;
  Stopwatch clock_;
  std::mt19937 random_{std::random_device()()};
  std::shared_ptr<KernelCache> kernels_;
  DeviceInfo device_;
  KernelTable table_;
};

}  // namespace

void tune(const Options& options, const TuneSettings& settings, std::ostream& out) {
  Tuner(options, settings, out).run();
}

}  // namespace eigen_cl::detail
