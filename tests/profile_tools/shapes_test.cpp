#include <algorithm>

#include "core/cloud/cloud_file.hpp"
#include "core/profile_tools/descriptions.hpp"
#include "core/profile_tools/gauge.hpp"
#include "core/profile_tools/sections.hpp"
#include "core/profile_tools/trace.hpp"
#include "tests/profile_tools/drawn.hpp"
#include "tests/support/files.hpp"

namespace sheetlight::test {
namespace {

using Shape = ProfileShape;
using Value = ProfileValue;

ProfileReading read_once(const std::vector<ProfilePoint>& points, const ProfileTool& tool) {
  ProfileGauge gauge;
  gauge.take(points);
  return gauge.measure(tool);
}

struct Expected {
  Value value;
  double truth;
  double tolerance;
};

/// Clean, noisy, tilted, and with strays and lost points; several times each.
void expect_measured(const Heights& heights, const ProfileTool& tool, const std::vector<Expected>& expected) {
  const std::vector<Drawing> drawings{{.noise_mm = 0},
                                      {},
                                      {.spacing_mm = 0.05, .noise_mm = 0.02, .tilt_deg = -8},
                                      {.tilt_deg = 4, .stray_share = 0.02, .lost_share = 0.02}};
  for (std::size_t way = 0; way < drawings.size(); ++way) {
    for (unsigned seed = 1; seed <= 8; ++seed) {
      Drawing how = drawings[way];
      how.seed = seed;
      std::vector<ProfilePoint> points = drawn(heights, how);
      if (seed % 2 == 0) std::ranges::reverse(points);
      const ProfileReading reading = read_once(points, tool);
      ASSERT_TRUE(reading.valid()) << reading.failure.text() << ", way " << way << ", seed " << seed;
      // Where points are lost, an edge is known less well.
      const double slack = how.lost_share > 0 ? 2 : 1;
      for (const auto& [value, truth, tolerance] : expected) {
        EXPECT_NEAR(reading[value].value_or(NAN), truth, slack * tolerance)
            << std::ranges::find(described(tool.shape).quantities, value, &ProfileQuantity::value)->key
            << " of " << truth << ", way " << way << ", seed " << seed;
      }
    }
  }
}

const Heights kClamps = block(5, 9, -26) + block(4, 6, 25);

TEST(ProfileTools, MeasureGroovesOfEachKind) {
  expect_measured(
      v_groove(6, 3, 4) + kClamps, {Shape::Groove},
      {{Value::Depth, 3, 0.04}, {Value::Width, 6, 0.08}, {Value::Angle, 90, 1}, {Value::Area, 9, 0.15}});
  expect_measured(v_groove(4, 5), {Shape::Groove}, {{Value::Depth, 5, 0.05}, {Value::Width, 4, 0.05}});
  expect_measured(v_groove(12, 1), {Shape::Groove}, {{Value::Depth, 1, 0.04}, {Value::Width, 12, 0.3}});
  expect_measured(cap(6, -3, -7), {Shape::Groove},
                  {{Value::Depth, 3, 0.02}, {Value::Width, 6, 0.12}, {Value::Area, 4.5 * M_PI, 0.2}});
  expect_measured(cap(8, -1.5), {Shape::Groove}, {{Value::Depth, 1.5, 0.02}, {Value::Width, 8, 0.12}});
  expect_measured(block(5, -2, 3) + kClamps, {Shape::Groove},
                  {{Value::Depth, 2, 0.015}, {Value::Width, 5, 0.11}, {Value::Area, 10, 0.25}});
}

TEST(ProfileTools, AGrooveWhoseBottomIsInShadowHasNoDepth) {
  const Heights shadowed = [](double x) { return std::abs(x) < 1 ? NAN : v_groove(8, 6)(x); };
  const ProfileReading reading = read_once(drawn(shadowed), {Shape::Groove});
  EXPECT_NEAR(reading[Value::Width].value_or(0), 8, 0.05);
  EXPECT_FALSE(reading[Value::Depth]);
}

TEST(ProfileTools, MeasureGapAndFlush) {
  for (const double floor_mm : {double{NAN}, -5.0}) {
    expect_measured(panels(2.05, 0.4, 0, floor_mm, 9), {Shape::Gap},
                    {{Value::Gap, 2.05, 0.125}, {Value::Flush, 0.4, 0.015}});
    expect_measured(panels(3.55, -0.25, 1.5, floor_mm), {Shape::Gap},
                    {{Value::Gap, 3.55, 0.13}, {Value::Flush, -0.25, 0.02}});
  }
  expect_measured(panels(1.05, 0) + kClamps, {Shape::Gap},
                  {{Value::Gap, 1.05, 0.1}, {Value::Flush, 0, 0.015}});
  // Half a radius down, each edge lies 13.4% of it farther back.
  expect_measured(panels(3, 0, 2), {.shape = Shape::Gap, .edge_depth_mm = 1},
                  {{Value::Gap, 3 + 4 * 0.134, 0.06}});
}

TEST(ProfileTools, MeasureBeadsAndTheirUndercut) {
  expect_measured(cap(8, 2, 3) + kClamps, {Shape::Bead},
                  {{Value::Height, 2, 0.02}, {Value::Width, 8, 0.1}, {Value::Undercut, 0, 0.02}});
  expect_measured(cap(10, 1.5) + cap(1.2, -0.3, 5.6), {Shape::Bead},
                  {{Value::Height, 1.5, 0.02}, {Value::Width, 10, 0.2}, {Value::Undercut, 0.3, 0.06}});
  const Heights fillet = [](double x) { return std::max(std::abs(x), 4 + cap(8, 0.6)(x)); };
  expect_measured(fillet, {Shape::Bead}, {{Value::Height, 0.6, 0.06}, {Value::Width, 8, 0.12}});
}

TEST(ProfileTools, MeasureStepsAnglesAndLines) {
  expect_measured(block(25, 3.2, 5), {Shape::Step}, {{Value::Height, 3.2, 0.006}});
  expect_measured([](double x) { return x > 2 ? 0.2 : 0; }, {Shape::Step}, {{Value::Height, 0.2, 0.012}});
  expect_measured(v_groove(2 * 8 * std::tan(M_PI / 6), 8), {Shape::Angle}, {{Value::Angle, 60, 0.15}});
  expect_measured([](double x) { return std::max(0.0, (x - 5) * std::tan(M_PI / 18)); }, {Shape::Angle},
                  {{Value::Angle, 170, 0.03}});
  const ProfileReading line =
      read_once(drawn(cap(8, 2) + kClamps, {.tilt_deg = 7, .stray_share = 0.05}), {Shape::Line});
  EXPECT_NEAR(line[Value::Angle].value_or(0), 7, 0.01);
  EXPECT_GT(line.strays, 15U);
}

TEST(ProfileTools, FindAnArcAmongClutter) {
  expect_measured(cap(16, 5, 6) + kClamps + v_groove(6, 3, -12), {Shape::Circle},
                  {{Value::Radius, 8.9, 0.02}});
  expect_measured(cap(6, -2, -7), {Shape::Circle}, {{Value::Radius, 3.25, 0.06}});
  expect_measured(cap(70, 2), {Shape::Circle}, {{Value::Radius, 307.25, 1.5}});
  // A fillet between two tangents at a right angle.
  const Heights fillet = [](double x) {
    return std::abs(x) < 5 * M_SQRT1_2 ? std::sqrt(25 - x * x) : 5 * M_SQRT2 - std::abs(x);
  };
  expect_measured(fillet, {Shape::Circle}, {{Value::Radius, 5, 0.12}});
}

TEST(ProfileTools, MeasureAreasAndPositions) {
  expect_measured(cap(10, 5), {Shape::Area}, {{Value::Area, 12.5 * M_PI, 0.25}, {Value::Below, 0, 0.05}});
  expect_measured(v_groove(6, 3, -9) + block(8.05, 2, 9), {Shape::Area},
                  {{Value::Above, 16.1, 0.25}, {Value::Below, 9, 0.1}});
  EXPECT_NEAR(read_once(drawn(block(80, 2)),
                        {.shape = Shape::Area, .range_mm = {{0, 10}}, .base_z_mm = 40})[Value::Area]
                  .value_or(0),
              20, 0.25);
  const std::vector<ProfilePoint> points = drawn(cap(10, 3, 7) + v_groove(4, 2, -9), {.stray_share = 0.02});
  const ProfileReading highest = read_once(points, {Shape::Position});
  EXPECT_NEAR(highest[Value::X].value_or(0), 7, 0.05);
  EXPECT_NEAR(highest[Value::Z].value_or(0), 43, 0.01);
  EXPECT_NEAR(
      read_once(points, {.shape = Shape::Position, .feature = ProfileFeature::Lowest})[Value::Z].value_or(0),
      38, 0.02);
}

TEST(ProfileTools, FindNoShapeThatIsNotThere) {
  const Heights flat = block(1, 0);
  const Heights roof = [](double x) { return -0.2 * std::abs(x); };
  for (unsigned seed = 1; seed <= 20; ++seed) {
    const auto absent = [&](const Heights& heights, std::initializer_list<Shape> shapes) {
      for (const Shape shape : shapes)
        EXPECT_FALSE(
            read_once(drawn(heights, {.stray_share = seed % 2 * 0.01, .seed = seed}), {shape}).valid())
            << described(shape).name << ", seed " << seed;
    };
    absent(flat, {Shape::Angle, Shape::Step, Shape::Circle, Shape::Groove, Shape::Bead});
    absent(roof, {Shape::Step, Shape::Circle, Shape::Groove, Shape::Bead});
    absent([](double x) { return x > 0 ? 3 : 0; }, {Shape::Circle, Shape::Groove, Shape::Bead});
    absent(v_groove(6, 3), {Shape::Circle, Shape::Bead, Shape::Step});
    absent(cap(62, 20), {Shape::Angle, Shape::Step, Shape::Groove, Shape::Line});
    EXPECT_FALSE(read_once(drawn(flat, {.seed = seed}), {Shape::Gap}).valid());
  }
}

TEST(ProfileTools, AnyPointsAtAllGiveAnAnswer) {
  std::mt19937 random(5);
  const auto master = std::make_shared<const std::vector<ProfilePoint>>(drawn(cap(8, 2)));
  for (int trial = 0; trial < 400; ++trial) {
    std::vector<ProfilePoint> points(random() % (trial % 2 == 0 ? 12 : 300));
    const auto levels = random() % 40 + 1;
    for (std::size_t i = 0; i < points.size(); ++i) {
      const std::size_t x = trial % 3 == 0 ? random() % levels : i;
      points[i] = {static_cast<double>(x),
                   random() % 50 == 0
                       ? NAN
                       : static_cast<double>(trial % 5 == 0 ? random() % levels : i / levels % 3)};
    }
    for (const ProfileShapeInfo& shape : profile_shapes_described()) {
      const ProfileReading reading =
          read_once(points, {.shape = shape.shape, .master = master, .align = true});
      EXPECT_LE(reading.points, points.size());
      EXPECT_TRUE(!reading.valid() || reading[Value::X]) << shape.name << ", trial " << trial;
    }
  }
}

TEST(ProfileTools, ARangeChoosesAndAnAnchorCarriesIt) {
  const Heights part = v_groove(6, 3, -5) + v_groove(4, 1, 8) + [](double x) { return x < -20 ? -10.0 : 0; };
  EXPECT_NEAR(
      read_once(drawn(part), {.shape = Shape::Groove, .range_mm = {{2, 14}}})[Value::Depth].value_or(0), 1,
      0.03);
  const ProfileTool anchored{.shape = Shape::Groove, .range_mm = {{22, 34}}, .anchor = Shape::Step};
  for (const double shift_mm : {-9.0, 0.0, 1e6}) {
    const ProfileReading reading = read_once(drawn(part, {.shift_mm = shift_mm}), anchored);
    EXPECT_NEAR(reading[Value::Depth].value_or(0), 1, 0.03);
    EXPECT_NEAR(reading[Value::OffsetX].value_or(0), 28, 0.07);
  }
  EXPECT_CONTAINS(read_once(drawn(v_groove(4, 1, 8)), anchored).failure.text(), "anchor");
}

TEST(ProfileTools, DeviationFromAMasterShowsAFaultWhereverThePartLies) {
  const Heights good = cap(10, 3, -8) + v_groove(8, 2, 10);
  ProfileTool tool{.shape = Shape::Master,
                   .master = std::make_shared<const std::vector<ProfilePoint>>(drawn(good, {.noise_mm = 0}))};
  EXPECT_LT(read_once(drawn(good, {.seed = 2}), tool)[Value::Deviation].value_or(1), 0.05);
  const std::vector<ProfilePoint> moved = drawn(good + cap(3, 0.4, 20), {.tilt_deg = 3, .shift_mm = 4});
  EXPECT_GT(read_once(moved, tool)[Value::Deviation].value_or(0), 1);
  tool.align = true;
  const ProfileReading reading = read_once(moved, tool);
  EXPECT_NEAR(reading[Value::Deviation].value_or(0), 0.4, 0.035);
  EXPECT_NEAR(reading[Value::X].value_or(0), 24, 0.6);
  EXPECT_LT(reading[Value::Missing].value_or(100), 1);
  EXPECT_NEAR(read_once(drawn(good + block(15, NAN, 21)), tool)[Value::Missing].value_or(0), 25, 1);
}

TEST(ProfileTools, RealBallsGiveTheirRadiiWithNoRange) {
  SKIP_WITHOUT_DATA("profiles");
  for (int i = 0; const double radius_mm : {12.686, 13.046, 16.806, 17.118, 17.577, 17.823}) {
    const Sections sections(read_cloud(data_path(fmt::format("profiles/ball-{}.csv", i++))), {});
    ASSERT_EQ(sections.size(), 1U);
    EXPECT_NEAR(trace_sections(sections, {Shape::Circle}).profiles[0].reading[Value::Radius].value_or(0),
                radius_mm, 0.03)
        << i;
  }
}

TEST(ProfileTools, ARealGrooveIsFoundInEveryRow) {
  SKIP_WITHOUT_DATA("height-maps/groove.png");
  const PointCloud cloud =
      load_cloud(data_path("height-maps/groove.png"), {.grid_mm = {{0.101185, 0.1}}, .z_scale = 0.00454545})
          .cloud;
  const ProfileTrace trace = trace_sections(Sections(cloud, {.stretch_mm = {{5, 50}}}), {Shape::Groove});
  ASSERT_EQ(trace.values(Value::Depth).size(), trace.profiles.size());
  const Json summary = summary_json(trace);
  EXPECT_GT(summary["lowest_depth_mm"].number(), 12.1);
  EXPECT_LT(summary["highest_depth_mm"].number(), 12.5);
  EXPECT_NEAR(summary["width_mm"].number(), 8.1, 0.4);
}

}  // namespace
}  // namespace sheetlight::test
