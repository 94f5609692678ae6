#include "core/measure/kinds/figures.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "core/geometry/rig.hpp"
#include "core/measure/kinds/extraction.hpp"
#include "core/measure/kinds/scatter.hpp"

namespace sheetlight::kinds {
namespace {

using fitting::Element;
using fitting::Figure;

constexpr std::array<SettingChoice, 4> kCriteria{{{"least-squares", Words("Least squares")},
                                                  {"minimum-zone", Words("Minimum zone")},
                                                  {"inscribed", Words("Inscribed")},
                                                  {"circumscribed", Words("Circumscribed")}}};
constexpr Setting kFitCriterion{
    .name = "fit",
    .label = Words("Fit"),
    .help = Words("Fit by this criterion, with every point counting and none a stray"),
    .unset = Words("Among strays"),
    .choices = kCriteria};

constexpr Quantity kCircleRadius{"radius_mm", Words("Radius"), Quantity::Role::Size, "R "};

Eigen::AlignedBox3d reach_about(const Figure& figure, fitting::Places points_mm) {
  Eigen::AlignedBox3d box;
  for (const Eigen::Vector3d& point : points_mm) box.extend(figure.local(point));
  return box;
}

/// All that the request's box holds, to all the digits that are known.
fitting::PlaceList every_point(const MeasureInput& input) {
  const MeasureRequest& request = input.request;
  fitting::PlaceList places;
  if (request.exact_points_mm && input.corners_mm.empty()) {
    for (const Eigen::Vector3d& point : *request.exact_points_mm)
      places.emplace_back(point - input.origin_mm);
  } else {
    for (const Eigen::Vector3f& point : input.cloud.points_mm) places.emplace_back(point.cast<double>());
  }
  std::erase_if(places, [&](const Eigen::Vector3d& p) {
    return !p.allFinite() || (request.box_mm && !request.box_mm->contains(p));
  });
  return places;
}

Json values_of(const MeasureInput& input, const fitting::FigureFit& fit, double length_mm, double form_mm) {
  const Figure& figure = fit.figure;
  const Json axis = Json::array_of(fitting::with_largest_positive(figure.direction()));
  const Eigen::Vector3d normal = fitting::upward(figure.direction());
  Json values = Json::object();
  if (figure.radius_mm != 0)
    values.set(kDiameter.key, 2 * figure.radius_mm).set(kCircleRadius.key, figure.radius_mm);
  switch (figure.element) {
    case Element::Line:
      values.set("straightness_mm", form_mm).set(kLength.key, length_mm).set("axis", axis);
      break;
    case Element::Circle: values.set("roundness_mm", form_mm).set("normal", Json::array_of(normal)); break;
    case Element::Plane:
      values.set("flatness_mm", form_mm)
          .set("normal", Json::array_of(normal))
          .set("distance_mm", normal.dot(input.origin_mm + figure.point_mm));
      break;
    case Element::Sphere: break;
    case Element::Cylinder: values.set(kLength.key, length_mm).set("axis", axis); break;
    case Element::Cone:
      values.set("angle_deg", 2 * to_degrees(figure.half_angle_rad))
          .set(kLength.key, length_mm)
          .set("axis", Json::array_of(Eigen::Vector3d(-figure.direction())));
      if (figure.half_angle_rad > 0)
        values.set("apex_mm", input.place_json(figure.point_mm - figure.direction() * figure.radius_mm /
                                                                     std::tan(figure.half_angle_rad)));
  }
  return values.set("centre_mm", input.place_json(figure.point_mm))
      .set(kRms.key, fit.rms_mm)
      .set(kForm.key, form_mm);
}

Datum datum_of(const Figure& figure, bool is_edge) {
  if (figure.element == Element::Sphere) return {Datum::Kind::Point, figure.point_mm};
  if (figure.element == Element::Plane)
    return {Datum::Kind::Plane, figure.point_mm, fitting::upward(figure.direction())};
  Datum axis{Datum::Kind::Line, figure.point_mm, fitting::with_largest_positive(figure.direction())};
  if (is_edge && figure.element == Element::Line) axis.across = figure.frame.row(0);
  return axis;
}

/// The calipers know more of an edge than its points show: what they share, and how they overlap.
void state_edge_scatter(Measurement& result, const Figure& figure, const edges::EdgeTrace& edge) {
  const Eigen::Vector3d x = figure.frame.row(0);
  const Eigen::Vector3d y = figure.frame.row(1);
  const fitting::Vector6d sigmas = edge.covariance.diagonal().cwiseSqrt();
  if (figure.element == Element::Line) {
    result.datum->sways = {{x * sigmas[0]},
                           {.shift_mm = x * edge.doubt_mm, .is_bias = true},
                           {Eigen::Vector3d::Zero(), y * sigmas[1]}};
    return;
  }
  result.datum->sways = {{x * sigmas[1]}, {y * sigmas[2]}};
  result.state(uncertainty_of(kCircleRadius, edge, 0, 1));
  result.state(uncertainty_of(kDiameter, edge, 0, 2));
}

template <Element Fitted>
Measurement measure_as(const MeasureInput& input) {
  return measure_figure(input, Fitted);
}

/// A click on the face beside an edge means the edge.
double gap_to_edge_mm(const Measurement& line, const Eigen::Vector3d& place_mm) {
  constexpr double kBesideMm = 1.5;
  const auto [along_mm, outside_mm] = axial_offset(line, place_mm);
  const double past_mm = std::max(std::abs(along_mm) - line.quantity(kLength.key).value_or(0) / 2, 0.0);
  return std::max(std::hypot(outside_mm, past_mm) - kBesideMm, 0.0);
}

double gap_to_circle_mm(const Measurement& circle, const Eigen::Vector3d& place_mm) {
  const auto [along_mm, outside_mm] = axial_offset(circle, place_mm);
  return std::hypot(along_mm, outside_mm);
}

double gap_to_cone_mm(const Measurement& cone, const Eigen::Vector3d& place_mm) {
  const double half_rad = to_radians(cone.quantity("angle_deg").value_or(0) / 2);
  const auto [along_mm, outside_mm] = axial_offset(cone, place_mm);
  return std::hypot(std::abs(outside_mm) * std::cos(half_rad) - std::abs(along_mm) * std::sin(half_rad),
                    std::max(std::abs(along_mm) - cone.quantity(kLength.key).value_or(0), 0.0));
}

}  // namespace

Bindings fit_settings(MeasureRequest& request) { return {{kFitCriterion, request.drawing.fit}}; }

std::vector<Polyline> outlines_of(const Figure& figure, fitting::Places points_mm) {
  const Eigen::AlignedBox3d box = reach_about(figure, points_mm);
  const auto place = [&](double x, double y, double z) -> Eigen::Vector3d {
    return figure.point_mm + figure.frame.transpose() * Eigen::Vector3d(x, y, z);
  };
  const auto ring_at = [&](double z) {
    return ring(place(0, 0, z), figure.direction(),
                2 * (figure.radius_mm + z * std::tan(figure.half_angle_rad)));
  };
  const Eigen::Vector3d& low = box.min();
  const Eigen::Vector3d& high = box.max();
  const Polyline axis{place(0, 0, low.z()), place(0, 0, high.z())};
  switch (figure.element) {
    case Element::Line: return {axis};
    case Element::Circle: return {ring_at(0)};
    case Element::Plane:
      return {{place(low.x(), low.y(), 0), place(high.x(), low.y(), 0), place(high.x(), high.y(), 0),
               place(low.x(), high.y(), 0), place(low.x(), low.y(), 0)}};
    case Element::Sphere:
      return {ring_at(0), ring(figure.point_mm, figure.frame.row(0), 2 * figure.radius_mm)};
    default: return {axis, ring_at(low.z()), ring_at(high.z())};
  }
}

Measurement measure_figure(const MeasureInput& input, Element element) {
  const std::optional<fitting::Criterion> criterion = input.request.drawing.fit;
  const std::optional<Eigen::Vector3d> place_mm = sole_place(input);
  const bool whole = criterion && !place_mm;
  const Extraction found =
      whole ? Extraction{.points_mm = every_point(input)} : extract(input, element, place_mm);
  if (!found.remarks.ok()) return found.remarks;
  const fitting::PlaceList& points = found.points_mm;
  fitting::FigureFit fit =
      whole ? fitting::fit_figure(element, points, *criterion)
            : fitting::fit_figure_from(found.figure, points,
                                       criterion.value_or(fitting::Criterion::LeastSquares));
  if (!fit.ok()) return Measurement::failed(fit.failure);
  double form_mm = fit.zone_mm;
  if (!criterion && found.edge) {
    // A nick counts toward an edge's form, and does not move it.
    fit.figure = found.figure.centred_on(fit.figure.point_mm);
    form_mm = found.edge->form_mm;
  } else if (!criterion) {
    std::vector<double> distances_mm;
    for (const Eigen::Vector3d& point : points) distances_mm.push_back(fit.figure.distance_mm(point));
    form_mm = element == Element::Line ? fit.zone_mm : fitting::form_of(distances_mm);
  }
  Measurement result = found.remarks;
  result.values = values_of(input, fit, reach_about(fit.figure, points).sizes().z(), form_mm);
  if (criterion)
    result.values.set(kZone.key, fit.zone_mm)
        .set("fit", kCriteria[static_cast<std::size_t>(*criterion)].word);
  result.values.set("points", place_mm || whole ? points.size() : input.cloud.size())
      .set("inliers", points.size());
  result.datum = datum_of(fit.figure, found.edge.has_value());
  result.label_mm = element == Element::Plane || element == Element::Line
                        ? fit.figure.foot(place_mm.value_or(fit.figure.point_mm))
                        : fit.figure.point_mm;
  const std::vector<Polyline> outlines = outlines_of(fit.figure, points);
  result.outlines_mm.insert(result.outlines_mm.begin(), outlines.begin(), outlines.end());
  state_scatter(result, fit.figure, points);
  if (found.edge) state_edge_scatter(result, found.figure, *found.edge);
  if (criterion > fitting::Criterion::LeastSquares) {
    // A few extreme points decide it, each of which varies about as much as the zone does.
    const double extreme_mm = result.uncertainty(kZone.key)->scan;
    for (const auto& [key, share] : {std::pair(kCircleRadius.key, 0.5), {kDiameter.key, 1.0}}) {
      if (const ValueUncertainty* known = result.uncertainty(key))
        result.state({known->key, std::hypot(known->scan, share * extreme_mm), known->bias});
    }
  }
  return result;
}

const MeasureKind& line() {
  static const MeasureKind kind{
      .name = "line",
      .label = Words("Edge"),
      .summary = Words("A face's straight edge, or the line that the points lie along"),
      .icon = "line",
      .tool_set = ToolSet::Sizes,
      .places = {Words("Click the face, beside its edge")},
      .settings = fit_settings,
      .quantities = {{"straightness_mm", Words("Straightness"), Quantity::Role::Error},
                     {kForm.key, kForm.label, Quantity::Role::Synonym},
                     kLength,
                     kRms,
                     kZone},
      .fit = measure_as<Element::Line>,
      .gap_mm = gap_to_edge_mm};
  return kind;
}

const MeasureKind& circle() {
  static const MeasureKind kind{
      .name = "circle",
      .label = Words("Circle"),
      .summary = Words("A face's round edge, or the circle that the points lie along"),
      .icon = "circle",
      .tool_set = ToolSet::Sizes,
      .places = {Words("Click the face, beside its round edge")},
      .settings = fit_settings,
      .quantities = {kDiameter,
                     kCircleRadius,
                     {"roundness_mm", Words("Roundness"), Quantity::Role::Error},
                     {kForm.key, kForm.label, Quantity::Role::Synonym},
                     kRms,
                     kZone},
      .fit = measure_as<Element::Circle>,
      .gap_mm = gap_to_circle_mm};
  return kind;
}

const MeasureKind& cone() {
  static const MeasureKind kind{
      .name = "cone",
      .label = Words("Cone"),
      .summary = Words("A cone's angle, axis and form"),
      .icon = "cone",
      .tool_set = ToolSet::Sizes,
      .places = {Words("Click the cone's side")},
      .settings = fit_settings,
      .quantities =
          {{"angle_deg", Words("Angle"), Quantity::Role::Size, ""}, kDiameter, kLength, kForm, kRms, kZone},
      .fit = measure_as<Element::Cone>,
      .gap_mm = gap_to_cone_mm};
  return kind;
}

}  // namespace sheetlight::kinds
