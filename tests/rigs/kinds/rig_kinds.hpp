#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "core/geometry/rig.hpp"

/// A simulated rig of each kind, calibrated as its owner would and then put to the test.
namespace sheetlight::test {

/// The accuracy rig's slide, with 0.1 mm a pixel, and something that real optics have.
Rig tilted_rig();
Rig fisheye_rig();
Rig curved_sheet_rig();

/// The worst error of the diameter when `rig` scans the balls of 25.4 mm that `truth` pictures.
double ball_error_mm(const Rig& rig, const Rig& truth, int frames = 320);

struct KindTrial {
  Rig truth;
  Rig rig;
  double stated_mm = 0;
  double true_mm = 0;  ///< The RMS error over the volume for which the uncertainty is stated.
};

struct RigKind {
  std::string_view name;
  /// Each seed has other poses and noise. Throws InputError when a step fails.
  KindTrial (*calibrate)(std::uint64_t seed);
};

const std::vector<RigKind>& rig_kinds();

}  // namespace sheetlight::test
