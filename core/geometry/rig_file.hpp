#pragma once

#include <string>

#include "core/base/files.hpp"
#include "core/base/json.hpp"
#include "core/geometry/rig.hpp"

namespace sheetlight {

inline constexpr int kRigVersion = 1;

/// Validates, and normalises the vectors. Throws InputError or FileError.
Rig rig_from_json(const Json& json);
Rig read_rig(const Path& path);

Json to_json(const Rig& rig);
void write_rig(const Path& path, const Rig& rig);

/// Sixteen hex digits that change when the camera, a laser or the motion's geometry does.
std::string rig_hash(const Rig& rig);

/// Whether the laser or motion with these extra keys was calibrated with an earlier camera.
bool is_stale(const Json& extra);

/// A list of three numbers.
Eigen::Vector3d vector_from_json(const Json& json);

}  // namespace sheetlight
