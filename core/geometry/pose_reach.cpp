#include "core/geometry/pose_reach.hpp"

#include <algorithm>

#include "core/base/phrase.hpp"

namespace sheetlight {

std::string doubt_pose_unit(const PoseFile& file) {
  constexpr double kLongestReachMm =
      50'000;                             // of a gantry; an arm's 100 mm or more, read as metres, lie beyond
  constexpr double kShortestReachMm = 4;  // no arm is as many metres long
  double reach_mm = 0;
  for (const Eigen::Isometry3d& pose : file.base_from_flange)
    reach_mm = std::max(reach_mm, pose.translation().norm());
  if (reach_mm > kLongestReachMm) {
    return phrase(
        "the flange comes out {:.0f} m from the base, so the positions seem to be in mm where the format has metres; check {}",
        reach_mm / 1000, setting::kPoseFormat);
  }
  if (reach_mm == 0 || reach_mm > kShortestReachMm) return {};
  return phrase(
      "the flange stays within {:.2f} mm of the base, so the positions seem to be in metres; write them in mm, or check {}",
      reach_mm, setting::kPoseFormat);
}

}  // namespace sheetlight
