#include "core/measure/kinds/scatter.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "core/geometry/rig.hpp"
#include "core/measure/drawing/uncertainty.hpp"
#include "core/measure/pointing.hpp"
#include "core/measure/volume.hpp"

namespace sheetlight::kinds {
namespace {

using fitting::Figure;

/// Where there are too few points to measure it: so many of a scan's share one draw of its noise.
constexpr double kUsualPointsInGrain = 6;
/// Of an error that lies anywhere within a width of 1.
constexpr double kEvenSigma = 0.289;

/// The scan about a place.
struct LocalNoise {
  double rms_mm = 0;
  double spacing_mm = 0;
};

LocalNoise noise_near(Points cloud, const Eigen::Vector3d& place_mm) {
  constexpr std::size_t kPatchPoints = 200;
  const fitting::PointList patch = points_nearest(cloud, place_mm, kPatchPoints);
  const PlaneFit plane = fit_plane(patch);
  const fitting::Spread spread = fitting::spread_of(patch);
  return {plane.ok() ? plane.rms_mm : spread.deviations[0],
          std::sqrt(spread.area() / static_cast<double>(patch.size() + 1))};
}

void state_form(Measurement& result, const fitting::FigureScatter& scatter) {
  for (const char* key : {"form_mm", "flatness_mm", "straightness_mm", "roundness_mm"})
    result.state({key, scatter.form_sigma_mm()});
  result.state({"zone_mm", fitting::FigureScatter{.rms_mm = scatter.rms_mm}.form_sigma_mm()});
  result.state({"rms_mm", scatter.rms_sigma_mm()});
}

}  // namespace

Figure figure_of(const PlaneFit& fit) {
  return {fitting::Element::Plane, fit.centre_mm, fitting::frame_about(fit.normal)};
}

Figure figure_of(const SphereFit& fit) {
  return {.element = fitting::Element::Sphere, .point_mm = fit.centre_mm, .radius_mm = fit.diameter_mm / 2};
}

Figure figure_of(const CylinderFit& fit) {
  return {fitting::Element::Cylinder, fit.centre_mm, fitting::frame_about(fit.axis), fit.diameter_mm / 2};
}

fitting::PlaceList places_within(const Figure& figure, double band_mm, Points points) {
  fitting::PlaceList places;
  for (const Eigen::Vector3f& point : points) {
    if (std::abs(figure.distance_mm(point.cast<double>())) <= band_mm)
      places.emplace_back(point.cast<double>());
  }
  return places;
}

void state_scatter(Measurement& result, const Figure& figure, fitting::Places inliers) {
  const fitting::FigureScatter scatter = fitting::scatter_of(figure, inliers);
  state_form(result, scatter);
  // The stripe's centre shifts on a slope. On a ball that changes the diameter by once or twice the noise.
  const double bias_mm = scatter.rms_mm;
  result.state({"diameter_mm", 2 * scatter.sigma(Figure::kRadius), bias_mm});
  result.state({"radius_mm", scatter.sigma(Figure::kRadius), bias_mm / 2});
  result.state({"angle_deg", 2 * to_degrees(scatter.sigma(Figure::kHalfAngle))});
  // What was seen ends anywhere between two rows of points, at each end.
  const double length_mm = result.quantity(kLength.key).value_or(0);
  const double count = std::max(static_cast<double>(inliers.size()), 1.0);
  const double row_mm = figure.element == fitting::Element::Line
                            ? length_mm / count
                            : std::sqrt(length_mm * std::numbers::pi * figure.radius_mm / count);
  result.state({"length_mm", std::numbers::sqrt2 * kEvenSigma * row_mm});
  if (result.datum) result.datum->sways = sways_of(figure, scatter.covariance);
}

void state_scatter(Measurement& result, const PlaneFit& fit, Points points) {
  state_scatter(result, figure_of(fit), places_within(figure_of(fit), fit.band_mm, points));
}

void state_scatter(Measurement& result, const SphereFit& fit, Points points) {
  state_scatter(result, figure_of(fit), places_within(figure_of(fit), fit.band_mm, points));
}

void state_scatter(Measurement& result, const CylinderFit& fit, Points points) {
  state_scatter(result, figure_of(fit), places_within(figure_of(fit), fit.band_mm, points));
}

void state_scatter(Measurement& result, const StepFit& fit, Points one_face, Points other_face) {
  double level_mm2 = 0;
  double tilts = 0;
  Eigen::Matrix2d tilt_information = Eigen::Matrix2d::Zero();
  const Eigen::Matrix3d frame = fitting::frame_about(fit.normal);
  for (const Eigen::Vector3d& middle_mm : {fit.lower_mm, fit.upper_mm}) {
    const Figure face{fitting::Element::Plane, middle_mm, frame};
    fitting::PlaceList inliers = places_within(face, fit.band_mm, one_face);
    if (fitting::PlaceList others = places_within(face, fit.band_mm, other_face);
        others.size() > inliers.size())
      inliers = std::move(others);
    const fitting::FigureScatter scatter = fitting::scatter_of(face, inliers);
    const Eigen::Matrix2d tilt = scatter.covariance.block<2, 2>(Figure::kTilt, Figure::kTilt);
    level_mm2 += scatter.covariance(2, 2);
    tilts += tilt.trace() / 2;
    if (tilt.determinant() > 0) tilt_information += tilt.inverse();
    state_form(result, scatter);
  }
  // The faces share one normal, whose error counts by how far apart their middles lie.
  const Eigen::Vector2d lever_mm = (frame * (fit.upper_mm - fit.lower_mm)).head<2>();
  if (tilt_information.determinant() > 0) level_mm2 += lever_mm.dot(tilt_information.inverse() * lever_mm);
  result.state({"height_mm", std::sqrt(level_mm2)});
  result.state({"parallelism_deg", to_degrees(std::sqrt(tilts))});
}

void state_point_scatter(Measurement& result, Points cloud) {
  constexpr double kAveragedPoints = 25;
  Datum& datum = *result.datum;
  const LocalNoise noise = noise_near(cloud, datum.point_mm);
  // It is held along the surface's normal, and then over an edge.
  for (const Eigen::Vector3d& way : *datum.held) {
    datum.sways.push_back(
        {way * (datum.sways.empty() ? noise.rms_mm * std::sqrt(kUsualPointsInGrain / kAveragedPoints)
                                    : kEvenSigma * noise.spacing_mm)});
  }
  for (int axis = 0; const char* key : {"x_mm", "y_mm", "z_mm"}) {
    double variance = 0;
    for (const Sway& sway : datum.sways) variance += std::pow(sway.shift_mm[axis], 2);
    result.state({key, std::sqrt(variance)});
    ++axis;
  }
}

void state_scatter(Measurement& result, const HoleFit& hole, Points cloud, std::optional<double> traced_mm) {
  constexpr double kSpacingsInSector = 4;  // along the rim, for each point of it that is independent
  constexpr double kBiasSpacings = 0.2;    // a tenth on each side, as at any edge
  constexpr double kBesideRim = 0.75;      // of the diameter, from the centre
  const Eigen::Matrix3d frame = fitting::frame_about(hole.normal);
  const LocalNoise noise =
      noise_near(cloud, hole.centre_mm + kBesideRim * hole.diameter_mm * frame.row(0).transpose());
  const double sectors =
      std::max(std::numbers::pi * hole.diameter_mm / (kSpacingsInSector * noise.spacing_mm), 1.0);
  const double radius_mm = traced_mm.value_or(hole.rms_mm / std::sqrt(sectors));
  for (const char* key : {"diameter_mm", "smallest_mm", "largest_mm"})
    result.state({key, 2 * radius_mm, kBiasSpacings * noise.spacing_mm});
  for (const char* key : {"narrowest_mm", "widest_mm"})
    result.state({key, 2 * std::numbers::sqrt3 * radius_mm, kBiasSpacings * noise.spacing_mm});
  state_form(result, {.rms_mm = hole.rms_mm, .independent_points = sectors});
  // A deep hole may show no more of its floor than a sliver along the rim.
  result.state({"depth_mm", noise.rms_mm * std::sqrt(kUsualPointsInGrain / sectors)});
  for (int axis = 0; axis < 2 && result.datum; ++axis) {
    const Eigen::Vector3d way = frame.row(axis);
    result.datum->sways.push_back({way * std::numbers::sqrt2 * radius_mm});
    result.datum->sways.push_back(
        {Eigen::Vector3d::Zero(), way * noise.rms_mm / (sectors * hole.diameter_mm)});
  }
}

void state_scatter(Measurement& result, const VolumeResult& volume, Points cloud) {
  // The outline, taken as a square's, lies anywhere between two rows of points on each of its sides.
  const LocalNoise noise = noise_near(cloud, volume.top_mm);
  const double area_mm2 = 2 * std::sqrt(volume.area_mm2) * kEvenSigma * noise.spacing_mm;
  const double level_mm3 = std::sqrt(kUsualPointsInGrain * volume.area_mm2) * noise.spacing_mm * noise.rms_mm;
  result.state({"area_mm2", area_mm2});
  result.state({"volume_mm3", std::hypot(area_mm2 * volume.volume_mm3 / volume.area_mm2, level_mm3)});
  result.state({"below_mm3", level_mm3});
  result.state({"height_mm", noise.rms_mm / 2});
}

void state_scatter(Measurement& result, const Comparison& comparison) {
  constexpr double kOf95thPercentile =
      1.86;  // of a normal distribution's magnitudes, over the root of the count
  const double count = std::max(static_cast<double>(comparison.counted()) / kUsualPointsInGrain, 1.0);
  const double spread_mm =
      std::sqrt(std::max(std::pow(comparison.rms_mm, 2) - std::pow(comparison.mean_mm, 2), 0.0));
  const double mean_mm = spread_mm / std::sqrt(count);
  result.state({"mean_mm", mean_mm});
  result.state({"rms_mm", mean_mm / std::numbers::sqrt2});
  result.state({"p95_mm", kOf95thPercentile * mean_mm});
  for (const char* key : {"min_mm", "max_mm"}) result.state({key, spread_mm / 2});
  for (const char* key : {"within_percent", "missing_percent"}) {
    const double percent = result.quantity(key).value_or(0);
    result.state({key, std::sqrt(percent * (100 - percent) / count)});
  }
}

}  // namespace sheetlight::kinds
