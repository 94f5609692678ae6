#include <cmath>
#include <functional>

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include "acquisition/simulator/rigs.hpp"
#include "core/cloud/cloud_edit.hpp"
#include "jobs/line/cutting/part_cutter.hpp"
#include "tests/support/files.hpp"

namespace sheetlight {
namespace {

/// A block on the belt, or with a height of NaN a patch that gives no points.
struct Slab {
  double x0, x1, y0, y1, height_mm;
};

/// Feeds a cutter exact profiles of slabs, 0.5 mm apart across a view of 100 mm.
class CutterBench {
 public:
  static constexpr int kLines = 201;

  explicit CutterBench(std::vector<Slab> slabs, const PartRules& rules = {}, double direction = 1)
      : slabs_(std::move(slabs)),
        cutter(make_part_cutter({.rig = rig_, .direction = direction, .rules = rules},
                                [this](CutPart part) { parts.push_back(std::move(part)); })) {}

  /// In steps of 0.5 mm, without `to_mm` itself.
  CutterBench& run(double from_mm, double to_mm, bool after_loss = false) {
    for (int i = 0; i < std::lround(2 * std::abs(to_mm - from_mm)); ++i)
      show(from_mm + std::copysign(0.5 * i, to_mm - from_mm), after_loss && i == 0);
    return *this;
  }

  void show(double y_mm, bool after_loss = false) {
    const Eigen::Vector3d origin_mm(0, 1000 * std::round(y_mm / 1000), 0);
    std::vector<ScanPoint> points;
    for (int line = 0; line < kLines; ++line) {
      const double x_mm = 0.5 * line - 50;
      double z_mm = belt(x_mm, y_mm);
      for (const Slab& slab : slabs_) {
        if (x_mm >= slab.x0 && x_mm <= slab.x1 && y_mm >= slab.y0 && y_mm <= slab.y1)
          z_mm = slab.height_mm + (std::isnan(belt(x_mm, y_mm)) ? 0 : belt(x_mm, y_mm));
      }
      if (std::isnan(z_mm)) continue;
      points.push_back({static_cast<float>(x_mm),
                        static_cast<float>(y_mm - origin_mm.y()),
                        static_cast<float>(z_mm),
                        static_cast<std::uint16_t>(line),
                        100,
                        255,
                        {}});
    }
    cutter->add({.frame = frame_++,
                 .pose = {rig_.motion->cloud_from_camera(y_mm), y_mm},
                 .origin_mm = origin_mm,
                 .points = points},
                {after_loss, kLines});
  }

  const std::vector<CutPart>& finish() {
    cutter->finish(true);
    return parts;
  }

  std::function<double(double x_mm, double y_mm)> belt = [](double, double) { return 0.0; };
  std::vector<CutPart> parts;

 private:
  Rig rig_ = sim::linear_rig({.lead_mm = 0});
  std::vector<Slab> slabs_;
  std::uint64_t frame_ = 0;

 public:
  std::unique_ptr<PartCutter> cutter;
};

PointCloud centred(const CutPart& part) { return part.cloud(part.shift_to(Eigen::Vector3d::Zero())); }

std::ptrdiff_t points_above(const PointCloud& cloud, float height_mm) {
  return std::ranges::count_if(cloud.points_mm,
                               [&](const Eigen::Vector3f& point) { return point.z() > height_mm; });
}

TEST(PartCutter, PartsSideBySideComeInTheOrderInWhichTheyLeave) {
  CutterBench bench({{-40, -20, 10, 70, 5}, {-16, 0, 20, 40, 9}, {10, 30, 30, 50, 2}});
  const auto& parts = bench.run(0, 90).parts;
  ASSERT_EQ(parts.size(), 3U);
  EXPECT_EQ(parts[0].left_at_mm, 40);
  EXPECT_EQ(parts[1].left_at_mm, 50);
  EXPECT_EQ(parts[2].left_at_mm, 70);
  // The tall neighbour lies within the padding, and is left out.
  const PointCloud cloud = centred(parts[2]);
  EXPECT_EQ(points_above(cloud, 1), 41 * 121);
  EXPECT_EQ(points_above(cloud, 6), 0);
  EXPECT_TRUE(bounds(cloud).isApprox(
      Eigen::AlignedBox3f(Eigen::Vector3f(-14, -34, 0), Eigen::Vector3f(14, 34, 5)), 0.02F));
  EXPECT_EQ(parts[2].doubt, "");
}

TEST(PartCutter, ArmsThatJoinAndAShadowedStepAreOnePart) {
  EXPECT_EQ(CutterBench({{-20, -15, 10, 40, 4}, {15, 20, 10, 40, 4}, {-20, 20, 35, 40, 4}})
                .run(0, 60)
                .finish()
                .size(),
            1U);
  const Slab shadow{-10, 10, 20.5, 28, NAN};
  EXPECT_EQ(CutterBench({{-10, 10, 10, 40, 4}, {-10, 10, 10, 20, 18}, shadow}).run(0, 60).finish().size(),
            1U);
  // Between two parts of one height, the same shadow is a gap.
  EXPECT_EQ(CutterBench({{-10, 10, 10, 40, 18}, shadow}).run(0, 60).finish().size(), 2U);
}

TEST(PartCutter, APartThatGivesNoPointsIsInvalidInItsTurn) {
  CutterBench bench({{-40, -20, 10, 30, 5}, {0, 20, 20, 45, NAN}, {-40, -20, 50, 70, 5}});
  const auto& parts = bench.run(0, 90).finish();
  ASSERT_EQ(parts.size(), 3U);
  EXPECT_EQ(parts[0].doubt + parts[2].doubt, "");
  EXPECT_CONTAINS(parts[1].doubt, "gave no points");
  EXPECT_EQ(parts[1].left_at_mm, 45);
}

TEST(PartCutter, ShadowsJointsAndADarkBeltAreNoParts) {
  // Shadows before, behind and beside a part, and a joint across the belt.
  EXPECT_EQ(CutterBench({{-15, 10, 12, 48, NAN}, {-10, 10, 20, 40, 9}, {-50, 50, 60, 62, NAN}})
                .run(0, 90)
                .finish()
                .size(),
            1U);
  CutterBench patchy({});
  patchy.belt = [](double x_mm, double y_mm) { return std::sin(x_mm / 3) * std::sin(y_mm) > 0 ? 0 : NAN; };
  EXPECT_TRUE(patchy.run(0, 90).finish().empty());
}

TEST(PartCutter, ALaserThatDiesIsReportedOnce) {
  CutterBench bench({{-50, 50, 20, 1000, NAN}}, {.max_length_mm = 50});
  EXPECT_EQ(bench.run(0, 300).finish().size(), 1U);
}

TEST(PartCutter, ABeltThatStopsAndReversesShowsEachPartOnce) {
  CutterBench bench({{-10, 10, 20, 40, 5}, {-10, 10, 60, 80, 5}});
  bench.run(0, 30);
  for (int i = 0; i < 50; ++i) bench.show(29.5 + 0.001 * (i % 2));
  const auto& parts = bench.run(30, 70).run(70, 5).run(5, 100).finish();
  ASSERT_EQ(parts.size(), 2U);
  for (const CutPart& part : parts) EXPECT_EQ(points_above(centred(part), 1), 41 * 41);
}

TEST(PartCutter, ABeltMayRunAgainstTheRigsDirection) {
  for (const double expected : {1, -1}) {
    CutterBench bench({{0, 10, -40, -20, 5}}, {}, expected);
    const auto& parts = bench.run(0, -60).parts;
    ASSERT_EQ(parts.size(), 1U);
    EXPECT_EQ(parts[0].doubt, "");
    EXPECT_EQ(parts[0].box_mm.center().x(), 5);
    EXPECT_EQ(points_above(centred(parts[0]), 1), 21 * 41);
  }
}

TEST(PartCutter, TheBeltsLevelIsLearntAndFollowed) {
  CutterBench bench({{-10, 10, 20, 40, 1.5}, {-10, 10, 700, 720, 1.5}});
  bench.belt = [](double x_mm, double y_mm) { return 3 + 0.02 * x_mm + 0.005 * y_mm + 5e-5 * x_mm * y_mm; };
  const auto& parts = bench.run(0, 750).finish();
  ASSERT_EQ(parts.size(), 2U);
  EXPECT_NEAR(parts[1].facts.table->signedDistance({10, 710, bench.belt(10, 710)}), 0, 0.1);
}

TEST(PartCutter, ABeltTooDarkToSeeStillCarriesParts) {
  CutterBench bench({{-10, 10, -10, 10, 5}, {-10, 10, 30, 50, 5}});
  bench.belt = [](double, double) { return NAN; };
  const auto& parts = bench.run(0, 70).finish();
  ASSERT_EQ(parts.size(), 2U);
  EXPECT_CONTAINS(parts[0].doubt, "cut off");
  EXPECT_EQ(parts[1].doubt, "");
}

TEST(PartCutter, WhatIsCutOffOrOutOfLengthIsInDoubtAndASpeckIsCounted) {
  CutterBench bench({{-30, 30, -5, 10, 5},
                     {0, 2, 20, 22, 5},
                     {-10, 10, 30, 35, 5},
                     {-10, 10, 50, 110, 5},
                     {40, 60, 120, 140, 5},
                     {-10, 10, 150, 190, 5}},
                    {.min_length_mm = 10, .max_length_mm = 50});
  const auto& parts = bench.run(0, 170).finish();
  ASSERT_EQ(parts.size(), 5U);
  EXPECT_CONTAINS(parts[0].doubt, "when the scan began");
  EXPECT_CONTAINS(parts[1].doubt, "5.0 mm long");
  EXPECT_CONTAINS(parts[2].doubt, "60.0 mm long");
  EXPECT_TRUE(parts[2].profiles.empty());
  EXPECT_TRUE(parts[3].at_side_of_view);
  EXPECT_CONTAINS(parts[4].doubt, "the scan ended");
  EXPECT_EQ(bench.cutter->specks(), 1);
}

TEST(PartCutter, ARailIsReportedUnlessItIsLeftOut) {
  const std::vector<Slab> slabs{{45, 50, -1, 1000, 8}, {-10, 10, 20, 40, 5}};
  CutterBench with_rail(slabs, {.max_length_mm = 30});
  ASSERT_EQ(with_rail.run(0, 100).parts.size(), 2U);
  EXPECT_CONTAINS(with_rail.parts[1].doubt, "does not end");
  EXPECT_EQ(CutterBench(slabs, {.max_length_mm = 30, .across_mm = {{-40, 40}}}).run(0, 100).finish().size(),
            1U);
}

TEST(PartCutter, LostFramesSplitNoPartAndHideNone) {
  CutterBench bench(
      {{-10, 10, 10, 40, 5}, {-10, 10, 60, 90, 5}, {-10, 10, 110, 140, 5}, {-10, 10, 160, 190, 5}});
  const auto& parts = bench.run(0, 20).run(32, 105, true).run(145, 200, true).finish();
  ASSERT_EQ(parts.size(), 4U);
  EXPECT_EQ(parts[0].blind_mm, (std::vector<BlindStretch>{{19.5, 32}}));
  EXPECT_TRUE(parts[1].blind_mm.empty());
  EXPECT_CONTAINS(parts[2].doubt, "may have passed unseen");
  EXPECT_EQ(parts[3].doubt, "");
}

TEST(PartCutter, APartKeepsItsMicronsAfterAKilometre) {
  CutterBench bench({{-10, 10, 1e6 + 20, 1e6 + 40, 5}});
  const PointCloud cloud = centred(bench.run(1e6 + 0.013, 1e6 + 60.013).parts.at(0));
  for (const Eigen::Vector3f& point : cloud.points_mm)
    ASSERT_NEAR(std::remainder(point.y() + 0.25, 0.5), 0, 1e-4);
}

TEST(PartCutter, AnEndlessProductIsCutByLength) {
  CutterBench bench({{-10, 10, -1, 1000, 5}}, {.by = PartsBy::Length, .length_mm = 20});
  const auto& parts = bench.run(0, 30).run(33, 70, true).finish();
  ASSERT_EQ(parts.size(), 4U);
  EXPECT_EQ(centred(parts[0]).size(), 40U * CutterBench::kLines);
  EXPECT_EQ(parts[1].blind_mm.size(), 1U);
  EXPECT_EQ(parts[2].doubt, "");
  EXPECT_CONTAINS(parts[3].doubt, "ended before");
}

RC_GTEST_PROP(PartCutter, EverySlabIsOnePartWithAllItsPoints, ()) {
  std::vector<Slab> slabs;
  std::ptrdiff_t standing = 0;
  for (const double x0 : {-45, -10, 25}) {
    // NOLINTNEXTLINE(bugprone-float-loop-counter): its values are whole numbers.
    for (double y0 = *rc::gen::inRange(2, 20); y0 < 30; y0 = slabs.back().y1 + *rc::gen::inRange(4, 20)) {
      const int width = *rc::gen::inRange(4, 20);
      const int length = *rc::gen::inRange(4, 15);
      slabs.push_back({x0, x0 + width, y0, y0 + length, 1.0 * *rc::gen::inRange(2, 20)});
      standing += (2 * width + 1) * (2 * length + 1);
    }
  }
  CutterBench bench(slabs);
  const auto& parts = bench.run(0, 50).finish();
  RC_ASSERT(parts.size() == slabs.size());
  RC_ASSERT(std::ranges::is_sorted(parts, {}, &CutPart::left_at_mm));
  for (const CutPart& part : parts) standing -= points_above(centred(part), 1);
  RC_ASSERT(standing == 0);
}

}  // namespace
}  // namespace sheetlight
