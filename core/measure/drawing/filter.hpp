#pragma once

#include "core/fitting/figure.hpp"

namespace sheetlight {

/// The cutoff when none is given. At a spacing of 0.1 mm it takes out most of the noise, and keeps three
/// quarters of the depth of a dent 1 mm across.
inline constexpr double kDefaultFilterMm = 0.8;

struct FilteredPoints {
  fitting::PlaceList points_mm;  ///< Fewer than were given, where those lay closer than the filter resolves.
  double noise_mm = 0;           ///< What is left of it.

  /// The standard uncertainty of the width of a zone that holds them.
  [[nodiscard]] double zone_sigma_mm(double zone_mm) const;
};

/// Smooths the points' offsets from a figure with the Gaussian of ISO 16610, which halves a wave as long as
/// `cutoff_mm`. A cutoff of 0 changes nothing. Thread safe.
FilteredPoints filter_about(const fitting::Figure& figure, fitting::Places points_mm, double cutoff_mm);

/// The same for the offsets of points from any surface; its points are then the smoothed offsets.
FilteredPoints filter_offsets(fitting::Places feet_mm, fitting::Places offsets_mm, double cutoff_mm);

}  // namespace sheetlight
