#include "core/fitting/tools.hpp"
#include "core/measure/kinds/kinds.hpp"

namespace sheetlight {
namespace {

using Kind = Datum::Kind;

constexpr double kAsParallelDeg = 5;

Eigen::Vector3d nearest_on(const Datum& datum, const Eigen::Vector3d& point) {
  const Eigen::Vector3d along = datum.direction * datum.direction.dot(point - datum.point_mm);
  if (datum.kind == Kind::Plane) return point - along;
  return datum.kind == Kind::Line ? Eigen::Vector3d(datum.point_mm + along) : datum.point_mm;
}

/// A drawing dimensions an edge in plan, as the wall beneath it. Only from a level face is it a height.
Datum seen_from(const Datum& datum, const Datum& other) {
  const bool above_face = datum.is_edge() && other.kind == Kind::Plane &&
                          fitting::acute_deg(*datum.across, other.direction) >= kAsParallelDeg;
  return above_face ? datum : datum.as_wall();
}

}  // namespace

Measurement distance_between(const Measurement& from, const Measurement& to) {
  if (!from.datum || !to.datum) return Measurement::failed(phrase("one of its two ends was not measured"));
  Datum simpler = seen_from(*from.datum, *to.datum);
  Datum other = seen_from(*to.datum, *from.datum);
  if (simpler.kind > other.kind) std::swap(simpler, other);
  Eigen::Vector3d start = simpler.point_mm;
  if (simpler.kind == other.kind && other.kind != Kind::Point) {
    const double angle_deg = fitting::acute_deg(simpler.direction, other.direction);
    if (angle_deg < kAsParallelDeg) {
      // One direction for both makes the answer the same whichever comes first.
      const double sign = simpler.direction.dot(other.direction) < 0 ? -1 : 1;
      other.direction = (other.direction + sign * simpler.direction).normalized();
    } else if (other.kind == Kind::Plane) {
      return Measurement::failed(
          phrase("the planes are {:.1f} degrees from parallel; measure their angle", angle_deg));
    } else {
      const Eigen::Vector3d across = simpler.direction.cross(other.direction).cross(other.direction);
      start += simpler.direction * across.dot(other.point_mm - start) / across.dot(simpler.direction);
    }
  }
  const Eigen::Vector3d end = nearest_on(other, start);
  Measurement result;
  result.values = Json::object({{"distance_mm", (end - start).norm()},
                                {"ends_mm", Json::array({Json::array_of(start), Json::array_of(end)})}});
  if (!from.datum->moves_along(end - start) || !to.datum->moves_along(end - start)) {
    result.doubts.push_back({phrase(
        "an end is a place on a face, which does not follow the part's size; choose it at an edge, or measure from a feature")});
  }
  result.label_mm = (start + end) / 2;
  result.outlines_mm = {{start, end}};
  return result;
}

Measurement angle_between(const Measurement& from, const Measurement& to) {
  if (!from.datum || !to.datum) return Measurement::failed(phrase("one of its two sides was not measured"));
  const Datum& a = *from.datum;
  const Datum& b = *to.datum;
  if (a.kind == Kind::Point || b.kind == Kind::Point) {
    return Measurement::failed(
        phrase("a point or a sphere has no direction; take planes, cylinders or holes"));
  }
  const double between_deg = fitting::acute_deg(a.direction, b.direction);
  const double angle_deg = a.kind == b.kind ? between_deg : 90 - between_deg;
  Measurement result;
  result.values = Json::object({{"angle_deg", angle_deg}, {"supplement_deg", 180 - angle_deg}});
  result.label_mm = (a.point_mm + b.point_mm) / 2;
  result.outlines_mm = {{a.point_mm, b.point_mm}};
  return result;
}

const MeasureKind& kinds::distance() {
  static const MeasureKind kind{
      .name = "distance",
      .label = Words("Distance"),
      .summary = Words("The distance between two places, faces, holes, balls or cylinders"),
      .icon = "distance",
      // A click on a flat face means that place, and not the face.
      .ends = {{"from", Words("Click a place, or a measured hole or ball"), &point(), Kind::Plane},
               {"to", Words("Click the other end"), &point(), Kind::Plane}},
      .quantities = {{"distance_mm", Words("Distance"), Quantity::Role::Size, ""}},
      .fit = [](const MeasureInput& input) { return distance_between(input.ends[0], input.ends[1]); }};
  return kind;
}

const MeasureKind& kinds::angle() {
  static const MeasureKind kind{
      .name = "angle",
      .label = Words("Angle"),
      .summary = Words("The angle between two faces, holes or cylinders"),
      .icon = "angle",
      .ends = {{"from", Words("Click a face, or a measured hole or cylinder"), &plane(), Kind::Point},
               {"to", Words("Click the other one"), &plane(), Kind::Point}},
      .quantities = {{"angle_deg", Words("Angle"), Quantity::Role::Size, ""},
                     {"supplement_deg", Words("Supplement")}},
      .fit = [](const MeasureInput& input) { return angle_between(input.ends[0], input.ends[1]); }};
  return kind;
}

}  // namespace sheetlight
