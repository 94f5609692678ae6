#pragma once

#include <string>
#include <string_view>

#include "acquisition/camera/camera_control.hpp"

/// What a user has set on a camera, in the shape in which it is saved and given to the camera again.
namespace sheetlight {

/// Whether the feature belongs to the camera and not to a scan, as its name, its address and its user sets
/// do. Such a one is neither saved nor put back.
bool is_lasting_feature(std::string_view name);

/// One thing that the user did to a camera.
struct CameraEdit {
  CameraSettings asked;
  CameraState before;
  CameraState after;
};

/// `kept`, with what was asked for and whatever else changed, each as the camera took it.
CameraSettings with_edit(CameraSettings kept, const CameraEdit& edit);

}  // namespace sheetlight
