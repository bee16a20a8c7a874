// The benchmark's results, as a table and as JSON.
#pragma once

#include <nlohmann/json.hpp>
#include <optional>
#include <ostream>

#include "cases.hpp"
#include "reference/errors.hpp"

namespace eigen_cl::bench {

struct Measurement {
  std::string contender;
  double seconds = 0;
  ProductErrors errors;
  std::string note;
};

enum class Bound { none, at_most, at_least };

class Report {
 public:
  Report(std::ostream& out, std::uint64_t seed);

  void add_device(const std::string& name);
  void begin(const Suite& suite, std::vector<std::string> contenders);
  /// eigen_cl's measurement comes first.
  void add(const Case& test, const std::vector<Measurement>& measurements);
  void end(const Suite& suite);

  void add_figure(const std::string& name, double value, Bound bound = Bound::none, double target = 0);
  /// Goes only into the JSON.
  void add_detail(const std::string& list, const nlohmann::ordered_json& row) { json_[list].push_back(row); }

  [[nodiscard]] bool all_results_were_right() const { return all_right_; }
  [[nodiscard]] const nlohmann::ordered_json& json() const { return json_; }

 private:
  std::ostream& out_;
  std::vector<std::string> contenders_;
  nlohmann::ordered_json json_;
  std::vector<double> ratios_;
  bool all_right_ = true;
};

}  // namespace eigen_cl::bench
