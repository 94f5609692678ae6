#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace sheetlight::bench {

/// One measured figure, beside the ceiling or baseline that was measured in the same run.
struct Row {
  std::string work;
  double value = 0;
  std::string unit;
  std::string versus;           ///< What `ratio` compares with, and its figure: "pinned upload, 54 GB/s".
  std::optional<double> ratio;  ///< Above 1 is better than `versus`.
  std::string target;           ///< In words: ">= 0.9x" or "<= 0.5 ms".
  std::optional<bool> met;
};

class Session {
 public:
  /// How long a soak or sustained run should last, when the user said so.
  std::optional<double> seconds;
  /// For a benchmark that draws its cases.
  unsigned seed = 1;

  void add(Row row);
  /// For a benchmark that cannot run here.
  void skip(const std::string& reason);

  std::vector<Row> rows;
  std::vector<std::string> skipped;
};

/// A constant of this type adds a benchmark. One that is `on_request` is long, and runs only when named.
struct Registration {
  Registration(std::string name, std::function<void(Session&)> run, bool on_request = false);
};

/// Fails the run: a wrong result is not worth timing.
void require(bool correct, const std::string& what);

/// The seconds of each of `repeats` calls after one to warm up, in rising order.
std::vector<double> time_calls(int repeats, const std::function<void()>& call);
double median_seconds(int repeats, const std::function<void()>& call);

}  // namespace sheetlight::bench
