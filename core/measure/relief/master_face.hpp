#pragma once

#include "core/measure/relief/extent.hpp"
#include "core/measure/relief/survey.hpp"

namespace sheetlight::relief {

/// What a master shows of one surface, in the master's own cells. A sparse master gives only `other`.
struct MasterFace {
  Mask face;
  Mask other;   ///< Something else that a good part has.
  Mask higher;  ///< Of that, what stands above the surface.
  Mask shaded;  ///< What something higher may hide.
};

/// The request has a master, along whose up the map looks. Only the map's band and the size of its cells
/// count.
MasterFace master_face_of(const SurveyRequest& request, const SurfaceMap& map);

/// The cells of a sparse master that continue those over the map's `seeds`. A defect may have tilted the
/// part's pose, so they are levelled by themselves.
Mask anchor_on_surface(const SurveyRequest& request, const SurfaceMap& map, const Mask& seeds);

/// A mask over one raster, as it falls on the cells of another.
Mask resampled(const Mask& mask, const Raster& from, const Raster& onto);

}  // namespace sheetlight::relief
