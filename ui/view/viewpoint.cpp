#include "ui/view/viewpoint.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "core/geometry/rig.hpp"

namespace sheetlight::ui {

Eigen::Matrix3d Viewpoint::eye_from_world() const {
  const double a = to_radians(azimuth_deg);
  const double e = to_radians(elevation_deg);
  Eigen::Matrix3d rows;
  rows << std::cos(a), std::sin(a), 0,                                     //
      -std::sin(a) * std::sin(e), std::cos(a) * std::sin(e), std::cos(e),  //
      std::sin(a) * std::cos(e), -std::cos(a) * std::cos(e), std::sin(e);
  rows.rightCols<2>() *= up_z;  // half a turn about x
  return rows;
}

Eigen::Vector3d Viewpoint::eye_mm() const {
  return target_mm + distance_mm * eye_from_world().row(2).transpose();
}

double Viewpoint::focal_px() const { return size.height() / 2 / std::tan(to_radians(kViewAngleDeg / 2)); }

Eigen::Matrix4d Viewpoint::clip_from_world(double near_mm, double far_mm) const {
  const Eigen::Matrix3d rotation = eye_from_world();
  Eigen::Matrix4d pose = Eigen::Matrix4d::Identity();
  pose.topLeftCorner<3, 3>() = rotation;
  pose.topRightCorner<3, 1>() = -(rotation * eye_mm());
  Eigen::Matrix4d lens = Eigen::Matrix4d::Zero();
  lens(0, 0) = 2 * focal_px() / size.width();
  lens(1, 1) = 2 * focal_px() / size.height();
  lens(2, 2) = (near_mm + far_mm) / (near_mm - far_mm);
  lens(2, 3) = 2 * near_mm * far_mm / (near_mm - far_mm);
  lens(3, 2) = -1;
  return lens * pose;
}

std::optional<QPointF> Viewpoint::project(const Eigen::Vector3d& point_mm) const {
  const Eigen::Vector3d seen = eye_from_world() * (point_mm - target_mm);
  const double depth = distance_mm - seen.z();
  if (!(depth > distance_mm * 0.02)) return {};
  return QPointF(size.width() / 2, size.height() / 2) + QPointF(seen.x(), -seen.y()) * (focal_px() / depth);
}

Eigen::Vector3d Viewpoint::ray(QPointF position) const {
  const QPointF offset = (position - QPointF(size.width() / 2, size.height() / 2)) / focal_px();
  return eye_from_world().transpose() * Eigen::Vector3d(offset.x(), -offset.y(), -1);
}

void Viewpoint::orbit(QPointF drag) {
  constexpr double kDegreesPerPixel = 0.35;
  azimuth_deg = std::remainder(azimuth_deg - drag.x() * kDegreesPerPixel, 360);
  elevation_deg = std::clamp(elevation_deg + drag.y() * kDegreesPerPixel, -90.0, 90.0);
}

void Viewpoint::pan(QPointF drag) { target_mm += distance_mm * (ray({}) - ray(drag)); }

void Viewpoint::zoom(double factor, QPointF position) {
  factor = std::clamp(distance_mm * factor, 1e-2, 1e8) / distance_mm;
  const Eigen::Vector3d held = eye_mm() + distance_mm * ray(position);
  target_mm = held + factor * (target_mm - held);
  distance_mm *= factor;
}

void Viewpoint::look(StandardView view) {
  // In the order of StandardView.
  constexpr std::array<std::array<double, 2>, 7> kAngles{
      {{32, 36}, {0, 90}, {0, 0}, {90, 0}, {180, 0}, {-90, 0}, {0, -90}}};
  azimuth_deg = kAngles.at(static_cast<std::size_t>(view))[0];
  elevation_deg = kAngles.at(static_cast<std::size_t>(view))[1];
}

void Viewpoint::fit(const Eigen::AlignedBox3d& box_mm) {
  if (box_mm.isEmpty()) return;
  constexpr double kShareOfView = 0.86;
  target_mm = box_mm.center();
  distance_mm = 1e-2;
  const Eigen::Matrix3d rotation = eye_from_world();
  for (int i = 0; i < 8; ++i) {
    const Eigen::Vector3d seen =
        rotation * (box_mm.corner(static_cast<Eigen::AlignedBox3d::CornerType>(i)) - target_mm);
    const double reach = std::max(std::abs(seen.x()) / size.width(), std::abs(seen.y()) / size.height());
    distance_mm = std::max(distance_mm, seen.z() + 2 * reach * focal_px() / kShareOfView);
  }
  if (box_mm.diagonal().isZero()) distance_mm = 100;
}

}  // namespace sheetlight::ui
