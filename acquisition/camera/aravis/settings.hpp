#pragma once

#include <string>
#include <vector>

#include "acquisition/camera/aravis/connection.hpp"
#include "core/image/image_view.hpp"

/// The settings that every camera is asked for in the same words, whatever its maker calls them.
namespace sheetlight::aravis {

CameraState read_state(Connection& connection);

/// All but `settings.features`. Returns a line for each value that was rounded or limited.
std::vector<std::string> write_settings(Connection& connection, const CameraSettings& settings);

/// What the frames will look like, by the camera's registers. The format may be a WireFormat.
struct FrameGeometry {
  ImageLayout layout;
  SensorRegion region;
};

/// Throws InputError for a pixel format or a readout that cannot be scanned.
FrameGeometry read_geometry(Connection& connection);

}  // namespace sheetlight::aravis
