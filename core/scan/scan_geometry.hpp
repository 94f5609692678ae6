#pragma once

#include <optional>
#include <string>

#include "core/geometry/rig.hpp"
#include "core/profile/profile_job.hpp"
#include "core/scan/frame_source.hpp"
#include "core/scan/scan_options.hpp"

/// From the rig and the options to what the kernels take.
namespace sheetlight {

/// Why the rig cannot describe this frame (its size, region or laser), or nothing when it can. `placed` says
/// that the frame's region is known; otherwise it must be the full sensor.
std::optional<std::string> rig_mismatch(const Rig& rig, const SourceInfo& source, const Frame& frame,
                                        bool placed);

LensMap lens_map(const Camera& camera, const SensorRegion& region, StripeDirection direction);
CropLimits crop_limits(const ScanCrop& crop);
FramePose frame_pose(const Rig& rig, int laser, double position);

/// Gives each frame its position from what it carries, never from how many frames came before it.
class PositionTracker {
 public:
  explicit PositionTracker(const Positioning& positioning) : positioning_(positioning) {}

  /// NaN when the source has lost it. Throws InputError when the frame lacks the clock or count that it
  /// needs.
  double position_of(const FrameInfo& frame, const std::string& source_name);

 private:
  Positioning positioning_;
  std::optional<std::int64_t> first_reading_;
};

}  // namespace sheetlight
