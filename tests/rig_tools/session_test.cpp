#include "calibration/wizard/session.hpp"

#include "acquisition/simulator/demo.hpp"
#include "calibration/wizard/coverage.hpp"
#include "core/geometry/rig_file.hpp"
#include "core/scan/scan_to_end.hpp"
#include "jobs/scan/prepare_scan.hpp"
#include "tests/support/files.hpp"

namespace sheetlight::calibration {
namespace {

using namespace std::chrono_literals;

const Board kSmallBoard = Board::parse("chess:9x6:5.5");
const sim::Board kSmallPrint = sim::chess_board(9, 6, 5.5);
const sim::Shot kRoomLight{.lasers = 0, .ambient_level = 150};

Rig small_rig() { return sim::linear_rig({.width = 640, .height = 512, .focal_px = 1250}); }

View exact_view(const Eigen::Isometry3d& pose) {
  View view{.board = {.width = 640, .height = 512}};
  for (const Eigen::Vector3d& point : kSmallPrint.points_mm) {
    view.board.ids.push_back(static_cast<int>(view.board.ids.size()));
    view.board.pixels.push_back(small_rig().camera.project(pose * point));
  }
  return view;
}

class Capture : public ::testing::Test {
 protected:
  void aim(Step step, const std::vector<Eigen::Isometry3d>& captured = {}) {
    CaptureGoal goal{.step = step, .board = kSmallBoard};
    for (const Eigen::Isometry3d& pose : captured) goal.captured.push_back(exact_view(pose).board);
    if (step > Step::Camera) goal.camera = small_rig().camera;
    judge_.set_goal(goal);
  }

  /// A new frame, with noise of its own, `wait` after the last.
  Look see(const Eigen::Isometry3d& pose, sim::Shot shot = kRoomLight, Clock::duration wait = 1s,
           double blur_px = 0.6) {
    shot.frame = ++frame_;
    const sim::Renderer renderer(small_rig(), {.blur_px = blur_px});
    return judge_.look(std::make_shared<Image>(renderer.render(kSmallPrint, pose, shot)), now_ += wait);
  }

  static Eigen::Isometry3d at(double x_mm, double z_mm, double tilt_deg = 0) {
    return sim::board_pose(kSmallPrint, {x_mm, 0, z_mm}, tilt_deg);
  }

 private:
  CaptureJudge judge_{make_cpu_backend()->make_vision()};
  Clock::time_point now_;
  std::int64_t frame_ = 0;
};

TEST_F(Capture, WaitsForAStillBoardInANewPose) {
  aim(Step::Camera, {at(0, 250)});
  EXPECT_EQ(see(at(1, 252)).hint, Hint::SamePose);
  EXPECT_EQ(see(at(0, 250, 20)).hint, Hint::HoldStill);
  EXPECT_EQ(see(at(0, 250, 20), kRoomLight, 100ms).hint, Hint::HoldStill);
  EXPECT_EQ(see(at(0, 250, 20)).hint, Hint::Ready);
  EXPECT_EQ(see(at(0.5, 250, 20)).hint, Hint::HoldStill);
}

TEST_F(Capture, SaysWhatIsWrong) {
  aim(Step::Camera, {at(-20, 250), at(0, 250)});
  EXPECT_EQ(see(at(20, 250)).hint, Hint::Tilt);
  EXPECT_EQ(see(at(0, 480, 20)).hint, Hint::Closer);
  EXPECT_EQ(see(at(55, 250, 10)).hint, Hint::CutOff);
  EXPECT_EQ(see(at(0, 250, 20), {.lasers = 0, .ambient_level = 4}).hint, Hint::TooDark);
  EXPECT_EQ(see(at(0, 250, 20), kRoomLight, 1s, 4).hint, Hint::Blurred);
  EXPECT_EQ(see(at(500, 250)).hint, Hint::NoBoard);
}

TEST_F(Capture, PairsAStripeInTheDarkWithTheLitBoardButLeavesTheChoiceToTheUser) {
  aim(Step::Laser);
  see(at(0, 250, 15));
  EXPECT_EQ(see(at(0, 250, 15)).hint, Hint::NoStripe);
  aim(Step::Laser);
  const Look dark = see(at(0, 250, 15), {.lasers = 1, .ambient_level = 0});
  EXPECT_NE(dark.hint, Hint::Ready);
  ASSERT_TRUE(dark.view);
  EXPECT_GT(dark.view->stripe_px.size(), 100U);
}

TEST(Session, KeepsItsStepsInOrderAndNoticesWhatIsStale) {
  EXPECT_FALSE(Session().go_to(Step::Laser));
  Session session(small_rig());
  session.set_board(kSmallBoard);
  EXPECT_EQ(session.obstacle(Step::Verify), std::nullopt);
  ASSERT_TRUE(session.go_to(Step::Camera));
  for (const Eigen::Isometry3d& pose : sim::calibration_poses(small_rig(), kSmallPrint, 6)) {
    session.add_view(exact_view(pose), {.serial = "A1"});
  }
  EXPECT_EQ(session.obstacle(Step::Save), Step::Camera);
  const std::vector<View>& views = session.views().observations.views;
  EXPECT_GT(Coverage(views).share(), Coverage(std::span(views).first(1)).share());

  const Result result = session.solve();
  ASSERT_EQ(result.failure, "");
  session.accept(result);
  EXPECT_EQ(session.state(Step::Laser), StepState::Stale);
  EXPECT_EQ(session.obstacle(Step::Verify), Step::Laser);
  EXPECT_EQ(Session::from_json(session.to_json()).to_json().dump(), session.to_json().dump());
  EXPECT_EQ(camera_mismatch(session.rig(), {.camera = Json::object({{"serial", "A1"}})}), "");
  EXPECT_CONTAINS(camera_mismatch(session.rig(), {.camera = Json::object({{"serial", "B2"}})}), "B2");
  EXPECT_CONTAINS(
      camera_mismatch(session.rig(), {.knows_region = true, .sensor_width = 800, .sensor_height = 600}),
      "800x600");

  session.set_views(session.views().observations, {});
  session.accept(session.solve());
  EXPECT_EQ(session.camera().serial, "A1") << "pictures from a folder name no other camera";

  session.set_board(Board::parse("chess:9x6:5.51"));
  EXPECT_EQ(session.state(Step::Camera), StepState::Collecting);
  EXPECT_EQ(session.views().observations.views.size(), 6U);
}

TEST(Session, DropsTheTableFrameWhenTheBoardNoLongerLiesFlat) {
  Session session(small_rig());
  session.set_board(kSmallBoard);
  ASSERT_TRUE(session.go_to(Step::Motion));
  for (int i = 0; i < 5; ++i)
    session.add_view(exact_view(sim::board_pose(kSmallPrint, {0, 4.0 * i, 250}, 20)), {});
  const auto has_table_at = [&](std::optional<double> height_mm) {
    session.set_motion_options({.type = MotionType::Linear, .origin_height_mm = height_mm});
    session.accept(session.solve());
    return session.rig().motion->origin_mm.has_value();
  };
  EXPECT_TRUE(has_table_at(std::nullopt)) << "the rig's own frame is kept";
  EXPECT_TRUE(has_table_at(2));
  EXPECT_FALSE(has_table_at(std::nullopt));
}

TEST(CameraMatch, AScanWarnsOfAnotherSerialNumber) {
  struct Camera final : SourceFilter {
    using SourceFilter::SourceFilter;
    [[nodiscard]] SourceInfo info() const override { return {.camera = Json::object({{"serial", "B2"}})}; }
  };
  ScanDevices request{.source = std::make_shared<Camera>(nullptr), .rig = small_rig()};
  EXPECT_EQ(prepare_scan(request, {}, make_cpu_backend()).warnings.size(), 0U);
  request.rig->camera_serial = "A1";
  EXPECT_CONTAINS(prepare_scan(request, {}, make_cpu_backend()).warnings.at(0), "made for the camera A1");
}

TEST(Session, OpensVersionOne) {
  Json json = Json::read(test::source_path("tests/fixtures/calibration-session-v1.json"));
  Session session = Session::from_json(json);
  EXPECT_EQ(session.step(), Step::Laser);
  EXPECT_EQ(session.board().spec(), "chess:3x3:10");
  EXPECT_EQ(session.camera().serial, "A1");
  EXPECT_EQ(session.rig().camera.fx, 500);
  EXPECT_EQ(session.motion_options().expected_step, 3.6);
  EXPECT_EQ(session.views().observations.views.at(0).stripe_px.size(), 2U);
  session.go_to(Step::Camera);
  EXPECT_EQ(session.views().report.value().views.at(0).rms_px, 0.1);
  EXPECT_EQ(session.views().rejected().at(0).reason, "too dark");
  EXPECT_CONTAINS(test::error_of([&] { Session::from_json(json.set("version", 99)); }), "99");
}

TEST(Verify, MeasuresAGaugeBlockAndStampsOnlyAPass) {
  Rig rig = small_rig();
  const auto cloud = std::make_shared<ScanCloud>();
  const auto source = sim::make_simulated_source(sim::gauge_block(10).add(sim::table()), rig,
                                                 {.frame_count = 64, .step = 0.5});
  scan_to_end({make_cpu_backend(), {{source, {.positioning = {.travel = 0.5}}}}, rig, cloud}, {}, {});
  const Verification right = verify_scan(*cloud, {Artefact::GaugeBlock, 10}, rig).verification;
  EXPECT_NEAR(right.measured_mm, 10, 0.02);
  rig.verification = right;
  EXPECT_EQ(to_json(rig)["verification"]["rig_hash"].text(), rig_hash(rig));
  EXPECT_EQ(Session(rig).state(Step::Verify), StepState::Done);

  rig.verification = verify_scan(*cloud, {Artefact::GaugeBlock, 10.5}, rig).verification;
  EXPECT_FALSE(to_json(rig).has("verification"));
  EXPECT_EQ(Session(rig).state(Step::Verify), StepState::Failed);
  rig.lasers[0].distance_mm += 0.01;
  EXPECT_EQ(Session(rig).state(Step::Verify), StepState::Waiting);
  EXPECT_CONTAINS(test::error_of([&] { verify_scan(*cloud, {}, rig); }), "no ball");
}

}  // namespace
}  // namespace sheetlight::calibration
