#include <algorithm>
#include <cmath>

#include "core/geometry/rig.hpp"
#include "core/measure/kinds/scatter.hpp"
#include "core/measure/pointing.hpp"

namespace sheetlight::kinds {
namespace {

/// The points around a line through the part that lie at one depth along it.
struct WallLayer {
  fitting::PointList points;
  Eigen::Vector3d mean_mm = Eigen::Vector3d::Zero();
};

/// Only those that surround the line: a surface that it merely passes is no side of the wall.
std::vector<WallLayer> wall_layers(Points points, const Eigen::Vector3d& place_mm,
                                   const Eigen::Vector3d& normal, double radius_mm, double apart_mm) {
  constexpr std::size_t kFewestInLayer = 12;
  constexpr double kMostOffCentre = 0.25;  // of the radius; half a disc has 0.42
  fitting::PointList core = fitting::points_where(
      points, [&](const Eigen::Vector3d& p) { return (p - place_mm).cross(normal).norm() < radius_mm; });
  const auto depth_mm = [&](const Eigen::Vector3f& p) { return normal.dot(p.cast<double>()); };
  std::ranges::sort(core, {}, depth_mm);
  std::vector<WallLayer> layers;
  for (std::size_t i = 0; i < core.size(); ++i) {
    if (i == 0 || depth_mm(core[i]) - depth_mm(core[i - 1]) > apart_mm) layers.emplace_back();
    layers.back().points.push_back(core[i]);
  }
  for (WallLayer& layer : layers) layer.mean_mm = fitting::spread_of(layer.points).centre;
  std::erase_if(layers, [&](const WallLayer& layer) {
    return layer.points.size() < kFewestInLayer ||
           (layer.mean_mm - place_mm).cross(normal).norm() > kMostOffCentre * radius_mm;
  });
  return layers;
}

Measurement measure_thickness(const MeasureInput& input) {
  constexpr std::size_t kAroundPoints = 400;  // a twentieth of one point's noise
  constexpr double kApartInRms = 3;
  constexpr double kLeastApartMm = 0.02;
  constexpr double kMostWedgeDeg = 20;
  const Eigen::Vector3d& click = input.request.at_mm[0];
  const fitting::PointList around = points_nearest(input.cloud.points_mm, click, kAroundPoints);
  const PlaneFit near = fit_plane(around);
  if (!near.ok() || std::abs(near.height_of(click)) > kPointingReachMm)
    return Measurement::failed(phrase("there is no surface near {}", input.place_text(click)));
  const Eigen::Vector3d place = click - near.normal * near.height_of(click);
  const double radius_mm = 2 * fitting::spread_of(around).deviations[2];
  std::vector<WallLayer> layers = wall_layers(input.cloud.points_mm, place, near.normal, radius_mm,
                                              std::max(kApartInRms * near.rms_mm, kLeastApartMm));
  std::ranges::sort(layers, {},
                    [&](const WallLayer& layer) { return std::abs(near.height_of(layer.mean_mm)); });
  if (layers.empty() || std::abs(near.height_of(layers[0].mean_mm)) > near.band_mm + kLeastApartMm)
    return Measurement::failed(phrase("{} is too near an edge", input.place_text(click)));

  // What lies in front of the face is across a gap, and no side of this wall.
  double outward = 0;
  const PointCloud& cloud = input.cloud;
  for (std::size_t i = 0;
       i < cloud.size() && outward == 0 && (!cloud.viewpoints_mm.empty() || !input.corners_mm.empty()); ++i) {
    if (cloud.points_mm[i] != layers[0].points[layers[0].points.size() / 2]) continue;
    outward = near.normal.dot(
        (cloud.viewpoints_mm.empty() ? cloud.normals[i] : cloud.viewpoints_mm[i] - cloud.points_mm[i])
            .cast<double>());
  }
  const auto other = std::find_if(layers.begin() + 1, layers.end(), [&](const WallLayer& layer) {
    return near.height_of(layer.mean_mm) * outward <= 0;
  });
  if (other == layers.end()) {
    return Measurement::failed(phrase("the other side was not seen behind {}; scan both sides, and join them",
                                      input.place_text(place)));
  }
  const PlaneFit far = fit_plane(other->points);
  const double wedge_deg = fitting::acute_deg(near.normal, far.normal);
  if (!far.ok() || wedge_deg > kMostWedgeDeg)
    return Measurement::failed(phrase("no face lies opposite {}", input.place_text(place)));
  const Eigen::Vector3d opposite = place - near.normal * far.height_of(place) / far.normal.dot(near.normal);
  Measurement result;
  result.values = Json::object({{"thickness_mm", (opposite - place).norm()},
                                {"parallelism_deg", wedge_deg},
                                {"place_mm", input.place_json(place)},
                                {"opposite_mm", input.place_json(opposite)}});
  double level_mm2 = 0;
  double tilt_rad2 = 0;
  for (const auto& [side, points] : {std::pair(&near, Points(around)), {&far, other->points}}) {
    const fitting::Figure plane = figure_of(*side);
    const auto covariance =
        fitting::scatter_of(plane, places_within(plane, side->band_mm, points)).covariance;
    level_mm2 += covariance(2, 2);
    tilt_rad2 += covariance.block<2, 2>(fitting::Figure::kTilt, fitting::Figure::kTilt).trace() / 2;
  }
  result.state({"thickness_mm", std::sqrt(level_mm2)});
  result.state({"parallelism_deg", to_degrees(std::sqrt(tilt_rad2))});
  result.label_mm = place;
  result.outlines_mm = {
      {place, opposite}, ring(place, near.normal, 2 * radius_mm), ring(opposite, far.normal, 2 * radius_mm)};
  return result;
}

}  // namespace

const MeasureKind& thickness() {
  static const MeasureKind kind{
      .name = "thickness",
      .label = Words("Thickness"),
      .summary = Words("A wall's thickness, in a scan that shows both of its sides"),
      .icon = "thickness",
      .tool_set = ToolSet::Sizes,
      .places = {Words("Click the wall")},
      .needs_places = true,
      .quantities = {{"thickness_mm", Words("Thickness"), Quantity::Role::Size, ""},
                     {"parallelism_deg", Words("Parallelism"), Quantity::Role::Error}},
      .fit = measure_thickness};
  return kind;
}

}  // namespace sheetlight::kinds
