#pragma once

#include <QPointF>
#include <QSizeF>
#include <optional>

#include <Eigen/Geometry>

#include "ui/view/view_types.hpp"

namespace sheetlight::ui {

/// An eye that orbits a target with the horizon level. Screen positions are a widget's own.
struct Viewpoint {
  static constexpr double kViewAngleDeg = 24;

  Eigen::Vector3d target_mm = Eigen::Vector3d::Zero();
  double distance_mm = 400;
  double azimuth_deg = 32;  ///< 0 looks along +y.
  double elevation_deg = 36;
  /// -1 for a cloud in the camera's frame, where height is toward the camera.
  double up_z = 1;
  QSizeF size{1, 1};

  /// Its rows are right, up and backward on the screen.
  [[nodiscard]] Eigen::Matrix3d eye_from_world() const;
  [[nodiscard]] Eigen::Vector3d eye_mm() const;
  [[nodiscard]] double focal_px() const;
  /// At the target.
  [[nodiscard]] double mm_per_px() const { return distance_mm / focal_px(); }
  [[nodiscard]] Eigen::Matrix4d clip_from_world(double near_mm, double far_mm) const;

  [[nodiscard]] std::optional<QPointF> project(const Eigen::Vector3d& point_mm) const;
  /// From the eye through a position on the screen, scaled to advance by 1 in depth.
  [[nodiscard]] Eigen::Vector3d ray(QPointF position) const;

  void orbit(QPointF drag);
  void pan(QPointF drag);
  /// Keeps what is under `position` there. A factor below 1 moves closer.
  void zoom(double factor, QPointF position);
  void look(StandardView view);
  void fit(const Eigen::AlignedBox3d& box_mm);
};

}  // namespace sheetlight::ui
