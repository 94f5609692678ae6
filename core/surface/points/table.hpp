#pragma once

#include <optional>

#include <Eigen/Geometry>

#include "core/cloud/point_cloud.hpp"

namespace sheetlight {

struct Table {
  Eigen::Hyperplane<double, 3> plane_mm;  ///< Its normal points towards the part.
  double margin_mm = 0;                   ///< The table's own points stay below this.
};

/// The plane that has the rest of the cloud on one side and reaches out beyond it. That tells a table from
/// a flat face of the part, which may well be larger.
std::optional<Table> find_table(const PointCloud& cloud);

}  // namespace sheetlight
