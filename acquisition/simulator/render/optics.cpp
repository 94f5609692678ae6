#include "acquisition/simulator/render/optics.hpp"

#include <cmath>
#include <limits>

#include <Eigen/Geometry>

namespace sheetlight::sim {

using Eigen::Vector2d;
using Eigen::Vector3d;

Vector2d sensor_pixel(const Camera& camera, const Vector2d& direction) {
  const auto [k1, k2, p1, p2, k3, k4, k5, k6] = camera.distortion;
  const double x = direction.x();
  const double y = direction.y();
  const double r2 = x * x + y * y;
  if (camera.lens == LensModel::Fisheye) {
    const double angle = std::atan(std::sqrt(r2));
    double radius = angle;
    for (std::size_t i = 0; i < 4; ++i) radius += camera.distortion[i] * std::pow(angle, 2 * i + 3);
    const Vector2d place = radius * direction.normalized();
    return {camera.cx + camera.fx * place.x(), camera.cy + camera.fy * place.y()};
  }
  const double r4 = r2 * r2;
  const double r6 = r4 * r2;
  const double radial = (1 + k1 * r2 + k2 * r4 + k3 * r6) / (1 + k4 * r2 + k5 * r4 + k6 * r6);
  Vector3d place(x * radial + 2 * p1 * x * y + p2 * (r2 + 2 * x * x),
                 y * radial + p1 * (r2 + 2 * y * y) + 2 * p2 * x * y, 1);
  if (camera.lens == LensModel::Tilted) {
    // The sensor is turned about the point where the lens's axis meets it.
    const Eigen::Quaterniond turn = Eigen::AngleAxisd(camera.tilt_rad[0], Vector3d::UnitX()) *
                                    Eigen::AngleAxisd(camera.tilt_rad[1], Vector3d::UnitY());
    const Vector3d normal = turn * Vector3d::UnitZ();
    place = turn.inverse() * (place * normal.z() / normal.dot(place) - Vector3d::UnitZ());
  }
  return {camera.cx + camera.fx * place.x(), camera.cy + camera.fy * place.y()};
}

Vector3d sensor_ray(const Camera& camera, const Vector2d& pixel) {
  constexpr double kNudge = 1e-6;
  Vector2d direction((pixel.x() - camera.cx) / camera.fx, (pixel.y() - camera.cy) / camera.fy);
  for (int i = 0; i < 30; ++i) {
    const Vector2d seen = sensor_pixel(camera, direction);
    const Vector2d miss = pixel - seen;
    if (miss.squaredNorm() < 1e-10) return {direction.x(), direction.y(), 1};
    const Vector2d by_x = sensor_pixel(camera, direction + Vector2d(kNudge, 0)) - seen;
    const Vector2d by_y = sensor_pixel(camera, direction + Vector2d(0, kNudge)) - seen;
    const double area = by_x.x() * by_y.y() - by_x.y() * by_y.x();
    if (!(area > 0)) break;
    direction +=
        kNudge / area *
        Vector2d(miss.x() * by_y.y() - miss.y() * by_y.x(), by_x.x() * miss.y() - by_x.y() * miss.x());
  }
  return Vector3d::Constant(std::numeric_limits<double>::quiet_NaN());
}

Optics::Optics(const Camera& camera, const SensorRegion& region, int width, int height)
    : camera_(camera),
      region_(region),
      width_(width),
      height_(height),
      columns_((width + kCellPx - 1) / kCellPx + 1),
      rows_((height + kCellPx - 1) / kCellPx + 1),
      lowest_(Vector2d::Constant(1e3)),
      highest_(Vector2d::Constant(-1e3)) {
  nodes_.reserve(static_cast<std::size_t>(columns_) * rows_);
  for (int row = 0; row < rows_; ++row) {
    for (int column = 0; column < columns_; ++column) {
      const Vector2d corner(region.sensor_x(column * kCellPx - 0.5), region.sensor_y(row * kCellPx - 0.5));
      const Vector2d& node = nodes_.emplace_back(sensor_ray(camera, corner).head<2>());
      if (node.hasNaN()) continue;
      lowest_ = lowest_.cwiseMin(node);
      highest_ = highest_.cwiseMax(node);
    }
  }
  const Vector2d margin(8 * region.binning_x / camera.fx, 8 * region.binning_y / camera.fy);
  lowest_ -= margin;
  highest_ += margin;
}

Vector2d Optics::pixel(const Vector3d& point_mm) const {
  // Far outside the picture the distortion polynomial folds back into it.
  const Vector2d direction = (point_mm.head<2>() / point_mm.z()).cwiseMax(lowest_).cwiseMin(highest_);
  const Vector2d on_sensor = sensor_pixel(camera_, direction);
  return {(on_sensor.x() + 0.5 - region_.x_px) / region_.binning_x - 0.5,
          (on_sensor.y() + 0.5 - region_.y_px) / region_.binning_y - 0.5};
}

}  // namespace sheetlight::sim
