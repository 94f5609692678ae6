#include "core/geometry/camera.hpp"

#include "core/geometry/lens.hpp"

namespace sheetlight {

Eigen::Vector2d Camera::project(const Eigen::Vector3d& point_mm) const {
  double x = 0;
  double y = 0;
  distort(distortion.data(), point_mm.x() / point_mm.z(), point_mm.y() / point_mm.z(), x, y);
  return {fx * x + cx, fy * y + cy};
}

std::optional<Eigen::Vector3d> Camera::unproject(const Eigen::Vector2d& pixel) const {
  double x = 0;
  double y = 0;
  if (!undistort(distortion.data(), (pixel.x() - cx) / fx, (pixel.y() - cy) / fy, x, y)) return std::nullopt;
  return Eigen::Vector3d(x, y, 1);
}

}  // namespace sheetlight
