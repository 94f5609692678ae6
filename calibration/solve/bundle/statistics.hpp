#pragma once

#include <optional>
#include <vector>

#include <opencv2/core/mat.hpp>

#include "calibration/solve/bundle/bundle.hpp"
#include "core/base/progress.hpp"

namespace sheetlight::calibration {

/// No board's points are placed better than this.
inline constexpr double kLeastSigmaPx = 0.002;

/// The error of a sheet or a stage is `sensitivity` times the camera's, plus an independent one.
struct PartError {
  cv::Mat1d covariance;
  cv::Mat1d sensitivity;  ///< Empty for the camera itself.
};

struct Statistics {
  PartError camera;  ///< Empty when it was held.
  std::vector<PartError> sheets;
  PartError stage;
  /// For each sight, the model that the others give (by one Gauss-Newton step), if they give one.
  std::vector<std::optional<Model>> without;
};

/// Adjusts the bundle and measures each kind of noise from the residuals, in turns. False when that fails.
bool settle(Bundle& bundle, const Progress& progress);

/// Of a settled bundle. Where whole views disagree by more than their points' noise explains, the
/// covariances are widened to match.
Statistics analyse(const Bundle& bundle);

/// Of a symmetric, positive semi-definite matrix, whose rows may be in any units.
cv::Mat1d inverse_of(const cv::Mat1d& matrix);

}  // namespace sheetlight::calibration
