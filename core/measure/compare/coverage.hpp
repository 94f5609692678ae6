#pragma once

#include <optional>
#include <span>

#include "core/cloud/point_cloud.hpp"
#include "core/fitting/tools.hpp"

namespace sheetlight {

/// A scan where it lies on the reference.
struct ComparedPoints {
  Points points_mm;
  std::span<const float> deviation_mm;  ///< NaN for a point that does not count.
  float spacing_mm = 0;
  /// The one side from which it was seen, if it is a relief.
  std::optional<Eigen::Vector3d> up;
};

/// Of the reference's surface that the scan should show, the share that it does not.
///
/// A place should show when it faces a side that was scanned, within 30 degrees, and nothing of the reference
/// rises within 45 degrees around it, since a laser and a camera look from about that far apart. Without
/// `scan.up`, the side of which most shows was scanned, and so was any of which more than half shows.
/// `reference` is spread evenly
/// over the surface and has outward normals. Only its points with an entry in `wanted` other than 0 are
/// looked for; the others may still hide them.
double missing_share(const PointCloud& reference, std::span<const std::uint8_t> wanted,
                     const ComparedPoints& scan);

}  // namespace sheetlight
