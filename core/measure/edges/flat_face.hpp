#pragma once

#include <optional>

#include "core/measure/edges/caliper.hpp"
#include "core/measure/relief/raster.hpp"
#include "core/measure/shapes.hpp"

namespace sheetlight::edges {

/// A scan laid level on one of its flat faces, which then lies at z = 0 with +z out of the part.
struct FlatFace {
  Eigen::Isometry3d face_from_cloud = Eigen::Isometry3d::Identity();
  double band_mm = 0;
  fitting::PointList points_mm;  ///< All of the scan's, in the face's frame.
  relief::Raster raster;
  relief::Mask cells;  ///< Those that lie in the face's plane.
  Caliper caliper;

  /// Nothing when too few points lie in the plane.
  static std::optional<FlatFace> on(const PointCloud& cloud, const PlaneFit& plane);
  /// The face at a place, which may be a few millimetres off it.
  static std::optional<FlatFace> at(const PointCloud& cloud, const Eigen::Vector3d& place_mm);

  [[nodiscard]] Eigen::Vector3d normal() const { return face_from_cloud.linear().row(2); }
  [[nodiscard]] Eigen::Vector3d in_cloud(const Eigen::Vector2d& place_mm, double height_mm = 0) const {
    return face_from_cloud.inverse() * Eigen::Vector3d(place_mm.x(), place_mm.y(), height_mm);
  }
  [[nodiscard]] Eigen::Vector3d way_in_cloud(const Eigen::Vector2d& way) const {
    return face_from_cloud.linear().topRows<2>().transpose() * way;
  }
  [[nodiscard]] Eigen::Vector2d flat(const Eigen::Vector3d& place_mm) const {
    return (face_from_cloud * place_mm).head<2>();
  }
  [[nodiscard]] bool covers(const Eigen::Vector2d& place_mm) const {
    const auto cell = raster.cell_at(place_mm);
    return cell && cells(*cell);
  }
  /// The joined cells of the face that lie nearest to a place.
  [[nodiscard]] relief::Mask piece_at(const Eigen::Vector2d& place_mm) const;
  /// The outline of that piece, about the opening or the outside that is nearest to the place.
  [[nodiscard]] fitting::PointList outline_near(const Eigen::Vector2d& place_mm) const;
};

/// The middle of each side that a cell of `inside` shares with one of `outside`, at z = 0.
fitting::PointList border_between(const relief::Raster& raster, const relief::Mask& inside,
                                  const relief::Mask& outside);

/// How far the nearest of the cells lies from a place.
double gap_to(const relief::Raster& raster, const relief::Cells& cells, const Eigen::Vector2d& place_mm);

/// The side of the square that each point stands for, or more where their rows lie far apart.
double spacing_of(Points points_mm);
/// A raster's cell then holds six points, and no gap between rows leaves it empty.
inline constexpr double kSpacingsInCell = 2.45;

/// A level that many of the heights share, such as a floor's.
struct Level {
  double height_mm = 0;
  double sigma_mm = 0;  ///< Its standard uncertainty.
};
std::optional<Level> level_among(std::vector<double> heights_mm, double band_mm);

}  // namespace sheetlight::edges
