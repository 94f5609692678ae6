#pragma once

#include "core/measure/measure_kind.hpp"

/// How uncertainty passes from features to what is taken from them.
/// docs/uncertainty.md gives the method.
namespace sheetlight {

/// Runs the fit of a kind that is taken from its ends alone, and again for each sway of each end. How its
/// quantities and its datum then change is their uncertainty.
Measurement fit_with_sways(const MeasureInput& input);

/// The datum after one of its sways.
Datum swayed(Datum datum, const Sway& sway);

/// Those of a figure's point and direction, from the covariance of a Figure::Step.
std::vector<Sway> sways_of(const fitting::Figure& figure, const Eigen::Matrix<double, 7, 7>& covariance);

}  // namespace sheetlight
