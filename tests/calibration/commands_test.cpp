#include "acquisition/simulator/rigs.hpp"
#include "core/geometry/rig_file.hpp"
#include "core/pictures/pictures.hpp"
#include "tests/calibration/studio/studio.hpp"
#include "tests/support/program.hpp"

namespace sheetlight {
namespace {

using CommandLine = std::vector<std::string>;

class CalibrateCommand : public testing::Test {
 protected:
  test::ProgramRun run(CommandLine words) const {
    words.insert(words.begin(), "calibrate");
    words.insert(words.end(), {"-o", rig_, "--json"});
    return test::run_sheetlight(words);
  }

  /// Calibrates the camera and then the laser of a real set.
  Json calibrate_set(const std::string& set, const std::string& board) const {
    const std::string boards = test::data_path(set) / "board";
    EXPECT_EQ(run({"camera", boards, "--board", board}).status, 0);
    return run({"laser", test::data_path(set) / "laser", "--boards", boards, "--board", board, "--rig", rig_})
        .json();
  }

  [[nodiscard]] double degrees_off(const Eigen::Vector3d& normal) const {
    return to_degrees(std::acos(read_rig(rig_).lasers.at(0).normal.dot(normal.normalized())));
  }

  test::TemporaryFolder folder_;
  std::string rig_ = folder_ / "my rig.json";
};

TEST_F(CalibrateCommand, CalibratesASimulatedRigAndKeepsItOnFailure) {
  const std::string board = "chess:9x6:5.5";
  test::Studio studio(sim::linear_rig({.width = 640, .height = 512, .focal_px = 1250}), board);
  studio.ambient_level = studio.stripe_ambient_level = 80;
  const auto shoot = [&](const std::string& name, const test::Poses& poses, std::optional<int> laser) {
    std::filesystem::create_directory(folder_ / name);
    for (std::size_t i = 0; i < poses.size(); ++i) {
      write_png(folder_ / name / (std::to_string(i + 8) + ".png"), studio.photograph(poses[i], laser).view());
    }
    return (folder_ / name).string();
  };
  const std::string boards = shoot("boards", studio.poses(6), {});
  const std::string stripes = shoot("stripes", studio.poses(4), 0);
  const std::string stops = shoot("stops", studio.ride(5, 6), {});
  write_file(folder_ / "boards/broken.png", "not a picture");

  const Json camera = run({"camera", boards, "--board", board}).json();
  EXPECT_EQ(camera["views_used"].integer(), 6);
  EXPECT_CONTAINS(camera["views_rejected"].at(0)["file"].text(), "broken.png");
  EXPECT_CONTAINS(camera["warnings"].at(0).text(), "only 6 views");
  const Json laser = run({"laser", stripes, "--board", board, "--rig", rig_}).json();
  EXPECT_LT(laser["rms_mm"].number(), 0.05);
  EXPECT_GT(laser["uncertainty_mm"].number(), 0);
  EXPECT_NEAR(run({"linear", stops, "--board", board, "--rig", rig_}).json()["step_mm"].number(), 6, 0.02);
  EXPECT_NEAR(run({"all", "--rig", rig_}).json()["step_mm"].number(), 6, 0.02);
  EXPECT_LT(degrees_off(studio.truth.lasers[0].normal), 0.2);

  const std::string before = read_text_file(rig_);
  const auto expect_refusal = [&](const CommandLine& words, int status, const std::string& cause) {
    const test::ProgramRun refused = run(words);
    EXPECT_EQ(refused.status, status) << refused.err;
    EXPECT_CONTAINS(refused.err, cause);
    EXPECT_EQ(std::ranges::count(refused.err, '\n'), 1) << refused.err;
    EXPECT_EQ(read_text_file(rig_), before);
  };
  expect_refusal({"camera", stops, "--board", "chess:10x7:5.5"}, 1, "9x6");
  expect_refusal({"camera", stops, "--board", "chess:9x6"}, 2, "--board");
  expect_refusal({"laser", stripes + "/8.png", "--board", board, "--rig", rig_}, 1, "two or more poses");
  expect_refusal({"laser", stripes, "--boards", stops, "--board", board, "--rig", rig_}, 1,
                 "4 stripe pictures but 5");
  expect_refusal({"laser", stripes, "--laser", "2", "--board", board, "--rig", rig_}, 2, "--laser");
}

TEST_F(CalibrateCommand, RealChessboard) {
  SKIP_WITHOUT_DATA("chessboard");
  const Json report = run({"camera", test::data_path("chessboard"), "--board", "chess:9x6:25"}).json();
  EXPECT_EQ(report["views_used"].integer(), 13);
  EXPECT_LT(report["rms_px"].number(), 0.40);
  EXPECT_NEAR(read_rig(rig_).camera.fx, 535.92, 5);
}

TEST_F(CalibrateCommand, RealDarkBoard) {
  SKIP_WITHOUT_DATA("dark-board");
  const Json report = calibrate_set("dark-board", "chess:19x15:5");
  EXPECT_EQ(report["views_used"].integer(), 8);
  EXPECT_LT(report["rms_mm"].number(), 0.074);
  EXPECT_LT(degrees_off({-0.0214, 0.9035, 0.4281}), 1.2);
  // With the laser off, a diagonal of white squares must not pass for a stripe.
  const auto off =
      run({"laser", test::data_path("dark-board/board"), "--board", "chess:19x15:5", "--rig", rig_});
  EXPECT_EQ(off.status, 1);
  EXPECT_CONTAINS(off.err, "switch the laser on");
}

TEST_F(CalibrateCommand, RealCircleBoard) {
  SKIP_WITHOUT_DATA("circle-board");
  const Json report = calibrate_set("circle-board", "circles:7x7:37.5");
  EXPECT_EQ(report["views_used"].integer(), 12);
  EXPECT_LT(report["rms_mm"].number(), 0.063);
  EXPECT_LT(report["held_out_mm"].number(), 0.056);
  EXPECT_EQ(report["lens"].text(), "pinhole");
  EXPECT_LT(degrees_off({-0.0202, -0.9878, 0.1544}), 1.2);
  // With the laser off, a gleam on the floor beside the board must not pass for a stripe.
  EXPECT_EQ(
      run({"laser", test::data_path("circle-board/board"), "--board", "circles:7x7:37.5", "--rig", rig_})
          .status,
      1);
}

TEST_F(CalibrateCommand, RealTurntableBoard) {
  SKIP_WITHOUT_DATA("turntable-board");
  const Path set = test::data_path("turntable-board");
  const Rig published = read_rig(set / "published-rig.json");
  const Json laser = run({"laser", set / "laser0", "--boards", set / "board", "--board", "chess:10x8:7",
                          "--rig", set / "published-rig.json"})
                         .json();
  EXPECT_LT(laser["rms_mm"].number(), 0.068);
  EXPECT_LT(laser["held_out_mm"].number(), 0.062);
  EXPECT_LT(degrees_off(published.lasers[0].normal), 1.2);
  const Json second = run({"laser", set / "laser1", "--laser", "1", "--boards", set / "board", "--board",
                           "chess:10x8:7", "--rig", rig_})
                          .json();
  EXPECT_LT(second["held_out_mm"].number(), 0.062);
  const Json table = run({"turntable", set / "board", "--board", "chess:10x8:7", "--rig", rig_}).json();
  EXPECT_NEAR(std::abs(table["step_deg"].number()), 3.6, 0.03);
  EXPECT_GT(read_rig(rig_).motion->direction.dot(published.motion->direction), std::cos(to_radians(1.2)));
}

}  // namespace
}  // namespace sheetlight
