#include "core/measure/kinds/tolerances.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "core/geometry/rig.hpp"
#include "core/measure/drawing/filter.hpp"
#include "core/measure/drawing/uncertainty.hpp"
#include "core/measure/kinds/extraction.hpp"
#include "core/measure/kinds/figures.hpp"

namespace sheetlight::kinds {
namespace {

using fitting::Element;

constexpr Setting kNoiseFilter{
    .name = "filter",
    .label = Words("Filter"),
    .help = Words("The cutoff of the Gaussian filter on the scan's noise; 0 for none"),
    .unit = "mm",
    .range = {0, 100},
    .unset = Words("0.8 mm"),
    .stored_as = "filter_mm"};
constexpr Setting kDrawnAngle{
    .name = "angle",
    .label = Words("Drawn angle"),
    .help = Words("The angle that the drawing gives between the feature and the datum"),
    .unit = "degrees",
    .range = {0, 180},
    .unset = Words("Not given"),
    .stored_as = "angle_deg"};

std::string main_key(const MeasureInput& input) { return std::string(input.request.kind->quantities[0].key); }

Measurement zone_result(const MeasureInput& input, const Extraction& feature,
                        const std::optional<Eigen::Vector3d>& place_mm, double zone_mm) {
  Measurement result = feature.remarks;
  result.values.set(main_key(input), zone_mm).set("points", feature.points_mm.size());
  result.label_mm = feature.figure.foot(place_mm.value_or(feature.points_mm[0]));
  for (Polyline& outline : outlines_of(feature.figure, feature.points_mm))
    result.outlines_mm.push_back(std::move(outline));
  state_filter(result, cutoff_of(input));
  return result;
}

template <Element Toleranced>
Measurement measure_form(const MeasureInput& input) {
  const Extraction feature = extract(input, Toleranced, sole_place(input));
  if (!feature.remarks.ok()) return feature.remarks;
  const FilteredPoints filtered = filter_about(feature.figure, feature.points_mm, cutoff_of(input));
  const fitting::FigureFit fit =
      fitting::fit_figure_from(feature.figure, filtered.points_mm, fitting::Criterion::MinimumZone);
  if (!fit.ok()) return Measurement::failed(fit.failure);
  Measurement result = zone_result(input, feature, sole_place(input), fit.zone_mm);
  result.state({main_key(input), filtered.zone_sigma_mm(fit.zone_mm)});
  return result;
}

/// The unit direction at `angle_rad` to `pole`, or to its opposite, that lies nearest to `near`.
Eigen::Vector3d at_angle_to(Eigen::Vector3d pole, double angle_rad, const Eigen::Vector3d& near) {
  if (pole.dot(near) < 0) pole *= -1;
  const Eigen::Vector3d aside = near - pole * pole.dot(near);
  return std::cos(angle_rad) * pole +
         std::sin(angle_rad) *
             (aside.norm() > 1e-12 ? Eigen::Vector3d(aside.normalized()) : pole.unitOrthogonal());
}

double width_along(const Eigen::Vector3d& normal, fitting::Places points_mm) {
  const auto [lowest, highest] =
      std::ranges::minmax(points_mm, {}, [&](const Eigen::Vector3d& p) { return normal.dot(p); });
  return normal.dot(highest - lowest);
}

/// A face's zone is two planes at the drawn angle, which may still turn about the datum's direction.
double face_zone_mm(const fitting::Figure& face, fitting::Places points_mm, const Datum& datum,
                    double angle_rad) {
  constexpr double kSearchRad = 0.1;
  constexpr int kRounds = 40;
  const double between_rad = datum.kind == Datum::Kind::Plane ? angle_rad : std::numbers::pi / 2 - angle_rad;
  const Eigen::Vector3d normal = at_angle_to(datum.direction, between_rad, face.direction());
  const auto width_mm = [&](double turn_rad) {
    return width_along(Eigen::AngleAxisd(turn_rad, datum.direction) * normal, points_mm);
  };
  double low = -kSearchRad;
  double high = kSearchRad;
  for (int round = 0; round < kRounds && between_rad > 0; ++round) {
    const double middle = (low + high) / 2;
    const double nudge = (high - low) / 20;
    if (width_mm(middle - nudge) < width_mm(middle + nudge)) {
      high = middle + nudge;
    } else {
      low = middle - nudge;
    }
  }
  return width_mm((low + high) / 2);
}

/// An edge's zone is two lines in its face.
std::optional<double> edge_zone_mm(const fitting::Figure& edge, fitting::Places points_mm, const Datum& datum,
                                   double angle_rad) {
  constexpr double kLeastInFace = 0.9;
  const Eigen::Vector3d up = edge.frame.row(1);
  const Eigen::Vector3d way = datum.direction - up * up.dot(datum.direction);
  if (way.norm() < kLeastInFace) return std::nullopt;
  const Eigen::Vector3d across =
      datum.kind == Datum::Kind::Plane ? Eigen::Vector3d(way.normalized()) : up.cross(way.normalized());
  return width_along(at_angle_to(across, angle_rad, edge.frame.row(0)), points_mm);
}

/// An axis is taken to be straight, and its zone is a cylinder.
double axis_zone_mm(const Datum& axis, double length_mm, const Datum& datum, double angle_rad) {
  const double between_rad = datum.kind == Datum::Kind::Plane ? std::numbers::pi / 2 - angle_rad : angle_rad;
  return length_mm * at_angle_to(datum.direction, between_rad, axis.direction).cross(axis.direction).norm();
}

template <class Zone>
double variance_over_sways(const Datum& datum, double zone_mm, const Zone& zone_of) {
  double variance_mm2 = 0;
  for (const Sway& sway : datum.sways) variance_mm2 += std::pow(zone_of(swayed(datum, sway)) - zone_mm, 2);
  return variance_mm2;
}

Measurement axis_orientation(const MeasureInput& input, double angle_rad) {
  const Datum& datum = *input.ends[0].datum;
  const Measurement& feature = input.ends[1];
  if (feature.values.has("normal") || !feature.quantity(kLength.key))
    return Measurement::failed(
        phrase("a hole's own axis is not seen from above; measure its wall as a cylinder"));
  const double length_mm = *feature.quantity(kLength.key);
  const auto of_datum = [&](const Datum& other) {
    return axis_zone_mm(*feature.datum, length_mm, other, angle_rad);
  };
  const auto of_axis = [&](const Datum& other) { return axis_zone_mm(other, length_mm, datum, angle_rad); };
  const double zone_mm = of_datum(datum);
  Measurement result{.label_mm = feature.label_mm,
                     .outlines_mm = {feature.outlines_mm[0]},
                     .method = phrase("after ISO 1101, of the least-squares axis in a cylindrical zone")};
  result.values.set(main_key(input), zone_mm).set("method", result.method);
  result.state({main_key(input), std::sqrt(variance_over_sways(datum, zone_mm, of_datum) +
                                           variance_over_sways(*feature.datum, zone_mm, of_axis))});
  return result;
}

Measurement measure_orientation(const MeasureInput& input, double angle_deg) {
  const Measurement& toleranced = input.ends[1];
  if (!input.ends[0].datum || !toleranced.datum)
    return Measurement::failed(phrase("its datum or its feature was not measured"));
  const Datum& datum = *input.ends[0].datum;
  if (datum.kind == Datum::Kind::Point || toleranced.datum->kind == Datum::Kind::Point ||
      toleranced.datum->is_frame())
    return Measurement::failed(
        phrase("a point or a sphere has no direction; take faces, edges or cylinders"));
  const double angle_rad = to_radians(std::min(angle_deg, 180 - angle_deg));
  const bool is_face = toleranced.datum->kind == Datum::Kind::Plane;
  if (!is_face && !toleranced.datum->is_edge()) return axis_orientation(input, angle_rad);

  // A place a little behind an edge lies on its face, whatever is seen beyond it.
  constexpr double kBehindEdgeMm = 0.5;
  const Eigen::Vector3d place_mm =
      *toleranced.label_mm - kBehindEdgeMm * toleranced.datum->across.value_or(Eigen::Vector3d::Zero());
  const Extraction feature = extract(input, is_face ? Element::Plane : Element::Line, place_mm);
  if (!feature.remarks.ok()) return feature.remarks;
  const FilteredPoints filtered = filter_about(feature.figure, feature.points_mm, cutoff_of(input));
  if (!is_face && !edge_zone_mm(feature.figure, filtered.points_mm, datum, angle_rad))
    return Measurement::failed(
        phrase("an edge is toleranced within its face; take another edge or a wall as its datum"));
  const auto zone_of = [&](const Datum& other) {
    return is_face ? face_zone_mm(feature.figure, filtered.points_mm, other, angle_rad)
                   : edge_zone_mm(feature.figure, filtered.points_mm, other, angle_rad).value_or(0);
  };
  const double zone_mm = zone_of(datum);
  Measurement result = zone_result(input, feature, place_mm, zone_mm);
  result.state({main_key(input), std::sqrt(std::pow(filtered.zone_sigma_mm(zone_mm), 2) +
                                           variance_over_sways(datum, zone_mm, zone_of))});
  return result;
}

Measurement measure_angularity(const MeasureInput& input) {
  if (const auto angle_deg = input.request.drawing.angle_deg) return measure_orientation(input, *angle_deg);
  Measurement result{.label_mm = input.ends[1].label_mm,
                     .warnings = {phrase("an angularity needs {}", kDrawnAngle)}};
  result.values.set(main_key(input), Json());
  return result;
}

MeasureKind form_kind(std::string_view name, std::string_view key, Words label, Words summary, Words prompt,
                      Measurement (*fit)(const MeasureInput&)) {
  return {.name = name,
          .label = label,
          .summary = summary,
          .icon = name,
          .tool_set = ToolSet::Tolerances,
          .places = {prompt},
          .settings = filter_settings,
          .quantities = {{key, label, Quantity::Role::Error}},
          .fit = fit};
}

MeasureKind orientation_kind(std::string_view name, std::string_view key, Words label, Words summary,
                             Measurement (*fit)(const MeasureInput&)) {
  MeasureKind kind = form_kind(name, key, label, summary, {}, fit);
  kind.places.clear();
  kind.ends = {{"datum", Words("Click the datum: a face, or a measured edge or cylinder"), &plane(),
                Datum::Kind::Point},
               {"feature", Words("Click the toleranced face, or a measured edge or cylinder"), &plane(),
                Datum::Kind::Point}};
  kind.needs_cloud = true;
  return kind;
}

}  // namespace

Bindings filter_settings(MeasureRequest& request) { return {{kNoiseFilter, request.drawing.filter_mm}}; }

double cutoff_of(const MeasureInput& input) {
  return input.request.drawing.filter_mm.value_or(kDefaultFilterMm);
}

void state_filter(Measurement& result, double cutoff_mm) {
  result.method = cutoff_mm > 0
                      ? phrase("after ISO 1101, with a Gaussian filter of {:g} mm cutoff", cutoff_mm)
                      : phrase("after ISO 1101, with no filter");
  result.values.set("filter_mm", cutoff_mm).set("method", result.method);
}

const MeasureKind& straightness() {
  static const MeasureKind kind =
      form_kind("straightness", "straightness_mm", Words("Straightness"),
                Words("The straightness of a face's edge, after ISO 1101"),
                Words("Click the face, beside its edge"), measure_form<Element::Line>);
  return kind;
}

const MeasureKind& flatness() {
  static const MeasureKind kind =
      form_kind("flatness", "flatness_mm", Words("Flatness"), Words("A face's flatness, after ISO 1101"),
                Words("Click a flat face"), measure_form<Element::Plane>);
  return kind;
}

const MeasureKind& roundness() {
  static const MeasureKind kind =
      form_kind("roundness", "roundness_mm", Words("Roundness"),
                Words("The roundness of a hole's or a boss's edge, after ISO 1101"),
                Words("Click the face, beside its round edge"), measure_form<Element::Circle>);
  return kind;
}

const MeasureKind& cylindricity() {
  static const MeasureKind kind =
      form_kind("cylindricity", "cylindricity_mm", Words("Cylindricity"),
                Words("The cylindricity of what was seen of a cylinder, after ISO 1101"),
                Words("Click the cylinder's side"), measure_form<Element::Cylinder>);
  return kind;
}

const MeasureKind& parallelism() {
  static const MeasureKind kind =
      orientation_kind("parallelism", "parallelism_mm", Words("Parallelism"),
                       Words("How parallel a face, an edge or an axis is to a datum, after ISO 1101"),
                       [](const MeasureInput& input) { return measure_orientation(input, 0); });
  return kind;
}

const MeasureKind& perpendicularity() {
  static const MeasureKind kind =
      orientation_kind("perpendicularity", "perpendicularity_mm", Words("Perpendicularity"),
                       Words("How square a face, an edge or an axis is to a datum, after ISO 1101"),
                       [](const MeasureInput& input) { return measure_orientation(input, 90); });
  return kind;
}

const MeasureKind& angularity() {
  static const MeasureKind kind = [] {
    MeasureKind made = orientation_kind(
        "angularity", "angularity_mm", Words("Angularity"),
        Words("How well a face, an edge or an axis keeps its drawn angle to a datum, after ISO 1101"),
        measure_angularity);
    made.settings = [](MeasureRequest& request) {
      return Bindings{{kDrawnAngle, request.drawing.angle_deg}} + filter_settings(request);
    };
    return made;
  }();
  return kind;
}

}  // namespace sheetlight::kinds
