#include <opencv2/calib3d.hpp>

#include "acquisition/simulator/render/optics.hpp"
#include "core/geometry/evidence.hpp"
#include "tests/rigs/kinds/ball_pass.hpp"
#include "tests/rigs/kinds/rig_kinds.hpp"
#include "tests/rigs/scanning.hpp"

namespace sheetlight::test {
namespace {

using calibration::LensChoice;

Eigen::Vector2d pixel_by_opencv(const Camera& camera, const Eigen::Vector3d& point) {
  const cv::Matx33d matrix(camera.fx, 0, camera.cx, 0, camera.fy, camera.cy, 0, 0, 1);
  const std::vector<cv::Point3d> points{{point.x(), point.y(), point.z()}};
  std::vector<double> terms(camera.distortion.begin(), camera.distortion.end());
  std::vector<cv::Point2d> pixels;
  if (camera.lens == LensModel::Fisheye) {
    terms.resize(4);
    cv::fisheye::projectPoints(points, pixels, cv::Vec3d(), cv::Vec3d(), matrix, terms);
  } else {
    terms.insert(terms.end(), {0, 0, 0, 0, camera.tilt_rad[0], camera.tilt_rad[1]});
    cv::projectPoints(points, cv::Vec3d(), cv::Vec3d(), matrix, terms, pixels);
  }
  return {pixels[0].x, pixels[0].y};
}

TEST(Lenses, ProjectAsOpenCvDoesAndBack) {
  Camera fisheye = fisheye_rig().camera;
  fisheye.distortion = {-0.02, 0.004, -0.002, 0.0003};
  for (const auto& [camera, reach] : {std::pair(tilted_rig().camera, 0.3), {fisheye, 8.0}}) {
    for (const double share : {0.0, 1e-4, 0.05, 0.3, -0.6, 1.0}) {
      const Eigen::Vector3d ray(reach * share, -0.7 * reach * std::abs(share), 1);
      const Eigen::Vector2d pixel = pixel_by_opencv(camera, ray);
      EXPECT_LT((camera.project(200 * ray) - pixel).norm(), 1e-8);
      EXPECT_LT((sim::sensor_pixel(camera, ray.head<2>()) - pixel).norm(), 1e-8);
      EXPECT_LT((camera.unproject(pixel).value() - ray).norm(), 1e-8);
    }
  }
  EXPECT_FALSE(fisheye.unproject({fisheye.cx + 1.6 * fisheye.fx, fisheye.cy}));
}

TEST(Lenses, AreScannedAsTheyPicture) {
  for (const Rig& rig : {tilted_rig(), fisheye_rig(), curved_sheet_rig()})
    EXPECT_LT(std::abs(BallPass(rig, 32).error_mm(rig)), 0.025);
  EXPECT_GT(std::abs(BallPass(tilted_rig(), 32).error_mm(sim::accuracy_rig())), 0.1);
}

TEST(Lenses, AreChosenOnlyWhenTheyAreThereAndKeptInTheRig) {
  Rig tilted = sim::linear_rig({.focal_px = 1400, .distortion = {-0.2, 0.05}, .distance_mm = 140});
  const Rig wide = tilted;
  tilted.camera.lens = LensModel::Tilted;
  tilted.camera.tilt_rad = {0.3, -0.05};
  for (const Rig& truth : {wide, tilted, fisheye_rig()}) {
    Studio studio(truth, "chess:7x5:7");
    studio.noise_px = 0.03;
    const calibration::Result result = solve_camera(studio.observe(studio.poses(12)));
    ASSERT_TRUE(result.solved()) << result.failure;
    EXPECT_EQ(result.rig.camera.lens, truth.camera.lens);
    EXPECT_FALSE(result.report.board_bow_mm);
    EXPECT_NEAR(result.rig.camera.fx, truth.camera.fx, 4);
    EXPECT_NEAR(result.rig.camera.tilt_rad[0], truth.camera.tilt_rad[0], 0.01);
    const Json file = Json::parse(to_json(result.rig).pretty(), "rig");
    EXPECT_EQ(file["version"].integer(), truth.camera.lens == LensModel::Pinhole ? 1 : 2);
    const Rig rig = rig_from_json(file);
    EXPECT_EQ(rig.camera, result.rig.camera);
    EXPECT_NEAR(calibration::uncertainty_of(rig).value().rms_mm, result.report.uncertainty.value().rms_mm,
                1e-6);
  }
}

TEST(Lenses, CanBeStatedAndSolvingAllKeepsThem) {
  Studio studio(sim::accuracy_rig(), "chess:7x5:7");
  studio.noise_px = 0.03;
  const calibration::Observations views = studio.observe(studio.poses(6), 0);
  const calibration::Result camera = solve_camera(views, {}, LensChoice::Tilted);
  EXPECT_EQ(to_json(camera)["lens"].text(), "tilted");
  const Rig rig = rig_from_json(to_json(solve_laser(views, camera.rig).rig));
  EXPECT_EQ(rig.lasers.at(0).evidence->damage, "");
  EXPECT_EQ(calibration::solve_all(rig).rig.camera.lens, LensModel::Tilted);
}

TEST(Lenses, OpenFromAStoredRig) {
  const Rig rig = read_rig(source_path("tests/fixtures/rig-v2-tilted.json"));
  EXPECT_EQ(rig.camera.lens, LensModel::Tilted);
  EXPECT_EQ(rig.camera.tilt_rad[0], 0.25);
  EXPECT_EQ(rig.lasers.at(0).bow[0], 0.04);
  EXPECT_EQ(rig.robot.value().flange_from_camera.translation().z(), 90);
  const Camera fisheye = read_rig(source_path("tests/fixtures/rig-v2-fisheye.json")).camera;
  EXPECT_EQ(fisheye.lens, LensModel::Fisheye);
  EXPECT_EQ(fisheye.distortion[3], 0.0003);
}

TEST(BowedBoard, IsMeasuredAndBendsNeitherTheCameraNorTheSheet) {
  Studio studio(sim::accuracy_rig(), "chess:7x5:7");
  studio.noise_px = 0.03;
  studio.bow_mm = 0.3;
  const calibration::Observations views = studio.observe(studio.poses(10), 0);
  const calibration::Result camera = solve_camera(views);
  EXPECT_NEAR(camera.report.board_bow_mm.value(), 0.3, 0.01);
  EXPECT_NEAR(camera.rig.camera.fx, 2500, 5);
  const calibration::Result laser = solve_laser(views, {.camera = studio.truth.camera});
  EXPECT_NEAR(laser.report.board_bow_mm.value(), 0.3, 0.01);
  EXPECT_FALSE(laser.rig.lasers.at(0).curved());
  EXPECT_LT(
      (laser.rig.lasers[0].intersect({0, 0, 1}).value() - studio.truth.lasers[0].intersect({0, 0, 1}).value())
          .norm(),
      0.04);
}

}  // namespace
}  // namespace sheetlight::test
