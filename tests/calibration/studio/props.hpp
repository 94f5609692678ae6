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
Image block_picture(const Rig& rig, double height_mm, std::uint64_t seed = 1);

/// The mm for a pixel along the stripe, where it lies on the table of a slide's rig.
double table_scale(const Rig& rig);

inline constexpr double kMarkerSideMm = 18;
/// A lit turntable with three markers on it.
Image marker_picture(const Rig& rig, double angle_deg, std::uint64_t seed = 1,
                     double side_mm = kMarkerSideMm);

Eigen::Isometry3d true_flange_from_camera();
/// The flange's poses from which a camera sees a standing board at each `camera_from_board`.
Poses flange_poses(const Poses& camera_from_board);
inline constexpr double kBallMm = 25.4;
/// Where a ball that stands still lies in the camera's frame, and the flange's pose, in each of `count` views
/// that cut it all over the sheet and on both sides of its middle.
struct BallPoses {
  std::vector<Eigen::Vector3d> centres_mm;
  Poses flanges;
};
BallPoses ball_poses(const Rig& rig, int count, std::uint64_t seed = 1);
/// The stripe on that ball, and on a plate behind it.
Image ball_picture(const Rig& rig, const Eigen::Vector3d& centre_mm, std::uint64_t seed = 1);

/// A table headed x,y,z,qx,qy,qz,qw.
std::string pose_table(const Poses& poses);

}  // namespace sheetlight::test
