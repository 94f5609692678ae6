#pragma once

#include "core/cloud/cloud_settings.hpp"
#include "core/measure/compare/compare.hpp"

namespace sheetlight {

namespace setting {
inline constexpr Setting kTolerance{
    .name = "tolerance",
    .label = Words("Tolerance"),
    .help = Words("How far a point may lie from the reference, to either side"),
    .unit = "mm",
    .range = kAboveZero,
    .decimals = 3,
    .stored_as = "tolerance_mm"};
inline constexpr Setting kBestFit{
    .name = "align",
    .label = Words("Find the best fit first"),
    .help =
        Words("Lay the scan on the reference first, as one that lies elsewhere needs, such as a CAD model")};
inline constexpr Setting kMaxDistance{
    .name = "max-distance",
    .label = Words("Max. distance"),
    .help = Words("Leave out lone points that lie farther off; a surface counts however far off it is"),
    .unit = "mm",
    .range = {.lowest = 0},
    .unset = Words("No limit"),
    .stored_as = "max_distance_mm"};
inline constexpr Setting kBins{.name = "bins",
                               .label = Words("Bins"),
                               .help = Words("The number of the histogram's bars"),
                               .range = {1, 10'000}};
}  // namespace setting

/// All but the bins, which only draw the result.
inline Bindings bind_settings(CompareOptions& options) {
  return {{setting::kTolerance, options.tolerance_mm},
          {setting::kBestFit, options.align},
          bind_unless(setting::kMaxDistance, options.max_distance_mm)};
}

}  // namespace sheetlight
