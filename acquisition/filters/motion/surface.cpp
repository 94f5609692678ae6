#include "acquisition/filters/motion/surface.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

#include "core/profile/find_stripe.hpp"

namespace sheetlight::motion {
namespace {

/// In the laser's sheet, with the camera's foot as the origin.
struct StripePoint {
  Eigen::Vector2d in_sheet_mm;
  double tolerance_mm;  ///< What one pixel across the stripe spans.
};

struct Line {
  Eigen::Vector2d point_mm;
  Eigen::Vector2d away;  ///< The unit normal that points away from the camera.

  static Line along(const Eigen::Vector2d& point_mm, const Eigen::Vector2d& direction) {
    const Eigen::Vector2d normal = Eigen::Vector2d(-direction.y(), direction.x()).normalized();
    return {point_mm, normal.dot(point_mm) < 0 ? Eigen::Vector2d(-normal) : normal};
  }
  [[nodiscard]] double behind_px(const StripePoint& point) const {
    return away.dot(point.in_sheet_mm - point_mm) / point.tolerance_mm;
  }
};

/// What lies behind a line counts heavily against it, so a strip of belt beats the wider top of a part.
int merit(const Line& line, const std::vector<StripePoint>& points) {
  int total = 0;
  for (const StripePoint& point : points) {
    const double behind_px = line.behind_px(point);
    if (std::abs(behind_px) < 1) ++total;
    if (behind_px > 3) total -= 12;
  }
  return total;
}

Line refit(const Line& line, const std::vector<StripePoint>& points, int& kept) {
  Eigen::Vector2d sum = Eigen::Vector2d::Zero();
  Eigen::Matrix2d squares = Eigen::Matrix2d::Zero();
  kept = 0;
  for (const StripePoint& point : points) {
    if (!(std::abs(line.behind_px(point)) < 1)) continue;
    sum += point.in_sheet_mm;
    squares += point.in_sheet_mm * point.in_sheet_mm.transpose();
    ++kept;
  }
  if (kept < 2) return line;
  squares -= sum * sum.transpose() / kept;
  const double angle = 0.5 * std::atan2(2 * squares(0, 1), squares(0, 0) - squares(1, 1));
  return Line::along(sum / kept, {std::cos(angle), std::sin(angle)});
}

/// Keeps the points that lie in line with their neighbours, which the bright spots of a texture do not.
std::vector<StripePoint> straight_runs(const std::vector<StripePoint>& points) {
  std::vector<StripePoint> kept;
  for (std::size_t i = 12; i + 12 < points.size(); ++i) {
    const Line chord =
        Line::along(points[i - 12].in_sheet_mm, points[i + 12].in_sheet_mm - points[i - 12].in_sheet_mm);
    const auto on_chord = [&](const StripePoint& point) { return std::abs(chord.behind_px(point)) < 2; };
    if (std::all_of(&points[i - 12], &points[i + 12], on_chord)) kept.push_back(points[i]);
  }
  return kept;
}

Eigen::Vector3d from_axis(const Motion& motion, const Eigen::Vector3d& point_mm) {
  const Eigen::Vector3d arm = point_mm - *motion.origin_mm;
  return arm - arm.dot(motion.direction) * motion.direction;
}

}  // namespace

std::optional<SurfacePlane> SurfacePlane::of(const Eigen::Vector3d& normal, double distance_mm) {
  const double scale = std::copysign(1 / normal.norm(), distance_mm);
  if (!std::isfinite(scale * distance_mm) || scale * distance_mm < 1e-3) return std::nullopt;
  return SurfacePlane{normal * scale, distance_mm * scale};
}

std::optional<Eigen::Vector3d> SurfacePlane::meet(const Eigen::Vector3d& ray) const {
  const double approach = normal.dot(ray);
  if (!(approach > 1e-3)) return std::nullopt;
  return ray * (distance_mm / approach);
}

std::optional<SurfacePlane> table_plane(const Motion& motion) {
  if (!motion.origin_mm || (motion.type == MotionType::Linear && !motion.up)) return std::nullopt;
  const Eigen::Vector3d up = motion.type == MotionType::Turntable ? motion.direction : *motion.up;
  return SurfacePlane::of(up, up.dot(*motion.origin_mm));
}

std::optional<Eigen::Vector3d> FrameCamera::ray(const Eigen::Vector2d& pixel) const {
  return camera.unproject({region.sensor_x(pixel.x()), region.sensor_y(pixel.y())});
}

Eigen::Vector2d FrameCamera::pixel(const Eigen::Vector3d& point_mm) const {
  const Eigen::Vector2d on_sensor = camera.project(point_mm);
  return {(on_sensor.x() + 0.5 - region.x_px) / region.binning_x - 0.5,
          (on_sensor.y() + 0.5 - region.y_px) / region.binning_y - 0.5};
}

std::optional<SurfacePlane> belt_under_stripe(const ImageView& frame, const FrameCamera& camera,
                                              const Laser& laser, const Eigen::Vector3d& direction) {
  const Stripe stripe = find_stripe(frame, {}, laser.stripe_direction());
  const Eigen::Vector3d u = laser.normal.unitOrthogonal();
  const Eigen::Vector3d v = laser.normal.cross(u);
  const auto in_sheet = [&](double line, double position) -> std::optional<Eigen::Vector2d> {
    const auto ray =
        camera.ray(stripe.direction == StripeDirection::Across ? Eigen::Vector2d(line, position)
                                                               : Eigen::Vector2d(position, line));
    const auto point = ray ? laser.intersect(*ray) : std::nullopt;
    if (!point) return std::nullopt;
    return Eigen::Vector2d(point->dot(u), point->dot(v));
  };
  std::vector<StripePoint> points;
  for (std::size_t i = 0; i < stripe.peaks.size(); ++i) {
    if (stripe.peaks[i].state != PeakState::Selected) continue;
    const int line = static_cast<int>(i) / stripe.peaks_per_line;
    const auto point = in_sheet(line, stripe.peaks[i].position_px);
    const auto beside = in_sheet(line, stripe.peaks[i].position_px + 1);
    if (point && beside) points.push_back({*point, (*beside - *point).norm()});
  }
  points = straight_runs(points);

  const int least = std::max(24, stripe.line_count() / 25);
  const std::size_t step = points.size() / 32 + 1;
  std::optional<Line> best;
  int best_merit = 0;
  for (std::size_t i = 0; i < points.size(); i += step) {
    for (std::size_t j = i + step; j < points.size(); j += step) {
      const Line line = Line::along(points[i].in_sheet_mm, points[j].in_sheet_mm - points[i].in_sheet_mm);
      const int line_merit = merit(line, points);
      if (line_merit <= best_merit) continue;
      best = line;
      best_merit = line_merit;
    }
  }
  if (!best) return std::nullopt;
  int kept = 0;
  for (int round = 0; round < 3; ++round) best = refit(*best, points, kept);
  const Eigen::Vector3d normal = (best->away.x() * v - best->away.y() * u).cross(direction);
  if (kept < least || normal.norm() < 0.1) return std::nullopt;
  const Eigen::Vector3d point_mm =
      laser.normal * laser.distance_mm + best->point_mm.x() * u + best->point_mm.y() * v;
  return SurfacePlane::of(normal, normal.dot(point_mm));
}

Eigen::Vector3d moved(const Motion& motion, const Eigen::Vector3d& point_mm, double travel) {
  if (motion.type == MotionType::Linear) return point_mm + travel * motion.direction;
  const Eigen::Vector3d arm = from_axis(motion, point_mm);
  const double angle = to_radians(travel);
  return point_mm + (std::cos(angle) - 1) * arm + std::sin(angle) * motion.direction.cross(arm);
}

double travel_between(const Motion& motion, const Eigen::Vector3d& from_mm, const Eigen::Vector3d& to_mm) {
  if (motion.type == MotionType::Linear) return (to_mm - from_mm).dot(motion.direction);
  const Eigen::Vector3d from = from_axis(motion, from_mm);
  const Eigen::Vector3d to = from_axis(motion, to_mm);
  return to_degrees(std::atan2(from.cross(to).dot(motion.direction), from.dot(to)));
}

double radius_mm(const Motion& motion, const Eigen::Vector3d& point_mm) {
  return from_axis(motion, point_mm).norm();
}

}  // namespace sheetlight::motion
