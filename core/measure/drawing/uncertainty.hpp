#pragma once

#include "core/measure/measure_kind.hpp"

/// How uncertainty passes from features to what is taken from them, and what the calibration adds.
/// docs/uncertainty.md gives the method.
namespace sheetlight {

/// Runs the fit of a kind that is taken from its ends alone, and again for each sway of each end. How its
/// quantities and its datum then change is their uncertainty.
Measurement fit_with_sways(const MeasureInput& input);

/// The datum after one of its sways.
Datum swayed(Datum datum, const Sway& sway);

/// Those of a figure's point and direction, from the covariance of a Figure::Step.
std::vector<Sway> sways_of(const fitting::Figure& figure, const Eigen::Matrix<double, 7, 7>& covariance);

/// How a rig's calibration distorts its scans: one standard deviation.
struct CalibrationError {
  double shape_mm = 0;  ///< Of a point in the working volume, without the shift and turn of the whole cloud.
  double reach_mm = 1;  ///< That volume's RMS radius.
};

/// Sets the calibration's share in each of the uncertainties, in place of any earlier one. Without an error
/// there is then none.
void state_calibration(Measurement& measurement, const MeasureKind& kind,
                       const std::optional<CalibrationError>& error);

}  // namespace sheetlight
