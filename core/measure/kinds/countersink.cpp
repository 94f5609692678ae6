#include <algorithm>
#include <cmath>
#include <numbers>

#include "core/base/quantile.hpp"
#include "core/cloud/cloud_edit.hpp"
#include "core/fitting/robust_figure.hpp"
#include "core/fitting/scatter.hpp"
#include "core/geometry/rig.hpp"
#include "core/measure/kinds/extraction.hpp"
#include "core/measure/pointing.hpp"

namespace sheetlight::kinds {
namespace {

constexpr Quantity kBore{"bore_mm", Words("Bore")};
constexpr Quantity kSinkDepth{"depth_mm", Words("Depth")};

/// A round opening in a face, with what is seen inside it.
struct Mouth {
  edges::FlatFace face;
  edges::Traced<fitting::Circle> rim;
  fitting::PlaceList inside_mm;  ///< In the face's frame, below the face.
};

std::optional<Mouth> mouth_near(const PointCloud& near, const Eigen::Vector3d& place_mm) {
  constexpr int kMostFaces = 5;
  constexpr std::size_t kPlanePoints = 20'000;
  constexpr double kBesideMm = 2.5;  // a click on the rim
  std::optional<Mouth> widest;
  for (const PlaneFit& plane : find_planes(fitting::sample_of(near.points_mm, kPlanePoints), kMostFaces)) {
    std::optional<edges::FlatFace> face = edges::FlatFace::on(near, plane);
    if (!face) continue;
    const auto rim = edges::circle_along(*face, face->outline_near(face->flat(place_mm)));
    if (!rim || rim->face_inside || rim->outline.distance(face->face_from_cloud * place_mm) > kBesideMm ||
        (widest && widest->rim.outline.radius >= rim->outline.radius))
      continue;
    fitting::PlaceList inside_mm;
    std::size_t raised = 0;
    for (const Eigen::Vector3f& point : face->points_mm) {
      if (rim->outline.distance(point.cast<double>()) > -face->caliper.spacing_mm()) continue;
      if (point.z() < -face->band_mm) inside_mm.emplace_back(point.cast<double>());
      raised += point.z() > face->band_mm ? 1 : 0;
    }
    if (inside_mm.size() > raised) widest = Mouth{std::move(*face), *rim, std::move(inside_mm)};
  }
  return widest;
}

/// The points in the outer part of the mouth, which every countersink's cone and every counterbore's floor
/// has.
fitting::PlaceList outer_ring(const Mouth& mouth) {
  constexpr double kRingShare = 0.22;  // of the radius
  fitting::PlaceList ring_mm = mouth.inside_mm;
  std::erase_if(ring_mm, [&](const Eigen::Vector3d& p) {
    return mouth.rim.outline.distance(p) < -kRingShare * mouth.rim.outline.radius;
  });
  return ring_mm;
}

/// Where the cone gives way to the bore, from the innermost of its points in each sector.
std::optional<edges::Level> bore_under(const fitting::RobustFigure& cone, double spacing_mm) {
  constexpr int kSectors = 24;
  constexpr double kInnerShare = 0.25;  // of the sectors; in the others a shadow may hide the end
  constexpr double kPastLastSpacings = 0.15;
  std::vector<double> radii_mm(kSectors, INFINITY);
  for (const Eigen::Vector3d& point : cone.inliers) {
    const Eigen::Vector3d q = cone.fit.figure.local(point);
    double& radius_mm =
        radii_mm[static_cast<int>((std::atan2(q.y(), q.x()) / std::numbers::pi + 1) * kSectors / 2) %
                 kSectors];
    radius_mm = std::min(radius_mm, q.head<2>().norm());
  }
  const double radius_mm = quantile_in_place(radii_mm, kInnerShare) - kPastLastSpacings * spacing_mm;
  return std::isfinite(radius_mm) ? std::optional(edges::Level{radius_mm, spacing_mm / 4}) : std::nullopt;
}

std::optional<Measurement> as_countersink(const MeasureInput& input, const Mouth& mouth) {
  constexpr double kFlattestDeg = 80;  // half angles
  constexpr double kSteepestDeg = 15;
  constexpr double kMostRmsInBands = 2;  // of the face; a slope is noisier
  constexpr std::size_t kFewestPoints = 50;
  const edges::FlatFace& face = mouth.face;
  const fitting::Circle& rim = mouth.rim.outline;
  const fitting::PlaceList ring_mm = outer_ring(mouth);
  std::vector<double> angles_rad;
  for (const Eigen::Vector3d& point : ring_mm)
    angles_rad.push_back(std::atan2(-rim.distance(point), -point.z()));
  if (ring_mm.size() < kFewestPoints) return std::nullopt;
  const fitting::Figure start{fitting::Element::Cone,
                              {rim.centre.x(), rim.centre.y(), 0},
                              Eigen::Matrix3d::Identity(),
                              rim.radius,
                              median(angles_rad)};
  fitting::RobustFigure cone =
      fitting::settle_figure(start, face.band_mm + 2 * face.caliper.spacing_mm(), ring_mm);
  if (!cone.fit.ok() || 2 * cone.inliers.size() < ring_mm.size()) return std::nullopt;
  cone = fitting::settle_figure(cone.fit.figure, cone.band_mm, mouth.inside_mm);
  const double half_deg = to_degrees(cone.fit.figure.half_angle_rad);
  if (!cone.fit.ok() || half_deg > kFlattestDeg || half_deg < kSteepestDeg ||
      cone.fit.figure.direction().z() < 0.95 ||
      cone.fit.rms_mm > kMostRmsInBands * face.band_mm + face.caliper.spacing_mm() / 4)
    return std::nullopt;

  const fitting::Figure& fitted = cone.fit.figure;
  const fitting::Figure top =
      fitted.centred_on(fitted.point_mm - fitted.direction() * fitted.point_mm.z() / fitted.direction().z());
  const fitting::FigureScatter scatter = fitting::scatter_of(top, cone.inliers);
  const double slope = std::tan(top.half_angle_rad);
  const auto bore = bore_under(cone, face.caliper.spacing_mm());
  const Eigen::Vector3d centre_mm = face.in_cloud(top.point_mm.head<2>());
  Measurement result{.values = Json::object(
                         {{kDiameter.key, 2 * top.radius_mm},
                          {"angle_deg", 2 * half_deg},
                          {kBore.key, bore ? Json(2 * bore->height_mm) : Json()},
                          {kSinkDepth.key, bore ? Json((top.radius_mm - bore->height_mm) / slope) : Json()},
                          {"shape", "countersink"},
                          {"centre_mm", input.place_json(centre_mm)}}),
                     .datum = Datum{Datum::Kind::Line, centre_mm, face.normal()}};
  for (int axis = 0; axis < 2; ++axis)
    result.datum->sways.push_back({face.way_in_cloud(Eigen::Vector2d::Unit(axis)) * scatter.sigma(axis)});
  result.state({std::string(kDiameter.key), 2 * scatter.sigma(fitting::Figure::kRadius)});
  result.state({"angle_deg", 2 * to_degrees(scatter.sigma(fitting::Figure::kHalfAngle))});
  if (bore) {
    result.state({std::string(kBore.key), 2 * bore->sigma_mm});
    result.state({std::string(kSinkDepth.key), bore->sigma_mm / slope});
  }
  return result;
}

std::optional<Measurement> as_counterbore(const MeasureInput& input, const PointCloud& near,
                                          const Mouth& mouth) {
  const edges::FlatFace& face = mouth.face;
  std::vector<double> heights_mm;
  for (const Eigen::Vector3d& point : outer_ring(mouth)) heights_mm.push_back(point.z());
  const auto floor = edges::level_among(std::move(heights_mm), face.band_mm);
  if (!floor) return std::nullopt;
  // A shadow hides one side of the floor, so the bore's edge is read wherever it shows.
  fitting::PointList lowered = face.points_mm;
  std::vector<double> radii_mm;
  for (Eigen::Vector3f& point : lowered) {
    point.z() -= static_cast<float>(floor->height_mm);
    if (mouth.rim.outline.distance(point.cast<double>()) > 0) point.z() = relief::kNothing;
    if (std::abs(point.z()) <= face.band_mm)
      radii_mm.push_back(mouth.rim.outline.from_centre(point.cast<double>()).norm());
  }
  constexpr double kInnermostShare = 0.02;
  constexpr double kLeastShare = 0.3;
  const fitting::Circle guess{mouth.rim.outline.centre, quantile_in_place(radii_mm, kInnermostShare)};
  const edges::Caliper caliper(
      near, lowered, {face.raster, face.caliper.spacing_mm(), face.band_mm, face.face_from_cloud.linear()});
  const auto bore = edges::trace_circle(caliper, guess, false, kLeastShare);
  if (!bore) return std::nullopt;

  const Eigen::Vector3d centre_mm = face.in_cloud(mouth.rim.outline.centre);
  Measurement result{.values = Json::object({{kDiameter.key, 2 * mouth.rim.outline.radius},
                                             {"angle_deg", 180.0},
                                             {kBore.key, 2 * bore->outline.radius},
                                             {kSinkDepth.key, -floor->height_mm},
                                             {"shape", "counterbore"},
                                             {"centre_mm", input.place_json(centre_mm)}}),
                     .datum = Datum{Datum::Kind::Line, centre_mm, face.normal()}};
  for (int axis = 0; axis < 2; ++axis)
    result.datum->sways.push_back({face.way_in_cloud(Eigen::Vector2d::Unit(axis)) *
                                   std::sqrt(mouth.rim.covariance(axis + 1, axis + 1))});
  result.state(uncertainty_of(kDiameter, mouth.rim, 0, 2));
  result.state(uncertainty_of(kBore, *bore, 0, 2));
  result.state({std::string(kSinkDepth.key), std::numbers::sqrt2 * floor->sigma_mm});
  if (mouth.rim.curled) result.warnings.push_back(curl_warning());
  return result;
}

Measurement measure_countersink(const MeasureInput& input) {
  const Eigen::Vector3d& place_mm = input.request.at_mm[0];
  for (const double reach_mm : {14.0, 40.0, 120.0}) {
    const PointCloud near =
        crop(input.cloud, Eigen::AlignedBox3d(place_mm.array() - reach_mm, place_mm.array() + reach_mm));
    const std::optional<Mouth> mouth = mouth_near(near, place_mm);
    std::optional<Measurement> result = mouth ? as_countersink(input, *mouth) : std::nullopt;
    if (mouth && !result) result = as_counterbore(input, near, *mouth);
    if (!result) continue;
    const Datum& axis = *result->datum;
    result->values.set("normal", Json::array_of(axis.direction));
    result->label_mm = axis.point_mm;
    result->outlines_mm = {ring(axis.point_mm, axis.direction, *result->quantity(kDiameter.key))};
    if (const auto bore_mm = result->quantity(kBore.key))
      result->outlines_mm.push_back(
          ring(axis.point_mm - *result->quantity(kSinkDepth.key) * axis.direction, axis.direction, *bore_mm));
    return std::move(*result);
  }
  return Measurement::failed(
      phrase("there is no countersink or counterbore near {}", input.place_text(place_mm)));
}

}  // namespace

const MeasureKind& countersink() {
  static const MeasureKind kind{
      .name = "countersink",
      .label = Words("Countersink"),
      .summary = Words("A countersink's or a counterbore's diameter, angle, depth and bore"),
      .icon = "countersink",
      .tool_set = ToolSet::Sizes,
      .places = {Words("Click the rim of the countersink or counterbore")},
      .needs_places = true,
      .quantities = {kDiameter, {"angle_deg", Words("Angle")}, kSinkDepth, kBore},
      .fit = measure_countersink,
      .gap_mm = hole().gap_mm};
  return kind;
}

}  // namespace sheetlight::kinds
