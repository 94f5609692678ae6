#pragma once

#include <utility>

#include "core/fitting/figure.hpp"

namespace sheetlight::fitting {

/// Moves a least-squares figure until it meets one of the other criteria, by a sequence of linear programs
/// within a trust region. It sets only the result's figure, or its failure.
FigureFit tighten(Figure figure, Places points, Criterion criterion);

/// The lowest and the highest distance. Those from a line reach equally far to both sides.
std::pair<double, double> extremes_about(const Figure& figure, Places points);

}  // namespace sheetlight::fitting
