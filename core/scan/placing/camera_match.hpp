#pragma once

#include <optional>
#include <string>

#include "core/geometry/rig.hpp"
#include "core/scan/frames/frame_source.hpp"

namespace sheetlight {

/// The keys, among a rig's `camera_extra`, of a camera that was calibrated on a part of its sensor: that
/// part's x, y and binning across and down, and the full sensor's width and height.
inline constexpr std::string_view kOriginKey = "origin_px";
inline constexpr std::string_view kSensorKey = "sensor_px";

void forget_calibrated_region(Rig& rig);

/// Which camera took some pictures. What is unknown is empty or 0.
struct CameraTag {
  std::string serial;
  std::string model;
  int width = 0;  ///< Of the sensor.
  int height = 0;
  std::optional<bool> reverse_x;  ///< Whether it mirrored them.
  std::optional<bool> reverse_y;

  static CameraTag of(const SourceInfo& source);
  static CameraTag of(const Rig& rig);

  /// Notes in a rig that this camera was calibrated, on all of its sensor. The size is the calibration's own.
  void stamp(Rig& rig) const;

  /// Whether anything that both know differs.
  [[nodiscard]] bool contradicts(const CameraTag& other) const;
  /// Such as "acA1300 2345 (1280x1024)".
  [[nodiscard]] std::string label() const;

  bool operator==(const CameraTag&) const = default;
};

/// A line for the user when the rig was made for another camera than the source's; otherwise empty.
std::string camera_mismatch(const Rig& rig, const SourceInfo& source);

/// Why no frame of the source fits the rig, when the camera mirrors its pictures otherwise than it did at
/// calibration.
std::optional<std::string> flip_mismatch(const Rig& rig, const SourceInfo& source);

/// A line for the user when the camera mirrors its pictures and the rig does not say whether it did.
std::optional<std::string> flip_doubt(const Rig& rig, const SourceInfo& source);

/// Why the rig cannot describe this frame (its flips, size, region or laser), or nothing when it can.
/// `placed` says that the frame's region is known; otherwise it must be the full sensor.
std::optional<std::string> rig_mismatch(const Rig& rig, const SourceInfo& source, const Frame& frame,
                                        bool placed);

}  // namespace sheetlight
