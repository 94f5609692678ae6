#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include <Eigen/Geometry>

#include "core/fitting/tools.hpp"

/// Robust least-squares fits. Each finds the shape by consensus, then minimises the true distances of the
/// points within a band of 3.5 times their own RMS; the rest are strays. The same points always give the
/// same answer. Points that are not finite are ignored. Everything here is thread safe.
namespace sheetlight {

/// How well a shape describes the points.
struct Fit {
  /// Why there is no result, as the end of a sentence; empty when there is one.
  std::string failure = "nothing was fitted";
  std::size_t points = 0;   ///< Offered.
  std::size_t inliers = 0;  ///< Taken to be on the surface.
  double rms_mm = 0;
  /// From the lowest to the highest inlier, without the 0.3% most extreme, as VDI/VDE 2634 allows. For a
  /// plane this is its flatness. A dent or bump that joins the surface counts here and in `rms_mm` even
  /// when it leaves the band.
  double form_mm = 0;
  double band_mm = 0;  ///< Points farther from the shape did not move it.

  [[nodiscard]] bool ok() const { return failure.empty(); }
};

struct SphereFit : Fit {
  Eigen::Vector3d centre_mm = Eigen::Vector3d::Zero();
  double diameter_mm = 0;
  /// One standard deviation, from the scatter alone: calibration is not in it.
  double diameter_uncertainty_mm = 0;
};

struct PlaneFit : Fit {
  Eigen::Vector3d centre_mm = Eigen::Vector3d::Zero();  ///< The middle of the inliers.
  /// Unit, and toward +z; for an upright plane its largest component is positive.
  Eigen::Vector3d normal = Eigen::Vector3d::UnitZ();

  [[nodiscard]] Eigen::Hyperplane<double, 3> plane_mm() const { return {normal, centre_mm}; }
  [[nodiscard]] double distance_mm() const { return normal.dot(centre_mm); }
  [[nodiscard]] double height_of(const Eigen::Vector3d& point_mm) const {
    return normal.dot(point_mm - centre_mm);
  }
};

struct CylinderFit : Fit {
  Eigen::Vector3d centre_mm = Eigen::Vector3d::Zero();  ///< On the axis, half way along the inliers.
  Eigen::Vector3d axis = Eigen::Vector3d::UnitZ();      ///< Unit, with its largest component positive.
  double diameter_mm = 0;
  double diameter_uncertainty_mm = 0;
  double length_mm = 0;
};

/// Two parallel faces, fitted with one normal.
struct StepFit : Fit {
  double height_mm = 0;  ///< Positive.
  Eigen::Vector3d normal = Eigen::Vector3d::UnitZ();
  Eigen::Vector3d lower_mm = Eigen::Vector3d::Zero();  ///< The middle of each face.
  Eigen::Vector3d upper_mm = Eigen::Vector3d::Zero();
  double parallelism_deg = 0;  ///< Between the faces when each is fitted alone.
  /// Every parallel face that was found, above the lowest and in rising order.
  std::vector<double> levels_mm;
};

/// Also finds a ball or a cylinder that lies on a table or plate which has most of the points.
SphereFit fit_sphere(Points points);
CylinderFit fit_cylinder(Points points);

/// A designed mesh's flat facets lie inside the true shape, and its corners on it. For a fit to points of the
/// facets, these take the diameter from the corners. They fail one whose facets are so few that it is a prism
/// or a polyhedron, and change nothing without corners.
SphereFit through_corners(const SphereFit& fit, Points corners);
CylinderFit through_corners(const CylinderFit& fit, Points corners);

/// The plane that holds most of the points.
PlaneFit fit_plane(Points points);

/// Up to `count` planes, each fitted to what the ones before left over; the largest comes first.
std::vector<PlaneFit> find_planes(Points points, int count);

/// Between the two largest parallel faces.
StepFit fit_step(Points points);
/// Between the planes of two sets of points.
StepFit fit_step(Points one_face, Points other_face);

}  // namespace sheetlight
