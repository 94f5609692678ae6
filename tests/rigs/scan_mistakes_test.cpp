#include "tests/rigs/scanning.hpp"

namespace sheetlight::test {
namespace {

/// The laser that shines in a pass, and the one that the user names.
struct LaserRun {
  int lit = 0;
  int stated = 0;
};

/// A turn of 60 frames, or a slide's pass, with whatever is to be wrong with it.
class ScanMistakes : public testing::Test {
 protected:
  [[nodiscard]] std::string warnings(double step, const std::vector<LaserRun>& runs = {{0, 0}}) const {
    ScanSetup setup{.backend = make_cpu_backend(), .rig = rig_, .cloud = std::make_shared<ScanCloud>()};
    for (const LaserRun& run : runs) {
      sim::SourceOptions source = source_;
      source.laser = run.lit;
      setup.passes.push_back(
          {sim::make_simulated_source(scene_, truth_, source),
           {.positioning = {.travel = step, .overrides_source = true}, .crop = crop_, .laser = run.stated}});
    }
    std::string all;
    for (const std::string& warning : scan_to_end(setup, {}, {}).warnings) {
      if (warning.find("too dark") == std::string::npos) all += warning + "\n";
    }
    return all;
  }

  Rig truth_ = small_marker_rig();
  Rig rig_ = truth_;
  sim::Scene scene_ = sim::turntable_simulation().scene.add(sim::table());
  sim::SourceOptions source_{.frame_count = 60, .step = 6};
  ScanCrop crop_;
};

TEST_F(ScanMistakes, RightSetUpsDrawNoWarning) {
  EXPECT_EQ(warnings(6, {{0, 0}, {1, 1}}), "");
  source_.frame_count = 30;
  EXPECT_EQ(warnings(6), "");
  scene_ = sim::Scene().add(sim::Solid{.shape = sim::Ball{{0, 0, 20}, 40}});
  EXPECT_EQ(warnings(6), "");
}

TEST_F(ScanMistakes, AHalfDoubleReversedOrZeroStep) {
  EXPECT_CONTAINS(warnings(3), "too small; check whether --step should be 6");
  EXPECT_CONTAINS(warnings(12), "too large; if all of it was one turn, give --step about 6");
  EXPECT_CONTAINS(warnings(-6), "reversed");
  EXPECT_CONTAINS(warnings(0), "the step is zero");
  // A round part with gentle slopes, which only its ends give away.
  scene_ = sim::Scene().add(sim::Solid{.shape = sim::Ball{{6, 0, 20}, 40}});
  EXPECT_CONTAINS(warnings(3), "too small; if that was a whole turn, give --step about 6");
}

TEST_F(ScanMistakes, SwappedOrDisagreeingLasers) {
  EXPECT_CONTAINS(warnings(6, {{0, 1}}), "swapped");
  rig_.motion->origin_mm->x() += 1;
  EXPECT_CONTAINS(warnings(6, {{0, 0}, {1, 1}}), "lasers 0 and 1 disagree");
}

TEST_F(ScanMistakes, ATableThatNeverTurnedAndALaserThatDied) {
  source_.adjust = [](sim::Shot& shot) { shot = {.position = 84, .frame = 0}; };
  EXPECT_CONTAINS(warnings(6), "never changed");
  source_.adjust = [](sim::Shot& shot) { shot.lasers = shot.frame < 40 && shot.lasers == 1 ? 1 : 0; };
  const std::string dark = warnings(6, {{0, 0}, {1, 1}});
  EXPECT_CONTAINS(dark, "laser 0 vanished after frame 39");
  EXPECT_CONTAINS(dark, "laser 1 gave no points");
}

TEST_F(ScanMistakes, ABrightWall) {
  // A ring about the axis looks the same at every angle, as the room does.
  scene_.add(
      sim::Solid{.shape = sim::Cylinder{{0, 0, 0}, 170, 40}, .cuts = {sim::Cylinder{{0, 0, -1}, 160, 42}}});
  EXPECT_CONTAINS(warnings(6), "on a wall");
  crop_.radius_mm = 50;
  EXPECT_EQ(warnings(6), "");
}

TEST_F(ScanMistakes, OnASlide) {
  rig_ = truth_ = small_slide_rig();
  scene_ = sim::two_balls();
  source_ = {.frame_count = 80, .step = 0.4};
  EXPECT_EQ(warnings(0.4), "");
  EXPECT_CONTAINS(warnings(-0.4), "reversed");
  EXPECT_CONTAINS(warnings(0), "the step is zero");
  scene_ = sim::gauge_block().add(sim::table());
  EXPECT_EQ(warnings(0.4), "");
  EXPECT_CONTAINS(warnings(-0.4), "reversed");
}

}  // namespace
}  // namespace sheetlight::test
