#pragma once

#include <cstdint>
#include <optional>

#include <Eigen/Geometry>

#include "core/cloud/point_cloud.hpp"

namespace sheetlight {

/// How sure it is that a plane is the table, from the least to the most.
enum class TableCertainty : std::uint8_t {
  /// A flat face with next to nothing beneath it, which may well be the part's own.
  Doubtful,
  /// The cloud's facts give it, but no points show it: it was removed, or never seen.
  Stated,
  /// It looks like a table, but the facts put the table elsewhere: a fixture, or the base of the part.
  Disputed,
  /// The rest of the cloud stands on it, and it reaches out beyond that.
  Likely,
  /// The points show it where the facts say, or within the few mm by which a rig may be off.
  Certain
};

/// Where a shadow ends, a scan curls the table up or down by as much as this, over a strip as wide.
inline constexpr double kTableCurlMm = 1;

/// What a part stands on, in the coordinates of the cloud's points.
struct Table {
  Eigen::Hyperplane<double, 3> plane_mm;                ///< Its normal points towards the part.
  Eigen::Vector3d centre_mm = Eigen::Vector3d::Zero();  ///< On the plane, amid the cloud.
  double margin_mm = 0;                                 ///< The table's own points stay below this.
  TableCertainty certainty = TableCertainty::Doubtful;
  bool loaded = false;  ///< Whether more than strays and curled edges stand on its points.

  /// Whether points of the cloud show it, and it looks like a table.
  [[nodiscard]] bool seen() const { return certainty >= TableCertainty::Disputed; }
  /// What is higher than this stands on the table.
  [[nodiscard]] double clearance_mm() const {
    constexpr double kClearInMargins = 1.5;  // beyond the tail of the table's noise
    constexpr double kCurlMm = 0.1;          // takes in most of a curl
    return kClearInMargins * margin_mm + kCurlMm;
  }
  [[nodiscard]] double height_of(const Eigen::Vector3f& point_mm) const {
    return plane_mm.signedDistance(point_mm.cast<double>());
  }
};

struct TableOptions {
  /// Points alone cannot tell a part that hangs from a table from a pocket in a plate. Where a cloud has no
  /// viewpoints and no facts, its normals or +z decide, unless the caller knows that there is a table.
  bool may_hang = false;
};

/// The surest table, fitted to the points wherever they show it. Nothing when the cloud states none and has
/// no flat face that could be one. Thread safe; the same cloud gives the same answer.
std::optional<Table> find_table(const PointCloud& cloud, const TableOptions& options = {});

}  // namespace sheetlight
