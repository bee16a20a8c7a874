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

class Report {
 public:
  Report(std::ostream& out, const std::string& device, std::uint64_t seed, std::vector<std::string> contenders);

  void begin(const Suite& suite);
  /// eigen_cl's measurement comes first.
  void add(const Case& test, const std::vector<Measurement>& measurements);
  void end(const Suite& suite);
  void add_memory(double start_mib, double products_mib);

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
