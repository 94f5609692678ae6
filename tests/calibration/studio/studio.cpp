#include "tests/calibration/studio/studio.hpp"

#include <array>

#include <fmt/core.h>

#include "acquisition/simulator/demo.hpp"
#include "calibration/boards/board_stripe.hpp"
#include "calibration/boards/pattern.hpp"
#include "calibration/solve/working_volume.hpp"
#include "core/measure/shapes.hpp"
#include "core/scan/scanner.hpp"

namespace sheetlight::test {
namespace {

using calibration::BoardKind;

sim::Board card_of(const calibration::Board& board, double margin_mm) {
  constexpr double kPxPerMm = 25;
  if (board.kind == BoardKind::Charuco) {
    return sim::bitmap_board(draw_pattern(pattern_of(board), kPxPerMm, 0).view(), 1 / kPxPerMm, margin_mm);
  }
  const auto make = board.kind == BoardKind::Chess     ? sim::chess_board
                    : board.kind == BoardKind::Circles ? sim::circle_board
                                                       : sim::asymmetric_circle_board;
  return make(board.columns, board.rows, board.pitch_x_mm, margin_mm);
}

calibration::Result solved_or_thrown(calibration::Result result) {
  if (!result.solved()) throw InputError(result.failure);
  return result;
}

}  // namespace

Studio::Studio(Rig rig, std::string_view spec, std::uint64_t seed, double margin_mm)
    : truth(std::move(rig)),
      board(calibration::Board::parse(spec)),
      card(card_of(board, margin_mm)),
      render{.seed = seed},
      seed_(seed),
      random_(seed) {
  if (board.kind == BoardKind::Charuco) first_point_mm_ = {board.pitch_x_mm, board.pitch_y_mm};
}

Poses Studio::poses(int count, int laser) const {
  return sim::calibration_poses(truth, card, count, seed_, laser);
}

Poses Studio::ride(int count, double step, double from_axis_mm) const {
  const Motion& motion = *truth.motion;
  const Eigen::Vector3d centre =
      motion.type == MotionType::Linear
          ? *truth.lasers[0].intersect(Eigen::Vector3d::UnitZ())
          : *motion.origin_mm + 25 * motion.direction +
                from_axis_mm * motion.direction.cross(Eigen::Vector3d::UnitX()).normalized();
  const Eigen::Isometry3d scene_from_board =
      sim::camera_from_scene(truth).inverse() * sim::board_pose(card, centre, 15, 5, 3);
  Poses poses;
  for (int i = 0; i < count; ++i) {
    poses.push_back(sim::camera_from_scene(truth, step * (i - (count - 1) / 2.0)) * scene_from_board);
  }
  return poses;
}

Image Studio::photograph(const Eigen::Isometry3d& pose, std::optional<int> laser) {
  sim::Scene scene = sim::Scene().add(card.solid).placed(pose);
  if (wall_mm) scene.add(sim::Solid{.shape = sim::Box{{-500, -500, *wall_mm}, {500, 500, *wall_mm + 1}}});
  return sim::Renderer(truth, render)
      .render(scene.placed(sim::camera_from_scene(truth).inverse()),
              {.frame = frame_++,
               .lasers = laser ? 1U << *laser : 0,
               .ambient_level = laser ? stripe_ambient_level : ambient_level});
}

Eigen::Vector2d Studio::true_pixel(const Eigen::Isometry3d& pose, int id) const {
  const Eigen::Vector2d point = first_point_mm_ + board.point_mm(id);
  return truth.camera.project(pose * Eigen::Vector3d(point.x(), point.y(), rise_mm(point.x())));
}

double Studio::rise_mm(double x_mm) const {
  return bow_mm * std::pow(2 * (x_mm - first_point_mm_.x()) / board.extent_mm().x() - 1, 2);
}

calibration::View Studio::compute(const Eigen::Isometry3d& pose, std::optional<int> laser) {
  std::normal_distribution<double> normal(0, *noise_px);
  const auto noise = [&] { return Eigen::Vector2d{normal(random_), normal(random_)}; };
  calibration::View view{.board = {.width = truth.camera.width, .height = truth.camera.height}};
  for (int id = 0; id < board.point_count(); ++id) {
    view.board.ids.push_back(id);
    view.board.pixels.emplace_back(true_pixel(pose, id) + noise());
  }
  if (!laser) return view;
  const Laser& sheet = truth.lasers[*laser];
  const Eigen::Vector3d along = sheet.normal.cross(pose.linear().col(2)).normalized();
  const Eigen::Vector3d across = along.cross(pose.linear().col(2));
  const Eigen::Vector3d centre = pose * card.centre_mm();
  const Eigen::Vector3d middle =
      centre + across * (sheet.distance_mm - sheet.normal.dot(centre)) / sheet.normal.dot(across);
  for (int i = -30; i <= 30; ++i) {
    const Eigen::Vector3d flat = middle + along * board.extent_mm().x() * i / 60;
    // Within the sheet, and square to the stripe.
    const Eigen::Vector3d up =
        sheet.normal.cross(along) / sheet.normal.cross(along).dot(pose.linear().col(2));
    const Eigen::Vector3d point = flat + up * rise_mm((pose.inverse() * flat).x());
    view.stripe_px.emplace_back(truth.camera.project(point) + 3 * noise());
  }
  return view;
}

calibration::Observations Studio::observe(const Poses& poses, std::optional<int> laser) {
  calibration::Observations observations{.board = board};
  for (int i = 0; i < std::ssize(poses); ++i) {
    calibration::View view;
    std::string reason;
    if (noise_px) {
      view = compute(poses[i], laser);
    } else {
      const Image picture = photograph(poses[i], twins ? std::nullopt : laser);
      const ImageView lit = picture.view();
      const calibration::Detection detection = detect_board(lit, board);
      view.board = detection.view;
      reason = detection.reason;
      if (laser && detection.found()) {
        const calibration::BoardStripe stripe =
            twins ? find_board_stripe(photograph(poses[i], laser).view(), &lit, board, detection)
                  : find_board_stripe(lit, nullptr, board, detection);
        view = {.board = stripe.view, .stripe_px = stripe.pixels, .stripe_look = stripe.look};
        reason = stripe.reason;
      }
    }
    view.name = fmt::format("view {}", i);
    view.index = i;
    if (reason.empty()) {
      observations.views.push_back(std::move(view));
    } else {
      observations.rejected.push_back({view.name, reason});
    }
  }
  return observations;
}

calibration::Result Studio::calibrate(int count) {
  // As people do, the camera is calibrated from the first laser's own board pictures.
  const calibration::Observations first = observe(poses(count), 0);
  calibration::Observations boards = first;
  for (calibration::View& view : boards.views) view.stripe_px.clear();
  Rig rig = solved_or_thrown(solve_camera(boards)).rig;
  for (int laser = 0; laser < std::ssize(truth.lasers); ++laser) {
    rig =
        solved_or_thrown(solve_laser(laser == 0 ? first : observe(poses(count, laser), laser), rig, {laser}))
            .rig;
  }
  const MotionType type = truth.motion->type;
  return solved_or_thrown(
      solve_motion(observe(ride(5, type == MotionType::Linear ? 8 : 15)), rig, {.type = type}));
}

double Studio::true_error_mm2(const Rig& rig) const {
  const std::vector<calibration::Probe> probes = calibration::working_volume(rig);
  Rig real = truth;
  if (!rig.motion) real.motion.reset();
  double sum = 0;
  for (const calibration::Probe& probe : probes)
    sum += (measure(rig, probe) - measure(real, probe)).squaredNorm();
  return sum / static_cast<double>(probes.size());
}

BallErrors scan_balls(const Rig& rig) {
  const sim::Simulation simulation = sim::accuracy_simulation();
  const ScanOptions options{
      .positioning = {.travel = *simulation.rig.motion->step, .overrides_source = true}};
  const auto cloud = std::make_shared<ScanCloud>();
  const ScanStatus status = Scanner({.backend = make_cpu_backend(),
                                     .passes = {{simulation.source(), options}},
                                     .rig = rig,
                                     .cloud = cloud})
                                .wait();
  if (status.failure) std::rethrow_exception(status.failure);
  std::array<std::vector<Eigen::Vector3f>, 2> sides;
  cloud->visit(0, [&](const Profile& profile) {
    for (const ScanPoint& point : profile.points)
      sides[point.x_mm < 0 ? 0 : 1].emplace_back(point.x_mm, point.y_mm, point.z_mm);
  });
  const SphereFit left = fit_sphere(sides[0]);
  const SphereFit right = fit_sphere(sides[1]);
  return {std::max(std::abs(left.diameter_mm - 25.4), std::abs(right.diameter_mm - 25.4)),
          std::abs((left.centre_mm - right.centre_mm).norm() - 60)};
}

}  // namespace sheetlight::test
