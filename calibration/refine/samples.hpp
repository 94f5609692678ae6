#pragma once

#include <array>
#include <vector>

#include <Eigen/Core>

#include "core/geometry/rig.hpp"
#include "core/scan/scan_cloud.hpp"

namespace sheetlight::calibration {

/// A point where the camera saw it: in the table frame, before the table's turn is undone.
struct TablePoint {
  Eigen::Vector3f seen_mm;
  Eigen::Vector2f turn;  ///< The cosine and sine of the table's angle.

  [[nodiscard]] Eigen::Vector3f to_cloud(const Eigen::Vector3f& v) const {
    return {turn.x() * v.x() + turn.y() * v.y(), turn.x() * v.y() - turn.y() * v.x(), v.z()};
  }
  [[nodiscard]] Eigen::Vector3f from_cloud(const Eigen::Vector3f& v) const {
    return {turn.x() * v.x() - turn.y() * v.y(), turn.x() * v.y() + turn.y() * v.x(), v.z()};
  }
};

struct ScanSamples {
  std::vector<TablePoint> points;  ///< An even selection of the part's own points.
  /// Means of short runs along a profile, about `spacing_mm` apart.
  std::vector<TablePoint> surface;
  std::vector<Eigen::Vector3f> normals;  ///< Of `surface`, as seen, toward the camera.
};

/// Two scans of a part, without the table and the backdrop.
struct PartSamples {
  std::array<ScanSamples, 2> scans;
  Eigen::Vector3f camera_mm;  ///< In the table frame.
  float middle_z_mm = 0;
  float size_mm = 0;  ///< The median distance of its points from its middle on the axis.
  float spacing_mm = 0;
  /// The share of the points that were seen beyond the axis, each weighted by how far before or beyond it
  /// lay. Over a turn the laser meets a solid part's near side first, so it is below a half.
  double beyond_axis_share = 0;
};

/// The normals are left empty. Throws InputError when a scan has too few points.
PartSamples sample_part(const Motion& motion, const ScanCloud& first, const ScanCloud& second);

}  // namespace sheetlight::calibration
