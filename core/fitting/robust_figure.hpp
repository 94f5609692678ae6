#pragma once

#include "core/fitting/figure.hpp"

namespace sheetlight::fitting {

/// A figure among strays, by the rule of consensus.hpp.
struct RobustFigure {
  FigureFit fit;  ///< Of the inliers.
  PlaceList inliers;
  double band_mm = 0;
};

/// Finds a line, a circle or a cone that holds at least half of the points.
RobustFigure find_figure(Element element, Places points);

/// Adapts a figure that is already close, and the band about it, until both stand still.
RobustFigure settle_figure(const Figure& start, double band_mm, Places points);

/// The cone that a place lies on, followed outward from there.
RobustFigure cone_at(Places points, const Eigen::Vector3d& place_mm);

}  // namespace sheetlight::fitting
