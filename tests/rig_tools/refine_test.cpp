#include "calibration/refine/refine.hpp"

#include "acquisition/simulator/demo.hpp"
#include "core/geometry/rig_file.hpp"
#include "tests/calibration/studio/studio.hpp"
#include "tests/support/program.hpp"

namespace sheetlight::calibration {
namespace {

constexpr double kStepDeg = -4;
constexpr int kFrames = 90;

Rig true_rig() {
  Rig rig = sim::turntable_rig();
  Camera& camera = rig.camera;
  camera = {camera.width / 2, camera.height / 2, camera.fx / 2,    camera.fy / 2,
            camera.cx / 2,    camera.cy / 2,     camera.distortion};
  return rig;
}

/// The axis 1.4 mm and 0.9 degrees off.
Rig wrong_rig() {
  Rig rig = true_rig();
  const Eigen::Matrix3d camera_from_table = rig.motion->table_from_camera().linear().transpose();
  *rig.motion->origin_mm += camera_from_table * Eigen::Vector3d(1.1, -0.8, 0);
  rig.motion->direction = camera_from_table * Eigen::Vector3d(0.012, 0.01, 1).normalized();
  return rig;
}

sim::Scene irregular_part() {
  sim::Scene scene;
  scene.add(sim::Solid{.shape = sim::Ball{{16, 3, 12}, 24}})
      .add(sim::Solid{.shape = sim::Ball{{-5, 12, 48}, 20}})
      .add(sim::Solid{.shape = sim::Box{{-22, -10, 0}, {-2, 10, 55}}});
  return scene.add(sim::table());
}

ScanPass pass_of(const sim::Scene& scene, int laser, double start_deg) {
  const sim::SourceOptions options{
      .render = {.sheet_sigma_mm = 0.3, .speckle = 0.1, .seed = 1U + static_cast<unsigned>(laser)},
      .frame_count = kFrames,
      .step = kStepDeg,
      .laser = laser,
      .adjust = [start_deg](sim::Shot& shot) { shot.position += start_deg; }};
  return {sim::make_simulated_source(scene, true_rig(), options),
          {.positioning = {.travel = kStepDeg}, .laser = laser}};
}

Refinement refined(const Rig& rig, const ScanPass& first, const ScanPass& second,
                   const Progress& progress = {}) {
  Refinement result =
      refine_turntable({.backend = make_cpu_backend(), .passes = {first, second}, .rig = rig}, progress);
  // Each scan adds its own advice on the exposure, which says nothing of the axis.
  std::erase_if(result.warnings,
                [](const std::string& warning) { return warning.find("too dark") != std::string::npos; });
  return result;
}

std::string warnings_with(const Rig& rig) {
  std::string all;
  const Refinement result = refined(rig, pass_of(irregular_part(), 0, 0), pass_of(irregular_part(), 1, 0));
  for (const std::string& warning : result.warnings) all += warning;
  return all;
}

/// Where the rig's axis is at a height, in the true table frame.
Eigen::Vector3d axis_at(const Rig& rig, double height_mm) {
  return true_rig().motion->table_from_camera() *
         (*rig.motion->origin_mm + height_mm * rig.motion->direction);
}

TEST(Refine, FindsTheAxisAndAnyStartAngle) {
  for (const double start_deg : {-37.3, 161.0}) {
    const Refinement result =
        refined(wrong_rig(), pass_of(irregular_part(), 0, 0), pass_of(irregular_part(), 1, start_deg));
    EXPECT_NEAR(result.start_angle_deg, start_deg, 0.15);
    EXPECT_LT(axis_at(result.rig, 0).head<2>().norm(), 0.1);
    EXPECT_LT(axis_at(result.rig, 50).head<2>().norm(), 0.1);
    EXPECT_NEAR(
        wrong_rig().motion->direction.dot(*result.rig.motion->origin_mm - *wrong_rig().motion->origin_mm), 0,
        1e-9);
    EXPECT_GT(result.before_mm, 0.4);
    EXPECT_LT(result.after_mm, 0.08);
    EXPECT_EQ(result.rig.lasers[1].normal, true_rig().lasers[1].normal);
    EXPECT_EQ(result.warnings, std::vector<std::string>{});
  }
}

TEST(Refine, ARoundPartGivesNoStartAndDoesNotLeadTheAxisAstray) {
  sim::Scene vase;
  vase.add(sim::Solid{.shape = sim::Cylinder{.diameter_mm = 40, .length_mm = 50, .taper = -0.1}})
      .add(sim::table());
  const Refinement result = refined(true_rig(), pass_of(vase, 0, 0), pass_of(vase, 1, 50));
  EXPECT_FALSE(result.start_angle_determined);
  EXPECT_EQ(result.start_angle_deg, 0);
  // The wall gives a shift and a tilt, and the top the other tilt. Both lasers see a shift in depth alike.
  EXPECT_EQ(result.axis_freedoms_determined, 3);
  EXPECT_LT(axis_at(result.rig, 0).norm(), 0.03);
  EXPECT_LT(axis_at(result.rig, 50).head<2>().norm(), 0.03);
  ASSERT_EQ(result.warnings.size(), 2U) << testing::PrintToString(result.warnings);
  EXPECT_CONTAINS(result.warnings[0], "start angle is not determined");
  EXPECT_CONTAINS(result.warnings[1], "left alone");
}

TEST(Refine, OneLaserTwiceGivesTheStartButNotTheAxis) {
  const Refinement result =
      refined(wrong_rig(), pass_of(irregular_part(), 0, 0), pass_of(irregular_part(), 0, 70));
  EXPECT_NEAR(result.start_angle_deg, 70, 0.15);
  EXPECT_EQ(result.axis_freedoms_determined, 0);
  EXPECT_EQ(rig_hash(result.rig), rig_hash(wrong_rig()));
  ASSERT_EQ(result.warnings.size(), 1U) << testing::PrintToString(result.warnings);
  EXPECT_CONTAINS(result.warnings[0], "left alone");
}

TEST(Refine, SaysWhenASymmetricPartFitsAtSeveralAngles) {
  sim::Scene post;
  post.add(sim::Solid{.shape = sim::Box{{-20, -12, 0}, {20, 12, 50}}});
  const Refinement result = refined(wrong_rig(), pass_of(post, 0, 0), pass_of(post, 1, 200));
  EXPECT_NEAR(result.start_angle_deg, 20, 0.3);
  ASSERT_FALSE(result.warnings.empty());
  EXPECT_CONTAINS(result.warnings[0], "equally well");
}

TEST(Refine, WarnsOfSwappedLasers) {
  Rig swapped = true_rig();
  std::swap(swapped.lasers[0], swapped.lasers[1]);
  EXPECT_CONTAINS(warnings_with(swapped), "not swapped");
}

TEST(Refine, WarnsOfACorrectionThatTheRigShouldNotNeed) {
  Rig knocked = true_rig();
  knocked.motion->origin_mm->x() += 7;
  EXPECT_CONTAINS(warnings_with(knocked), "more than a calibration is usually off");

  test::Studio studio(true_rig(), "chess:7x5:7");
  studio.noise_px = 0.003;
  Rig certain = studio.calibrate(8).rig;
  certain.motion->origin_mm->x() += 3;
  const Refinement result =
      refined(certain, pass_of(irregular_part(), 0, 0), pass_of(irregular_part(), 1, 0));
  EXPECT_CONTAINS(result.warnings.at(0), "states an uncertainty of only");

  const Result again = solve_all(result.rig);
  EXPECT_FALSE(again.rig.motion->refined);
  EXPECT_CONTAINS(again.report.warnings.back(), "refine it again");
}

TEST(Refine, RefusesWhatItCannotUse) {
  sim::Scene other;
  other.add(sim::Solid{.shape = sim::Ball{{25, 0, 35}, 45}});
  const auto error_with = [&](const Rig& rig, const sim::Scene& second) {
    return test::error_of([&] { refined(rig, pass_of(irregular_part(), 0, 0), pass_of(second, 1, 0)); });
  };
  EXPECT_CONTAINS(error_with(true_rig(), other), "do not fit together");
  EXPECT_CONTAINS(error_with(true_rig(), {}), "second scan has only");
  EXPECT_CONTAINS(error_with(sim::demo_rig(), other), "no turntable");

  const std::stop_source stop;
  stop.request_stop();
  EXPECT_THROW(refined(true_rig(), pass_of(other, 0, 0), pass_of(other, 1, 0), {{}, stop.get_token()}),
               Cancelled);
}

TEST(RefineCommand, BringsTheTwoLasersOfARealScannerTogether) {
  SKIP_WITHOUT_DATA("bust");
  const test::TemporaryFolder folder;
  const std::string bust = test::data_path("bust");
  const Json result = test::run_sheetlight({"calibrate", "refine", "--scan", "0=" + bust + "/laser0",
                                            "--scan", "1=" + bust + "/laser1", "--step=-3.6", "--rig",
                                            bust + "/rig.json", "-o", folder / "rig.json", "--json"})
                          .json();
  EXPECT_GT(result["before_mm"].number(), 1.5);
  EXPECT_LE(result["after_mm"].number(), 0.15);
  EXPECT_EQ(result["warnings"].dump().find("check"), std::string::npos);
  EXPECT_NEAR(std::abs(result["start_angle_deg"].number()), 24, 4);
  EXPECT_EQ(read_rig(folder / "rig.json").camera, read_rig(bust + "/rig.json").camera);
}

}  // namespace
}  // namespace sheetlight::calibration
