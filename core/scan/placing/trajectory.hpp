#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/cloud/point_cloud.hpp"
#include "core/geometry/rig.hpp"
#include "core/scan/frames/frame.hpp"
#include "core/scan/profile.hpp"
#include "core/scan/scan_options.hpp"

namespace sheetlight {

/// The poses of whatever carries the camera, such as a robot's flange. The cloud is in the base's frame.
struct PoseTable {
  std::vector<Eigen::Isometry3d> base_from_flange;
  /// For each row, rising, in seconds since the scan's first frame; poses between rows are interpolated.
  /// Empty when row i is the pose of frame i.
  std::vector<double> times_s;
  Eigen::Isometry3d flange_from_camera = Eigen::Isometry3d::Identity();
};

/// Gives each frame of one source its pose. One thread uses it, and asks in the order of the frames.
class Trajectory {
 public:
  virtual ~Trajectory() = default;

  /// Nothing when the frame's place is unknown, which leaves a gap. Throws InputError when the frame lacks
  /// the clock or count that is needed.
  virtual std::optional<Pose> pose_of(const FrameInfo& frame) = 0;
  /// The frame, up and table of a cloud that is scanned along it.
  [[nodiscard]] virtual CloudFacts facts() const = 0;
};

/// The options' table of poses; or standing still, when they say so or the rig has no motion; or else the
/// rig's slide or turntable. `source_name` is for messages.
std::unique_ptr<Trajectory> make_trajectory(const Rig& rig, const ScanOptions& options,
                                            std::string source_name);

/// The pose at a position of the rig's slide or turntable; without one the cloud is in the camera's frame.
Pose pose_at(const Rig& rig, double position);

}  // namespace sheetlight
