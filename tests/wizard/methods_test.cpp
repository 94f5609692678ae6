#include <QComboBox>
#include <QPushButton>

#include "calibration/wizard/session.hpp"
#include "tests/calibration/studio/props.hpp"
#include "tests/wizard/wizard_fixture.hpp"

namespace sheetlight::test {
namespace {

using calibration::Method;

class WizardMethods : public Wizard {
 protected:
  /// Answers the first question, and keeps what `rig` has.
  void begin(Method method, const std::optional<Rig>& rig = {}) {
    page->set_rig(rig);
    page->set_active(true);
    for (int i = 0; i < static_cast<int>(method); ++i) step_down("method");
    if (rig) click("keep_rig");
  }

  void solve() const {
    click("method_solve");
    until_idle();
  }
};

TEST_F(WizardMethods, CalibratesFromBlocksWithoutABoard) {
  const Rig truth = small_slide_rig();
  const Path pictures = write_pictures("blocks", 2, [&](int i) { return block_picture(truth, 10 + 15 * i); });
  begin(Method::Blocks);
  look("method");
  click("next");
  type("scale", "0.2125");
  for (const int i : {0, 1}) {
    type("block_height", QString::number(10 + 15 * i));
    choose("add_block", pictures / (std::to_string(i) + ".png"));
  }
  solve();
  look("blocks");
  click("next");
  click("skip");
  EXPECT_CONTAINS(text("save_warnings"), "add a third block");
  look("blocks-save");
  const Rig rig = saved_rig();
  EXPECT_GT(rig.motion.value().up.value().dot(*truth.motion->up), std::cos(to_radians(2)));
}

TEST_F(WizardMethods, FindsATurntableFromMarkers) {
  const Rig truth = small_marker_rig();
  begin(Method::Markers, Rig{.camera = truth.camera, .lasers = truth.lasers});
  click("step_motion");
  type("marker_side", QString::number(kMarkerSideMm));
  choose("method_folder", write_pictures("turn", 6, [&](int i) { return marker_picture(truth, 40.0 * i); }));
  solve();
  look("markers");
  click("step_save");
  EXPECT_NEAR(saved_rig().motion.value().step.value(), 40, 0.1);
}

TEST_F(WizardMethods, FindsTheCameraOnARobot) {
  Studio studio(small_slide_rig(), "chess:9x6:5.5");
  const Poses views = studio.poses(6);
  write_file(folder / "poses.csv", pose_table(flange_poses(views)));
  begin(Method::Robot, Rig{.camera = studio.truth.camera, .lasers = studio.truth.lasers});
  type("board_pitch", "5.5");
  click("step_motion");
  choose("method_folder", write_pictures("poses", 6, [&](int i) { return studio.photograph(views[i]); }));
  EXPECT_TRUE(answer_file_dialogs({folder / "poses.csv"},
                                  [&] { find<QWidget>("poses")->findChild<QPushButton*>()->click(); }));
  solve();
  look("robot");
  click("next");
  const Rig rig = saved_rig();
  look("robot-save");
  EXPECT_LT(
      (rig.robot.value().flange_from_camera.translation() - true_flange_from_camera().translation()).norm(),
      1);
  EXPECT_TRUE(find("finish")->isVisible());
}

TEST_F(WizardMethods, FindsTheCameraOnARobotFromABall) {
  const Rig truth = small_slide_rig();
  const BallPoses poses = ball_poses(truth, 10);
  write_file(folder / "poses.csv", pose_table(poses.flanges));
  begin(Method::Robot, Rig{.camera = truth.camera, .lasers = truth.lasers});
  click("step_motion");
  type("ball", QString::number(kBallMm));
  choose("method_folder",
         write_pictures("ball", 10, [&](int i) { return ball_picture(truth, poses.centres_mm[i]); }));
  EXPECT_TRUE(answer_file_dialogs({folder / "poses.csv"},
                                  [&] { find<QWidget>("poses")->findChild<QPushButton*>()->click(); }));
  solve();
  EXPECT_CONTAINS(text("method_summary"), "The ball scatters by");
  look("robot-ball");
  click("next");
  EXPECT_LT(
      (saved_rig().robot.value().flange_from_camera.translation() - true_flange_from_camera().translation())
          .norm(),
      1);
}

TEST_F(WizardMethods, SolvesAgainWithTheLensThatIsChosen) {
  Studio studio(small_slide_rig(), "chess:9x6:5.5");
  const Poses views = studio.poses(4);
  begin(Method::Still);
  type("board_pitch", "5.5");
  click("next");
  choose("folder", write_pictures("boards", 4, [&](int i) { return studio.photograph(views[i]); }));
  for (int choice = 0; choice < 2; ++choice) {
    until_idle();
    step_down("lens");
  }
  until_idle();
  look("lens");
  click("step_save");
  EXPECT_EQ(saved_rig().camera.lens, LensModel::Tilted);
}

}  // namespace
}  // namespace sheetlight::test
