#pragma once

#include "core/cloud/cloud_settings.hpp"
#include "core/surface/align.hpp"
#include "core/surface/clean.hpp"
#include "core/surface/mesh.hpp"

/// What the user can set about cleaning, aligning and meshing.
namespace sheetlight {

namespace setting {
inline constexpr Setting kKeptRadius{.name = "radius",
                                     .label = Words("Keep radius"),
                                     .help = Words("Keep what is this near to the z axis"),
                                     .unit = "mm",
                                     .range = kAboveZero,
                                     .decimals = 1,
                                     .unset = Words("Any")};
inline constexpr Setting kKeptAbove{.name = "min-z",
                                    .label = Words("Keep above"),
                                    .help = Words("Keep what is above this height"),
                                    .unit = "mm",
                                    .unset = Words("Any")};
inline constexpr Setting kKeptBelow{.name = "max-z",
                                    .label = Words("Keep below"),
                                    .help = Words("Keep what is below this height"),
                                    .unit = "mm",
                                    .unset = Words("Any")};
inline constexpr Setting kPointConfidence{.name = "min-confidence",
                                          .label = Words("Confidence"),
                                          .help = Words("Keep points that are at least this certain"),
                                          .shape = "0..1",
                                          .range = {0, 1},
                                          .unset = Words("Any")};
inline constexpr Setting kRemoveTable{
    .name = "remove-table",
    .label = Words("Remove table"),
    .help = Words("Remove the plane that the part stands on, and all beneath it")};
inline constexpr Setting kTableMargin{.name = "table-margin",
                                      .label = Words("Table margin"),
                                      .help = Words("Cut this far above the table, and not by its noise"),
                                      .unit = "mm",
                                      .range = {.lowest = 0},
                                      .unset = Words("Automatic")};
inline constexpr Setting kRemoveStrays{
    .name = "keep-outliers",
    .label = Words("Remove strays"),
    .help = Words("Points that lie apart from any surface are removed, unless this is turned off"),
    .stored_as = "remove_outliers"};
inline constexpr Setting kVoxel{.name = "voxel",
                                .label = Words("Thin to"),
                                .help = Words("Keep one point in each cube of this side"),
                                .unit = "mm",
                                .range = {.lowest = 0},
                                .unset = Words("Keep all")};
inline constexpr Setting kAddNormals{
    .name = "no-normals",
    .label = Words("Estimate normals when cleaning"),
    .help = Words("Normals, by which other programs shade and mesh, are added unless this is turned off"),
    .stored_as = "normals"};

inline constexpr Setting kMinOverlap{
    .name = "min-overlap",
    .label = Words("Min. overlap"),
    .help = Words("The least share of the smaller scan that must lie on the other"),
    .shape = "SHARE",
    .range = {0, 1, false}};
inline constexpr Setting kAllowAmbiguous{
    .name = "allow-ambiguous",
    .label = Words("The part is symmetric"),
    .help = Words("Take the best pose even when others fit as well, as for a symmetric part")};
/// Each front has its own way to give a pose.
inline constexpr Setting kInitialPose{
    .name = "initial",
    .label = Words("Refine as they lie"),
    .help = Words("Only refine a pose: as they lie, or fixed_from_moving in a file as `align` prints it"),
    .shape = "identity|JSON"};

inline constexpr Setting kWatertight{
    .name = "watertight",
    .label = Words("Watertight solid"),
    .help = Words("Close the gaps, for printing, even when the cloud has a scan's grid")};
inline constexpr Setting kResolution{
    .name = "resolution",
    .label = Words("Resolution"),
    .help = Words("A solid's smallest detail, when the points' spacing is not to decide it"),
    .unit = "mm",
    .range = {.lowest = 0},
    .unset = Words("Automatic")};
inline constexpr Setting kMaxEdge{
    .name = "max-edge",
    .label = Words("Longest edge"),
    .help = Words("The longest edge on a scan's grid, when the points' spacing is not to decide it"),
    .unit = "mm",
    .range = {.lowest = 0},
    .unset = Words("Automatic")};
}  // namespace setting

Bindings bind_settings(CleanOptions& options);
Bindings bind_settings(AlignOptions& options);
Bindings bind_settings(MeshOptions& options);

/// Throws UsageError for an option that is out of range.
template <class Options>
void validate_options(Options options) {
  validate_settings(bind_settings(options));
}

}  // namespace sheetlight
