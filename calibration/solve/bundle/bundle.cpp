#include "calibration/solve/bundle/bundle.hpp"

#include <Eigen/Cholesky>
#include <opencv2/calib3d.hpp>

#include "calibration/boards/board_map.hpp"
#include "calibration/solve/solve.hpp"
#include "core/base/phrase.hpp"
#include "core/base/quantile.hpp"

namespace sheetlight::calibration {
namespace {

Eigen::Vector3d on_board(const Eigen::Vector2d& point_mm) { return {point_mm.x(), point_mm.y(), 0}; }

/// Gauss-Newton steps on the pose, for the lenses and boards that OpenCV's solver does not know.
void polish_pose(Sight& sight, const Camera& camera, const std::vector<std::size_t>& used) {
  constexpr int kSteps = 3;
  for (int step = 0; step < kSteps; ++step) {
    const std::vector<Eigen::Vector2d> misses = residuals_px(sight, camera);
    Eigen::MatrixXd slopes = Eigen::MatrixXd::Zero(2 * std::ssize(misses), 6);
    for (int term = 0; term < 6; ++term) {
      const double nudge = term < 3 ? 1e-6 : 1e-6 * sight.centre_mm().norm();
      sight.pose[term] += nudge;
      const std::vector<Eigen::Vector2d> moved = residuals_px(sight, camera);
      sight.pose[term] -= nudge;
      for (const std::size_t i : used) slopes.col(term).segment<2>(2 * i) = (misses[i] - moved[i]) / nudge;
    }
    const Eigen::MatrixXd normal = slopes.transpose() * slopes;
    const Eigen::VectorXd sum = slopes.transpose() * Eigen::VectorXd::Map(misses[0].data(), slopes.rows());
    Eigen::VectorXd::Map(sight.pose.data(), 6) += normal.ldlt().solve(sum);
  }
}

/// From the points that missed the present pose by less than `limit_px`; all of them when it is absent.
bool fit_pose(Sight& sight, const Camera& camera, std::optional<double> limit_px) {
  const std::vector<Eigen::Vector2d> misses = limit_px ? residuals_px(sight, camera) : sight.pixels;
  std::vector<cv::Point3d> points;
  std::vector<cv::Point2d> pixels;
  std::vector<std::size_t> used;
  const bool pinhole = camera.lens == LensModel::Pinhole;
  for (std::size_t i = 0; i < sight.pixels.size(); ++i) {
    if (limit_px && misses[i].norm() > *limit_px) continue;
    Eigen::Vector2d pixel = sight.pixels[i];
    if (!pinhole) {
      const auto ray = camera.unproject(pixel);
      if (!ray) continue;
      pixel = {camera.fx * ray->x() + camera.cx, camera.fy * ray->y() + camera.cy};
    }
    points.emplace_back(sight.points_mm[i].x(), sight.points_mm[i].y(), 0);
    pixels.emplace_back(pixel.x(), pixel.y());
    used.push_back(i);
  }
  if (limit_px && (points.size() == sight.pixels.size() || points.size() < 6)) return true;
  cv::Vec3d rotation(sight.pose.data());
  cv::Vec3d shift(sight.pose.data() + 3);
  const cv::Matx33d matrix(camera.fx, 0, camera.cx, 0, camera.fy, camera.cy, 0, 0, 1);
  const auto distortion = pinhole ? camera.distortion : Camera{}.distortion;
  try {
    if (!cv::solvePnP(points, pixels, matrix, distortion, rotation, shift, limit_px.has_value())) {
      return false;
    }
  } catch (const cv::Exception&) {
    return false;
  }
  sight.pose = {rotation[0], rotation[1], rotation[2], shift[0], shift[1], shift[2]};
  if (!pinhole || !sight.bow.terms_mm.isZero(0)) polish_pose(sight, camera, used);
  return Eigen::VectorXd::Map(sight.pose.data(), 6).allFinite() && sight.centre_mm().z() > 0;
}

std::optional<Sight> sight_of(const Camera& camera, const Board& board, const BoardView& view) {
  if (!BoardMap::fit(board, view)) return std::nullopt;
  Sight sight{.pixels = view.pixels, .bow = {board.extent_mm() / 2}};
  for (const int id : view.ids) sight.points_mm.emplace_back(board.point_mm(id) - board.extent_mm() / 2);
  return locate(sight, camera) ? std::optional(sight) : std::nullopt;
}

}  // namespace

LensTerms terms_of(const Camera& camera) {
  const auto& k = camera.distortion;
  return {camera.fx, camera.fy, camera.cx,          camera.cy,         k[0], k[1], k[2],
          k[3],      k[4],      camera.tilt_rad[0], camera.tilt_rad[1]};
}

Camera with_terms(Camera camera, const LensTerms& terms) {
  camera.fx = terms[0];
  camera.fy = terms[1];
  camera.cx = terms[2];
  camera.cy = terms[3];
  std::copy_n(terms.begin() + 4, 5, camera.distortion.begin());
  camera.tilt_rad = {terms[9], terms[10]};
  return camera;
}

Six to_pose(const Eigen::Isometry3d& transform) {
  const Eigen::AngleAxisd turn{Eigen::Matrix3d(transform.linear())};
  const Eigen::Vector3d rotation = turn.angle() * turn.axis();
  const Eigen::Vector3d shift = transform.translation();
  return {rotation.x(), rotation.y(), rotation.z(), shift.x(), shift.y(), shift.z()};
}

Eigen::Isometry3d to_isometry(const Six& pose) {
  const Eigen::Vector3d rotation(pose.data());
  return Eigen::Translation3d(pose[3], pose[4], pose[5]) *
         Eigen::AngleAxisd(rotation.norm(), rotation.normalized());
}

Eigen::Vector3d BoardBow::shape_at(const Eigen::Vector2d& point_mm) const {
  const Eigen::Vector2d place = point_mm.cwiseQuotient(half_size_mm);
  return {place.x() * place.x() - 1.0 / 3, place.y() * place.y() - 1.0 / 3, place.x() * place.y()};
}

Eigen::Vector3d BoardBow::on_board_mm(const Eigen::Vector2d& point_mm) const {
  return {point_mm.x(), point_mm.y(), terms_mm.isZero(0) ? 0 : terms_mm.dot(shape_at(point_mm))};
}

double BoardBow::span_mm() const {
  std::vector<double> rises_mm;
  for (int x = -4; x <= 4; ++x) {
    for (int y = -4; y <= 4; ++y)
      rises_mm.push_back(on_board_mm(half_size_mm.cwiseProduct(Eigen::Vector2d(x, y)) / 4).z());
  }
  return std::ranges::max(rises_mm) - std::ranges::min(rises_mm);
}

std::optional<std::size_t> Model::bow_of(const Sight& sight) const {
  for (std::size_t i = 0; i < bows.size(); ++i) {
    if (bows[i].half_size_mm == sight.bow.half_size_mm) return i;
  }
  return std::nullopt;
}

void Model::give_bow(Sight& sight) const {
  if (const std::optional<std::size_t> index = bow_of(sight)) sight.bow = bows[*index];
}

double Sight::inverse_depth(const Eigen::Vector3d& ray) const {
  const Eigen::Isometry3d board_from_camera = to_isometry(pose).inverse();
  const Eigen::Vector3d lens_mm = board_from_camera.translation();
  const Eigen::Vector3d way = board_from_camera.linear() * ray;
  double depth_mm = -lens_mm.z() / way.z();
  // A bow's slope is a hundredth or so, and each round gains that factor.
  for (int round = 0; round < 2; ++round)
    depth_mm = (bow.on_board_mm((lens_mm + depth_mm * way).head<2>()).z() - lens_mm.z()) / way.z();
  return 1 / depth_mm;
}

Eigen::Vector3d Sight::plane() const {
  const Eigen::Vector3d normal = to_isometry(pose).linear().col(2);
  return normal / normal.dot(centre_mm());
}

void Stage::set_line(const Eigen::Vector3d& direction, const Eigen::Vector3d& origin_mm) {
  line = {direction.x(), direction.y(), direction.z(), origin_mm.x(), origin_mm.y(), origin_mm.z()};
}

Eigen::Isometry3d Stage::moved(double position) const {
  if (type == MotionType::Linear) return Eigen::Isometry3d(Eigen::Translation3d(position * direction()));
  return Eigen::Translation3d(origin_mm()) * Eigen::AngleAxisd(to_radians(position), direction()) *
         Eigen::Translation3d(-origin_mm());
}

double Stage::position_of(const Six& pose) const {
  const Eigen::Isometry3d from = to_isometry(start);
  const Eigen::Isometry3d to = to_isometry(pose);
  const Eigen::Vector3d axis = direction();
  if (type == MotionType::Linear) return axis.dot(to.translation() - from.translation());
  double sine = 0;
  double cosine = 0;
  for (const Eigen::Vector2d& side :
       {Eigen::Vector2d(1, 1), Eigen::Vector2d(1, -1), Eigen::Vector2d(-1, 1), Eigen::Vector2d(-1, -1)}) {
    const Eigen::Vector3d corner = on_board(half_size_mm.cwiseProduct(side));
    const Eigen::Vector3d before = axis.cross(from * corner - origin_mm());
    const Eigen::Vector3d after = axis.cross(to * corner - origin_mm());
    sine += axis.dot(before.cross(after));
    cosine += before.dot(after);
  }
  return to_degrees(std::atan2(sine, cosine));
}

double Stage::miss_mm(const Sight& sight) const {
  if (robot)
    return (*sight.flange * to_isometry(line) * sight.centre_mm() - to_isometry(start).translation()).norm();
  const Six& pose = sight.pose;
  const Eigen::Matrix4d miss =
      (moved(position_of(pose)) * to_isometry(start)).matrix() - to_isometry(pose).matrix();
  return std::sqrt(miss.col(3).squaredNorm() + (half_size_mm.x() * miss.col(0)).squaredNorm() +
                   (half_size_mm.y() * miss.col(1)).squaredNorm());
}

Sight& Bundle::add(Sight sight) {
  const auto same = std::ranges::find(sights, sight.pixels, &Sight::pixels);
  return same != sights.end() ? *same : sights.emplace_back(std::move(sight));
}

void Bundle::add_stop(const Sight& sight) {
  Sight& kept = add(sight);
  kept.points_mm = sight.points_mm;
  kept.pose = sight.pose;
  kept.stop = sight.stop;
  kept.position = sight.position;
  kept.flange = sight.flange;
}

Bundle points_alone(const Bundle& bundle) {
  Bundle points;
  points.camera = bundle.camera;
  points.bows = bundle.bows;
  for (const Sight& sight : bundle.sights)
    points.sights.push_back({sight.name, sight.points_mm, sight.pixels, sight.pose, sight.bow});
  return points;
}

void renumber(Sight& sight, std::size_t ways, const std::function<double(const Six&)>& misfit) {
  const Eigen::Isometry3d seen = to_isometry(sight.pose);
  double best_angle = 0;
  for (std::size_t way = 1; way < ways; ++way) {
    const double angle = 2 * std::numbers::pi * static_cast<double>(way) / static_cast<double>(ways);
    const Six pose = to_pose(seen * Eigen::AngleAxisd(angle, Eigen::Vector3d::UnitZ()));
    if (misfit(pose) >= misfit(sight.pose)) continue;
    sight.pose = pose;
    best_angle = angle;
  }
  for (Eigen::Vector2d& point : sight.points_mm) point = Eigen::Rotation2Dd(-best_angle) * point;
}

std::vector<Eigen::Vector2d> residuals_px(const Sight& sight, const Camera& camera) {
  const Eigen::Isometry3d camera_from_board = to_isometry(sight.pose);
  std::vector<Eigen::Vector2d> residuals;
  for (std::size_t i = 0; i < sight.pixels.size(); ++i) {
    residuals.emplace_back(sight.pixels[i] -
                           camera.project(camera_from_board * sight.bow.on_board_mm(sight.points_mm[i])));
  }
  return residuals;
}

bool locate(Sight& sight, const Camera& camera) {
  if (!fit_pose(sight, camera, std::nullopt)) return false;
  std::vector<double> misses;
  for (const Eigen::Vector2d& residual : residuals_px(sight, camera)) misses.push_back(residual.norm());
  return fit_pose(sight, camera, 5 * median(misses));
}

std::vector<std::pair<const View*, Sight>> sights_of(const Observations& observations, const Camera& camera,
                                                     std::vector<RejectedView>& rejected) {
  rejected.insert(rejected.end(), observations.rejected.begin(), observations.rejected.end());
  std::vector<std::pair<const View*, Sight>> sights;
  for (const View& view : observations.views) {
    const auto same =
        std::ranges::find_if(sights, [&](auto& other) { return other.first->board == view.board; });
    if (view.board.width != camera.width || view.board.height != camera.height) {
      rejected.push_back(
          {view.name, phrase("it has {}x{} pixels, but the camera {}x{}; use pictures and a "
                             "rig of the same camera, at its full size",
                             view.board.width, view.board.height, camera.width, camera.height)});
    } else if (same != sights.end()) {
      rejected.push_back({view.name, phrase("it repeats {}; move the board", same->first->name)});
    } else if (std::optional<Sight> sight = sight_of(camera, observations.board, view.board)) {
      sight->name = view.name;
      sights.emplace_back(&view, std::move(*sight));
    } else {
      rejected.push_back(
          {view.name, phrase("its points do not fix the board's pose; show more of the board")});
    }
  }
  return sights;
}

std::optional<Eigen::Isometry3d> camera_from_board(const Camera& camera, const Board& board,
                                                   const BoardView& view) {
  const std::optional<Sight> sight = sight_of(camera, board, view);
  if (!sight) return std::nullopt;
  return to_isometry(sight->pose) * Eigen::Translation3d(on_board(-board.extent_mm() / 2));
}

}  // namespace sheetlight::calibration
