#include "report.hpp"

#include <algorithm>
#include <cmath>
#include <iomanip>

#include "base/scalar.hpp"
#include "base/text.hpp"

namespace eigen_cl::bench {
namespace {

constexpr int case_width = 46;
constexpr int time_width = 10;

std::string verdict(double ratio, double target) {
  if (target == 0) return text(std::fixed, std::setprecision(2), ratio, 'x');
  return text(std::fixed, std::setprecision(2), ratio, "x, target ", target, ratio >= target ? "" : " MISSED");
}

const Measurement* find(const std::vector<Measurement>& measurements, const std::string& contender) {
  const auto found = std::ranges::find_if(measurements, [&](auto& each) { return each.contender == contender; });
  return found == measurements.end() ? nullptr : &*found;
}

}  // namespace

Report::Report(std::ostream& out, std::uint64_t seed) : out_(out), json_{{"seed", seed}} {
  out_ << text("Seed: ", seed, '\n');
}

void Report::add_device(const std::string& name) {
  json_["device"] = name;
  out_ << "Device: " << name << std::endl;
}

void Report::begin(const Suite& suite, std::vector<std::string> contenders) {
  contenders_ = std::move(contenders);
  ratios_.clear();
  json_["suites"].push_back({{"name", suite.name}});
  out_ << text('\n', std::left, std::setw(case_width), suite.name + " (median ms)");
  for (const std::string& contender : contenders_) out_ << text(std::setw(time_width), contender);
  out_ << text(std::setw(time_width), "TFLOP/s") << "  peer's time / ours" << std::endl;
}

void Report::add(const Case& test, const std::vector<Measurement>& measurements) {
  nlohmann::ordered_json row{{"case", test.describe()},
                             {"scalar", info(test.scalar).name},
                             {"m", test.shape.m},
                             {"n", test.shape.n},
                             {"k", test.shape.k}};
  out_ << text(std::left, std::setw(case_width), test.describe());
  std::string wrong;
  for (const std::string& contender : contenders_) {
    const Measurement* const result = find(measurements, contender);
    out_ << text(std::setw(time_width), result != nullptr ? text(std::setprecision(4), result->seconds * 1e3) : "-");
    if (result == nullptr) continue;
    row["results"][contender] = {{"seconds", result->seconds},
                                 {"mean_error", result->errors.computed.mean},
                                 {"max_error", result->errors.computed.worst}};
    if (!result->errors.is_rounding_only()) wrong += text("  WRONG RESULT from ", contender);
  }
  const Measurement& ours = measurements.front();
  const int parts = info(test.scalar).parts;
  out_ << text(std::setw(time_width), std::setprecision(4),
               2e-12 * parts * parts * test.shape.multiply_adds() / ours.seconds);
  if (const Measurement* const peer = find(measurements, test.peer)) {
    ratios_.push_back(peer->seconds / ours.seconds);
    row.update({{"peer", test.peer}, {"ratio", ratios_.back()}, {"target", test.target}});
    out_ << "  " << test.peer << ' ' << verdict(ratios_.back(), test.target);
  }
  out_ << (ours.note.empty() ? "" : "  [" + ours.note + ']') << wrong << std::endl;
  all_right_ = all_right_ && wrong.empty();
  json_["suites"].back()["cases"].push_back(row);
}

void Report::end(const Suite& suite) {
  if (ratios_.size() < 2) return;
  double mean_log = 0;
  for (const double ratio : ratios_) mean_log += std::log(ratio) / static_cast<double>(ratios_.size());
  json_["suites"].back()["geometric_mean"] = std::exp(mean_log);
  out_ << "Geometric mean " << verdict(std::exp(mean_log), suite.mean_target) << "; least "
       << verdict(*std::ranges::min_element(ratios_), 0) << std::endl;
}

void Report::add_figure(const std::string& name, double value, Bound bound, double target) {
  json_["figures"][name] = value;
  out_ << text(name, ": ", std::fixed, std::setprecision(2), value);
  if (bound != Bound::none) {
    const bool is_met = bound == Bound::at_most ? value <= target : value >= target;
    out_ << text(", target ", bound == Bound::at_most ? "<= " : ">= ", std::setprecision(3), target,
                 is_met ? "" : " MISSED");
  }
  out_ << std::endl;
}

}  // namespace eigen_cl::bench
