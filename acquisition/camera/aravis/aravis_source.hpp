#pragma once

#include <memory>
#include <string>

#include "acquisition/camera/camera_control.hpp"
#include "core/scan/frames/frame_source.hpp"

namespace sheetlight {

/// A count that the camera sends with each frame.
struct EncoderChunk {
  std::string name;  ///< As ChunkSelector lists it; empty for none.
  int bits = 32;
};

/// A camera that is opened to be used has its automatic modes off while it streams, and is left as it was
/// found. One that is opened to be set up keeps what it is given.
enum class CameraPurpose { Use, SetUp };

/// Opens the GigE Vision or USB3 Vision camera "gige:ADDRESS" or "genicam:ID", and holds it until the source
/// is destroyed. When the camera vanishes, next() throws DeviceError within 2 s; the next start(), or use of
/// its controls, connects again and restores the settings.
std::shared_ptr<FrameSource> open_camera(const std::string& source, const CameraSettings& settings = {},
                                         const EncoderChunk& encoder = {},
                                         CameraPurpose purpose = CameraPurpose::Use);

}  // namespace sheetlight
