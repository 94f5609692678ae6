#pragma once

#include <vector>

#include "core/base/progress.hpp"
#include "core/cloud/point_cloud.hpp"
#include "core/fitting/tools.hpp"

namespace sheetlight {

/// What a scan says beside a reference, in the coordinates of the reference's points.
struct Deviations {
  std::vector<float> of_points_mm;  ///< Positive outside.
  /// Points spread evenly over the reference, with normals that point out of it.
  PointCloud reference_sample;
  bool inside_out =
      false;  ///< The reference is a closed mesh whose faces point inwards, and was read as if not.
};

/// A mesh is met exactly. A cloud is met at the tangent plane of its nearest point, so that its spacing adds
/// nothing. Throws Cancelled, and InputError for a mesh without area.
Deviations deviations_from(const PointCloud& reference, Points points_mm, const Progress& progress);

}  // namespace sheetlight
