#include "calibration/exchange/export.hpp"
#include "calibration/exchange/import.hpp"
#include "core/geometry/evidence.hpp"
#include "jobs/calibrate/rig_files.hpp"
#include "tests/rigs/scanning.hpp"

namespace sheetlight::test {
namespace {

using calibration::Observations;

Studio computed_studio(const Rig& rig, std::string_view board = "chess:7x5:7") {
  Studio studio(rig, board);
  studio.noise_px = 0.05;
  return studio;
}

TEST(Mistakes, ABoardInMetres) {
  Studio studio = computed_studio(sim::accuracy_rig());
  Observations observations = studio.observe(studio.poses(10));
  EXPECT_EQ(all_warnings(solve_camera(observations)), "");
  observations.board = calibration::Board::parse("chess:7x5:0.007");
  EXPECT_CONTAINS(all_warnings(solve_camera(observations)), "not in metres");
  Observations stripes = studio.observe(studio.poses(6), 0);
  stripes.board = observations.board;
  EXPECT_CONTAINS(all_warnings(solve_laser(stripes, {.camera = studio.truth.camera})), "not in metres");
}

TEST(SolvingAll, SaysWhenItMovesPointsByMoreThanWasStated) {
  Studio studio = computed_studio(sim::accuracy_rig());
  Rig rig = studio.calibrate(10).rig;
  EXPECT_EQ(all_warnings(calibration::solve_all(rig)), "");
  rig.lasers[0].distance_mm += 1;
  const calibration::Result result = calibration::solve_all(rig);
  EXPECT_GT(result.report.moved_mm.value(), 1);
  EXPECT_CONTAINS(all_warnings(result), "stated before");
}

TEST(SolvingAll, LeavesAStatedDirectionFresh) {
  Studio studio = computed_studio(sim::accuracy_rig());
  const Rig rig = calibration::state_direction({}, studio.calibrate(10).rig).rig;
  const calibration::Result result = calibration::solve_all(rig);
  EXPECT_EQ(all_warnings(result), "");
  EXPECT_TRUE(result.rig.stale_parts().empty());
  EXPECT_EQ(result.rig.camera, rig.camera);
}

TEST(Mistakes, ATelecentricLens) {
  Studio studio =
      computed_studio(sim::linear_rig({.focal_px = 250'000, .distortion = {}, .distance_mm = 25'000}));
  Poses poses;
  for (int i = 0; i < 10; ++i)
    poses.push_back(sim::board_pose(studio.card, {25 * std::cos(i), 20 * std::sin(i), 25'000},
                                    30 * std::sin(2 * i), 30 * std::cos(2 * i), 0));
  EXPECT_CONTAINS(all_warnings(solve_camera(studio.observe(poses))), "telecentric");
}

TEST(Mistakes, AnImportedFocalLengthThatTheBoardsContradict) {
  Studio studio = computed_studio(sim::accuracy_rig());
  const Observations observations = studio.observe(studio.poses(8), 0);
  Rig rig{.camera = studio.truth.camera};
  EXPECT_EQ(all_warnings(solve_laser(observations, rig)).find("focal length"), std::string::npos);
  rig.camera.fx *= 1.1;
  rig.camera.fy *= 1.1;
  EXPECT_CONTAINS(all_warnings(solve_laser(observations, rig)), "but the rig has 2750");
}

TEST(Mistakes, AMirroredPictureAndAHardShadow) {
  Studio charuco(small_slide_rig(), "charuco:8x6:7:5.25");
  Image picture = charuco.photograph(sim::board_pose(charuco.card, {0, 0, 170}, 10, 5, 3));
  ASSERT_TRUE(detect_board(picture.view(), charuco.board).found());
  for (int y = 0; y < picture.height(); ++y) std::reverse(picture.row(y), picture.row(y) + picture.width());
  EXPECT_CONTAINS(detect_board(picture.view(), charuco.board).reason, "mirrored");

  Studio chess(small_slide_rig(), "chess:9x6:5.5");
  picture = chess.photograph(sim::board_pose(chess.card, {0, 0, 250}, 10, 5, 3));
  for (int y = 0; y < picture.height(); ++y) {
    for (int x = 440 - y / 3; x < picture.width(); ++x) picture.row(y)[x] /= 5;
  }
  EXPECT_CONTAINS(detect_board(picture.view(), chess.board).reason, "shadow");
}

TEST(Mistakes, ASymmetricBoardAtLargeStepsIsNone) {
  Studio studio = computed_studio(sim::turntable_rig(), "chess:7x7:4");
  Poses poses;
  for (int i = 0; i < 6; ++i) {
    // Flat on the table, and numbered from whichever corner is nearest the picture's top left.
    poses.push_back(sim::camera_from_scene(studio.truth, 60 * i) * Eigen::Translation3d(25, 0, 0) *
                    Eigen::AngleAxisd(to_radians(-90 * std::round(60 * i / 90.0)), Eigen::Vector3d::UnitZ()) *
                    Eigen::AngleAxisd(std::numbers::pi, Eigen::Vector3d::UnitX()) *
                    Eigen::Translation3d(-studio.card.centre_mm()));
  }
  const calibration::Result result = solve_motion(studio.observe(poses), studio.truth, {});
  EXPECT_NEAR(result.report.step.value(), 60, 0.05);
  EXPECT_LT((*result.rig.motion->origin_mm - *studio.truth.motion->origin_mm).norm(), 0.3);
}

TEST(Mistakes, AnEmptyLaserEntryAndATiltedSensorsCentreAreNone) {
  const TemporaryFolder folder;
  Rig rig{.camera = small_slide_rig().camera};
  to_json(rig).set("lasers", Json::array({Json::object({{"note", "left"}})})).write(folder / "rig.json");
  EXPECT_EQ(read_rig_for_laser(folder / "rig.json", 0).lasers.at(0).extra["note"].text(), "left");
  EXPECT_THROW(read_rig_for_laser(folder / "rig.json", 1), InputError);
  rig.camera.cy = -118;
  EXPECT_EQ(
      calibration::import_rig_text(export_camera(rig.camera, calibration::CameraFormat::OpenCvYaml), "c")
          .rig.camera,
      rig.camera);
}

/// How far a point is from a cone of light that bows by 0.4 mm at 30 mm to either side, which is not Laser's
/// own formula.
double off_bowed_sheet_mm(const Laser& sheet, const Eigen::Vector3d& point) {
  const double from_laser_mm = sheet.normal.cross(point).norm();
  return sheet.normal.dot(point) - sheet.distance_mm -
         0.4 * std::pow(point.x() / 30, 2) * 216 / from_laser_mm;
}

TEST(CurvedSheet, IsChosenOnlyWhenItIsThereAndAFlatOneOwnsUp) {
  Studio studio = computed_studio(sim::accuracy_rig());
  studio.noise_px = 0.025;
  const Poses poses = studio.poses(10);
  const Rig camera = solve_camera(studio.observe(studio.poses(15))).rig;
  Observations observations = studio.observe(poses, 0);
  const calibration::Result flat_truth = solve_laser(observations, camera);
  EXPECT_EQ(to_json(flat_truth.rig)["version"].integer(), 1);

  const Laser& truth = studio.truth.lasers[0];
  for (std::size_t i = 0; i < poses.size(); ++i) {
    const Eigen::Vector3d normal = poses[i].linear().col(2);
    const Eigen::Vector3d across = truth.normal - truth.normal.dot(normal) * normal;
    for (Eigen::Vector2d& pixel : observations.views[i].stripe_px) {
      const Eigen::Vector3d ray = studio.truth.camera.unproject(pixel).value();
      const Eigen::Vector3d point = ray * normal.dot(poses[i].translation()) / normal.dot(ray);
      const double bow_mm = truth.normal.dot(point) - truth.distance_mm - off_bowed_sheet_mm(truth, point);
      pixel = studio.truth.camera.project(point + across * bow_mm / across.squaredNorm());
    }
  }
  const calibration::Result curved = solve_laser(observations, camera);
  const calibration::Result flat =
      solve_laser(observations, camera, {.sheet = calibration::SheetModel::Flat});
  ASSERT_TRUE(curved.rig.lasers.at(0).curved());
  EXPECT_LT(curved.report.held_out_mm.value(), flat.report.held_out_mm.value() / 3);
  EXPECT_GT(flat.rig.lasers.at(0).evidence->unexplained_mm.value(), 0.8 * flat.report.depth_rms_mm.value());
  const Rig rig = calibration::solve_all(rig_from_json(to_json(curved.rig))).rig;
  EXPECT_TRUE(rig.lasers.at(0).curved());
  for (const double x : {-0.12, 0.0, 0.12})
    EXPECT_NEAR(
        off_bowed_sheet_mm(
            truth, solve_laser(observations, studio.truth).rig.lasers[0].intersect({x, 0, 1}).value()),
        0, 0.02);
}

TEST(CurvedSheet, IsScannedAsTheRigSays) {
  const TemporaryFolder folder;
  Rig rig = small_slide_rig();
  write_png(folder / "block.png", block_picture(rig, 10).view());
  rig.motion.reset();
  rig.lasers[0].bow = {0.05, -0.02, 0.03};
  const PointCloud cloud = scan_files(folder / "block.png", rig);
  ASSERT_GT(cloud.size(), 500U);
  for (std::size_t i = 0; i < cloud.size(); i += 50)
    EXPECT_LT((rig.lasers[0].intersect(cloud.place_mm(i)).value() - cloud.place_mm(i)).norm(), 1e-3);
}

}  // namespace
}  // namespace sheetlight::test
