#pragma once

#include <string>
#include <vector>

#include "tests/calibration/studio/studio.hpp"

/// What stands in for a board on a stage: blocks, markers and a robot.
namespace sheetlight::test {

/// 640x512, with 0.2 mm a pixel.
Rig small_slide_rig();
/// 640x512, with two lasers.
Rig small_marker_rig();

/// The stripe of a slide's rig over its table and a block.
Image block_picture(const Rig& rig, double height_mm);

inline constexpr double kMarkerSideMm = 18;
/// A lit turntable with three markers on it.
Image marker_picture(const Rig& rig, double angle_deg);

Eigen::Isometry3d true_flange_from_camera();
/// The flange's poses from which a camera sees a standing board at each `camera_from_board`.
Poses flange_poses(const Poses& camera_from_board);
/// A table headed x,y,z,qx,qy,qz,qw.
std::string pose_table(const Poses& poses);

}  // namespace sheetlight::test
