#include "jobs/inspect/calibration_error.hpp"

#include <algorithm>

#include "calibration/solve/uncertainty.hpp"
#include "calibration/solve/working_volume.hpp"
#include "core/fitting/tools.hpp"

namespace sheetlight {

std::optional<CalibrationError> calibration_error_of(const Rig& rig) {
  try {
    const std::optional<calibration::Uncertainty> known = calibration::uncertainty_of(rig);
    // A stage's direction is often taken as square, but the camera and the laser decide every size.
    if (!known ||
        std::ranges::any_of(known->unknown, [](const std::string& part) { return part != "motion"; }))
      return std::nullopt;
    fitting::PointList volume;
    for (const calibration::Probe& probe : calibration::working_volume(rig))
      volume.emplace_back(calibration::measure(rig, probe).cast<float>());
    return CalibrationError{known->shape_mm, fitting::spread_of(volume).deviations.norm()};
  } catch (const InputError&) {
    return std::nullopt;
  }
}

void state_calibration(Inspection& inspection, const std::optional<CalibrationError>& error) {
  for (ItemResult& result : inspection.items) {
    state_calibration(result.measurement, result.item.kind(), error);
    result = judge(std::move(result.item), std::move(result.measurement));
  }
  for (Inspection& other : inspection.other_parts) state_calibration(other, error);
}

}  // namespace sheetlight
