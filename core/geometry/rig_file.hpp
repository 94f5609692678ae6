#pragma once

#include <string>

#include "core/base/files.hpp"
#include "core/base/json.hpp"
#include "core/geometry/rig.hpp"

namespace sheetlight {

/// The newest. A rig is written as version 1 unless release 0.1.0 would misread it.
inline constexpr int kRigVersion = 2;

/// Validates, and normalises the vectors. Throws InputError or FileError.
Rig rig_from_json(const Json& json);
Rig read_rig(const Path& path);

Json to_json(const Rig& rig);
/// A rig file with only the camera, the lasers and the motion themselves.
Json geometry_to_json(const Rig& rig);
void write_rig(const Path& path, const Rig& rig);

/// Sixteen hex digits that change when the camera, a laser or the motion's geometry does.
std::string rig_hash(const Rig& rig);

/// The rig's verification, passed or failed, unless its geometry has changed since.
std::optional<Verification> current_verification(const Rig& rig);

/// A list of three numbers.
Eigen::Vector3d vector_from_json(const Json& json);

}  // namespace sheetlight
