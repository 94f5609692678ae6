#pragma once

#include <vector>

#include "core/geometry/rig.hpp"
#include "core/scan/scan_cloud.hpp"

namespace sheetlight::calibration {

/// What the wizard checks a rig on: a ball or a gauge block.
struct Reference {
  Artefact artefact = Artefact::Ball;
  double nominal_mm = 25.4;
  double tolerance_mm = 0.1;

  bool operator==(const Reference&) const = default;
};

struct VerifiedScan {
  Verification verification;
  std::vector<float> deviations_mm;  ///< Of the artefact's points from its nominal shape.
};

/// Measures the artefact in a cloud scanned with `rig`. Throws InputError when it is not there.
VerifiedScan verify_scan(const ScanCloud& cloud, const Reference& reference, const Rig& rig, int laser = 0);

}  // namespace sheetlight::calibration
