// Times eigen_cl beside every peer that was found, on the same random data, and checks each result.
#include <sys/resource.h>

#include <eigen_cl/options.hpp>
#include <eigen_cl/runtime.hpp>

#include <CLI/CLI.hpp>
#include <cstring>
#include <iostream>
#include <thread>

#include "base/files.hpp"
#include "base/names.hpp"
#include "base/numbers.hpp"
#include "base/stopwatch.hpp"
#include "contender.hpp"
#include "report.hpp"
#include "runtime/startup.hpp"

namespace eigen_cl::bench {
namespace {

constexpr int rounds = 3;  // contenders take turns, so that all meet the same clocks and temperatures
constexpr double round_seconds = 0.05;
constexpr Index checked_samples = 200;

Operands operands_for(const Case& test, std::uint64_t seed) {
  const auto [m, n, k] = test.shape;
  return {HostArray::random(test.scalar, m * k, seed), HostArray::random(test.scalar, k * n, seed + 1), HostArray(test.scalar, m * n)};
}

ProductErrors errors_of(const Case& test, const Attempt& attempt, Operands& operands) {
  std::memset(operands.c.data(), 0xff, as_size(operands.c.bytes()));  // NaN
  attempt.run();
  attempt.collect();
  const auto [m, n, k] = test.shape;
  return measure_errors({test.scalar, 1, dense_view<const void>(operands.a.data(), m, k, test.a_transposed),
                         dense_view<const void>(operands.b.data(), k, n, test.b_transposed), 0, dense_view(operands.c.data(), m, n)},
                        checked_samples);
}

void time_round(const Attempt& attempt, std::vector<double>& times) {
  const Stopwatch round;
  do {
    attempt.reset();
    const Stopwatch one;
    attempt.run();
    times.push_back(one.seconds());
  } while (round.seconds() < round_seconds);
}

/// CPU libraries are timed apart: their threads go on spinning after a call.
void measure(const Case& test, Operands& operands, const std::vector<Contender>& contenders, std::vector<Measurement>& results) {
  struct Entry {
    Attempt attempt;
    Measurement measurement;
    std::vector<double> times;
  };
  std::vector<Entry> entries;
  for (const Contender& contender : contenders) {
    if (const std::optional<Attempt> attempt = contender.prepare(test, operands)) {
      entries.push_back({*attempt, {contender.name, 0, errors_of(test, *attempt, operands), attempt->note}, {}});
    }
  }
  for (int round = 0; round < rounds; ++round) {
    for (Entry& entry : entries) time_round(entry.attempt, entry.times);
  }
  for (Entry& entry : entries) {
    entry.measurement.seconds = median(entry.times);
    results.push_back(entry.measurement);
  }
}

void run_suite(const Suite& suite, const std::vector<Contender>& contenders, std::uint64_t seed, Report& report) {
  std::vector<Contender> on_device;
  std::copy_if(contenders.begin(), contenders.end(), std::back_inserter(on_device), [](auto& each) { return !each.runs_on_cpu; });
  report.begin(suite);
  for (const Case& test : suite.cases) {
    Operands operands = operands_for(test, seed);
    std::vector<Measurement> results;
    measure(test, operands, on_device, results);
    for (const Contender& contender : contenders) {
      if (!contender.runs_on_cpu || !test.is_from_host()) continue;
      measure(test, operands, {contender}, results);
      std::this_thread::sleep_for(std::chrono::milliseconds(200));
    }
    report.add(test, results);
  }
  report.end(suite);
}

double peak_memory_mib() {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  return as_double(usage.ru_maxrss) / 1024;
}

/// Runs before anything else has raised the peak. Returns the growth from starting the device, and from products.
std::pair<double, double> measure_memory(std::uint64_t seed) {
  const Case test{ScalarType::float32, {8192, 8192, 8192}, Form::assign, {}};
  Operands operands = operands_for(test, seed);
  const double before = peak_memory_mib();
  warm_up();
  const double started = peak_memory_mib();
  if (!errors_of(test, prepare_offload(test, operands).value(), operands).is_rounding_only()) throw Error("wrong result");
  return {started - before, peak_memory_mib() - started};
}

std::vector<Contender> find_contenders(const std::shared_ptr<KernelCache>& kernels, const std::vector<std::string>& peers) {
  std::vector<Contender> found{eigen_cl_contender(kernels)};
  const auto is_wanted = [&](const char* name) { return peers.empty() || std::count(peers.begin(), peers.end(), name) > 0; };
#ifdef HAVE_CUBLAS
  if (auto cublas = is_wanted("cuBLAS") ? cublas_contender() : std::nullopt) found.push_back(*cublas);
#endif
#ifdef HAVE_CLBLAST
  if (is_wanted("CLBlast")) found.push_back(clblast_contender(kernels->context()));
#endif
#ifdef HAVE_OPENBLAS
  if (is_wanted("OpenBLAS")) found.push_back(openblas_contender());
#endif
  if (is_wanted("Eigen")) found.push_back(eigen_contender());
  return found;
}

int run(int argc, char** argv) {
  CLI::App app("Times eigen_cl beside its peers.", "eigen-cl-bench");
  std::vector<std::string> suite_names;
  std::vector<std::string> peers;
  std::string json_file = "benchmark.json";
  std::string filter;
  std::uint64_t seed = std::random_device()();
  bool memory = false;
  app.add_option("suites", suite_names, "host, resident, gemv, random, random-host, portable or pocl")->required();
  app.add_option("--peers", peers, "Only these peers")
      ->delimiter(',')
      ->transform(CLI::IsMember({"cuBLAS", "CLBlast", "OpenBLAS", "Eigen", "none"}, CLI::ignore_case));
  app.add_option("--filter", filter, "Only cases whose description contains this");
  app.add_option("--json", json_file, "Where the results go")->capture_default_str();
  app.add_option("--seed", seed, "For data and random shapes; default: a new one");
  app.add_flag("--memory", memory, "First measure the extra host memory of a large product");
  CLI11_PARSE(app, argc, argv);

  std::vector<Suite> suites;
  for (const std::string& name : suite_names) {
    std::vector<Case>& cases = suites.emplace_back(find_named(all_suites(seed), name, "suite")).cases;
    const auto is_filtered = [&](const Case& test) { return test.describe().find(filter) == std::string::npos; };
    cases.erase(std::remove_if(cases.begin(), cases.end(), is_filtered), cases.end());
  }
  Options settings = options();
  settings.mode = Mode::device;  // never time the CPU by mistake
  configure(settings);
  const auto [start_mib, products_mib] = memory ? measure_memory(seed) : std::pair(0.0, 0.0);

  const std::shared_ptr<KernelCache> kernels = start_device(settings);
  const std::vector<Contender> contenders = find_contenders(kernels, peers);
  std::vector<std::string> names;
  for (const Contender& contender : contenders) names.push_back(contender.name);
  Report report(std::cout, kernels->context().info().name, seed, names);
  if (memory) report.add_memory(start_mib, products_mib);
  for (const Suite& suite : suites) run_suite(suite, contenders, seed, report);
  write_file_atomically(json_file, report.json().dump(2) + '\n');
  return report.all_results_were_right() ? 0 : 1;
}

}  // namespace
}  // namespace eigen_cl::bench

int main(int argc, char** argv) {
  try {
    return eigen_cl::bench::run(argc, argv);
  } catch (const std::exception& error) {
    std::cerr << "eigen-cl-bench: " << error.what() << '\n';
    return 1;
  }
}
