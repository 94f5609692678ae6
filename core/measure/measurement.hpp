#pragma once

#include <array>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <Eigen/Geometry>

#include "core/base/json.hpp"
#include "core/fitting/figure.hpp"
#include "core/measure/compare/compare.hpp"
#include "core/measure/holes/holes.hpp"
#include "core/profile_tools/tool.hpp"

/// Every kind of measurement behind one function, for the commands, plans and the window alike.
namespace sheetlight {

struct Master;
struct MeasureKind;
struct ProfileTrace;
class SharedFaces;

/// The edge of a face, beside which a point was chosen and which it follows.
struct FollowedEdge {
  Eigen::Vector3d outward = Eigen::Vector3d::UnitX();  ///< Along the face and over the edge.
  double inset_mm = 0;                                 ///< How far behind the edge the point lies.
};

/// What a drawing says of a measurement.
struct DrawingOptions {
  std::optional<fitting::Criterion> fit;  ///< With one, every point counts and none is a stray.
  std::optional<double> filter_mm;        ///< The cutoff of the filter on a scan's noise; 0 for none.
  std::optional<double> angle_deg;        ///< For an angularity.
  /// For a true position, in the frame of its datums.
  std::optional<std::array<double, 2>> nominal_mm;
  std::optional<double> nominal_z_mm;
};

/// What to measure, and where.
struct MeasureRequest {
  const MeasureKind* kind;                    ///< One of core/measure/kinds/kinds.hpp.
  std::optional<Eigen::AlignedBox3d> box_mm;  ///< Only the points in it are used.
  /// A place on the surface or near the hole that is meant; for a step, one on each face. Without any, the
  /// largest such shape is meant, or the hole nearest the middle.
  std::vector<Eigen::Vector3d> at_mm;

  /// A kind reads only the options that it binds as its settings.
  HoleOptions holes;
  std::optional<double> base_z_mm;  ///< For a volume.
  Path reference;                   ///< For a comparison, a mesh or cloud.
  CompareOptions comparison;

  std::optional<FollowedEdge> edge;  ///< For a kind that follows edges.

  /// What a plan knows beyond the request itself: the part that it was made on, the upper limit on the main
  /// quantity, far beyond which nothing need be searched for, and the faces of its other measurements.
  std::shared_ptr<const Master> master;
  std::optional<double> largest_size_mm;
  std::shared_ptr<SharedFaces> faces;

  DrawingOptions drawing;
  /// The cloud's points in true coordinates, where they are known to more digits than its floats keep. May be
  /// null.
  std::shared_ptr<const fitting::PlaceList> exact_points_mm;
  ProfileRequest profile;

  /// Moves the box, the places and the directions, but not the master or a profile tool.
  void move(const Eigen::Isometry3d& new_from_old);
};

/// Throws UsageError for the wrong number of places, or a setting that is out of range.
void require_valid(MeasureRequest request);

/// One standard deviation of one of the independent ways in which a datum varies from scan to scan.
struct Sway {
  Eigen::Vector3d shift_mm = Eigen::Vector3d::Zero();
  Eigen::Vector3d turn_rad = Eigen::Vector3d::Zero();  ///< About the datum's point.
  bool is_bias = false;                                ///< Every scan shares it.
};

/// What distances and angles are taken from.
struct Datum {
  enum class Kind { Point, Line, Plane };
  Kind kind = Kind::Point;
  Eigen::Vector3d point_mm = Eigen::Vector3d::Zero();
  Eigen::Vector3d direction = Eigen::Vector3d::UnitZ();  ///< Along a line, or a plane's normal.
  /// A place that was chosen on a surface moves with the part only along these unit directions: the surface's
  /// normal, and over the edge that it follows. Nothing for a fitted feature, which moves with it in every
  /// way.
  std::optional<std::vector<Eigen::Vector3d>> held;
  /// Of a line that is an edge, the way along its face and over it. Of a plane that is a datum frame, its x.
  std::optional<Eigen::Vector3d> across;
  std::vector<Sway> sways;

  [[nodiscard]] bool moves_along(const Eigen::Vector3d& way) const;
  [[nodiscard]] bool is_edge() const { return kind == Kind::Line && across; }
  [[nodiscard]] bool is_frame() const { return kind == Kind::Plane && across; }
  /// An edge as the plane of the wall beneath it; anything else as it is.
  [[nodiscard]] Datum as_wall() const;
  void move(const Eigen::Isometry3d& new_from_old);
};

/// Why a value that was measured may still not be trusted.
struct Doubt {
  std::string why;
  std::vector<std::string_view> quantities;  ///< Their keys; empty for the whole measurement.

  [[nodiscard]] bool bears_on(std::string_view key) const;
};

/// A value's standard uncertainty, in the value's unit.
struct ValueUncertainty {
  std::string key;
  double scan = 0;  ///< How the value varies from one scan of the part to the next.
  double bias = 0;  ///< How far every scan may be off, since light blurs an edge and shifts on a slope.
  std::optional<double> calibration;  ///< Nothing when the rig is not known.

  [[nodiscard]] double combined() const;
  /// Twice that, which holds the error 95 times in 100.
  [[nodiscard]] double expanded() const { return 2 * combined(); }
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
  std::shared_ptr<const Comparison> comparison;  ///< Each point's deviation, for a kind that has them.
  std::vector<std::string> warnings;
  std::vector<Doubt> doubts;
  std::vector<ValueUncertainty> uncertainties;
  std::string method;                         ///< How a tolerance was evaluated, which a report must say.
  std::shared_ptr<const ProfileTrace> trace;  ///< Of a profile tool. Its first outline has a place for each.

  static Measurement failed(std::string why) { return {.failure = std::move(why)}; }

  [[nodiscard]] bool ok() const { return failure.empty(); }
  [[nodiscard]] bool doubted_wholly() const;
  /// Nothing when it failed or, like a through hole's depth, was not seen.
  [[nodiscard]] std::optional<double> quantity(std::string_view key) const;
  /// Null for a value that has none, such as a count.
  [[nodiscard]] const ValueUncertainty* uncertainty(std::string_view key) const;
  /// Replaces the value's uncertainty, and tells it among the values as docs/uncertainty.md describes. It
  /// does nothing when there is no such value.
  void state(const ValueUncertainty& uncertainty);
  /// Moves the datum, label and outlines, but not the values.
  void move(const Eigen::Isometry3d& new_from_old);
};

/// `ends` has a measurement for each of the kind's ends. Throws only Cancelled, UsageError, and FileError or
/// InputError for a reference or for a cloud whose height map would be beyond the limits.
Measurement measure(const PointCloud& cloud, const MeasureRequest& request, Vision& vision,
                    const Progress& progress = {}, std::vector<Measurement> ends = {});

/// The shortest way from one to the other. Lines and planes within 5 degrees of parallel count as parallel,
/// and are measured at their middles; planes that are not parallel have no distance.
Measurement distance_between(const Measurement& from, const Measurement& to);

/// From 0 to 90 degrees, between two planes, two axes, or an axis and a plane.
Measurement angle_between(const Measurement& from, const Measurement& to);

}  // namespace sheetlight
