#pragma once

#include <array>
#include <optional>

#include "core/base/binding.hpp"

namespace sheetlight {

/// What begins and ends a part.
enum class PartsBy {
  Height,  ///< It is whatever stands on the belt.
  Signal,  ///< It lasts from the line's start to its stop, or to the source's end.
  Length   ///< An endless product is judged in pieces.
};

struct PartRules {
  PartsBy by = PartsBy::Height;
  double min_height_mm = 1;
  double gap_mm = 3;
  double padding_mm = 4;
  double min_area_mm2 = 10;
  std::optional<double> min_length_mm;
  double max_length_mm = 1000;
  double length_mm = 100;  ///< Of each piece, by length.
  std::optional<std::array<double, 2>> across_mm;

  /// Throws UsageError.
  void validate() const;
};

namespace setting {
inline constexpr SettingChoice kPartsByChoices[]{{"height", Words("Height above the belt")},
                                                 {"signal", Words("From start to stop")},
                                                 {"length", Words("A fixed length")}};
inline constexpr Setting kPartsBy{.name = "parts-by",
                                  .label = Words("Parts by"),
                                  .help = Words("What begins and ends a part"),
                                  .choices = kPartsByChoices};
inline constexpr Setting kMinHeight{.name = "min-height",
                                    .label = Words("Min. height"),
                                    .help = Words("What stands this far above the belt belongs to a part"),
                                    .unit = "mm",
                                    .range = kAboveZero,
                                    .stored_as = "min_height_mm"};
inline constexpr Setting kPartGap{.name = "gap",
                                  .label = Words("Gap"),
                                  .help = Words("Pieces that lie closer than this are one part"),
                                  .unit = "mm",
                                  .range = {0.01, 1000},
                                  .decimals = 1,
                                  .stored_as = "gap_mm"};
inline constexpr Setting kPartPadding{.name = "padding",
                                      .label = Words("Padding"),
                                      .help = Words("How much belt is kept around each part"),
                                      .unit = "mm",
                                      .range = {0, 1000},
                                      .decimals = 1,
                                      .stored_as = "padding_mm"};
inline constexpr Setting kMinPartArea{.name = "min-area",
                                      .label = Words("Min. area"),
                                      .help = Words("Anything smaller is counted as a speck, and not judged"),
                                      .unit = "mm²",
                                      .shape = "MM2",
                                      .range = {.lowest = 0},
                                      .decimals = 1,
                                      .stored_as = "min_area_mm2"};
inline constexpr Setting kMinPartLength{.name = "min-length",
                                        .label = Words("Min. length"),
                                        .help = Words("A part that is shorter along the belt is invalid"),
                                        .unit = "mm",
                                        .range = kAboveZero,
                                        .decimals = 1,
                                        .unset = Words("No limit"),
                                        .stored_as = "min_length_mm"};
inline constexpr Setting kMaxPartLength{.name = "max-length",
                                        .label = Words("Max. length"),
                                        .help = Words("A part that is longer along the belt is invalid"),
                                        .unit = "mm",
                                        .range = kAboveZero,
                                        .decimals = 1,
                                        .stored_as = "max_length_mm"};
inline constexpr Setting kPieceLength{.name = "part-length",
                                      .label = Words("Part length"),
                                      .help = Words("The length of each part, when parts are by length"),
                                      .unit = "mm",
                                      .range = {.lowest = 0.1},
                                      .decimals = 1,
                                      .stored_as = "part_length_mm"};
inline constexpr Setting kAcrossBelt{
    .name = "across",
    .label = Words("Across the belt"),
    .help = Words("Only what lies between these places counts, which leaves out guide rails"),
    .unit = "mm",
    .shape = "MIN,MAX",
    .decimals = 1,
    .unset = Words("The whole view"),
    .stored_as = "across_mm"};
}  // namespace setting

Bindings bind_settings(PartRules& rules);

}  // namespace sheetlight
