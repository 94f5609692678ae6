#include "core/base/quantile.hpp"
#include "core/fitting/tools.hpp"
#include "core/measure/edge.hpp"
#include "core/measure/kinds/blemishes.hpp"
#include "core/measure/kinds/figures.hpp"
#include "core/measure/kinds/flat_faces.hpp"
#include "core/measure/kinds/scatter.hpp"
#include "core/measure/step.hpp"

namespace sheetlight::kinds {
namespace {

using fitting::PointList;
using FacePointer = std::shared_ptr<const SurveyedFace>;

std::optional<Eigen::Vector3d> first_place(const MeasureInput& input) {
  return input.request.at_mm.empty() ? std::nullopt : std::optional(input.request.at_mm[0]);
}

/// `Measure` gets the points of the round surface at the request's place; without a place, the whole cloud.
template <SurfaceKind Surface, Measurement (*Measure)(Points, const MeasureInput&)>
Measurement on_round_surface(const MeasureInput& input) {
  const std::optional<Eigen::Vector3d> place_mm = first_place(input);
  if (!place_mm) return Measure(input.cloud.points_mm, input);
  if (const PointList found = surface_at(input.cloud.points_mm, *place_mm, Surface); !found.empty())
    return Measure(found, input);
  const std::string at = input.place_text(*place_mm);
  return Measurement::failed(Surface == SurfaceKind::Sphere ? phrase("there is no sphere at {}", at)
                                                            : phrase("there is no cylinder at {}", at));
}

FacePointer face_at(const MeasureInput& input, const std::optional<Eigen::Vector3d>& place_mm) {
  if (place_mm && input.request.faces && !input.request.box_mm)
    return input.request.faces->at(input, *place_mm);
  return std::make_shared<const SurveyedFace>(survey_face(input, place_mm));
}

Measurement no_face_at(const MeasureInput& input, const Eigen::Vector3d& place_mm) {
  return Measurement::failed(phrase("there is no flat face at {}", input.place_text(place_mm)));
}

Measurement with_remarks(Measurement result, const Measurement& remarks) {
  result.warnings.insert(result.warnings.end(), remarks.warnings.begin(), remarks.warnings.end());
  result.outlines_mm.insert(result.outlines_mm.end(), remarks.outlines_mm.begin(), remarks.outlines_mm.end());
  result.doubts.insert(result.doubts.end(), remarks.doubts.begin(), remarks.doubts.end());
  return result;
}

Polyline rectangle_round(const PlaneFit& plane, Points points) {
  const Eigen::Matrix3d frame = fitting::frame_about(plane.normal);
  constexpr std::size_t kSample = 5000;
  constexpr double kStrayShare = 0.002;  // to each side, which would stretch the outline
  std::array<std::vector<double>, 2> along{{{0}, {0}}};
  for (const Eigen::Vector3f& point : fitting::sample_of(points, kSample)) {
    const Eigen::Vector3d local = frame * (point.cast<double>() - plane.centre_mm);
    if (std::abs(local.z()) > plane.band_mm) continue;
    along[0].push_back(local.x());
    along[1].push_back(local.y());
  }
  Polyline line;
  for (int corner = 0; corner <= 4; ++corner) {
    const double x = quantile_in_place(along[0], corner == 1 || corner == 2 ? 1 - kStrayShare : kStrayShare);
    const double y = quantile_in_place(along[1], corner == 2 || corner == 3 ? 1 - kStrayShare : kStrayShare);
    line.emplace_back(plane.centre_mm + frame.transpose() * Eigen::Vector3d(x, y, 0));
  }
  return line;
}

Measurement measure_plane(const MeasureInput& input) {
  const Polyline& at_mm = input.request.at_mm;
  const FacePointer face = face_at(input, first_place(input));
  if (face->points.empty()) return no_face_at(input, at_mm[0]);
  const PlaneFit& fit = face->fit;
  if (!fit.ok()) return Measurement::failed(fit.failure);
  const Eigen::Vector3d label = at_mm.empty() ? fit.centre_mm : at_mm[0];
  Measurement result =
      result_of(fit,
                Json::object({{"flatness_mm", fit.form_mm},
                              {"normal", Json::array_of(fit.normal)},
                              {"distance_mm", fit.normal.dot(input.origin_mm + fit.centre_mm)},
                              {"centre_mm", input.place_json(fit.centre_mm)}}),
                label);
  result.datum = {Datum::Kind::Plane, fit.centre_mm, fit.normal};
  result.outlines_mm = {rectangle_round(fit, face->points)};
  state_scatter(result, fit, face->points);
  return with_remarks(std::move(result), face->remarks);
}

Measurement measure_step(const MeasureInput& input) {
  const Polyline& at_mm = input.request.at_mm;
  std::vector<FacePointer> faces;
  for (const Eigen::Vector3d& place_mm : at_mm) {
    if (faces.emplace_back(face_at(input, place_mm))->points.empty()) return no_face_at(input, place_mm);
  }
  const auto points_of = [&](std::size_t face) {
    return Points(faces.empty() ? input.cloud.points_mm : faces[face]->points);
  };
  StepFit fit = faces.empty() ? fit_step(input.cloud.points_mm)
                              : fit_step(points_of(0), faces[0]->fit, points_of(1), faces[1]->fit);
  if (!fit.ok()) return Measurement::failed(fit.failure);
  for (const FacePointer& face : faces) fit.form_mm = std::max(fit.form_mm, face->fit.form_mm);
  Polyline ends = at_mm.empty() ? Polyline{fit.lower_mm, fit.upper_mm} : at_mm;
  if (fit.normal.dot(ends[1] - ends[0]) < 0) std::swap(ends[0], ends[1]);
  const Eigen::Vector3d corner = ends[0] + fit.normal * fit.height_mm;
  Measurement result = result_of(fit,
                                 Json::object({{"height_mm", fit.height_mm},
                                               {"parallelism_deg", fit.parallelism_deg},
                                               {"normal", Json::array_of(fit.normal)},
                                               {"levels_mm", Json::array_of(fit.levels_mm)}}),
                                 (ends[0] + corner) / 2);
  result.outlines_mm = {{ends[0], corner, ends[1]}};
  state_scatter(result, fit, points_of(0), points_of(1));
  if (fit.levels_mm.size() > 2) {
    result.warnings.push_back(
        phrase("there are {} levels, and the height is between the two largest", fit.levels_mm.size()));
  }
  for (const FacePointer& face : faces) result = with_remarks(std::move(result), face->remarks);
  return result;
}

Measurement point_result(const MeasureInput& input, const Eigen::Vector3d& point_mm,
                         std::vector<Eigen::Vector3d> held) {
  const Json xyz = input.place_json(point_mm);
  Measurement result{.values = Json::object({{"x_mm", xyz.at(0)}, {"y_mm", xyz.at(1)}, {"z_mm", xyz.at(2)}}),
                     .datum = Datum{.point_mm = point_mm, .held = std::move(held)},
                     .label_mm = point_mm};
  for (int axis = 0; const std::string_view key : {"x_mm", "y_mm", "z_mm"}) {
    if (!result.datum->moves_along(Eigen::Vector3d::Unit(axis++)))
      result.doubts.push_back(
          {phrase("the point was chosen along the surface, so that coordinate cannot change"), {key}});
  }
  state_point_scatter(result, input.cloud.points_mm);
  return result;
}

Measurement measure_point(const MeasureInput& input) {
  constexpr std::size_t kAveragedPoints = 25;  // a fifth of one point's noise
  constexpr double kEdgeReachMm = 10;          // a part that is farther off its size is hardly found
  const Eigen::Vector3d& place = input.request.at_mm[0];
  if (const auto& edge = input.request.edge) {
    const Eigen::Vector3d inset = edge->outward.normalized() * edge->inset_mm;
    if (const auto end =
            edge_near(input.cloud.points_mm, place + inset, edge->outward.normalized(), kEdgeReachMm))
      return point_result(input, end->place_mm - inset, {end->normal, edge->outward.normalized()});
    return Measurement::failed(phrase("there is no edge near {}", input.place_text(place)));
  }
  const PointList nearest = points_nearest(input.cloud.points_mm, place, kAveragedPoints);
  const PointList one = points_nearest(nearest, place, 1);
  if (one.empty() || (one[0].cast<double>() - place).norm() > kPointingReachMm)
    return Measurement::failed(phrase("there is no surface near {}", input.place_text(place)));
  const PlaneFit plane = fit_plane(nearest);
  if (!plane.ok())
    return point_result(input, one[0].cast<double>(), {fitting::spread_of(nearest).axes.col(0)});
  return point_result(input, place - plane.normal * plane.height_of(place), {plane.normal});
}

Measurement sphere_on(Points surface, const MeasureInput& input) {
  SphereFit fit = through_corners(fit_sphere(surface), input.corners_mm);
  if (!fit.ok()) return Measurement::failed(fit.failure);
  Measurement remarks;
  count_blemishes(input, surface, first_place(input), fit, remarks);
  Measurement result = result_of(fit,
                                 Json::object({{"diameter_mm", fit.diameter_mm},
                                               {"diameter_uncertainty_mm", fit.diameter_uncertainty_mm},
                                               {"centre_mm", input.place_json(fit.centre_mm)}}),
                                 fit.centre_mm);
  result.datum = {Datum::Kind::Point, fit.centre_mm};
  state_scatter(result, fit, surface);
  for (int axis = 0; axis < 3; ++axis) {
    result.outlines_mm.push_back(ring(fit.centre_mm, Eigen::Vector3d::Unit(axis), fit.diameter_mm));
  }
  return with_remarks(std::move(result), remarks);
}

Measurement cylinder_on(Points surface, const MeasureInput& input) {
  CylinderFit fit = through_corners(fit_cylinder(surface), input.corners_mm);
  if (!fit.ok()) return Measurement::failed(fit.failure);
  Measurement remarks;
  count_blemishes(input, surface, first_place(input), fit, remarks);
  Measurement result = result_of(fit,
                                 Json::object({{"diameter_mm", fit.diameter_mm},
                                               {"diameter_uncertainty_mm", fit.diameter_uncertainty_mm},
                                               {"length_mm", fit.length_mm},
                                               {"centre_mm", input.place_json(fit.centre_mm)},
                                               {"axis", Json::array_of(fit.axis)}}),
                                 fit.centre_mm);
  result.datum = {Datum::Kind::Line, fit.centre_mm, fit.axis};
  state_scatter(result, fit, surface);
  const Polyline ends{fit.centre_mm - fit.axis * fit.length_mm / 2,
                      fit.centre_mm + fit.axis * fit.length_mm / 2};
  result.outlines_mm = {ends, ring(ends[0], fit.axis, fit.diameter_mm),
                        ring(ends[1], fit.axis, fit.diameter_mm)};
  return with_remarks(std::move(result), remarks);
}

double gap_to_plane_mm(const Measurement& plane, const Eigen::Vector3d& place_mm) {
  // A plane has no end, so a place must be nearer to it than to a bounded feature.
  constexpr double kWeight = 4;
  return kWeight * std::abs(axial_offset(plane, place_mm).along_mm);
}

double gap_to_ball_mm(const Measurement& ball, const Eigen::Vector3d& place_mm) {
  return std::abs((place_mm - ball.datum->point_mm).norm() - ball.quantity(kDiameter.key).value_or(0) / 2);
}

double gap_to_cylinder_mm(const Measurement& cylinder, const Eigen::Vector3d& place_mm) {
  const auto [along_mm, outside_mm] = axial_offset(cylinder, place_mm);
  return std::hypot(outside_mm,
                    std::max(std::abs(along_mm) - cylinder.quantity(kLength.key).value_or(0) / 2, 0.0));
}

}  // namespace

const MeasureKind& plane() {
  static const MeasureKind kind{.name = "plane",
                                .label = Words("Plane"),
                                .summary = Words("A face's normal and flatness"),
                                .icon = "plane",
                                .places = {Words("Click a flat face")},
                                .settings = fit_settings,
                                .quantities = {{"flatness_mm", Words("Flatness"), Quantity::Role::Error},
                                               {kForm.key, kForm.label, Quantity::Role::Synonym},
                                               kRms,
                                               kZone},
                                .fit = or_by_criterion<fitting::Element::Plane, measure_plane>,
                                .gap_mm = gap_to_plane_mm};
  return kind;
}

const MeasureKind& step() {
  static const MeasureKind kind{
      .name = "step",
      .label = Words("Step"),
      .summary = Words("The height between two parallel faces"),
      .icon = "step",
      .places = {Words("Click one face"), Words("Click the other face")},
      .quantities = {kHeight, {"parallelism_deg", Words("Parallelism"), Quantity::Role::Error}, kForm, kRms},
      .fit = measure_step};
  return kind;
}

const MeasureKind& point() {
  static const MeasureKind kind{
      .name = "point",
      .label = Words("Point"),
      .summary = Words("A place on the surface"),
      .icon = "pick",
      .places = {Words("Click the surface")},
      .needs_places = true,
      .follows_edges = true,
      .quantities = {{"z_mm", Words("Z")}, {"x_mm", Words("X")}, {"y_mm", Words("Y")}},
      .fit = measure_point,
      .gap_mm = gap_to_ball_mm};
  return kind;
}

const MeasureKind& sphere() {
  static const MeasureKind kind{
      .name = "sphere",
      .label = Words("Sphere"),
      .summary = Words("A ball's diameter, centre and form"),
      .icon = "sphere",
      .places = {Words("Click the ball")},
      .settings = fit_settings,
      .quantities = {kDiameter, kForm, kRms, kZone},
      .fit = or_by_criterion<fitting::Element::Sphere, on_round_surface<SurfaceKind::Sphere, sphere_on>>,
      .gap_mm = gap_to_ball_mm};
  return kind;
}

const MeasureKind& cylinder() {
  static const MeasureKind kind{
      .name = "cylinder",
      .label = Words("Cylinder"),
      .summary = Words("A cylinder's diameter, axis and form"),
      .icon = "cylinder",
      .places = {Words("Click the cylinder's side")},
      .settings = fit_settings,
      .quantities = {kDiameter, kLength, kForm, kRms, kZone},
      .fit =
          or_by_criterion<fitting::Element::Cylinder, on_round_surface<SurfaceKind::Cylinder, cylinder_on>>,
      .gap_mm = gap_to_cylinder_mm};
  return kind;
}

}  // namespace sheetlight::kinds
