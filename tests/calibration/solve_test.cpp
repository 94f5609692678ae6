#include "acquisition/simulator/rigs.hpp"
#include "core/geometry/evidence.hpp"
#include "core/geometry/rig_file.hpp"
#include "tests/calibration/studio/studio.hpp"
#include "tests/support/files.hpp"

namespace sheetlight::calibration {
namespace {

using test::Poses;
using test::Studio;

/// Observations are computed, not rendered.
Studio quick_studio(const Rig& rig = sim::accuracy_rig(), std::uint64_t seed = 1) {
  Studio studio(rig, "chess:7x5:7", seed);
  studio.noise_px = 0.05;
  return studio;
}

std::string warnings_of(const Result& result) {
  EXPECT_TRUE(result.solved()) << result.failure;
  std::string all;
  for (const std::string& warning : result.report.warnings) all += warning + "\n";
  return all;
}

TEST(Calibration, MeasuresBallsFromRenderedPictures) {
  Studio studio(sim::accuracy_rig(), "chess:9x6:5.5");
  const Result stepwise = studio.calibrate(12);
  EXPECT_NEAR(*stepwise.report.step, 8, 0.005);
  for (const Rig& rig : {stepwise.rig, solve_all(stepwise.rig).rig}) {
    const test::BallErrors errors = test::scan_balls(rig);
    EXPECT_LT(errors.diameter_mm, 0.030);
    EXPECT_LT(errors.spacing_mm, 0.010);
    EXPECT_LT(to_json(rig).pretty().size(), 100'000);
  }
}

TEST(Calibration, StatesTheTrueScatter) {
  for (const Rig& truth : {sim::accuracy_rig(), sim::turntable_rig()}) {
    Eigen::Array2d stated = Eigen::Array2d::Zero();  // step by step, and all together
    Eigen::Array2d real = Eigen::Array2d::Zero();
    for (std::uint64_t seed = 1; seed <= 20; ++seed) {
      Studio studio = quick_studio(truth, seed);
      const Result stepwise = studio.calibrate(8);
      const Result joint = solve_all(stepwise.rig);
      stated +=
          Eigen::Array2d(stepwise.report.uncertainty->rms_mm, joint.report.uncertainty->rms_mm).square();
      real += Eigen::Array2d(studio.true_error_mm2(stepwise.rig), studio.true_error_mm2(joint.rig));
    }
    EXPECT_LT((stated / real).sqrt().maxCoeff(), 1.5);
    EXPECT_GT((stated / real).sqrt().minCoeff(), 1 / 1.5);
  }
}

TEST(SolveCamera, HeldOutViewsMissByALittleMore) {
  Studio studio = quick_studio();
  const Result result = solve_camera(studio.observe(studio.poses(12)));
  EXPECT_NEAR(result.rig.camera.fx, 2500, 10);
  EXPECT_NEAR(result.report.rms_px, 0.067, 0.007);
  EXPECT_GT(*result.report.held_out_px, result.report.rms_px);
  EXPECT_LT(*result.report.held_out_px, 1.2 * result.report.rms_px);
}

TEST(SolveCamera, RejectsBadViewsWithTheirReasons) {
  Studio studio = quick_studio();
  Observations observations = studio.observe(studio.poses(12));
  observations.views[2].board = observations.views[1].board;
  observations.views[4].board.width = 640;
  std::vector<Eigen::Vector2d>& bent = observations.views[6].board.pixels;
  for (std::size_t i = 0; i < bent.size(); ++i)
    bent[i].y() += 0.4 * std::pow(static_cast<double>(i % 7) - 3, 2);
  const Report report = solve_camera(observations).report;
  EXPECT_EQ(report.views.size(), 9);
  ASSERT_EQ(report.rejected.size(), 3);
  EXPECT_CONTAINS(report.rejected[0].reason, "repeats view 1");
  EXPECT_CONTAINS(report.rejected[1].reason, "640x1024");
  EXPECT_EQ(report.rejected[2].name, "view 6");
}

TEST(SolveCamera, WeakSetsSucceedWithAdvice) {
  Studio studio = quick_studio();
  EXPECT_CONTAINS(warnings_of(solve_camera(studio.observe(studio.poses(2)))), "only 2 views");
  Poses flat;
  for (int i = 0; i < 10; ++i)
    flat.push_back(
        sim::board_pose(studio.card, {5.0 * i - 25, 9.0 * (i % 3 - 1), 240.0 + 3 * i}, 0, 0, 7 * i));
  const Result untilted = solve_camera(studio.observe(flat));
  EXPECT_CONTAINS(warnings_of(untilted), "add views tilted");
  const Result good = solve_camera(studio.observe(studio.poses(12)));
  EXPECT_GT(untilted.report.uncertainty->rms_mm, 10 * good.report.uncertainty->rms_mm);
  EXPECT_FALSE(solve_camera({.board = studio.board}).solved());
}

TEST(SolveLaser, RefusesOnePoseAndWarnsOfTwo) {
  Studio studio = quick_studio();
  const Rig rig{.camera = studio.truth.camera};
  const Poses poses = studio.poses(2);
  EXPECT_CONTAINS(solve_laser(studio.observe({poses[0]}, 0), rig).failure, "two or more poses");
  EXPECT_CONTAINS(solve_laser(studio.observe(Poses(5, poses[0]), 0), rig).failure, "two or more poses");
  const Result two = solve_laser(studio.observe(poses, 0), rig);
  EXPECT_CONTAINS(warnings_of(two), "only 2 views");
  EXPECT_CONTAINS(warnings_of(two), "camera's share of the uncertainty is unknown");
  EXPECT_EQ(two.rig.camera, rig.camera);
}

TEST(SolveLaser, RejectsAStripeThatMissedTheBoard) {
  Studio studio = quick_studio();
  Observations observations = studio.observe(studio.poses(8), 0);
  for (Eigen::Vector2d& pixel : observations.views[3].stripe_px) pixel.y() -= 30;
  const Result result = solve_laser(observations, {.camera = studio.truth.camera});
  ASSERT_EQ(result.report.rejected.size(), 1);
  EXPECT_EQ(result.report.rejected[0].name, "view 3");
  EXPECT_NEAR(result.rig.lasers[0].distance_mm, studio.truth.lasers[0].distance_mm, 0.05);
}

TEST(SolveMotion, FindsTheAxisAndSignsTheStep) {
  Studio studio = quick_studio(sim::turntable_rig());
  const Motion& truth = *studio.truth.motion;
  const Rig rig{.camera = studio.truth.camera};
  Observations observations = studio.observe(studio.ride(9, -8));
  observations.views.erase(observations.views.begin() + 3);
  // Seen upside down, as a detector may number a symmetric board.
  std::ranges::reverse(observations.views[5].board.pixels);
  const Result result = solve_motion(observations, rig, {});
  EXPECT_EQ(result.report.views.size(), 8);
  EXPECT_NEAR(*result.report.step, -8, 0.02);
  EXPECT_LT((result.rig.motion->direction - truth.direction).norm(), 0.003);
  EXPECT_LT(truth.direction.cross(*result.rig.motion->origin_mm - *truth.origin_mm).norm(), 0.1);

  const Result lowered = solve_motion(observations, rig, {.origin_height_mm = 5});
  EXPECT_NEAR(truth.direction.dot(*lowered.rig.motion->origin_mm - *result.rig.motion->origin_mm), -5, 0.001);
  const Result flipped = solve_motion(observations, rig, {.flip_axis = true});
  EXPECT_NEAR(*flipped.report.step, 8, 0.02);
  EXPECT_LT((flipped.rig.motion->direction + truth.direction).norm(), 0.003);
}

TEST(SolveMotion, WeakSetsSucceedWithAdvice) {
  Studio studio = quick_studio(sim::turntable_rig());
  const auto solve = [&](const Poses& poses, const MotionOptions& options = {}) {
    return solve_motion(studio.observe(poses), {.camera = studio.truth.camera}, options);
  };
  EXPECT_CONTAINS(warnings_of(solve(studio.ride(6, 2))), "arc of only 10 degrees");
  EXPECT_CONTAINS(warnings_of(solve(studio.ride(6, 12, 0))), "on the axis");
  EXPECT_CONTAINS(warnings_of(solve(studio.ride(2, 50))), "only 2 views");
  EXPECT_CONTAINS(warnings_of(solve(studio.ride(6, 12.5), {.expected_step = 12})), "measured as 12.");
  EXPECT_CONTAINS(solve(studio.ride(6, 0)).failure, "does not turn");
  EXPECT_CONTAINS(solve(studio.ride(6, 12), {.type = MotionType::Linear}).failure, "calibrate turntable");
}

TEST(SolveMotion, TheStepSurvivesAStickyStageAndAMissingPicture) {
  Studio studio = quick_studio(sim::turntable_rig());
  const Poses fine = studio.ride(61, 1);
  const auto solve = [&](const std::vector<int>& degrees) {
    Poses poses;
    for (const int degree : degrees) poses.push_back(fine[degree]);
    return solve_motion(studio.observe(poses), {.camera = studio.truth.camera}, {});
  };
  const Result sticky = solve({0, 10, 20, 28, 40, 50, 60});
  EXPECT_NEAR(*sticky.report.step, 10, 0.02);
  EXPECT_CONTAINS(warnings_of(sticky), "unevenly");
  const Result gap = solve({0, 10, 20, 40, 50, 60});
  EXPECT_NEAR(*gap.report.step, 10, 0.1);
  EXPECT_CONTAINS(warnings_of(gap), "median");
}

TEST(SolveMotion, TellsAStageThatSlidesFromOneThatTurns) {
  Studio studio = quick_studio();
  const Observations observations = studio.observe(studio.ride(5, -8));
  const Result linear = solve_motion(observations, studio.truth, {.type = MotionType::Linear});
  EXPECT_LT((*linear.report.step * linear.rig.motion->direction + 8 * studio.truth.motion->direction).norm(),
            0.02);
  EXPECT_CONTAINS(solve_motion(observations, studio.truth, {}).failure, "calibrate linear");
}

TEST(Evidence, ANewCameraMakesTheRestStaleUntilAllIsSolvedAgain) {
  Studio studio = quick_studio();
  Rig rig = studio.calibrate(8).rig;
  rig.extra.set("owner", "bench 2");
  const Result camera = solve_camera(studio.observe(studio.poses(10)), rig);
  EXPECT_CONTAINS(warnings_of(camera), "stale");
  EXPECT_EQ(camera.rig.stale_parts(), (std::vector<std::string>{"laser 0", "motion"}));
  const Result all = solve_all(rig_from_json(to_json(camera.rig)));
  EXPECT_TRUE(all.solved() && all.rig.stale_parts().empty()) << all.failure;
  EXPECT_EQ(all.rig.extra["owner"].text(), "bench 2");
  EXPECT_CONTAINS(solve_all(studio.truth).failure, "no observations");
}

TEST(Evidence, AVersion1RigOpensWhole) {
  const Rig rig = read_rig(test::source_path("tests/fixtures/rig-v1-calibrated.json"));
  EXPECT_EQ(rig.camera_evidence->observations->views.size(), 4);
  EXPECT_FALSE(rig.lasers.at(0).evidence->observations->views.at(0).stripe_px.empty());
  EXPECT_EQ(rig.motion->evidence->observations->views.size(), 5);
  EXPECT_TRUE(uncertainty_of(rig)->unknown.empty());
  const Result result = solve_all(rig);
  ASSERT_TRUE(result.solved()) << result.failure;
  EXPECT_NEAR(result.rig.lasers[0].distance_mm, 125, 1);
}

TEST(Evidence, DamageStopsOnlyWhatNeedsItAndIsNotLost) {
  Json json = Json::read(test::source_path("tests/fixtures/rig-v1-calibrated.json"));
  const Json damaged = Json(json["camera"]["calibration"]).set("covariance", 7).set("by", "lab 2");
  json.set("camera", Json(json["camera"]).set("calibration", damaged)).set("verification", "soon");
  const Rig rig = rig_from_json(json);
  EXPECT_CONTAINS(test::error_of([&] { uncertainty_of(rig); }), "camera.calibration.covariance is 7");
  EXPECT_FALSE(rig.verification);
  EXPECT_EQ(to_json(rig)["verification"].text(), "soon");
  EXPECT_EQ(to_json(rig)["camera"]["calibration"]["covariance"].number(), 7);
  EXPECT_EQ(to_json(rig)["camera"]["calibration"]["by"].text(), "lab 2");
  EXPECT_TRUE(solve_all(rig).report.uncertainty.value().unknown.empty());
}

TEST(Calibration, CanBeCancelled) {
  Studio studio = quick_studio();
  std::stop_source stop;
  const Progress progress([&](std::string_view /*stage*/, double /*fraction*/) { stop.request_stop(); },
                          stop.get_token());
  EXPECT_THROW(solve_camera(studio.observe(studio.poses(5)), {}, {}, progress), Cancelled);
}

}  // namespace
}  // namespace sheetlight::calibration
