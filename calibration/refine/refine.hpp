#pragma once

#include <string>
#include <vector>

#include "core/base/progress.hpp"
#include "core/geometry/rig.hpp"
#include "core/scan/scan_cloud.hpp"
#include "core/scan/scanner.hpp"

/// Corrects a turntable's axis from two scans of any part, by different lasers.
///
/// A point seen at q in the table frame while the table stood at angle a lies at Rz(-a) C q in the cloud,
/// where C corrects the table frame: two tilts and two shifts square to the axis. The second scan's angles
/// have an unknown start s. C and s minimise the scans' distance along their mean normal under a Cauchy loss.
/// Every start is tried first. Combinations of tilt and shift that hardly change that distance stay at zero,
/// and so do the origin's place along the axis, the camera and the lasers.
namespace sheetlight::calibration {

struct Refinement {
  Rig rig;
  /// The median distance of each scan's points from the other's surface, at the best start angle.
  double before_mm = 0;
  double after_mm = 0;
  /// The position of the second scan's frame 0, from -180 to 180: its ScanOptions' `start_at`.
  double start_angle_deg = 0;
  bool start_angle_determined = false;
  int axis_freedoms_determined = 0;  ///< Of four.
  double axis_shift_mm = 0;          ///< At the part's middle height.
  double axis_tilt_deg = 0;
  double overlap = 0;  ///< The share of the part's points that lie on the other scan.
  /// What was left alone or is in doubt, each with what to do.
  std::vector<std::string> warnings;
};

/// Throws InputError, naming the rig, unless it has a turntable.
void require_turntable(const Rig& rig, const std::string& rig_name = "the rig");

/// Both clouds were scanned with `rig`, the second from position 0. Throws InputError when the rig has no
/// turntable or the scans show no common surface, and Cancelled.
Refinement refine_turntable(const Rig& rig, const ScanCloud& first, const ScanCloud& second,
                            const Progress& progress = {});

/// Scans the setup's two passes first. Also throws what the scans do.
Refinement refine_turntable(const ScanSetup& setup, const Progress& progress = {});

}  // namespace sheetlight::calibration
