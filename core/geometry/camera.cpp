#include "core/geometry/camera.hpp"

#include "core/geometry/lens.hpp"

namespace sheetlight {
namespace {

SensorTilt<double> tilt_of(const Camera& camera) {
  if (camera.lens != LensModel::Tilted) return {};
  return SensorTilt<double>::of(camera.tilt_rad[0], camera.tilt_rad[1]);
}

}  // namespace

Eigen::Vector2d Camera::project(const Eigen::Vector3d& point_mm) const {
  double x = 0;
  double y = 0;
  to_sensor(lens, distortion.data(), tilt_of(*this), point_mm.x() / point_mm.z(), point_mm.y() / point_mm.z(),
            x, y);
  return {fx * x + cx, fy * y + cy};
}

std::optional<Eigen::Vector3d> Camera::unproject(const Eigen::Vector2d& pixel) const {
  double x = 0;
  double y = 0;
  if (!from_sensor(lens, distortion.data(), tilt_of(*this), (pixel.x() - cx) / fx, (pixel.y() - cy) / fy, x,
                   y))
    return std::nullopt;
  return Eigen::Vector3d(x, y, 1);
}

}  // namespace sheetlight
