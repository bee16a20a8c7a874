// Times eigen_cl beside every peer that was found, on the same random data, and checks each result.
#include <eigen_cl/options.hpp>
#include <eigen_cl/runtime.hpp>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <iostream>
#include <thread>

#include "base/files.hpp"
#include "base/names.hpp"
#include "contender.hpp"
#include "report.hpp"
#include "runtime/startup.hpp"
#include "studies.hpp"
#include "timing.hpp"

namespace eigen_cl::bench {
namespace {

void run_suite(const Suite& suite, const std::vector<Contender>& contenders, std::uint64_t seed, Report& report) {
  std::vector<Contender> on_device;
  std::vector<std::string> names;
  for (const Contender& contender : contenders) {
    if (!contender.runs_on_cpu) on_device.push_back(contender);
    names.push_back(contender.name);
  }
  report.begin(suite, names);
  for (const Case& test : suite.cases) {
    Operands operands = operands_for(test, seed);
    std::vector<Measurement> results = measure(test, operands, on_device);
    // CPU libraries are timed apart: their threads go on spinning after a call.
    for (const Contender& contender : contenders) {
      if (!contender.runs_on_cpu || !test.is_from_host()) continue;
      for (const Measurement& result : measure(test, operands, {contender})) results.push_back(result);
      std::this_thread::sleep_for(std::chrono::milliseconds(200));
    }
    report.add(test, results);
  }
  report.end(suite);
}

std::vector<Contender> find_contenders(const std::shared_ptr<KernelCache>& kernels,
                                       const std::vector<std::string>& peers) {
  std::vector<Contender> found{eigen_cl_contender(kernels)};
  const auto is_wanted = [&](const char* name) { return peers.empty() || std::ranges::contains(peers, name); };
#ifdef HAVE_CUBLAS
  if (auto cublas = is_wanted("cuBLAS") ? cublas_contender() : std::nullopt) found.push_back(*cublas);
  if (auto xt = is_wanted("cublasXt") ? cublas_xt_contender() : std::nullopt) found.push_back(*xt);
#endif
#ifdef HAVE_CLBLAST
  if (is_wanted("CLBlast")) found.push_back(clblast_contender(kernels->context()));
#endif
#ifdef HAVE_OPENBLAS
  if (is_wanted("OpenBLAS")) {
    found.push_back({"OpenBLAS", true, [](const Case& test, Operands& operands) {
                       return prepare_blas("libopenblas.so.0", test, operands);
                     }});
  }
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
  std::vector<std::string> study_names;
  app.add_option("suites", suite_names, "host, resident, gemv, random, random-host, blas, portable or pocl");
  app.add_option("--studies", study_names,
                 "small, short-program, memory, routing, callers, limits, resident-data, transparent or "
                 "transparent-sizes")
      ->delimiter(',');
  app.require_option();
  app.add_option("--peers", peers, "Only these peers")
      ->delimiter(',')
      ->transform(CLI::IsMember({"cuBLAS", "cublasXt", "CLBlast", "OpenBLAS", "Eigen", "none"}, CLI::ignore_case));
  app.add_option("--filter", filter, "Only cases whose description contains this");
  app.add_option("--json", json_file, "Where the results go")->capture_default_str();
  app.add_option("--seed", seed, "For data and random shapes; default: a new one");
  CLI11_PARSE(app, argc, argv);

  std::vector<Suite> suites;
  for (const std::string& name : suite_names) {
    std::vector<Case>& cases = suites.emplace_back(find_named(all_suites(seed), name, "suite")).cases;
    const auto is_filtered = [&](const Case& test) { return !test.describe().contains(filter); };
    std::erase_if(cases, is_filtered);
  }
  std::vector<Study> studies;
  for (const std::string& name : study_names) studies.push_back(find_named(all_studies, name, "study"));

  Report report(std::cout, seed);
  for (const Study& study : studies) study.run(seed, report);
  use_mode(Mode::device);  // never time the CPU by mistake
  report.add_device(device_name());
  if (!suites.empty()) {
    const std::vector<Contender> contenders = find_contenders(start_device(options()), peers);
    for (const Suite& suite : suites) run_suite(suite, contenders, seed, report);
  }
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
