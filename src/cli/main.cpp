// The eigen-cl command.
#include <CLI/CLI.hpp>
#include <algorithm>
#include <iostream>

#include "base/names.hpp"
#include "base/platform.hpp"
#include "check/check.hpp"
#include "cli/info.hpp"
#include "runtime/settings.hpp"
#include "runtime/startup.hpp"
#include "tune/tuner.hpp"

namespace eigen_cl::detail {
namespace {

/// A field of the table's rows that are named, or of all rows if none is.
template <class Table, class Field>
auto selected(const Table& table, Field field, const std::vector<std::string>& names, std::string_view what) {
  std::vector<std::string_view> wanted;
  for (const std::string& name : names) wanted.push_back(find_named(table, name, what).name);
  std::vector<std::decay_t<decltype(table[0].*field)>> values;
  for (const auto& row : table) {
    if (wanted.empty() || std::ranges::contains(wanted, row.name)) values.push_back(row.*field);
  }
  return values;
}

bool run_check(const Options& options, const CheckSettings& settings) {
  const std::shared_ptr<KernelCache> kernels = start_device(options);
  const DeviceInfo& device = kernels->context().info();
  std::cout << "Checking " << device.name << ". Errors are in units of roundoff times |A||B|." << std::endl;
  const CheckCounts counts = check_accuracy(*kernels, load_kernel_table(device, options), settings, std::cout);
  std::cout << text(counts.passed, " passed, ", counts.failed, " failed\n");
  return counts.failed == 0;
}

int run(int argc, char** argv) {
  CLI::App app("Inspects, tunes and checks the device that eigen_cl uses. EIGEN_CL_DEVICE picks another.", "eigen-cl");
  app.set_version_flag("--version", EIGEN_CL_VERSION);
  app.require_subcommand(1);
  CLI::App* const info = app.add_subcommand("info", "List the devices, and say which is chosen or why none is");
  CLI::App* const tuner = app.add_subcommand("tune", "Search for faster kernel parameters, and save them");
  CLI::App* const check = app.add_subcommand("check", "Run the accuracy cases on the device");

  TuneSettings tuning;
  CheckSettings checking;
  std::vector<std::string> scalar_names;
  std::vector<std::string> class_names;
  bool verbose = false;
  for (CLI::App* const command : {tuner, check}) {
    command->add_option("--scalar", scalar_names, "Only these scalar types, such as float,double")->delimiter(',');
    command->add_flag("--verbose", verbose, "Print every measurement");
  }
  tuner->add_option("--class", class_names, "Only these shape classes, such as large,gemv")->delimiter(',');
  tuner->add_option("--seconds", tuning.seconds, "Time budget")->capture_default_str()->check(CLI::Range(1.0, 1e6));
  check->add_option("--depth", checking.deepest, "Longest sum to try")
      ->capture_default_str()
      ->check(CLI::Range(1, 1000000));
  CLI11_PARSE(app, argc, argv);

  auto [options, complaints] = parse_options(environment_variable);
  for (const std::string& complaint : complaints) report(complaint);
  if (*info) return print_info(options, std::cout) ? 0 : 1;

  options.mode = Mode::device;  // whoever asks wants it, even on a CPU-type device
  const auto scalars = selected(all_scalars, &ScalarInfo::type, scalar_names, "scalar type");
  if (*check) return run_check(options, {scalars, checking.deepest, verbose}) ? 0 : 1;
  tune(options,
       {scalars, selected(all_classes, &NamedClass::kernel_class, class_names, "class"), tuning.seconds, verbose},
       std::cout);
  return 0;
}

}  // namespace
}  // namespace eigen_cl::detail

int main(int argc, char** argv) {
  try {
    return eigen_cl::detail::run(argc, argv);
  } catch (const std::exception& error) {
    std::cerr << "eigen-cl: " << error.what() << '\n';
    return 1;
  }
}
