#pragma once

#include <algorithm>
#include <vector>

#include <Eigen/Core>

#include "core/geometry/camera.hpp"
#include "core/image/image_view.hpp"

namespace sheetlight::sim {

/// The sensor pixel that sees the direction (x, y, 1).
Eigen::Vector2d sensor_pixel(const Camera& camera, const Eigen::Vector2d& direction);

/// The direction (x, y, 1) that a sensor pixel sees; NaN where there is none.
Eigen::Vector3d sensor_ray(const Camera& camera, const Eigen::Vector2d& pixel);

/// The table of rays has a node at every fourth pixel corner, and the renderer works in cells of that size.
inline constexpr int kCellPx = 4;

/// The rays of one frame, tabulated. Coordinates are the frame's own pixels.
class Optics {
 public:
  Optics(const Camera& camera, const SensorRegion& region, int width, int height);

  [[nodiscard]] int width() const { return width_; }
  [[nodiscard]] int height() const { return height_; }

  /// (x, y, 1), for a place in the frame or up to a cell beyond it.
  [[nodiscard]] Eigen::Vector3d ray(double x, double y) const {
    const double across = (x + 0.5) / kCellPx;
    const double down = (y + 0.5) / kCellPx;
    const int column = std::min(static_cast<int>(across), columns_ - 2);
    const int row = std::min(static_cast<int>(down), rows_ - 2);
    const Eigen::Vector2d* top = &nodes_[row * columns_ + column];
    const Eigen::Vector2d* bottom = top + columns_;
    const Eigen::Vector2d upper = top[0] + (across - column) * (top[1] - top[0]);
    const Eigen::Vector2d lower = bottom[0] + (across - column) * (bottom[1] - bottom[0]);
    const Eigen::Vector2d direction = upper + (down - row) * (lower - upper);
    return {direction.x(), direction.y(), 1};
  }

  /// Where a point in front of the camera appears. One far outside the frame lands just outside it.
  [[nodiscard]] Eigen::Vector2d pixel(const Eigen::Vector3d& point_mm) const;

 private:
  Camera camera_;
  SensorRegion region_;
  int width_;
  int height_;
  int columns_;
  int rows_;
  std::vector<Eigen::Vector2d> nodes_;
  Eigen::Vector2d lowest_;
  Eigen::Vector2d highest_;
};

}  // namespace sheetlight::sim
