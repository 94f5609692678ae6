#include "tests/calibration/studio/props.hpp"

#include <fmt/core.h>
#include <opencv2/aruco.hpp>

#include "acquisition/simulator/demo.hpp"

namespace sheetlight::test {

Rig small_slide_rig() { return sim::linear_rig({.width = 640, .height = 512, .focal_px = 1250}); }

Rig small_marker_rig() {
  Rig rig = sim::turntable_rig();
  rig.camera = {640, 512, 1000, 1000, 322, 254, rig.camera.distortion};
  return rig;
}

Image block_picture(const Rig& rig, double height_mm, std::uint64_t seed) {
  const sim::Scene scene =
      sim::Scene().add(sim::Solid{.shape = sim::Box{{-5, -60, 0}, {25, 60, height_mm}}}).add(sim::table());
  return sim::Renderer(rig, {.seed = seed}).render(scene);
}

double table_scale(const Rig& rig) {
  const Laser& sheet = rig.lasers[0];
  const Motion& slide = *rig.motion;
  const double travel_mm =
      (sheet.distance_mm - sheet.normal.dot(*slide.origin_mm)) / sheet.normal.dot(slide.direction);
  return (*slide.origin_mm + travel_mm * slide.direction).z() / rig.camera.fx;
}

Image marker_picture(const Rig& rig, double angle_deg, std::uint64_t seed, double side_mm) {
  constexpr int kSidePx = 120;
  sim::Scene scene;
  for (int id = 0; id < 3; ++id) {
    Image print(kSidePx, kSidePx, PixelFormat::Mono8);
    cv::Mat1b pixels(kSidePx, kSidePx, print.data());
    cv::aruco::drawMarker(cv::aruco::getPredefinedDictionary(cv::aruco::DICT_4X4_50), id, kSidePx, pixels);
    const sim::Board card = sim::bitmap_board(print.view(), side_mm / kSidePx, 4);
    // A board is printed toward its -z, and lies here at any angle.
    scene.add(sim::Scene()
                  .add(card.solid)
                  .placed(Eigen::AngleAxisd(2.0 * id, Eigen::Vector3d::UnitZ()) *
                          Eigen::Translation3d(side_mm + 16 + 3 * id, 0, 0) *
                          Eigen::AngleAxisd(0.7 * id, Eigen::Vector3d::UnitZ()) *
                          Eigen::AngleAxisd(std::numbers::pi, Eigen::Vector3d::UnitX()) *
                          Eigen::Translation3d(-card.centre_mm())));
  }
  return sim::Renderer(rig, {.seed = seed})
      .render(scene, {.position = angle_deg, .lasers = 0, .ambient_level = 200});
}

Eigen::Isometry3d true_flange_from_camera() {
  return Eigen::Translation3d(40, -25, 90) *
         Eigen::AngleAxisd(2.2, Eigen::Vector3d(0.2, -0.1, 1).normalized());
}

Poses flange_poses(const Poses& camera_from_board) {
  const Eigen::Isometry3d base_from_board =
      Eigen::Translation3d(600, 100, -50) * Eigen::AngleAxisd(2.5, Eigen::Vector3d(1, 0.4, 0).normalized());
  Poses poses;
  for (const Eigen::Isometry3d& pose : camera_from_board)
    poses.push_back(base_from_board * (true_flange_from_camera() * pose).inverse());
  return poses;
}

BallPoses ball_poses(const Rig& rig, int count, std::uint64_t seed) {
  std::mt19937_64 random(seed);
  const auto within = [&](double most) { return std::uniform_real_distribution(-most, most)(random); };
  const Laser& sheet = rig.lasers[0];
  BallPoses poses;
  Poses camera_from_ball;
  for (int i = 0; i < count; ++i) {
    const Eigen::Vector3d ray{within(0.16), within(0.08), 1};
    const Eigen::Vector3d turn{within(0.6), within(0.6), within(1)};
    poses.centres_mm.emplace_back(sheet.intersect(ray).value() + within(8) * sheet.normal);
    camera_from_ball.push_back(Eigen::Translation3d(poses.centres_mm.back()) *
                               Eigen::AngleAxisd(turn.norm(), turn.normalized()));
  }
  poses.flanges = flange_poses(camera_from_ball);
  return poses;
}

Image ball_picture(const Rig& rig, const Eigen::Vector3d& centre_mm, std::uint64_t seed) {
  const Eigen::Vector3d place_mm = sim::camera_from_scene(rig).inverse() * centre_mm;
  const Eigen::Vector3d under_mm = place_mm - Eigen::Vector3d(0, 0, kBallMm / 2);
  const sim::Scene scene = sim::Scene()
                               .add(sim::Solid{.shape = sim::Ball{place_mm, kBallMm}})
                               .add(sim::Solid{.shape = sim::Box{under_mm - Eigen::Vector3d(60, 60, 5),
                                                                 under_mm + Eigen::Vector3d(60, 60, 0)}});
  return sim::Renderer(rig, {.seed = seed}).render(scene);
}

std::string pose_table(const Poses& poses) {
  std::string text = "x,y,z,qx,qy,qz,qw\n";
  for (const Eigen::Isometry3d& pose : poses) {
    const Eigen::Quaterniond turn(pose.linear());
    text += fmt::format("{},{},{},{},{},{},{}\n", pose(0, 3), pose(1, 3), pose(2, 3), turn.x(), turn.y(),
                        turn.z(), turn.w());
  }
  return text;
}

}  // namespace sheetlight::test
