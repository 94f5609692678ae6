#pragma once

#include <string>

#include "core/measure/measurement.hpp"

namespace sheetlight {

struct DatumFrame {
  std::string failure;  ///< Why the three fix no frame; empty when they do.
  Eigen::Isometry3d cloud_from_frame = Eigen::Isometry3d::Identity();
};

/// The frame of a primary, a secondary and a tertiary datum, each of which fixes only what those before it
/// left free. An edge stands for the wall beneath it.
///
/// z is the primary's normal or axis. Where two walls follow, x and y point from them into the part,
/// whichever of them is the secondary. With one wall, y points from it into the part. Between two holes, x
/// points from the secondary to the tertiary.
DatumFrame datum_frame(const Datum& primary, const Datum& secondary, const Datum& tertiary);

}  // namespace sheetlight
