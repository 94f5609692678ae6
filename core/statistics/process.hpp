#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

/// What a run of parts says about the process that made them. Values are in the order of production, and in
/// the unit of their check. docs/statistics.md gives the formulas.
namespace sheetlight {

/// A check's limits. Either may be missing.
struct SpecLimits {
  std::optional<double> min;
  std::optional<double> max;

  bool operator==(const SpecLimits&) const = default;
};

struct CheckedValue {
  std::string check;            ///< The same for this check on every part, such as "Bore: Diameter, mm".
  std::optional<double> value;  ///< Nothing when it was not measured, or cannot be trusted.
  SpecLimits limits;
};

struct PartValues {
  std::string serial;
  std::vector<CheckedValue> values;
  std::vector<std::string> failures;  ///< Why it did not pass, in words that repeat from part to part.
};

struct Spread {
  double mean = 0;
  double deviation = 0;  ///< The sample's standard deviation; 0 for fewer than two values.
};

Spread spread_of(std::span<const double> values);

/// A value that chance does not explain.
struct ControlSignal {
  enum class Rule {
    BeyondLimits,
    Shift,  ///< The ninth or later in a row on one side of the centre.
    Drift   ///< The sixth or later in a row that all rise, or all fall.
  };
  std::size_t index = 0;
  Rule rule = Rule::BeyondLimits;
};

/// A chart of individual values and their moving ranges.
struct ControlChart {
  double centre = 0;
  double sigma = 0;            ///< From part to part: the mean moving range over 1.128.
  std::vector<double> ranges;  ///< From each value to the next.
  double mean_range = 0;
  std::vector<ControlSignal> alarms;

  [[nodiscard]] double lower_limit() const { return centre - 3 * sigma; }
  [[nodiscard]] double upper_limit() const { return centre + 3 * sigma; }
  [[nodiscard]] double range_limit() const;
};

/// Nothing for fewer than two values.
std::optional<ControlChart> control_chart(std::span<const double> values);

/// Fewer parts than this give indices that are uncertain by more than a quarter.
inline constexpr std::size_t kPartsForCapability = 30;
/// What is usually asked of Cpk, Cg and Cgk.
inline constexpr double kCapableIndex = 1.33;

/// Cp and Cpk rest on the spread from part to part, and Pp and Ppk on that of all the values. Cp and Pp need
/// both limits, and none is given for values that do not vary.
struct Capability {
  std::optional<double> cp;
  std::optional<double> cpk;
  std::optional<double> pp;
  std::optional<double> ppk;
};

Capability capability(std::span<const double> values, const SpecLimits& limits);

/// One check's values over a run of parts.
struct CheckSeries {
  std::string check;
  SpecLimits limits;  ///< The latest part's.
  bool limits_changed = false;
  std::vector<double> values;
  std::vector<std::size_t> parts;  ///< For each value, its part's place in the run.
  std::size_t unmeasured = 0;      ///< Parts that had this check, but no value.
};

/// In the order in which the checks first appear.
std::vector<CheckSeries> series_by_check(std::span<const PartValues> parts);

struct FailureCount {
  std::string cause;
  std::size_t parts = 0;
  double cumulative_share = 0;  ///< Of all the causes counted, up to and with this one.
};

/// The most frequent first. A part counts once for each of its causes.
std::vector<FailureCount> pareto(std::span<const PartValues> parts);

}  // namespace sheetlight
