#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <Eigen/Geometry>

#include "core/base/json.hpp"
#include "core/measure/holes/holes.hpp"

/// Every kind of measurement behind one function, for the commands, plans and the window alike.
namespace sheetlight {

enum class MeasureKind {
  Point,
  Sphere,
  Plane,
  Cylinder,
  Step,
  Hole,
  Holes,
  Volume,
  Distance,
  Angle,
  Compare
};

/// "sphere".
std::string_view name_of(MeasureKind kind);
std::optional<MeasureKind> measure_kind_named(std::string_view name);
/// The keys of the quantities that this kind gives, the main one first. Each ends in its unit.
std::span<const std::string_view> quantities_of(MeasureKind kind);
/// Whether distances and angles can be taken from it.
bool gives_datum(MeasureKind kind);
/// Whether it is a distance or an angle, which are taken between two other measurements.
bool is_relation(MeasureKind kind);
/// What a bare place stands for at an end of a relation: a point for a distance, a plane for an angle.
MeasureKind usual_end_of(MeasureKind relation);

/// What to measure, and where.
struct MeasureRequest {
  MeasureKind kind = MeasureKind::Plane;
  std::optional<Eigen::AlignedBox3d> box_mm;  ///< Only the points in it are used.
  /// A place on the surface or near the hole that is meant; for a step, one on each face. Without any, the
  /// largest such shape is meant, or the hole nearest the middle.
  std::vector<Eigen::Vector3d> at_mm;
  HoleOptions holes;
  std::optional<double> base_z_mm;  ///< For a volume.
};

/// What distances and angles are taken from.
struct Datum {
  enum class Kind { Point, Line, Plane };
  Kind kind = Kind::Point;
  Eigen::Vector3d point_mm = Eigen::Vector3d::Zero();
  Eigen::Vector3d direction = Eigen::Vector3d::UnitZ();  ///< Along a line, or a plane's normal.
};

using Polyline = std::vector<Eigen::Vector3d>;

struct Measurement {
  std::string failure;  ///< Why there is no result; empty when there is one.
  /// The quantities under their keys, beside vectors such as "centre_mm" and counts such as "inliers".
  Json values = Json::object();
  std::optional<Datum> datum;
  /// Where its label belongs, and lines that show it on the part.
  std::optional<Eigen::Vector3d> label_mm;
  std::vector<Polyline> outlines_mm;
  std::vector<std::string> warnings;

  static Measurement failed(std::string why) { return {.failure = std::move(why)}; }

  [[nodiscard]] bool ok() const { return failure.empty(); }
  /// Nothing when it failed or, like a through hole's depth, was not seen.
  [[nodiscard]] std::optional<double> quantity(std::string_view key) const;
  /// Moves the datum, label and outlines, but not the values.
  void move(const Eigen::Isometry3d& new_from_old);
};

/// For the kinds from Point to Volume. Throws only Cancelled, UsageError, and InputError for a cloud whose
/// height map would be beyond the limits.
Measurement measure(const PointCloud& cloud, const MeasureRequest& request, Vision& vision,
                    const Progress& progress = {});

/// The shortest way from one to the other. Lines and planes within 5 degrees of parallel count as parallel,
/// and are measured at their middles; planes that are not parallel have no distance.
Measurement distance_between(const Measurement& from, const Measurement& to);

/// From 0 to 90 degrees, between two planes, two axes, or an axis and a plane.
Measurement angle_between(const Measurement& from, const Measurement& to);

/// One of those two, by its kind.
Measurement relate(MeasureKind relation, const Measurement& from, const Measurement& to);

/// "Diameter" and "mm" for "diameter_mm".
std::string quantity_label(std::string_view key);
std::string_view quantity_unit(std::string_view key);
/// The decimals worth showing.
int quantity_decimals(std::string_view key);

}  // namespace sheetlight
