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
