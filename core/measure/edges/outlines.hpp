#pragma once

#include <array>
#include <vector>

#include "core/fitting/models.hpp"
#include "core/measure/edges/caliper.hpp"

/// The outlines that a face's edges follow, in its x and y, as the robust fit of core/fitting sees them. A
/// distance is positive outside the outline.
namespace sheetlight::edges {

/// A straight piece. Outside is to the right of its direction.
struct Segment {
  static constexpr int kUnknowns = 2;
  Eigen::Vector2d middle = Eigen::Vector2d::Zero();
  Eigen::Vector2d outward = Eigen::Vector2d::UnitX();
  double half_length = 0;

  [[nodiscard]] Eigen::Vector2d direction() const { return {-outward.y(), outward.x()}; }
  [[nodiscard]] double along(const Eigen::Vector3d& p) const { return direction().dot(p.head<2>() - middle); }
  [[nodiscard]] double distance(const Eigen::Vector3d& p) const { return outward.dot(p.head<2>() - middle); }
  [[nodiscard]] Eigen::Vector2d gradient(const Eigen::Vector3d& p) const { return {-1, along(p)}; }
  [[nodiscard]] Segment moved(const fitting::Vector6d& step) const {
    return {middle + step[0] * outward, (outward + step[1] * direction()).normalized(), half_length};
  }
};

/// A rectangle with four equal corners.
struct RoundedBox {
  static constexpr int kUnknowns = 6;  ///< The centre, the turn, the half length and width, and the radius.
  enum class Corners {
    Sharp,  ///< As far as the points tell.
    Rounded,
    Full  ///< Its ends are half circles.
  };
  Eigen::Vector2d centre = Eigen::Vector2d::Zero();
  double turn_rad = 0;
  Eigen::Vector2d half_size = Eigen::Vector2d::Zero();
  double radius = 0;
  Corners corners = Corners::Rounded;

  [[nodiscard]] Eigen::Matrix2d axes() const { return Eigen::Rotation2Dd(turn_rad).toRotationMatrix(); }
  [[nodiscard]] double distance(const Eigen::Vector3d& p) const;
  [[nodiscard]] fitting::Vector6d gradient(const Eigen::Vector3d& p) const;
  [[nodiscard]] RoundedBox moved(const fitting::Vector6d& step) const;
  [[nodiscard]] std::array<Segment, 4> sides() const;
};

/// An arc and the two straight pieces that run into it.
struct Fillet {
  static constexpr int kUnknowns = 5;  ///< The circle's, and the two angles.
  fitting::Circle circle;
  double from_rad = 0;  ///< The arc runs anticlockwise.
  double to_rad = 0;
  double leg = 0;  ///< The length of each straight piece.

  /// From the centre toward the nearest place on the arc.
  [[nodiscard]] double turn_toward(const Eigen::Vector3d& p) const;
  [[nodiscard]] double distance(const Eigen::Vector3d& p) const;
  [[nodiscard]] Eigen::Matrix<double, 5, 1> gradient(const Eigen::Vector3d& p) const;
  [[nodiscard]] Fillet moved(const fitting::Vector6d& step) const {
    return {circle.moved(step), from_rad + step[3], to_rad + step[4], leg};
  }
};

/// About `pitch_mm` apart, in order along the outline and facing out of it. They keep clear of sharp corners.
std::vector<Station> stations_of(const Segment& segment, double pitch_mm);
std::vector<Station> stations_of(const fitting::Circle& circle, double pitch_mm);
std::vector<Station> stations_of(const RoundedBox& box, double pitch_mm);
std::vector<Station> stations_of(const Fillet& fillet, double pitch_mm);

/// The rectangle of least area about the points' x and y, with its longer side first.
RoundedBox box_about(Points points_mm);

}  // namespace sheetlight::edges
