#pragma once

#include "core/base/binding.hpp"
#include "core/cloud/cloud_file.hpp"

namespace sheetlight {

namespace setting {
inline constexpr Setting kColumns{
    .name = "columns",
    .label = Words("Columns"),
    .help = Words("What the columns hold, such as _,x,y,z,intensity; _ skips one"),
    .shape = "NAMES",
    .unset = Words("From the file")};
inline constexpr SettingChoice kDecimalMarkChoices[]{{"point", Words("Point")}, {"comma", Words("Comma")}};
inline constexpr Setting kDecimalMark{.name = "decimal",
                                      .label = Words("Decimal mark"),
                                      .help = Words("The decimal mark, where the file leaves it open"),
                                      .unset = Words("From the file"),
                                      .choices = kDecimalMarkChoices};
inline constexpr Setting kGrid{
    .name = "grid",
    .label = Words("Grid"),
    .help = Words("The distance between the columns, and between the rows, of a height matrix or picture"),
    .unit = "mm",
    .shape = "DX,DY",
    .range = kNotZero,
    .decimals = 6,
    .stored_as = "grid_mm"};
inline constexpr Setting kZScale{.name = "z-scale",
                                 .label = Words("Z scale"),
                                 .help = Words("The millimetres for each unit of z in the file"),
                                 .shape = "S",
                                 .range = kNotZero,
                                 .decimals = 8,
                                 .unset = Words("From the file")};
inline constexpr Setting kInvalid{
    .name = "invalid",
    .label = Words("Unmeasured"),
    .help = Words(
        "A value of z that marks a point that was not measured, beside the usual ones; none keeps those too"),
    .shape = "VALUE",
    .unset = Words("The usual markers")};
}  // namespace setting

/// For text tables.
Bindings bind_table_settings(ReadOptions& options);
/// For heights on a grid, and the marker of unmeasured points in any file.
Bindings bind_height_settings(ReadOptions& options);

}  // namespace sheetlight
