#pragma once

#include <optional>
#include <string>

#include "core/cloud/point_cloud.hpp"

namespace sheetlight {

struct VolumeResult {
  std::string failure;
  double volume_mm3 = 0;
  bool closed_mesh = false;  ///< Then the volume is exact, and of the rest only `top_mm` is set.
  double below_mm3 = 0;      ///< Of pits in the base, which are not subtracted.
  double area_mm2 = 0;       ///< Of the base under the part.
  double height_mm = 0;
  /// Of the area, what lay in shadow and was given the lowest height around it.
  double unseen_share = 0;
  bool base_found = false;  ///< Otherwise it was given, or taken to be z = 0.
  std::string doubt;        ///< Why the base may be the wrong one; empty when it is sure.
  Eigen::Vector3d base_mm = Eigen::Vector3d::Zero();
  Eigen::Vector3d normal = Eigen::Vector3d::UnitZ();
  Eigen::Vector3d top_mm = Eigen::Vector3d::Zero();
};

/// What a watertight mesh encloses. For anything else, all between the surface and a base plane, undercuts
/// included: the plane z = `base_z_mm`, else the table, also if it was removed, else z = 0.
VolumeResult measure_volume(const PointCloud& cloud, std::optional<double> base_z_mm = {});

}  // namespace sheetlight
