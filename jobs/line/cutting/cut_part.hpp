#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/cloud/point_cloud.hpp"
#include "core/scan/frames/frame.hpp"
#include "jobs/line/cutting/belt.hpp"

namespace sheetlight {

/// Neighbouring points of a profile that stand on the belt.
struct StandingRun {
  std::size_t begin = 0;
  std::size_t end = 0;
  std::int64_t label = 0;  ///< Runs with the same one are of one part.
};

/// A profile that owns its points. The parts that lie side by side share it.
struct KeptProfile {
  Profile profile;  ///< Without points.
  std::vector<ScanPoint> points;
  std::vector<StandingRun> runs;
  double travel_mm = 0;
};

/// The travels between which frames were lost.
using BlindStretch = std::array<double, 2>;

/// One part as it has left the sheet. Making its cloud is left to another thread.
struct CutPart {
  std::vector<std::shared_ptr<const KeptProfile>> profiles;  ///< None when it was too large to keep.
  std::vector<std::int64_t> labels;                          ///< Of its own runs, in order.
  /// Nothing for a part that is a whole scan, whose cloud stays where it is. The boxes are in this frame.
  std::optional<BeltFrame> belt;
  Eigen::AlignedBox3d box_mm;
  Eigen::AlignedBox3d padded_mm;
  /// In the cloud's frame. The rig's hash is left to the caller.
  CloudFacts facts;

  double left_at_mm = 0;                           ///< The travel at which the sheet last met it.
  Clock::time_point left_sheet_at = Clock::now();  ///< When that frame came from the camera.
  std::string doubt;                               ///< Why it cannot be judged, if it cannot.
  bool at_side_of_view = false;
  std::vector<BlindStretch> blind_mm;

  /// What is added to a place of the scan so that the part's middle lies under or over `middle_mm`.
  [[nodiscard]] Eigen::Vector3d shift_to(const Eigen::Vector3d& middle_mm) const;
  /// The part and the belt around it, without what else stands there, moved by `shift_mm`.
  [[nodiscard]] PointCloud cloud(const Eigen::Vector3d& shift_mm) const;
};

}  // namespace sheetlight
