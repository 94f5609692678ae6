#pragma once

#include <optional>

#include "calibration/solve/bundle/bundle.hpp"
#include "core/base/progress.hpp"

/// Chooses the lens's model and the board's shape. A richer model replaces a plainer one only when it clearly
/// does better on views left out.
namespace sheetlight::calibration {

/// Fewer views cannot tell a richer model from their own errors.
inline constexpr std::size_t kFewestViewsToChoose = 5;

/// Whether `gains`, one for each view left out, are above `least` on average, and steady enough from view to
/// view not to be chance.
bool is_clear_gain(const Eigen::ArrayXd& gains, double least);

/// The bundle has a rough pinhole camera and located sights of one board. It leaves settled, with `lens` or
/// else the best model, and with the board's bow if it has one. False when no camera explains the sights.
bool choose_camera(Bundle& bundle, std::optional<LensModel> lens, const Progress& progress);

/// Gives a bow to each board among the sights from `first` on whose own points show one. The camera is held.
void choose_bows(Bundle& bundle, std::size_t first, const Progress& progress);

}  // namespace sheetlight::calibration
