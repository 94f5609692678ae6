#pragma once

#include <vector>

#include <Eigen/Geometry>

#include "core/base/progress.hpp"
#include "core/cloud/point_cloud.hpp"

namespace sheetlight {

/// The plane, with an outward normal, in which an open side of a part is closed.
using Lid = Eigen::Hyperplane<float, 3>;

/// Closes each side on which `samples` (even, with outward normals, `cell_mm` apart) end in a wide opening,
/// such as the one that the part stood on. It adds samples a little outside each lid, so that pressing a
/// surface through them against the lid leaves a flat face. Throws InputError when the samples are flat.
std::vector<Lid> add_lids(PointCloud& samples, float cell_mm, const Progress& progress);

}  // namespace sheetlight
