#pragma once

#include "core/base/progress.hpp"
#include "core/cloud/point_cloud.hpp"

namespace sheetlight {

/// Open3D's screened Poisson reconstruction from points with outward normals, on cells of `cell_mm`. The
/// result may be open or pinched. Open3D is slow to load, cannot be interrupted and may abort, so it runs
/// in a program of its own, lib/sheetlight/sheetlight-poisson.
PointCloud poisson_surface(PointCloud samples, float cell_mm, const Progress& progress);

}  // namespace sheetlight
