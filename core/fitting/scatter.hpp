#pragma once

#include <cmath>

#include "core/fitting/figure.hpp"

namespace sheetlight::fitting {

/// How a least-squares figure would vary from one scan to the next.
struct FigureScatter {
  Eigen::Matrix<double, 7, 7> covariance = Eigen::Matrix<double, 7, 7>::Zero();  ///< Of a Figure::Step.
  double rms_mm = 0;
  /// How many points with independent noise the scan's are worth.
  double independent_points = 1;

  [[nodiscard]] double sigma(int unknown) const { return std::sqrt(covariance(unknown, unknown)); }
  /// The standard deviations of the RMS, and of the form without its most extreme 0.3%.
  [[nodiscard]] double rms_sigma_mm() const;
  [[nodiscard]] double form_sigma_mm() const;
};

/// Speckle and space-time analysis tie each point's noise to its neighbours', so the points are taken in
/// blocks, several points wide. Each block counts by how its mean distance differs from that of the blocks
/// around it, which leaves out the errors of form that every scan would share. A few points are taken singly.
FigureScatter scatter_of(const Figure& figure, Places inliers);

}  // namespace sheetlight::fitting
