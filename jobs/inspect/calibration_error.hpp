#pragma once

#include <optional>

#include "core/inspect/inspection.hpp"
#include "core/measure/drawing/calibration_share.hpp"

namespace sheetlight {

struct Rig;

/// Nothing for a rig that was calibrated elsewhere, in whole or in part, or whose evidence is damaged.
std::optional<CalibrationError> calibration_error_of(const Rig& rig);

/// Puts the calibration's share into each uncertainty of each part, and judges the checks again. Without an
/// error it takes out any earlier share.
void state_calibration(Inspection& inspection, const std::optional<CalibrationError>& error);

}  // namespace sheetlight
