#pragma once

#include "core/measure/measure_kind.hpp"

/// What a rig's calibration adds to each value's uncertainty. docs/uncertainty.md gives the method.
namespace sheetlight {

/// How a rig's calibration distorts its scans: one standard deviation.
struct CalibrationError {
  /// The strain at one place of the laser's sheet, for each independent way in which the rig may be off.
  struct Strains {
    Eigen::Vector3d place_mm;
    std::vector<Eigen::Matrix3d> modes;
  };

  double shape_mm = 0;  ///< Of a point in the working volume, without the shift and turn of the whole cloud.
  double reach_mm = 1;  ///< That volume's RMS radius.
  /// In the cloud's frame. Only a slide has them, and they hold all along its travel.
  std::vector<Strains> strains;
  Eigen::Vector3d travel = Eigen::Vector3d::UnitY();
  Eigen::Vector3d up = Eigen::Vector3d::UnitZ();
  double unexplained_mm = 0;  ///< The part of `shape_mm` that `strains` do not hold.
};

/// Sets the calibration's share in each of the uncertainties, in place of any earlier one. Without an error
/// there is then none. An anchored plan gives the directions among its values in its own frame.
void state_calibration(Measurement& measurement, const MeasureKind& kind,
                       const std::optional<CalibrationError>& error,
                       const Eigen::Matrix3d& scan_from_values = Eigen::Matrix3d::Identity());

}  // namespace sheetlight
