#pragma once

#include <optional>

#include "core/geometry/rig.hpp"
#include "core/image/image_view.hpp"

namespace sheetlight::motion {

/// `normal . p = distance_mm` in the camera frame, with a unit normal and a positive distance.
struct SurfacePlane {
  Eigen::Vector3d normal = Eigen::Vector3d::UnitZ();
  double distance_mm = 0;

  /// From any scale and sign. Nothing when it is no plane, or passes through the camera.
  static std::optional<SurfacePlane> of(const Eigen::Vector3d& normal, double distance_mm);
  /// Where a ray from the camera meets it; nothing when that is behind the camera.
  [[nodiscard]] std::optional<Eigen::Vector3d> meet(const Eigen::Vector3d& ray) const;
};

/// The plane z = 0 of the table frame, if there is one.
std::optional<SurfacePlane> table_plane(const Motion& motion);

/// The camera as a part of a frame sees it.
struct FrameCamera {
  Camera camera;
  SensorRegion region;

  [[nodiscard]] std::optional<Eigen::Vector3d> ray(const Eigen::Vector2d& pixel) const;
  [[nodiscard]] Eigen::Vector2d pixel(const Eigen::Vector3d& point_mm) const;
};

/// A belt holds the direction of travel and the stripe on it: the straight part of the stripe behind which
/// there is nothing. Nothing when the frame shows no such line.
std::optional<SurfacePlane> belt_under_stripe(const ImageView& frame, const FrameCamera& camera,
                                              const Laser& laser, const Eigen::Vector3d& direction);

/// Where a point of the table is after `travel`, in mm or degrees.
Eigen::Vector3d moved(const Motion& motion, const Eigen::Vector3d& point_mm, double travel);

/// The travel that takes `from_mm` closest to `to_mm`; a turn is from -180 to 180 degrees.
double travel_between(const Motion& motion, const Eigen::Vector3d& from_mm, const Eigen::Vector3d& to_mm);

/// A point's distance from a turntable's axis.
double radius_mm(const Motion& motion, const Eigen::Vector3d& point_mm);

}  // namespace sheetlight::motion
