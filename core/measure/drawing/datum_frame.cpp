#include "core/measure/drawing/datum_frame.hpp"

#include <array>
#include <optional>
#include <vector>

#include "core/base/phrase.hpp"

namespace sheetlight {
namespace {

/// Two directions less than 15 degrees apart fix too little between them.
constexpr double kLeastFixingSine = 0.26;
/// Two places that are nearer than this give no direction.
constexpr double kLeastLeverMm = 1;

/// The origin, as the datums fix it one direction after the other.
class OriginSearch {
 public:
  explicit OriginSearch(const Eigen::Matrix3d& axes) : axes_{axes.col(0), axes.col(1), axes.col(2)} {}

  /// Lets the datum fix what is still free.
  void take(const Datum& datum) {
    if (datum.kind == Datum::Kind::Plane) {
      fix(datum.direction, datum.point_mm);
    } else if (datum.kind == Datum::Kind::Point) {
      for (const Eigen::Vector3d& way : axes_) fix(way, datum.point_mm);
    } else {
      // An axis is taken where it pierces the primary plane.
      Eigen::Vector3d point_mm = datum.point_mm;
      if (const double rise = datum.direction.dot(axes_[2]);
          fixed_.size() == 1 && std::abs(rise) > kLeastFixingSine)
        point_mm += datum.direction * axes_[2].dot(origin_mm - point_mm) / rise;
      for (const Eigen::Vector3d& way : axes_) {
        if (std::abs(way.dot(datum.direction)) < kLeastFixingSine) fix(way, point_mm);
      }
    }
  }
  [[nodiscard]] bool complete() const { return fixed_.size() == 3; }

  Eigen::Vector3d origin_mm = Eigen::Vector3d::Zero();

 private:
  void fix(Eigen::Vector3d way, const Eigen::Vector3d& through_mm) {
    for (const Eigen::Vector3d& known : fixed_) way -= known * known.dot(way);
    if (way.norm() < kLeastFixingSine) return;
    way.normalize();
    origin_mm += way * way.dot(through_mm - origin_mm);
    fixed_.push_back(way);
  }

  std::array<Eigen::Vector3d, 3> axes_;
  std::vector<Eigen::Vector3d> fixed_;
};

/// For a wall or a level axis, the level direction from it toward `inside_mm`.
std::optional<Eigen::Vector3d> inward_from(const Datum& datum, const Eigen::Vector3d& z,
                                           const Eigen::Vector3d& inside_mm) {
  if (datum.kind == Datum::Kind::Point || datum.direction.cross(z).norm() < kLeastFixingSine)
    return std::nullopt;
  const Eigen::Vector3d level = (datum.direction - z * z.dot(datum.direction)).normalized();
  const Eigen::Vector3d way = datum.kind == Datum::Kind::Plane ? level : z.cross(level);
  const double ahead_mm = way.dot(inside_mm - datum.point_mm);
  return std::abs(ahead_mm) > kLeastLeverMm && ahead_mm < 0 ? Eigen::Vector3d(-way) : way;
}

std::optional<Eigen::Vector3d> frame_x(const std::array<Datum, 3>& datums) {
  const Eigen::Vector3d& z = datums[0].direction;
  const auto second = inward_from(datums[1], z, datums[0].point_mm);
  const auto third = inward_from(datums[2], z, datums[0].point_mm);
  if (second) return third && second->cross(z).dot(*third) < 0 ? *second : second->cross(z);
  if (third) return third->cross(z);
  std::vector<Eigen::Vector3d> places_mm;
  for (const Datum& datum : datums) {
    if (datum.kind != Datum::Kind::Plane) places_mm.push_back(datum.point_mm);
  }
  for (std::size_t i = 1; i < places_mm.size(); ++i) {
    const Eigen::Vector3d lever_mm = places_mm[i] - places_mm[0];
    if (lever_mm.cross(z).norm() > kLeastLeverMm) return (lever_mm - z * z.dot(lever_mm)).normalized();
  }
  return std::nullopt;
}

}  // namespace

DatumFrame datum_frame(const Datum& primary, const Datum& secondary, const Datum& tertiary) {
  if (primary.kind == Datum::Kind::Point)
    return {phrase("the primary datum has no direction; take a face or an axis")};
  if (secondary.held || tertiary.held)
    return {phrase("a place on a face does not follow the part; take an edge, a hole or a ball as a datum")};
  const std::array<Datum, 3> datums{primary.as_wall(), secondary.as_wall(), tertiary.as_wall()};
  const std::optional<Eigen::Vector3d> x = frame_x(datums);
  if (!x) return {phrase("the part can still turn about the primary datum; take an edge, or a second hole")};
  DatumFrame frame;
  Eigen::Matrix3d axes;
  axes << *x, datums[0].direction.cross(*x), datums[0].direction;
  OriginSearch search(axes);
  for (const Datum& datum : datums) search.take(datum);
  if (!search.complete())
    return {
        phrase("the part can still slide along the datums; take a tertiary that lies across the secondary")};
  frame.cloud_from_frame.linear() = axes;
  frame.cloud_from_frame.translation() = search.origin_mm;
  return frame;
}

}  // namespace sheetlight
