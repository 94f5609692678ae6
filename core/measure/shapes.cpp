#include "core/measure/shapes.hpp"

#include "core/base/phrase.hpp"
#include "core/base/quantile.hpp"
#include "core/fitting/search.hpp"
#include "core/measure/form.hpp"

namespace sheetlight {
namespace {

using namespace fitting;

/// Searches a sample, then settles on all the points.
template <class Shape>
Consensus<Shape> fit_all(Points points, Consensus<Shape> (*search)(Points)) {
  constexpr double kBeyondRounding = 1.01;  // a band that settled by itself is exactly kBandInRms
  constexpr int kRounds = 8;                // the sample has already brought it close
  const PointList sample = sample_of(points, kSearchPoints);
  Consensus<Shape> fit;
  if (sample.size() < kFewestPoints) {
    fit.failure = phrase("there are {} points, and at least {} are needed", sample.size(), kFewestPoints);
    return fit;
  }
  fit = search(sample);
  if (!fit.failure.empty()) return fit;
  // A band that was widened across rounded levels must not close again.
  const bool widened = fit.band_mm > kBeyondRounding * kBandInRms * fit.rms_mm;
  settle(fit, points, widened ? fit.band_mm : rounding_of(sample), kRounds);
  return fit;
}

/// A ring of a ball and a slice of a cylinder are alike, so each must beat the other on its own points.
template <class Shape, class Rival>
Consensus<Shape> fit_against(Points points, Consensus<Shape> (*search)(Points),
                             Consensus<Rival> (*search_rival)(Points)) {
  constexpr std::size_t kRivalPoints = 1500;   // a quick search is enough to see a better shape
  constexpr std::size_t kFewestForRival = 50;  // either shape fits fewer by chance
  constexpr double kRivalRmsShare = 0.6;       // clearly closer, and not by one more unknown
  Consensus<Shape> fit = fit_all(points, search);
  if (!fit.failure.empty()) return fit;
  const PointList inliers = fit.inliers(sample_of(points, kRivalPoints));
  if (inliers.size() < kFewestForRival) return fit;
  const Consensus<Rival> rival = search_rival(inliers);
  if (rival.failure.empty() && rival.count * 10 > inliers.size() * 8 &&
      rival.rms_mm < kRivalRmsShare * fit.rms_mm) {
    fit.failure = std::is_same_v<Rival, Sphere>
                      ? phrase("the points are a sphere {:.4g} mm across", 2 * rival.shape.radius)
                      : phrase("the points are a cylinder {:.4g} mm across", 2 * rival.shape.radius);
  }
  return fit;
}

/// Empty unless the points are one profile, which is the same for a ball, a cylinder and a cone.
std::string one_profile_objection(Points points) {
  constexpr double kMostThicknessInRms = 3;  // of the circle's fit; noise lies in all directions
  constexpr double kLeastThickness = 1e-4;   // of the length, for points without noise
  constexpr double kLeastBulgeInRms = 10;    // a flat strip scatters about a circle as much as it bulges
  PointList sample = sample_of(points, kSearchPoints);
  if (sample.size() < kFewestPoints) return {};
  const Spread spread = spread_of(sample);
  for (Eigen::Vector3f& point : sample)
    point = (spread.axes.transpose() * (point.cast<double>() - spread.centre)).reverse().cast<float>();
  const Consensus<Circle> arc = search_circle(sample);
  if (!arc.failure.empty() || 2 * arc.count < sample.size() ||
      spread.deviations[1] <= kLeastBulgeInRms * arc.rms_mm ||
      spread.deviations[0] > kMostThicknessInRms * arc.rms_mm + kLeastThickness * spread.deviations[2])
    return {};
  return phrase(
      "the points are one profile, on a circle {:.4g} mm across, and one profile is not enough to tell the shape",
      2 * arc.shape.radius);
}

/// Fits and describes a round shape, setting aside the flat surfaces around it if they hide it.
template <class Result, class FitTo>
auto fit_among_planes(Points points, const FitTo& fit_to, Result& result) {
  constexpr int kMostPeeled = 3;             // a table, a plate and a wall
  constexpr std::size_t kFewestLeft = 100;   // fewer are the planes' strays
  constexpr double kMostRmsInBands = 5;      // the plane shows the noise, which is worse on slopes
  constexpr double kMostRmsInRadii = 0.005;  // allows for its form
  constexpr std::size_t kLeftPerInlier = 3;  // it must explain a third of what is left
  result.points = points.size();
  auto fit = fit_to(points);
  result.failure = fit.failure;
  if (std::string objection = fit.failure.empty() ? "" : one_profile_objection(points); !objection.empty()) {
    result.failure = std::move(objection);
    return fit;
  }
  PointList rest;
  for (int peeled = 0; peeled < kMostPeeled && !fit.failure.empty(); ++peeled) {
    const Consensus<Plane> plane = fit_all(points, search_plane);
    if (!plane.failure.empty()) break;
    rest = plane.outliers(points);
    points = rest;
    if (rest.size() < kFewestLeft) break;
    fit = fit_to(points);
    // Among leftovers, only a close fit to many of them is more than chance.
    if (fit.rms_mm > kMostRmsInBands * plane.band_mm + kMostRmsInRadii * fit.shape.radius ||
        fit.count * kLeftPerInlier < rest.size()) {
      fit.failure = result.failure;
    }
  }
  if (!fit.failure.empty()) return fit;
  describe(fit, points, result);
  result.diameter_mm = 2 * fit.shape.radius;
  result.diameter_uncertainty_mm = 2 * fit.rms_mm * std::sqrt(solve(fit.information, Vector6d::Unit(0))[0]);
  return fit;
}

/// `distance(point)` is from the shape's centre or axis.
template <class Round, class Distance>
Round fit_through(Round fit, Points corners, const Distance& distance) {
  constexpr double kMostSagInRadii = 0.045;  // a polygon of ten sides has more, and one of twelve less
  std::vector<double> radii_mm;
  for (const Eigen::Vector3f& corner : corners) {
    const double radius_mm = distance(corner.cast<double>());
    // A sphere's corners lie farther from its facets' mean than the band reaches.
    if (std::abs(radius_mm - fit.diameter_mm / 2) <= 2 * fit.band_mm) radii_mm.push_back(radius_mm);
  }
  if (!fit.ok() || radii_mm.empty()) return fit;
  fit.diameter_mm = 2 * median(std::move(radii_mm));
  if (fit.form_mm > kMostSagInRadii * fit.diameter_mm / 2)
    fit.failure = phrase("the mesh has flat sides there");
  return fit;
}

/// Without its form.
PlaneFit plane_of(const Consensus<Plane>& fit, Points points) {
  PlaneFit result;
  result.points = points.size();
  result.failure = fit.failure;
  if (!result.ok()) return result;
  result.band_mm = fit.band_mm;
  result.normal = upward(fit.shape.normal());
  // The sums of the gradients are those of the inliers' places in the plane.
  const Eigen::Vector2d middle = -fit.information.block<2, 1>(0, 2) / fit.information(2, 2);
  result.centre_mm = fit.shape.origin + fit.shape.frame.topRows<2>().transpose() * middle;
  return result;
}

}  // namespace

SphereFit fit_sphere(Points points) {
  SphereFit result;
  const auto fit_to = [](Points some) { return fit_against(some, search_sphere, search_cylinder); };
  result.centre_mm = fit_among_planes(points, fit_to, result).shape.centre;
  return result;
}

CylinderFit fit_cylinder(Points points) {
  CylinderFit result;
  const auto fit_to = [](Points some) { return fit_against(some, search_cylinder, search_sphere); };
  const Consensus<Cylinder> fit = fit_among_planes(points, fit_to, result);
  if (!result.ok()) return result;
  std::vector<double> along;
  for (const Eigen::Vector3f& point : fit.inliers(points))
    along.push_back(fit.shape.local(point.cast<double>()).z());
  const double first = quantile_in_place(along, 0.01);
  const double last = quantile_in_place(along, 0.99);
  result.length_mm = (last - first) / 0.98;
  result.centre_mm = fit.shape.origin + (first + last) / 2 * fit.shape.axis();
  result.axis = with_largest_positive(fit.shape.axis());
  return result;
}

SphereFit through_corners(const SphereFit& fit, Points corners) {
  return fit_through(fit, corners, [&](const Eigen::Vector3d& p) { return (p - fit.centre_mm).norm(); });
}

CylinderFit through_corners(const CylinderFit& fit, Points corners) {
  return fit_through(fit, corners,
                     [&](const Eigen::Vector3d& p) { return (p - fit.centre_mm).cross(fit.axis).norm(); });
}

PlaneFit fit_plane(Points points) {
  const Consensus<Plane> fit = fit_all(points, search_plane);
  PlaneFit result = plane_of(fit, points);
  if (result.ok()) describe(fit, points, result);
  return result;
}

std::vector<PlaneFit> find_planes(Points points, int count) {
  constexpr std::size_t kPointsPerFacePoint = 200;  // a face has half a percent of them at least
  constexpr double kMostBandRatio = 4;              // faces of one scan differ less in their noise
  constexpr double kBandSlackMm = 0.02;             // for a first plane without noise
  const std::size_t fewest = std::max(kFewestPoints, points.size() / kPointsPerFacePoint);
  std::vector<PlaneFit> planes;
  PointList rest;
  while (std::ssize(planes) < count) {
    const Consensus<Plane> fit = fit_all(points, search_plane);
    if (!fit.failure.empty() || fit.count < fewest) break;
    // Strays around a surface also lie in a slab, but a far thicker one.
    if (!planes.empty() && fit.band_mm > kMostBandRatio * planes.front().band_mm + kBandSlackMm) break;
    std::vector<double> distances;
    for (const Eigen::Vector3f& point : fit.inliers(points))
      distances.push_back(fit.shape.distance(point.cast<double>()));
    summarise(std::move(distances), planes.emplace_back(plane_of(fit, points)));
    rest = fit.outliers(points);
    points = rest;
  }
  std::ranges::stable_sort(planes, std::greater(), &PlaneFit::inliers);
  return planes;
}

}  // namespace sheetlight
