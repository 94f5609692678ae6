#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "core/base/files.hpp"
#include "core/geometry/camera.hpp"

namespace sheetlight::calibration {

enum class CameraFormat { OpenCvYaml, OpenCvXml, Ros };

/// ".yml" and ".xml" are OpenCV's and ".yaml" is ROS's, as their own tools name them.
std::optional<CameraFormat> camera_format_for(const Path& path);

/// The file's text, with every digit kept. Only ROS stores the name, reduced to the characters it allows.
/// Throws InputError for a tilted sensor in ROS's format, which has no model for one.
std::string export_camera(const Camera& camera, CameraFormat format, std::string_view name = "camera");

}  // namespace sheetlight::calibration
