#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <vector>

#include <Eigen/Core>

/// The geometric elements of a drawing, and their fits in doubles. Everything here is thread safe.
namespace sheetlight::fitting {

using Places = std::span<const Eigen::Vector3d>;
using PlaceList = std::vector<Eigen::Vector3d>;

enum class Element { Line, Circle, Plane, Sphere, Cylinder, Cone };

enum class Criterion {
  LeastSquares,  ///< Gauss: of the true distances.
  MinimumZone,   ///< Chebyshev: the narrowest zone that holds every point.
  Inscribed,     ///< The largest circle, sphere or cylinder with no point inside it.
  Circumscribed  ///< The smallest with no point outside it.
};

struct Figure {
  /// A step in the unknowns, in the figure's own frame: a shift along x, y and z, the direction's tilt toward
  /// x and toward y, the radius, and the half angle.
  using Step = Eigen::Matrix<double, 7, 1>;
  static constexpr int kTilt = 3;
  static constexpr int kRadius = 5;
  static constexpr int kHalfAngle = 6;

  /// A point's signed distance, and that distance's gradient in the unknowns. A line and a circle have two:
  /// along the frame's x and y, or along the radius and the axis. The second is zero for a surface.
  struct Offset {
    Eigen::Vector2d distance_mm;
    Eigen::Matrix<double, 2, 7> gradient;
  };

  Element element = Element::Plane;
  Eigen::Vector3d point_mm = Eigen::Vector3d::Zero();   ///< The centre, or a place on the axis or the plane.
  Eigen::Matrix3d frame = Eigen::Matrix3d::Identity();  ///< Rows x, y and the direction.
  double radius_mm = 0;                                 ///< Of a cone, at `point_mm`.
  double half_angle_rad = 0;                            ///< A cone widens along its direction.

  [[nodiscard]] Eigen::Vector3d direction() const { return frame.row(2); }
  [[nodiscard]] Eigen::Vector3d local(const Eigen::Vector3d& p) const { return frame * (p - point_mm); }
  [[nodiscard]] Offset offset_of(const Eigen::Vector3d& p) const;
  /// Signed, but for a line. That from a circle lies in the circle's plane.
  [[nodiscard]] double distance_mm(const Eigen::Vector3d& p) const;
  /// The nearest place on it.
  [[nodiscard]] Eigen::Vector3d foot(const Eigen::Vector3d& p) const;
  /// 1 for each unknown that the element has, and 0 for the others.
  [[nodiscard]] Step unknowns() const;
  [[nodiscard]] Figure moved(const Step& step) const;
  /// The same figure, with its point slid along its axis or in its plane to lie nearest to a place.
  [[nodiscard]] Figure centred_on(const Eigen::Vector3d& place_mm) const;
};

struct FigureFit {
  std::string failure;  ///< Why there is no result, as the end of a sentence; empty when there is one.
  /// Its point is the one nearest to the points' centroid.
  Figure figure;
  /// The width of the zone about the figure that holds the points; for a line, the zone's diameter.
  double zone_mm = 0;
  double rms_mm = 0;

  [[nodiscard]] bool ok() const { return failure.empty(); }
};

/// Every point counts, and must be finite. A circle's zone lies in its least-squares plane.
FigureFit fit_figure(Element element, Places points, Criterion criterion = Criterion::LeastSquares);

/// The same from a figure that is already close.
FigureFit fit_figure_from(const Figure& start, Places points, Criterion criterion = Criterion::LeastSquares);

Eigen::Vector3d centroid_of(Places points);

/// Of a symmetric matrix. Whatever it does not constrain comes out as zero.
Eigen::Matrix<double, 7, 7> inverse_where_known(const Eigen::Matrix<double, 7, 7>& information);

}  // namespace sheetlight::fitting
