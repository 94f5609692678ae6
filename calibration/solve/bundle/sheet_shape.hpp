#pragma once

#include <optional>

#include "calibration/solve/bundle/bundle.hpp"
#include "calibration/solve/solve.hpp"

/// Whether a sheet is flat. Laser's model is linear in 1 / depth, so with the boards placed by their own
/// points a curved sheet is a linear fit. The candidates are a plane, a bow along the stripe, and all three
/// terms; each replaces the one before only when it clearly does better on views left out.
namespace sheetlight::calibration {

struct SheetShape {
  /// Only when a curved sheet was chosen: it, and the errors of its six unknowns as in Evidence. The
  /// covariance is the jackknife's over views.
  std::optional<Laser> curved;
  Eigen::MatrixXd covariance;
  Eigen::MatrixXd camera_sensitivity;
  /// The stripes' distance from the chosen sheet, trimmed as in Report.
  double rms_mm = 0;
  std::optional<double> held_out_mm;
  double depth_rms_mm = 0;    ///< The same along the camera's rays.
  double bow_mm = 0;          ///< From highest to lowest, over the stripes, of the best curved sheet.
  double unexplained_mm = 0;  ///< As in Evidence.
};

/// Of a settled bundle.
SheetShape shape_sheet(const Bundle& bundle, int laser, SheetModel model);

}  // namespace sheetlight::calibration
