#include "core/geometry/pose_reach.hpp"
#include "tests/rigs/scanning.hpp"

namespace sheetlight::test {
namespace {

TEST(Poses, EachMakersFormatGivesTheSamePose) {
  // A quarter turn about x and then one about z, which is a third of a turn about (1, 1, 1).
  Eigen::Matrix4d expected;
  expected << 0, 0, 1, 100, 1, 0, 0, 200, 0, 1, 0, 300, 0, 0, 0, 1;
  using Format = std::optional<PoseFormat>;
  for (const auto& [text, format] : {
           std::pair<const char*, Format>{"qw,qx,qy,qz,X,Y,Z\r\n.5,.5,.5,.5,100,200,300\r\n", {}},
           {"x;y;z;qx;qy;qz;qw\n100;200;300;0,5;0,5;0,5;0,5", {}},
           {"name,x,y,z,qx,qy,qz,qw\rhome,100,200,300,0.5,0.5,0.5,0.5\r", {}},
           {"100\t200\t300\t90\t0\t90", PoseFormat::XyzRpy},
           {"{X 100, Y 200, Z 300, A 90, B 0, C 90}", PoseFormat::Kuka},
           {"{E6POS: X 100, Y 200, Z 300, A 90, B 0, C 90, S 6, T 35, E1 0.0, E2 0.0}", PoseFormat::Kuka},
           {"[[100,200,300],[0.5,0.5,0.5,0.5]]", PoseFormat::Abb},
           {"[[100,200,300],[0.5,0.5,0.5,0.5],[-1,0,1,0],[9E+09,9E+09,9E+09,9E+09,9E+09,9E+09]];",
            PoseFormat::Abb},
           {"p[0.1, 0.2, 0.3, 1.2091996, 1.2091996, 1.2091996]", PoseFormat::Ur},
           {"# timestamp tx ty tz qx qy qz qw\n7.5 0.1 0.2 0.3 0.5 0.5 0.5 0.5", PoseFormat::Tum},
           {"0 0 1 100\n1 0 0 200\n0 1 0 300\n0 0 0 1\n", PoseFormat::Matrix},
       }) {
    EXPECT_LT((parse_poses(text, "poses", format).base_from_flange.at(0).matrix() - expected).norm(), 1e-6)
        << text;
  }
  const auto x_axis = [](const char* text, PoseFormat format) -> Eigen::Vector3d {
    return parse_poses(text, "poses", format).base_from_flange.at(0).linear().col(0);
  };
  EXPECT_NEAR(x_axis("0 0 0 0 0 90", PoseFormat::XyzRpy).y(), 1, 1e-9);
  EXPECT_NEAR(x_axis("0 0 0 90 0 0", PoseFormat::Kuka).y(), 1, 1e-9);
  EXPECT_NEAR(x_axis("0 0 0 1 0 0 0", PoseFormat::Abb).x(), 1, 1e-9);
  EXPECT_NEAR(x_axis("0 0 0 0 0 0 0 1", PoseFormat::Tum).x(), 1, 1e-9);
}

TEST(Poses, MistakesNameTheirLine) {
  const auto error_for = [](const char* text, std::optional<PoseFormat> format = PoseFormat::XyzRpy) {
    return error_of([&] { parse_poses(text, "poses", format); });
  };
  EXPECT_CONTAINS(error_for("1 2 3 4 5 6", {}), "does not say how");
  EXPECT_CONTAINS(error_for("1 2 3 4 5 6\n1 2 3 4 5"), "line 2");
  EXPECT_CONTAINS(error_for("1 2 3 4 5 nan"), "\"nan\"");
  EXPECT_CONTAINS(error_for("1 2 3 4 5 6 7", PoseFormat::Abb), "line 1");
  EXPECT_CONTAINS(error_for("time x y z w p r\n1 0 0 0 0 0 0\n1 0 0 0 0 0 0"), "line 3");
  EXPECT_CONTAINS(error_for("1,2,3,4,5,6\n#DIV/0!,2,3,4,5,6"), "line 2");
  EXPECT_CONTAINS(error_for("1,2,(3.5),4,5,6"), "in brackets");
  EXPECT_CONTAINS(error_for("\n"), "no poses");
}

TEST(Poses, AReachThatNoRobotHasIsDoubted) {
  const auto doubt = [](const char* text, PoseFormat format) {
    return doubt_pose_unit(parse_poses(text, "poses", format));
  };
  EXPECT_CONTAINS(doubt("900 -30 300 3.14 0 0", PoseFormat::Ur), "the format has metres");
  EXPECT_CONTAINS(doubt("0.9 -0.03 0.3 180 0 0", PoseFormat::Kuka), "seem to be in metres");
  EXPECT_EQ(doubt("0.9 -0.03 0.3 3.14 0 0", PoseFormat::Ur), "");
  EXPECT_EQ(doubt("0 0 0 0 0 0\n20 0 0 0 0 0", PoseFormat::Kuka), "");
}

class HandEye : public testing::Test {
 protected:
  void SetUp() override { studio_.noise_px = 0.03; }

  calibration::Result solve(const std::string& table, std::optional<PoseFormat> format = {}) {
    return calibrate_hand_eye({studio_.observe(views_), std::vector<Path>(views_.size())},
                              parse_poses(table, "poses", format), head_);
  }

  Studio studio_{sim::accuracy_rig(), "chess:9x6:5.5"};
  Poses views_ = studio_.poses(12);
  Poses flanges_ = flange_poses(views_);
  Rig head_{.camera = studio_.truth.camera, .lasers = studio_.truth.lasers};
};

TEST_F(HandEye, GivesARigThatScansABallAndARecordingThatKeepsThePoses) {
  const calibration::Result result = solve(pose_table(flanges_));
  ASSERT_TRUE(result.solved()) << result.failure;
  const Rig rig = rig_from_json(Json::parse(to_json(result.rig).pretty(), "rig"));
  EXPECT_EQ(to_json(rig)["version"].integer(), 2);
  EXPECT_EQ(rig_hash(rig), rig_hash(result.rig));
  EXPECT_LT(
      (rig.robot.value().flange_from_camera.translation() - true_flange_from_camera().translation()).norm(),
      0.2);

  const TemporaryFolder folder;
  Poses path;
  for (int i = 0; i < kBallFrames; ++i)
    path.push_back(studio_.truth.motion->cloud_from_camera(kBallStepMm * i) *
                   true_flange_from_camera().inverse());
  write_file(folder / "path.csv", pose_table(path));
  const Path pictures = ball_pictures(folder / "ball", studio_.truth);
  EXPECT_CONTAINS(error_of([&] { scan_files(pictures, rig); }), "rides on a robot");
  const PointCloud cloud =
      scan_files(pictures, rig, {.poses = folder / "path.csv", .record = folder / "ball.slrec"});
  const SphereFit ball = fit_sphere(cloud.points_mm);
  EXPECT_NEAR(ball.diameter_mm, 25.4, 0.015);
  EXPECT_LT((ball.centre_mm - Eigen::Vector3d(0, 0, 12.7)).norm(), 0.2);
  const ScanSettings recorded = ScanSettings::for_source(open_source(folder / "ball.slrec")->info());
  EXPECT_EQ(scan_files(folder / "ball.slrec", {}, recorded).points_mm, cloud.points_mm);
}

TEST_F(HandEye, IsRefinedWithTheCameraAndTheSheet) {
  head_ = solve_laser(studio_.observe(views_, 0), solve_camera(studio_.observe(views_)).rig).rig;
  const calibration::Result all =
      calibration::solve_all(rig_from_json(to_json(solve(pose_table(flanges_)).rig)));
  ASSERT_TRUE(all.solved()) << all.failure;
  EXPECT_TRUE(all.rig.stale_parts().empty() && all.report.uncertainty.value().unknown.empty());
  const double error_mm = (all.rig.robot->flange_from_camera * Eigen::Vector3d(0, 0, 250) -
                           true_flange_from_camera() * Eigen::Vector3d(0, 0, 250))
                              .norm();
  EXPECT_LT(error_mm, 1);
}

TEST_F(HandEye, NamesAWrongConventionUnitOrDirection) {
  Poses inverse;
  Poses metres = flanges_;
  std::string kuka;
  for (std::size_t i = 0; i < flanges_.size(); ++i) {
    inverse.push_back(flanges_[i].inverse());
    metres[i].translation() /= 1000;
    const Eigen::Vector3d abc = flanges_[i].linear().eulerAngles(2, 1, 0) * to_degrees(1);
    kuka += fmt::format("{} {} {} {} {} {}\n", flanges_[i](0, 3), flanges_[i](1, 3), flanges_[i](2, 3),
                        abc[0], abc[1], abc[2]);
  }
  EXPECT_CONTAINS(solve(pose_table(inverse)).failure, "base's pose from the flange");
  EXPECT_CONTAINS(solve(pose_table(metres)).failure, "in metres");
  EXPECT_CONTAINS(solve(kuka, PoseFormat::XyzRpy).failure, "kuka");
  EXPECT_TRUE(solve(kuka, PoseFormat::Kuka).solved());
  EXPECT_CONTAINS(solve("x,y,z,qw,qx,qy,qz" + pose_table(flanges_).substr(17)).failure,
                  "w stands at the other end");
  flanges_[4].translation().x() += 20;
  EXPECT_EQ(solve(pose_table(flanges_)).report.rejected.at(0).name, "view 4");
  std::ranges::reverse(flanges_);
  EXPECT_CONTAINS(solve(pose_table(flanges_)).failure, "each row belongs to its picture");
  flanges_.pop_back();
  EXPECT_CONTAINS(error_of([&] { solve(pose_table(flanges_)); }), "12 pictures but 11 poses");
}

TEST(RealRobot, ScansItsPlate) {
  SKIP_WITHOUT_DATA("robot");
  const ObservedPictures boards = observe_data("robot/board", "chess:7x6:30");
  const Rig head = solve_laser(observe_data("robot/laser", "chess:7x6:30", true).observations,
                               solve_camera(boards.observations).rig)
                       .rig;
  const calibration::Result result =
      calibrate_hand_eye(boards, read_poses(data_path("robot/board-poses.csv"), {}), head);
  ASSERT_TRUE(result.solved()) << result.failure;
  EXPECT_LT(result.report.rms_mm.value(), 1.60);
  EXPECT_LT(result.report.held_out_mm.value(), 1.60);
  // The stripe of the first frame lies on the bench beside the plate, 3 mm lower and at x = 862.
  const ScanSettings settings{.options = {.crop = {.box_mm = {{868, -1000, -1000, 2000, 1000, 1000}}}},
                              .poses = data_path("robot/scan-poses.txt"),
                              .pose_format = PoseFormat::XyzRpy};
  const PointCloud plate = scan_files(data_path("robot/scan"), result.rig, settings);
  EXPECT_GT(plate.size(), 5000U);
  EXPECT_LT(fit_plane(plate.points_mm).rms_mm, 0.50);
}

}  // namespace
}  // namespace sheetlight::test
