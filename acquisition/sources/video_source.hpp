#pragma once

#include <functional>
#include <memory>
#include <string>

#include "acquisition/camera/camera_control.hpp"
#include "core/pictures/codec_module.hpp"
#include "core/scan/frames/frame_source.hpp"

namespace sheetlight {

/// A video file, decoded ahead on a thread of its own. Frames carry the video's times.
std::shared_ptr<FrameSource> open_video(const Path& path);

/// A V4L2 camera, such as "/dev/video0" or "0". It takes exposure, gain, frame rate, the formats YUYV and
/// MJPG, the full region for its largest size, and the features Width, Height and Focus.
std::shared_ptr<FrameSource> open_v4l2(const std::string& device, const CameraSettings& settings);

/// The same for any live reader. `connect` is called at once, and again at each start after a stop; it throws
/// when it fails.
std::shared_ptr<FrameSource> open_webcam(const std::string& name,
                                         std::function<std::unique_ptr<VideoReader>()> connect,
                                         const CameraSettings& settings);

}  // namespace sheetlight
