#include "tests/rigs/kinds/rig_kinds.hpp"

#include "acquisition/simulator/demo.hpp"
#include "jobs/calibrate/from_pictures.hpp"
#include "tests/calibration/studio/props.hpp"

namespace sheetlight::test {
namespace {

constexpr std::string_view kKindBoard = "chess:9x6:5.5";

KindTrial trial_of(Studio& studio, const calibration::Result& result) {
  const Rig rig = require_solved(result).rig;
  const Rig truth = studio.truth;
  if (rig.robot) studio.truth.robot = {true_flange_from_camera()};
  return {truth, rig, result.report.uncertainty.value().rms_mm, std::sqrt(studio.true_error_mm2(rig))};
}

template <Rig (*kTruth)()>
KindTrial from_board(std::uint64_t seed) {
  Studio studio(kTruth(), kKindBoard, seed);
  return trial_of(studio, calibration::solve_all(studio.calibrate().rig));
}

/// The simulator draws only flat boards, so this one's points are computed.
KindTrial from_bowed_board(std::uint64_t seed) {
  Studio studio(sim::accuracy_rig(), kKindBoard, seed);
  studio.noise_px = 0.01;
  studio.bow_mm = 0.2;
  return trial_of(studio, calibration::solve_all(studio.calibrate().rig));
}

/// The camera and the laser from one set of poses, whose boards alone it gives as `boards`.
Rig head_of(Studio& studio, calibration::Observations& boards) {
  const calibration::Observations stripes = studio.observe(studio.poses(12), 0);
  boards = stripes;
  for (calibration::View& view : boards.views) view.stripe_px.clear();
  return require_solved(solve_laser(stripes, require_solved(solve_camera(boards)).rig)).rig;
}

KindTrial robot_from_board(std::uint64_t seed) {
  Studio studio(sim::accuracy_rig(), kKindBoard, seed);
  calibration::Observations boards;
  const Rig head = head_of(studio, boards);
  const Poses flanges = flange_poses(studio.poses(12));
  for (calibration::View& view : boards.views) view.flange_pose = flanges.at(view.index).matrix();
  return trial_of(studio, solve_hand_eye(boards, head));
}

KindTrial robot_from_ball(std::uint64_t seed) {
  Studio studio(sim::accuracy_rig(), kKindBoard, seed);
  calibration::Observations boards;
  const Rig head = head_of(studio, boards);
  const BallPoses poses = ball_poses(studio.truth, 20, seed);
  std::vector<calibration::BallView> views;
  for (const Eigen::Vector3d& centre_mm : poses.centres_mm) {
    const Image picture = ball_picture(studio.truth, centre_mm, 100 * seed + views.size());
    views.push_back({"ball", picture.width(), picture.height(), stripe_pixels(picture)});
  }
  return trial_of(studio, solve_ball_hand_eye(views, {poses.flanges}, kBallMm, head));
}

/// Markers of 30 mm, as on the real table. Their size alone gives the axis's distance: 18 mm ones in 24
/// pictures leave it 10 um off.
KindTrial table_from_markers(std::uint64_t seed) {
  constexpr double kSideMm = 30;
  constexpr int kStops = 36;
  Rig truth = sim::turntable_rig();
  truth.lasers.resize(1);
  Studio studio(truth, kKindBoard, seed);
  calibration::Observations boards;
  const Rig head = head_of(studio, boards);
  calibration::MarkerFinder finder;
  std::vector<calibration::MarkerView> views;
  for (int i = 0; i < kStops; ++i) {
    const Image picture = marker_picture(truth, 360.0 / kStops * i + static_cast<double>(seed),
                                         100 * seed + views.size(), kSideMm);
    views.push_back({"markers", picture.width(), picture.height(), finder.find(picture.view())});
  }
  return trial_of(studio, solve_markers(views, kSideMm, head));
}

KindTrial slide_from_blocks(std::uint64_t seed) {
  const Rig truth = sim::accuracy_rig();
  std::vector<calibration::BlockView> views;
  for (const double height_mm : {5, 10, 20, 30}) {
    const Image picture = block_picture(truth, height_mm, 100 * seed + views.size());
    views.push_back({"block", height_mm, picture.width(), picture.height(), stripe_pixels(picture)});
  }
  const calibration::Result result =
      require_solved(solve_heights(views, {.camera = truth.camera}, table_scale(truth)));
  // Blocks give no origin along the stripe, so places count from the one under the camera.
  const auto measured_mm = [&](const Eigen::Vector3d& place_mm) -> Eigen::Vector3d {
    const Eigen::Vector3d seen = sim::camera_from_scene(truth, 16) * place_mm;
    return result.rig.motion->table_from_camera() * result.rig.lasers[0].intersect(seen).value();
  };
  const double middle_mm = measured_mm({0, 0, 0}).x();
  double squares = 0;
  for (const double x_mm : {-40, 0, 40}) {
    for (const double z_mm : {0, 15, 30}) {
      const Eigen::Vector3d place_mm = measured_mm({x_mm, 0, z_mm});
      squares += std::pow(place_mm.x() - middle_mm - x_mm, 2) + std::pow(place_mm.z() - z_mm, 2);
    }
  }
  return {truth, result.rig, result.report.uncertainty.value().rms_mm, std::sqrt(squares / 9)};
}

}  // namespace

Rig tilted_rig() {
  Rig rig = sim::accuracy_rig();
  rig.camera.lens = LensModel::Tilted;
  rig.camera.tilt_rad = {to_radians(15), to_radians(-2)};
  return rig;
}

Rig fisheye_rig() {
  Rig rig = sim::linear_rig({.focal_px = 700, .distortion = {-0.02, 0.004}, .distance_mm = 70});
  rig.camera.lens = LensModel::Fisheye;
  return rig;
}

Rig curved_sheet_rig() {
  Rig rig = sim::accuracy_rig();
  rig.lasers[0].bow = {0.04, 0, 0};  // 0.4 mm at 50 mm to either side
  return rig;
}

const std::vector<RigKind>& rig_kinds() {
  static const std::vector<RigKind> kinds{{"tilted sensor", from_board<tilted_rig>},
                                          {"fisheye", from_board<fisheye_rig>},
                                          {"curved sheet", from_board<curved_sheet_rig>},
                                          {"bowed board", from_bowed_board},
                                          {"robot, from a board", robot_from_board},
                                          {"robot, from a ball", robot_from_ball},
                                          {"markers", table_from_markers},
                                          {"blocks", slide_from_blocks}};
  return kinds;
}

}  // namespace sheetlight::test
