#include "core/cloud/cloud_file.hpp"
#include "tests/drawing/drawn_parts.hpp"
#include "tests/drawing/gauge_plate.hpp"
#include "tests/support/files.hpp"

namespace sheetlight::test {
namespace {

/// 30 x 20 x 4 with corners of radius 4, a slot, a rectangular pocket and a stud.
double cover_plate(double x, double y) {
  if (off_box(x, y, 30, 20, 4) > 0 || off_box(x + 5, y + 4, 12, 4, 2) < 0) return 0;
  if (off_box(x + 5, y - 4, 8, 5) < 0) return 2.5;
  return std::hypot(x - 8, y) < 3.5 ? 7 : 4;
}

TEST(Sizes, ComeToATenthOfTheGridAtASlant) {
  const DrawnPart part(27, cover_plate);
  const Measurement size = part.at(kinds::size(), {0, 0, 4});
  expect_value(size, "length_mm", 30, 0.02);
  expect_value(size, "width_mm", 20, 0.02);
  expect_value(size, "height_mm", 7, 0.005);
  EXPECT_TRUE(size.doubts.empty());
  const Measurement slot = part.at(kinds::slot(), {-5, -4, 0});
  expect_value(slot, "length_mm", 12, 0.04);
  expect_value(slot, "width_mm", 4, 0.02);
  EXPECT_LT((slot.datum.value().point_mm - part.place({-5, -4, 4})).norm(), 0.02);
  const Measurement pocket = part.at(kinds::slot(), {-5, 7, 4});
  // Its short ends run along a diagonal of the grid, whose rows are 0.09 mm apart.
  expect_value(pocket, "length_mm", 8, 0.06);
  expect_value(pocket, "width_mm", 5, 0.03);
  expect_value(pocket, "depth_mm", 1.5, 0.005);
  const Measurement stud = part.at(kinds::boss(), {8, 0, 7});
  expect_value(stud, "diameter_mm", 7, 0.02);
  expect_value(stud, "height_mm", 3, 0.005);
  expect_value(part.at(kinds::radius(), {13.4, 8.4, 4}), "radius_mm", 4, 0.1);
}

TEST(Sizes, OwnUpToTheGridWhenTheyLieAlongIt) {
  const DrawnPart part(0, [](double x, double y) { return off_box(x, y, 20.13, 12.27) < 0 ? 3 : 0; }, 28);
  const Measurement size = part.at(kinds::size(), {0, 0, 3});
  ASSERT_NE(size.uncertainty("length_mm"), nullptr) << size.failure;
  EXPECT_GT(size.uncertainty("length_mm")->scan, 0.04);
  expect_value(size, "length_mm", 20.13, size.uncertainty("length_mm")->expanded());
  expect_value(size, "width_mm", 12.27, size.uncertainty("width_mm")->expanded());
}

TEST(Sizes, TakeInATabAndDoubtAPartThatLeavesTheScan) {
  const DrawnPart tabbed(
      12,
      [](double x, double y) { return off_box(x, y, 20, 12) < 0 || off_box(x - 10, y, 2, 3) < 0 ? 3 : 0; },
      30);
  expect_value(tabbed.at(kinds::size(), {0, 0, 3}), "length_mm", 21, 0.08);
  const DrawnPart disc(0, [](double x, double y) { return std::hypot(x, y) < 9 ? 3 : 0; }, 26);
  expect_value(disc.at(kinds::size(), {0, 0, 3}), "width_mm", 18, 0.15);
  const DrawnPart cut(0, [](double x, double y) { return off_box(x - 8, y, 20, 8) < 0 ? 3 : 0; }, 26);
  EXPECT_TRUE(cut.at(kinds::size(), {0, 0, 3}).doubted_wholly());
}

TEST(Sizes, RunBetweenEdgesAndFromAHole) {
  const DrawnPart part(
      -64,
      [](double x, double y) {
        return off_box(x, y, 24, 14) > 0 || std::hypot(x - 5, y - 1) < 3 ? 0 : x < -4 ? 5 : 3;
      },
      32);
  const Measurement right = part.at(kinds::line(), {11.3, 2, 3});
  expect_value(part.from(kinds::distance(), {part.at(kinds::line(), {-11.3, 0, 5}), right}), "distance_mm",
               24, 0.02);
  expect_value(part.from(kinds::distance(), {part.at(kinds::circle(), {1.5, 1, 3}), right}), "distance_mm", 7,
               0.02);
  expect_value(part.from(kinds::angle(), {part.at(kinds::line(), {4, -6.4, 3}), right}), "angle_deg", 90,
               0.2);
  EXPECT_CONTAINS(part.at(kinds::line(), {1.5, 1, 3}).failure, "no straight edge");
  EXPECT_CONTAINS(part.at(kinds::radius(), {11.5, 6.5, 3}).failure, "no rounded corner");
  EXPECT_CONTAINS(part.at(kinds::slot(), {-8, 0, 5}).failure, "no slot");
  EXPECT_CONTAINS(part.at(kinds::countersink(), {5, 1, 3}).failure, "no countersink");
}

TEST(Sizes, TellACountersinkFromACounterbore) {
  const DrawnPart part(
      10,
      [](double x, double y) {
        const double sink = std::hypot(x + 6.5, y);
        const double bore = std::hypot(x - 6.5, y);
        return sink < 2.5 || bore < 2.2 ? 0 : sink < 5 ? 3 + sink : bore < 4.5 ? 5 : 8;
      },
      28, 0.15);
  const Measurement sink = part.at(kinds::countersink(), {-6.5, 0, 8});
  expect_value(sink, "diameter_mm", 10, 0.01);
  expect_value(sink, "angle_deg", 90, 0.2);
  expect_value(sink, "bore_mm", 5, 0.08);
  const Measurement bore = part.at(kinds::countersink(), {6.5, 5, 8});
  expect_value(bore, "diameter_mm", 9, 0.02);
  expect_value(bore, "bore_mm", 4.4, 0.03);
  expect_value(bore, "depth_mm", 3, 0.005);
  expect_value(part.at(kinds::cone(), {-2.7, 0, 6.8}), "angle_deg", 90, 0.2);
}

TEST(Defects, AreListedWithTheirPlaceDepthAndArea) {
  const DrawnPart part(
      20,
      [](double x, double y) {
        if (std::hypot(x + 6, y - 5) < 1.5) return -2.0;
        if (std::hypot(x - 7, y - 4) < 0.8) return 0.4;
        return off_box(x, y + 6, 12, 0.6) < 0 ? -0.2 : 0;
      },
      30);
  const Measurement found = part.at(kinds::defects(), {0, 0, 0});
  ASSERT_EQ(found.quantity("count"), 3) << found.failure << found.values.dump();
  const std::vector<Json> list = found.values["defects"].items();
  for (std::size_t i = 0; const auto& [sort, centre, depth_mm, area_mm2] :
                          {std::tuple("dent", Eigen::Vector3d(-6, 5, 0), -2.0, 7.07),
                           {"burr", {7, 4, 0}, 0.4, 2.01},
                           {"scratch", {0, -6, 0}, -0.2, 7.2}}) {
    const Json& defect = list[i++];
    EXPECT_EQ(defect["kind"].text(), sort);
    EXPECT_LT((Eigen::Vector3d(defect["centre_mm"].numbers(3).data()) - part.place(centre)).norm(), 0.15);
    EXPECT_NEAR(defect["depth_mm"].number(), depth_mm, 0.03);
    EXPECT_NEAR(defect["area_mm2"].number(), area_mm2, 0.12 * area_mm2);
  }
  EXPECT_EQ(DrawnPart(0, level, 20).at(kinds::defects(), {0, 0, 0}).quantity("count"), 0);
}

class WholeChain : public testing::TestWithParam<double> {};

TEST_P(WholeChain, GivesLengthsAndSlotsAndAPlaceWithinItsUncertainty) {
  const GaugePlate plate{.turn_deg = GetParam(), .shift_mm = {0.31, 0.17}};
  const PointCloud cloud = plate.scan();
  const auto vision = make_cpu_vision();
  const Measurement size = measure(cloud, {&kinds::size()}, *vision);
  expect_value(size, "length_mm", GaugePlate::kLengthMm, 0.03);
  expect_value(size, "width_mm", GaugePlate::kWidthMm, 0.03);
  expect_value(size, "height_mm", GaugePlate::kHeightMm, 0.005);
  EXPECT_TRUE(size.warnings.empty());
  const Measurement slot = measure(
      cloud, {.kind = &kinds::slot(), .at_mm = {plate.at(GaugePlate::kSlotX, GaugePlate::kSlotY)}}, *vision);
  expect_value(slot, "length_mm", GaugePlate::kSlotLengthMm, 0.03);
  expect_value(slot, "width_mm", GaugePlate::kSlotWidthMm, 0.03);
  const Measurement frame = plate.frame(cloud, *vision);
  for (const MeasureKind* kind : {&kinds::circle(), &kinds::hole()}) {
    const Measurement hole = measure(
        cloud, {.kind = kind, .at_mm = {plate.at(GaugePlate::kHoleX - 3, GaugePlate::kHoleY)}}, *vision);
    expect_value(hole, "diameter_mm", GaugePlate::kHoleMm, 0.03);
    const Measurement position =
        GaugePlate::position(frame, hole, GaugePlate::kHoleX, GaugePlate::kHoleY, *vision);
    expect_value(position, "position_mm", 0, 0.02);
    for (const auto& [key, truth_mm] : {std::pair("x_mm", GaugePlate::kHoleX + GaugePlate::kLengthMm / 2),
                                        {"y_mm", GaugePlate::kHoleY + GaugePlate::kWidthMm / 2}}) {
      ASSERT_NE(position.uncertainty(key), nullptr) << position.failure;
      EXPECT_LT(position.uncertainty(key)->expanded(), 0.035);
      expect_value(position, key, truth_mm, position.uncertainty(key)->expanded());
    }
  }
}

INSTANTIATE_TEST_SUITE_P(Turned, WholeChain, testing::Values(0.0, 124.0));

TEST(SpaceTimeEdges, AreReadOnASheetWhoseLightMixesWithTheTables) {
  const GaugePlate plate{.turn_deg = 25};
  const PointCloud cloud = plate.scan(sim::Scene().add(
      sim::Solid{.shape = sim::Box{{-10, -7, 0}, {10, 7, 1}}, .cuts = {sim::Cylinder{{2, 1, -1}, 6, 9}}}));
  const auto vision = make_cpu_vision();
  const Measurement size = measure(cloud, {&kinds::size()}, *vision);
  expect_value(size, "length_mm", 20, 0.03);
  expect_value(size, "width_mm", 14, 0.03);
  EXPECT_TRUE(size.warnings.empty());
  const Measurement hole =
      measure(cloud, {.kind = &kinds::hole(), .at_mm = {plate.pose() * Eigen::Vector3d(2, 1, 1)}}, *vision);
  for (const char* key : {"diameter_mm", "narrowest_mm", "widest_mm"}) expect_value(hole, key, 6, 0.03);
}

TEST(SpaceTimeEdges, EndAFaceWhereItsCountersinkBegins) {
  const GaugePlate plate;
  const PointCloud cloud = plate.scan(sim::Scene().add(
      sim::Solid{.shape = sim::Box{{-9, -9, 0}, {9, 9, 3}},
                 .cuts = {sim::Cylinder{{0, 0, -1}, 5, 9}, sim::Cylinder{{0, 0, 1}, 4, 3, {0, 0, 1}, 1}}}));
  for (const MeasureKind* kind : {&kinds::circle(), &kinds::hole(), &kinds::countersink()})
    expect_value(measure(cloud, {.kind = kind, .at_mm = {plate.at(4.5, 0)}}, *make_cpu_vision()),
                 "diameter_mm", 8, 0.03);
}

}  // namespace
}  // namespace sheetlight::test
