#pragma once

#include <array>
#include <optional>

#include <Eigen/Core>

#include "core/geometry/lens_model.hpp"

namespace sheetlight {

/// A camera in one of OpenCV's lens models, described for the full sensor. Pixel (0, 0) is the centre
/// of the top-left pixel; the camera frame has x right, y down and z forward.
struct Camera {
  int width = 0;
  int height = 0;
  double fx = 0;
  double fy = 0;
  double cx = 0;
  double cy = 0;
  std::array<double, 8> distortion{};  ///< k1 k2 p1 p2 k3 k4 k5 k6; of a fisheye, k1 k2 k3 k4.
  LensModel lens = LensModel::Pinhole;
  std::array<double, 2> tilt_rad{};  ///< OpenCV's tauX and tauY. Only a tilted lens has them.

  /// The pixel that sees a point in front of the camera.
  [[nodiscard]] Eigen::Vector2d project(const Eigen::Vector3d& point_mm) const;

  /// The ray (x, y, 1) through a pixel. Nothing where the distortion model folds over and has no inverse.
  [[nodiscard]] std::optional<Eigen::Vector3d> unproject(const Eigen::Vector2d& pixel) const;

  bool operator==(const Camera&) const = default;
};

}  // namespace sheetlight
