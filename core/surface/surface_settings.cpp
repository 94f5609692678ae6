#include "core/surface/surface_settings.hpp"

namespace sheetlight {

Bindings bind_settings(CleanOptions& options) {
  return {bind_box(setting::kUsedBox, options.box_mm),
          {setting::kKeptRadius, options.radius_mm},
          {setting::kKeptAbove, options.min_z_mm},
          {setting::kKeptBelow, options.max_z_mm},
          {setting::kPointConfidence, options.min_confidence},
          {setting::kRemoveTable, options.remove_table},
          bind_unless(setting::kTableMargin, options.table_margin_mm),
          {setting::kRemoveStrays, options.remove_outliers},
          bind_unless(setting::kVoxel, options.voxel_mm),
          {setting::kAddNormals, options.normals}};
}

Bindings bind_settings(AlignOptions& options) {
  return {{setting::kMinOverlap, options.min_overlap}, {setting::kAllowAmbiguous, options.allow_ambiguous}};
}

Bindings bind_settings(MeshOptions& options) {
  return {{setting::kWatertight, options.watertight},
          bind_unless(setting::kResolution, options.solid.resolution_mm),
          bind_unless(setting::kMaxEdge, options.grid.max_edge_mm)};
}

}  // namespace sheetlight
