#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/geometry/rig.hpp"
#include "core/scan/scan_cloud.hpp"

namespace sheetlight::calibration {

enum class Artefact { Ball, GaugeBlock };

/// An object of known size: a ball's diameter, or a gauge block's height above the plane that it lies on.
struct Reference {
  Artefact artefact = Artefact::Ball;
  double nominal_mm = 25.4;
  double tolerance_mm = 0.1;

  bool operator==(const Reference&) const = default;
};

struct Verification {
  Reference reference;
  double measured_mm = 0;
  double rms_mm = 0;  ///< Of the points from the fitted shape.
  std::string date;   ///< ISO 8601, in UTC.
  std::string rig_hash;
  int laser = 0;  ///< The one that scanned it.

  [[nodiscard]] double error_mm() const { return measured_mm - reference.nominal_mm; }
  [[nodiscard]] bool passed() const { return std::abs(error_mm()) <= reference.tolerance_mm; }
};

struct VerifiedScan {
  Verification verification;
  std::vector<float> deviations_mm;  ///< Of the artefact's points from its nominal shape.
};

/// Measures the artefact in a cloud scanned with `rig`. Throws InputError when it is not there.
VerifiedScan verify_scan(const ScanCloud& cloud, const Reference& reference, const Rig& rig, int laser = 0);

/// A pass goes under "verification" in the rig's extra keys, where inspection reports find it; a failure
/// takes that away, and goes under "failed_verification".
void store_verification(Rig& rig, const Verification& verification);
/// Nothing when there is none, it is damaged, or the rig has changed since.
std::optional<Verification> stored_verification(const Rig& rig);

}  // namespace sheetlight::calibration
