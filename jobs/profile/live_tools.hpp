#pragma once

#include <vector>

#include "core/geometry/rig.hpp"
#include "core/profile_tools/gauge.hpp"
#include "core/scan/profile.hpp"

namespace sheetlight {

/// Lays a scanner's profiles flat. On a slide they are seen along the travel, so that an oblique sheet does
/// not stretch an extrusion, and x and z are the cloud's. Otherwise they lie in the sheet.
class ProfileFlattener {
 public:
  /// With `still`, nothing travels although the rig has a slide.
  ProfileFlattener(const Rig& rig, bool still);

  /// Good until the next call. It allocates only for a profile that is longer than any before.
  std::span<const ProfilePoint> operator()(const Profile& profile);

 private:
  /// In the camera's frame.
  struct Axes {
    Eigen::Vector3d origin_mm;
    Eigen::Vector3d x;
    Eigen::Vector3d z;
  };

  std::vector<Axes> axes_;  // for each laser
  std::vector<ProfilePoint> points_;
};

/// Runs tools on each profile as it arrives, without allocating. It is for the scanner's thread.
class LiveTools {
 public:
  LiveTools(const Rig& rig, bool still, std::vector<ProfileTool> tools);

  /// A reading for each tool, good until the next call.
  std::span<const ProfileReading> measure(const Profile& profile);

 private:
  ProfileFlattener flatten_;
  ProfileGauge gauge_;
  std::vector<ProfileTool> tools_;
  std::vector<ProfileReading> readings_;
};

}  // namespace sheetlight
