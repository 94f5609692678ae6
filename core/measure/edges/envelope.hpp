#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/cloud/point_cloud.hpp"

namespace sheetlight::edges {

/// The upright box of least ground area about a part.
struct Envelope {
  std::string failure;
  /// Its origin is the middle of the box's base, x runs along the length and z points up.
  Eigen::Isometry3d cloud_from_box = Eigen::Isometry3d::Identity();
  Eigen::Vector3d size_mm = Eigen::Vector3d::Zero();   ///< Length, width and height.
  Eigen::Vector3d sigma_mm = Eigen::Vector3d::Zero();  ///< How they vary from scan to scan.
  Eigen::Vector3d bias_mm = Eigen::Vector3d::Zero();   ///< How far every scan may be off.
  bool on_table = false;     ///< Otherwise the height is only that of what was seen.
  bool cut_by_view = false;  ///< The scan ends where the part seems to.
  bool curled = false;       ///< Its edges are not sharp.
  std::size_t other_parts = 0;
};

/// Of the part that stands on the table nearest to a place, or else of the largest. A mesh without a table is
/// taken whole. Thread safe.
Envelope measure_envelope(const PointCloud& cloud, const std::optional<Eigen::Vector3d>& place_mm);

}  // namespace sheetlight::edges
