#include "core/cloud/cloud_file.hpp"
#include "core/inspect/editing.hpp"
#include "core/inspect/records/html_report.hpp"
#include "core/measure/drawing/datum_frame.hpp"
#include "core/measure/drawing/filter.hpp"
#include "core/measure/drawing/uncertainty.hpp"
#include "tests/drawing/drawn_parts.hpp"
#include "tests/support/program.hpp"

namespace sheetlight::test {
namespace {

constexpr double kPi = std::numbers::pi;

TEST(Filter, HalvesAWaveAsLongAsItsCutoff) {
  for (const auto& [wave_mm, share] : {std::pair(2.5, 0.5), {10.0, 0.958}}) {
    fitting::PlaceList points;
    for (int i = 0; i < 12'000; ++i) {
      const int row = i / 300;
      points.emplace_back(i % 300 * 0.1, row * 0.1, 0.1 * std::sin(2 * kPi * (i % 300) * 0.1 / wave_mm));
    }
    double squares = 0;
    double count = 0;
    for (const Eigen::Vector3d& point : filter_about({}, points, 2.5).points_mm) {
      if (std::abs(point.x() - 15) > 10) continue;
      squares += point.z() * point.z();
      ++count;
    }
    EXPECT_NEAR(std::sqrt(2 * squares / count) / 0.1, share, 0.04);
  }
}

TEST(Form, FlatnessSeesThroughTheNoiseButNotPastADent) {
  const auto waved = [](double x, double /*y*/) { return 0.05 * std::cos(2 * kPi * x / 8); };
  const DrawnPart part(15, waved, 20, 0.1);
  const Measurement filtered = part.at(kinds::flatness(), {0, 0, 0}, {.filter_mm = 2});
  expect_value(filtered, "flatness_mm", 0.1, 0.008);
  EXPECT_EQ(filtered.method, "after ISO 1101, with a Gaussian filter of 2 mm cutoff");
  EXPECT_GT(part.at(kinds::flatness(), {0, 0, 0}, {.filter_mm = 0}).quantity("flatness_mm"), 0.14);
  const DrawnPart dented(0, [](double x, double y) { return std::hypot(x - 3, y) < 1.2 ? -2 : 0; }, 20);
  expect_value(dented.at(kinds::flatness(), {-4, 0, 0}), "flatness_mm", 2, 0.2);
}

TEST(Form, OfEdgesAndCylinders) {
  const DrawnPart part(
      33,
      [](double x, double y) {
        const bool in_hole = std::hypot(x, y) < 4 + 0.1 * std::cos(3 * std::atan2(y, x));
        return off_box(x, y - (y > 0 ? 0.1 * std::cos(2 * kPi * x / 10) : 0), 22, 14) > 0 || in_hole ? 0 : 3;
      },
      28, 0.1);
  expect_value(part.at(kinds::straightness(), {0, 6.4, 3}), "straightness_mm", 0.2, 0.03);
  expect_value(part.at(kinds::straightness(), {0, -6.4, 3}), "straightness_mm", 0, 0.05);
  expect_value(part.at(kinds::roundness(), {4.6, 0, 3}), "roundness_mm", 0.2, 0.04);
  expect_value(part.at(kinds::circle(), {4.6, 0, 3}, {.fit = fitting::Criterion::Inscribed}), "diameter_mm",
               7.8, 0.04);
  const DrawnPart rod(
      0,
      [](double x, double y) {
        const double radius = 6 + 0.04 * std::cos(2 * kPi * x / 7);
        return std::abs(y) < 4.5 ? std::sqrt(radius * radius - y * y) : NAN;
      },
      16, 0.1);
  expect_value(rod.at(kinds::cylindricity(), {0, 0, 6}, {.filter_mm = 1.5}), "cylindricity_mm", 0.08, 0.012);
}

TEST(Orientation, IsTheWidthOfAZoneAtTheDrawnAngle) {
  // A block whose top rises 0.2 mm and whose far side leans by 0.3 mm over its length, and a ramp of 31
  // degrees.
  const DrawnPart part(
      20,
      [](double x, double y) {
        if (std::abs(x) > 10) return 0.0;
        if (y > 1 && y < 11 + 0.015 * x) return 3 + 0.01 * x;
        return y > -11 && y < -3 ? (y + 12) * std::tan(31 * kPi / 180) : 0;
      },
      32, 0.12);
  const Measurement table = part.at(kinds::plane(), {0, -1, 0});
  const Measurement ramp = part.at(kinds::plane(), {0, -7, 3});
  // A face loses a margin along its edges.
  expect_value(
      part.from(kinds::parallelism(), {table, part.at(kinds::plane(), {0, 6, 3})}, {.filter_mm = 2.5}),
      "parallelism_mm", 0.19, 0.015);
  expect_value(part.from(kinds::angularity(), {table, ramp}, {.filter_mm = 2.5, .angle_deg = 31}),
               "angularity_mm", 0, 0.025);
  expect_value(part.from(kinds::angularity(), {table, ramp}, {.filter_mm = 2.5, .angle_deg = 30}),
               "angularity_mm", 8 * std::sin(kPi / 180) / std::cos(31 * kPi / 180), 0.025);
  const Measurement far = part.at(kinds::line(), {0, 10.4, 3});
  expect_value(part.from(kinds::parallelism(), {part.at(kinds::line(), {0, 1.6, 3}), far}), "parallelism_mm",
               0.3, 0.04);
  expect_value(part.from(kinds::perpendicularity(), {part.at(kinds::line(), {9.4, 6, 3}), far}),
               "perpendicularity_mm", 0.3, 0.07);
  EXPECT_CONTAINS(part.from(kinds::parallelism(), {table, far}).failure, "another edge");
}

TEST(Orientation, OfAnAxisIsACylindricalZone) {
  const Measurement pin{
      .values = Json::object({{"length_mm", 20.0}}),
      .datum = Datum{Datum::Kind::Line, {0, 0, 10}, Eigen::Vector3d(0.003, 0.004, 1).normalized()},
      .outlines_mm = {{}}};
  const DrawnPart any(0, level, 2);
  expect_value(any.from(kinds::perpendicularity(), {{.datum = Datum{Datum::Kind::Plane}}, pin}),
               "perpendicularity_mm", 0.1, 1e-5);
}

TEST(Datums, EachFixesWhatTheEarlierOnesLeftFree) {
  using enum Datum::Kind;
  const Eigen::Isometry3d pose = pose_of({40, -7, 3}, 25, {0.1, 0.2, 1});
  const auto frame = [&](Datum a, Datum b, Datum c) {
    for (Datum* datum : {&a, &b, &c}) datum->move(pose);
    return datum_frame(a, b, c);
  };
  const Datum top{Plane, {10, 5, 0}};
  const Datum front{
      .kind = Line, .point_mm = {8, 0, -1}, .direction = {1, 0, 0}, .across = Eigen::Vector3d(0, -1, 0)};
  const Datum left{Plane, {0, 4, -2}, Eigen::Vector3d(1, 0.02, 0.01).normalized()};
  const Datum square_left{Plane, {0, 4, -2}, {-1, 0, 0}};
  const Datum hole{Line, {0, 0, 2}};
  for (const DatumFrame& found :
       {frame(top, front, square_left), frame(top, square_left, front), frame(top, hole, {Line, {30, 0, -1}}),
        frame(top, front, {Line, {0, 6, 0}}), frame(hole, top, {Point, {12, 0, 7}})}) {
    EXPECT_TRUE(found.cloud_from_frame.isApprox(pose, 1e-9)) << found.failure;
  }
  EXPECT_TRUE(frame(top, front, left).cloud_from_frame.linear().isApprox(pose.linear(), 1e-9))
      << "the tertiary turned the frame";
  EXPECT_CONTAINS(frame(top, front, front).failure, "slide");
  EXPECT_CONTAINS(frame(top, hole, hole).failure, "turn");
  EXPECT_CONTAINS(frame({Point}, front, left).failure, "no direction");
}

/// 24 x 14 x 3, with a hole that is drawn at (17, 8) from its corner.
std::function<double(double, double)> drilled_plate(double off_mm) {
  return [=](double x, double y) {
    return off_box(x, y, 24, 14) > 0 || std::hypot(x - 5 - off_mm, y - 1) < 2.5 ? 0 : 3;
  };
}

TEST(Datums, APlanIsPointedAtAndJudgesTruePosition) {
  const DrawnPart master(17, drilled_plate(0), 32);
  const auto vision = make_cpu_vision();
  Plan plan;
  const PlanItem position{.request = {.kind = &kinds::position(),
                                      .at_mm = {master.place({2, 1, 3})},
                                      .drawing = {.nominal_mm = {{17, 8}}}}};
  EXPECT_CONTAINS(error_of([&] { add_pointed(plan, {}, position); }), "datums");
  add_pointed(plan, {},
              {.request = {.kind = &kinds::frame(),
                           .at_mm = {master.place({-4, 0, 3}), master.place({0, -6.3, 3}),
                                     master.place({-11.3, 0, 3})}}});
  set_check(plan, add_pointed(plan, {}, position), {.quantity = "position_mm", .max = 0.1});
  EXPECT_EQ(to_json(plan)["version"].integer(), 2);
  plan = plan_from_json(to_json(plan));
  EXPECT_TRUE(inspect(master.cloud, plan, *vision).passed());
  const Inspection shifted = inspect(DrawnPart(17, drilled_plate(0.08), 32).cloud, plan, *vision);
  EXPECT_EQ(shifted.failed_names(), std::vector<std::string>{"Position 1"});
  expect_value(shifted.items.back().measurement, "position_mm", 0.16, 0.03);
  const std::string report = html_report(shifted, {}, {});
  EXPECT_CONTAINS(report, "Evaluated after ISO 1101");
  EXPECT_CONTAINS(report, "&plusmn;0.0");
  remove_item(plan, "Edge 1");
  EXPECT_EQ(plan.items.size(), 3U) << "the frame goes with its edge, and the position with its frame";
}

TEST(Datums, TheCommandsTakeTheThreeByName) {
  const TemporaryFolder folder;
  const auto bulged = [](double x, double y) {
    return drilled_plate(0.05)(x, y) > 0 ? 3 + (std::hypot(x + 5, y) < 2 ? 0.15 : 0) : 0;
  };
  write_cloud(folder / "part.ply", DrawnPart(8, bulged, 32).cloud);
  write_cloud(folder / "top.obj", {.points_mm = {{-1, -1, 0}, {25, -1, 0}, {25, 15, 0}, {-1, 15, 0}},
                                   .faces = {{0, 1, 2}, {0, 2, 3}}});
  const auto run = [&](std::vector<std::string> arguments) {
    arguments.insert(arguments.end(), {(folder / "part.ply").string(), "--primary=0,4,3",
                                       "--secondary=1,-6.4,3", "--tertiary=-10.8,-2,3", "--json"});
    return run_sheetlight(arguments).json();
  };
  EXPECT_NEAR(run({"measure", "position", "--feature=2.2,1,3", "--nominal=17,8"})["position_mm"].number(),
              0.1, 0.04);
  EXPECT_NEAR(
      run({"measure", "surface-profile", "--reference=" + (folder / "top.obj").string()})["profile_mm"]
          .number(),
      0.3, 0.05);
}

TEST(Uncertainty, AGuardedCheckProvesNothingNearItsLimits) {
  const auto verdict = [](double value, std::optional<double> sigma, bool guarded) {
    Measurement ball{.values = Json::object({{"diameter_mm", value}})};
    if (sigma) ball.state({"diameter_mm", *sigma});
    return judge({.request = {&kinds::sphere()}, .checks = {{"diameter_mm", 10, 9.9, 10.1, guarded}}}, ball)
        .verdict();
  };
  EXPECT_EQ(verdict(10.07, 0.01, true), PartVerdict::Pass);
  EXPECT_EQ(verdict(10.09, 0.01, true), PartVerdict::Invalid);
  EXPECT_EQ(verdict(9.89, 0.01, true), PartVerdict::Invalid);
  EXPECT_EQ(verdict(9.87, 0.01, true), PartVerdict::Fail);
  EXPECT_EQ(verdict(10.09, 0.01, false), PartVerdict::Pass);
  EXPECT_EQ(verdict(10, std::nullopt, true), PartVerdict::Invalid);
  const Json stored = to_json(Plan{.items = {{.name = "Ball",
                                              .request = {&kinds::sphere()},
                                              .checks = {{"diameter_mm", 10, 9.9, 10.1, true}}}}});
  EXPECT_EQ(stored["version"].integer(), 2);
  EXPECT_TRUE(plan_from_json(stored).items[0].checks[0].guarded);
}

TEST(Uncertainty, HoldsWhenNeighboursShareTheirNoise) {
  constexpr int kScans = 24;
  const auto vision = make_cpu_vision();
  double errors_mm2 = 0;
  double stated_mm2 = 0;
  for (unsigned seed = 1; seed <= kScans; ++seed) {
    // Each draw of noise is shared by nine points, which triples the scatter of a fit.
    Surfaces grains(0, seed);
    std::array<std::array<double, 20>, 20> noise_mm{};
    for (auto& row : noise_mm) std::ranges::generate(row, [&] { return grains.between(-0.03, 0.03); });
    const PointCloud cloud{
        .points_mm =
            Surfaces(0.002, seed)
                .relief(12, 12, 0.2,
                        [&](double x, double y) {
                          return std::sqrt(144 - x * x - y * y) +
                                 noise_mm[static_cast<int>((x + 6) / 0.6)][static_cast<int>((y + 6) / 0.6)];
                        })
                .points};
    const Measurement ball = measure(
        cloud, {.kind = &kinds::sphere(), .drawing = {.fit = fitting::Criterion::LeastSquares}}, *vision);
    errors_mm2 += std::pow(ball.quantity("diameter_mm").value() - 24, 2);
    stated_mm2 += std::pow(ball.values["diameter_uncertainty_mm"].number(), 2);
  }
  EXPECT_NEAR(std::log(stated_mm2 / errors_mm2) / 2, 0, std::log(1.5));
}

}  // namespace
}  // namespace sheetlight::test
