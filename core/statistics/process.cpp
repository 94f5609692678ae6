#include "core/statistics/process.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include <Eigen/Core>

namespace sheetlight {
namespace {

/// Shewhart's d2 and D4 for ranges of two values.
constexpr double kRangePerSigma = 1.128;
constexpr double kRangeLimitFactor = 3.267;
/// Nelson's second and third rules.
constexpr int kShiftLength = 9;
constexpr int kDriftLength = 6;

/// The length of a run of values of one sign.
struct SignRun {
  int length = 0;
  double last = 0;

  int add(double value) {
    length = value == 0 ? 0 : value * last > 0 ? length + 1 : 1;
    last = value;
    return length;
  }
};

std::vector<ControlSignal> signals_in(std::span<const double> values, const ControlChart& chart) {
  std::vector<ControlSignal> alarms;
  SignRun side;
  SignRun slope;
  for (std::size_t i = 0; i < values.size(); ++i) {
    const int on_one_side = side.add(values[i] - chart.centre);
    const int in_one_direction = 1 + slope.add(i == 0 ? 0 : values[i] - values[i - 1]);
    if (values[i] < chart.lower_limit() || values[i] > chart.upper_limit()) {
      alarms.push_back({i, ControlSignal::Rule::BeyondLimits});
    } else if (on_one_side >= kShiftLength) {
      alarms.push_back({i, ControlSignal::Rule::Shift});
    } else if (in_one_direction >= kDriftLength) {
      alarms.push_back({i, ControlSignal::Rule::Drift});
    }
  }
  return alarms;
}

}  // namespace

Spread spread_of(std::span<const double> values) {
  if (values.empty()) return {};
  // About the first value, so that equal values have exactly their mean and no spread.
  const Eigen::ArrayXd offsets = Eigen::ArrayXd::Map(values.data(), std::ssize(values)) - values[0];
  const double squares = (offsets - offsets.mean()).square().sum();
  return {values[0] + offsets.mean(),
          values.size() < 2 ? 0 : std::sqrt(squares / static_cast<double>(values.size() - 1))};
}

double ControlChart::range_limit() const { return kRangeLimitFactor * mean_range; }

std::optional<ControlChart> control_chart(std::span<const double> values) {
  if (values.size() < 2) return std::nullopt;
  ControlChart chart{.centre = spread_of(values).mean};
  for (std::size_t i = 1; i < values.size(); ++i) chart.ranges.push_back(std::abs(values[i] - values[i - 1]));
  chart.mean_range = spread_of(chart.ranges).mean;
  chart.sigma = chart.mean_range / kRangePerSigma;
  chart.alarms = signals_in(values, chart);
  return chart;
}

Capability capability(std::span<const double> values, const SpecLimits& limits) {
  const std::optional<ControlChart> chart = control_chart(values);
  if (!chart || chart->sigma == 0 || (!limits.min && !limits.max)) return {};
  const Spread all = spread_of(values);
  const double margin =
      std::min(limits.max.value_or(HUGE_VAL) - all.mean, all.mean - limits.min.value_or(-HUGE_VAL));
  Capability result{.cpk = margin / (3 * chart->sigma), .ppk = margin / (3 * all.deviation)};
  if (limits.min && limits.max) {
    result.cp = (*limits.max - *limits.min) / (6 * chart->sigma);
    result.pp = (*limits.max - *limits.min) / (6 * all.deviation);
  }
  return result;
}

std::vector<CheckSeries> series_by_check(std::span<const PartValues> parts) {
  std::vector<CheckSeries> all;
  for (std::size_t part = 0; part < parts.size(); ++part) {
    for (const CheckedValue& checked : parts[part].values) {
      auto series = std::ranges::find(all, checked.check, &CheckSeries::check);
      if (series == all.end()) series = all.insert(series, {checked.check, checked.limits});
      series->limits_changed = series->limits_changed || series->limits != checked.limits;
      series->limits = checked.limits;
      if (checked.value) {
        series->values.push_back(*checked.value);
        series->parts.push_back(part);
      } else {
        ++series->unmeasured;
      }
    }
  }
  return all;
}

std::vector<FailureCount> pareto(std::span<const PartValues> parts) {
  std::map<std::string, std::size_t> counts;
  std::size_t total = 0;
  for (const PartValues& part : parts) {
    for (const std::string& cause : std::set<std::string>(part.failures.begin(), part.failures.end())) {
      ++counts[cause];
      ++total;
    }
  }
  std::vector<FailureCount> causes;
  for (const auto& [cause, count] : counts) causes.push_back({cause, count});
  std::ranges::stable_sort(causes, std::greater(), &FailureCount::parts);
  std::size_t so_far = 0;
  for (FailureCount& cause : causes) {
    so_far += cause.parts;
    cause.cumulative_share = static_cast<double>(so_far) / static_cast<double>(total);
  }
  return causes;
}

}  // namespace sheetlight
