#pragma once

#include <string>

#include "core/geometry/pose_file.hpp"

namespace sheetlight {

/// A warning when no robot has such a reach; otherwise empty. A scan has no other way to tell a wrong unit.
std::string doubt_pose_unit(const PoseFile& file);

}  // namespace sheetlight
