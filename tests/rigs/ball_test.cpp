#include "core/geometry/evidence.hpp"
#include "tests/rigs/scanning.hpp"

namespace sheetlight::test {
namespace {

class BallHandEye : public testing::Test {
 protected:
  void SetUp() override {
    for (const Eigen::Vector3d& centre_mm : poses_.centres_mm) {
      const Image picture = ball_picture(truth_, centre_mm, views_.size());
      views_.push_back({"view " + std::to_string(views_.size()), picture.width(), picture.height(),
                        stripe_pixels(picture)});
    }
  }

  [[nodiscard]] calibration::Result solve(const Poses& flanges, double diameter_mm = kBallMm) const {
    return solve_ball_hand_eye(views_, parse_poses(pose_table(flanges), "poses", {}), diameter_mm, head_);
  }

  [[nodiscard]] static double error_mm(const Rig& rig) {
    const Eigen::Vector3d seen_mm(0, 0, 250);
    return (rig.robot.value().flange_from_camera * seen_mm - true_flange_from_camera() * seen_mm).norm();
  }

  Rig truth_ = small_slide_rig();
  Rig head_{.camera = truth_.camera, .lasers = truth_.lasers};
  BallPoses poses_ = ball_poses(truth_, 12);
  std::vector<calibration::BallView> views_;
};

TEST_F(BallHandEye, FindsTheMountAndRejectsAWrongRowAndAPictureWithoutTheBall) {
  const calibration::Result result = solve(poses_.flanges);
  EXPECT_EQ(all_warnings(result), "");
  EXPECT_LT(error_mm(result.rig), 0.1);
  EXPECT_LT(error_mm(result.rig), 3 * result.report.uncertainty.value().rms_mm);
  EXPECT_GT(result.report.held_out_mm.value(), result.report.rms_mm.value());
  EXPECT_EQ(rig_from_json(to_json(result.rig)).robot->evidence->damage, "");

  views_[2].stripe_px = stripe_pixels(block_picture(truth_, 10));
  poses_.flanges[7].translation() += Eigen::Vector3d(8, 8, 8);
  const calibration::Result mended = solve(poses_.flanges);
  ASSERT_TRUE(mended.solved()) << mended.failure;
  ASSERT_EQ(mended.report.rejected.size(), 2U);
  EXPECT_CONTAINS(mended.report.rejected[0].reason, "no arc");
  EXPECT_EQ(mended.report.rejected[1].name, "view 7");
  EXPECT_LT(error_mm(mended.rig), 0.15);
}

TEST_F(BallHandEye, RefinesTheCameraAndTheSheetWithinTheirErrors) {
  Studio studio(truth_, "chess:7x5:7");
  studio.noise_px = 0.15;
  const calibration::Observations boards = studio.observe(studio.poses(6), 0);
  head_ = solve_laser(boards, solve_camera(boards).rig).rig;
  const calibration::Result result = solve(poses_.flanges);
  ASSERT_TRUE(result.solved()) << result.failure;
  EXPECT_LT(result.rig.camera_evidence->covariance(0, 0), head_.camera_evidence->covariance(0, 0));
  EXPECT_NE(result.rig.lasers[0].distance_mm, head_.lasers[0].distance_mm);
  studio.truth.robot = {true_flange_from_camera()};
  EXPECT_LT(std::sqrt(studio.true_error_mm2(result.rig)), 2.5 * result.report.uncertainty.value().rms_mm);
}

TEST_F(BallHandEye, NamesAWrongUnitOrDirection) {
  Poses inverse;
  Poses metres = poses_.flanges;
  for (Eigen::Isometry3d& pose : metres) {
    inverse.push_back(pose.inverse());
    pose.translation() /= 1000;
  }
  EXPECT_CONTAINS(solve(metres).failure, "in metres");
  EXPECT_CONTAINS(solve(inverse).failure, "base's pose from the flange");
}

TEST_F(BallHandEye, NamesAWrongBallAndAFlangeThatNeverTurns) {
  EXPECT_CONTAINS(all_warnings(solve(poses_.flanges, 27)), "check its diameter");
  Poses sliding;
  for (const Eigen::Vector3d& centre_mm : poses_.centres_mm)
    sliding.emplace_back(Eigen::Translation3d(centre_mm));
  EXPECT_CONTAINS(solve(flange_poses(sliding)).failure, "do not fix the mount");
}

}  // namespace
}  // namespace sheetlight::test
