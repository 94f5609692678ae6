#include <algorithm>
#include <cmath>
#include <limits>

#include "core/measure/drawing/datum_frame.hpp"
#include "core/measure/kinds/common.hpp"
#include "core/measure/kinds/tolerances.hpp"

namespace sheetlight::kinds {
namespace {

constexpr Setting kNominalPlace{.name = "nominal",
                                .label = Words("Drawn x, y"),
                                .help = Words("Where the drawing puts the feature, in the datum frame"),
                                .unit = "mm",
                                .shape = "X,Y",
                                .range = {-1e7, 1e7},
                                .decimals = 3,
                                .unset = Words("Not given"),
                                .stored_as = "nominal_mm"};
constexpr Setting kNominalHeight{
    .name = "nominal-z",
    .label = Words("Drawn z"),
    .help = Words("The drawn height of a ball's centre, which makes its zone a sphere"),
    .unit = "mm",
    .range = {-1e7, 1e7},
    .decimals = 3,
    .unset = Words("Any"),
    .stored_as = "nominal_z_mm"};

Measurement measure_frame(const MeasureInput& input) {
  constexpr double kArrowMm = 10;
  for (const Measurement& end : input.ends) {
    if (!end.datum) return Measurement::failed(phrase("one of its three datums was not measured"));
  }
  const DatumFrame found = datum_frame(*input.ends[0].datum, *input.ends[1].datum, *input.ends[2].datum);
  if (!found.failure.empty()) return Measurement::failed(found.failure);
  const Eigen::Vector3d origin = found.cloud_from_frame.translation();
  const auto axis = [&](int i) -> Eigen::Vector3d { return found.cloud_from_frame.linear().col(i); };
  // The longest arm is x, and the shortest z.
  return {
      .values = Json::object({{"x_mm", origin.x()},
                              {"y_mm", origin.y()},
                              {"z_mm", origin.z()},
                              {"x_axis", Json::array_of(axis(0))},
                              {"y_axis", Json::array_of(axis(1))},
                              {"z_axis", Json::array_of(axis(2))}}),
      .datum = Datum{.kind = Datum::Kind::Plane, .point_mm = origin, .direction = axis(2), .across = axis(0)},
      .label_mm = origin,
      .outlines_mm = {{origin + 2 * kArrowMm * axis(0), origin, origin + kArrowMm * axis(1)},
                      {origin, origin + kArrowMm / 2 * axis(2)}}};
}

Measurement measure_position(const MeasureInput& input) {
  constexpr double kLeastUpright = 0.9;  // the cosine between an axis and the frame's z
  const std::optional<Eigen::Isometry3d> cloud_from_frame = frame_of(input.ends[0]);
  if (!cloud_from_frame) return Measurement::failed(no_frame(input.ends[0]));
  const Measurement& feature = input.ends[1];
  if (!feature.datum) return Measurement::failed(phrase("its feature was not measured"));
  Datum datum = *feature.datum;
  datum.move(cloud_from_frame->inverse());
  if (datum.held || datum.kind == Datum::Kind::Plane ||
      (datum.kind == Datum::Kind::Line && std::abs(datum.direction.z()) < kLeastUpright))
    return Measurement::failed(phrase(
        "only a ball, or a hole, slot, boss or cylinder that stands on the primary datum, has a position"));
  const Eigen::Vector3d& place = datum.point_mm;
  Measurement result{
      .values = Json::object(
          {{"position_mm", Json()}, {"x_mm", place.x()}, {"y_mm", place.y()}, {"z_mm", place.z()}}),
      .label_mm = feature.datum->point_mm,
      .outlines_mm = {{cloud_from_frame->translation(), *cloud_from_frame * Eigen::Vector3d(place.x(), 0, 0),
                       feature.datum->point_mm}}};
  const DrawingOptions& drawing = input.request.drawing;
  if (!drawing.nominal_mm) {
    result.warnings.push_back(phrase("a true position needs {}", kNominalPlace));
    return result;
  }
  const Eigen::Vector3d off_mm = place - Eigen::Vector3d((*drawing.nominal_mm)[0], (*drawing.nominal_mm)[1],
                                                         drawing.nominal_z_mm.value_or(place.z()));
  // All of a cylinder's axis must lie in the zone, and a hole is known only where it meets its face.
  const double half_mm = feature.values.has("normal") || datum.kind == Datum::Kind::Point
                             ? 0
                             : feature.quantity(kLength.key).value_or(0) / 2;
  const Eigen::Vector3d lean_mm(half_mm * datum.direction.x(), half_mm * datum.direction.y(), 0);
  result.values.set("position_mm", 2 * std::max((off_mm + lean_mm).norm(), (off_mm - lean_mm).norm()))
      .set("offset_mm", Json::array_of(off_mm));
  result.method = phrase("after ISO 1101, from least-squares datums and centres, regardless of size");
  result.values.set("method", result.method);
  return result;
}

}  // namespace

std::optional<Eigen::Isometry3d> frame_of(const Measurement& end) {
  if (!end.datum || !end.datum->is_frame()) return std::nullopt;
  Eigen::Isometry3d cloud_from_frame(Eigen::Translation3d(end.datum->point_mm));
  cloud_from_frame.linear() << *end.datum->across, end.datum->direction.cross(*end.datum->across),
      end.datum->direction;
  return cloud_from_frame;
}

std::string no_frame(const Measurement& end) {
  return end.datum ? phrase("its first reference must be a datum frame")
                   : phrase("its datum frame was not measured");
}

const MeasureKind& frame() {
  static const MeasureKind kind{
      .name = "frame",
      .label = Words("Datums"),
      .summary = Words("The frame of a drawing's three datums"),
      .icon = "datums",
      .tool_set = ToolSet::Tolerances,
      .ends = {{"primary", Words("Click datum A: a face, or a measured cylinder"), &plane(),
                Datum::Kind::Point},
               {"secondary", Words("Click datum B: beside an edge, or a measured hole"), &line(),
                Datum::Kind::Plane},
               {"tertiary", Words("Click datum C: beside another edge, or a measured hole"), &line(),
                Datum::Kind::Plane}},
      .quantities = {{"x_mm", Words("Origin x")}, {"y_mm", Words("Origin y")}, {"z_mm", Words("Origin z")}},
      .fit = measure_frame,
      .gap_mm = [](const Measurement&, const Eigen::Vector3d&) {
        return std::numeric_limits<double>::infinity();
      }};
  return kind;
}

const MeasureKind& position() {
  static const MeasureKind kind{
      .name = "position",
      .label = Words("Position"),
      .summary = Words("A feature's true position in a datum frame, after ISO 1101"),
      .icon = "position",
      .tool_set = ToolSet::Tolerances,
      .ends = {{"frame", {}, &frame(), Datum::Kind::Plane},
               {"feature", Words("Click a hole's rim, or a measured slot, boss or ball"), &circle(),
                Datum::Kind::Plane}},
      .settings =
          [](MeasureRequest& request) {
            return Bindings{{kNominalPlace, request.drawing.nominal_mm},
                            {kNominalHeight, request.drawing.nominal_z_mm}};
          },
      .quantities = {{"position_mm", Words("Position"), Quantity::Role::Error},
                     {"x_mm", Words("X")},
                     {"y_mm", Words("Y")},
                     {"z_mm", Words("Z")}},
      .fit = measure_position};
  return kind;
}

}  // namespace sheetlight::kinds
