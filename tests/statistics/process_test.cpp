#include "core/statistics/process.hpp"

#include <gtest/gtest.h>

namespace sheetlight {
namespace {

// The flow rates in section 6.3.2.2 of the NIST/SEMATECH e-Handbook of Statistical Methods.
const std::vector<double> kFlowRates{49.6, 47.6, 49.9, 51.3, 47.8, 51.2, 52.6, 52.4, 53.6, 52.1};

TEST(ControlChart, HasTheLimitsOfNistsExample) {
  const ControlChart chart = *control_chart(kFlowRates);
  EXPECT_NEAR(chart.centre, 50.81, 1e-9);
  EXPECT_NEAR(chart.mean_range, 1.8778, 1e-4);
  EXPECT_NEAR(chart.upper_limit(), 55.8041, 1e-3);
  EXPECT_NEAR(chart.lower_limit(), 45.8159, 1e-3);
  EXPECT_TRUE(chart.alarms.empty());
  EXPECT_FALSE(control_chart(std::vector{1.0}));
}

TEST(ControlChart, SignalsAnOutlierAShiftAndADrift) {
  using enum ControlSignal::Rule;
  const auto alarms_after = [](std::vector<double> tail) {
    for (int i = 0; i < 40; ++i) tail.insert(tail.begin(), i % 2 == 0 ? -1 : 1);
    std::vector<std::pair<std::size_t, ControlSignal::Rule>> found;
    const ControlChart chart = *control_chart(tail);
    for (const ControlSignal& signal : chart.alarms) found.emplace_back(signal.index, signal.rule);
    return found;
  };
  using Alarms = decltype(alarms_after({}));
  EXPECT_EQ(alarms_after({9}), (Alarms{{40, BeyondLimits}}));
  EXPECT_EQ(alarms_after({1, 2, 1, 2, 1, 2, 1, 2}), Alarms{});
  EXPECT_EQ(alarms_after({1, 2, 1, 2, 1, 2, 1, 2, 1}), (Alarms{{48, Shift}}));
  EXPECT_EQ(alarms_after({-0.6, -0.2, 0.2, 0.6, 1}), (Alarms{{44, Drift}}));
  EXPECT_TRUE(control_chart(std::vector(20, 0.1))->alarms.empty());
}

TEST(Capability, TellsTheNearerLimitAndBothSpreads) {
  const Capability both = capability(kFlowRates, {45, 55});
  EXPECT_NEAR(*both.cp, 10 / (6 * 1.87778 / 1.128), 1e-4);
  EXPECT_NEAR(*both.cpk, 4.19 / (3 * 1.87778 / 1.128), 1e-4);
  EXPECT_NEAR(*both.ppk, 4.19 / (3 * 2.03385), 1e-4);

  const Capability upper = capability(kFlowRates, {.max = 50});
  EXPECT_FALSE(upper.cp);
  EXPECT_LT(*upper.cpk, 0);
  EXPECT_FALSE(capability(std::vector(5, 0.1), {0, 1}).cpk);
}

TEST(Process, CountsWhatWasNotMeasuredAndRanksTheFailures) {
  const std::vector<PartValues> parts{{"1", {{"Bore", 5.0, {4, 6}}}, {"Chip"}},
                                      {"2", {{"Bore", std::nullopt, {4, 6}}}, {"Flat", "Chip", "Chip"}},
                                      {"3", {{"Bore", 5.5, {4, 7}}}, {"Chip"}}};
  const CheckSeries series = series_by_check(parts).at(0);
  EXPECT_EQ(series.parts, (std::vector<std::size_t>{0, 2}));
  EXPECT_EQ(series.unmeasured, 1);
  EXPECT_TRUE(series.limits_changed);
  const std::vector<FailureCount> causes = pareto(parts);
  ASSERT_EQ(causes.size(), 2);
  EXPECT_EQ(causes[0].cause, "Chip");
  EXPECT_EQ(causes[0].parts, 3);
  EXPECT_EQ(causes[0].cumulative_share, 0.75);
}

}  // namespace
}  // namespace sheetlight
