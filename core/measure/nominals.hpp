#pragma once

#include <optional>

#include "core/cloud/cad_model.hpp"
#include "core/measure/measure_kind.hpp"

namespace sheetlight {

/// What a model says that a measured size should be.
struct DrawnSize {
  const Quantity* quantity = nullptr;  ///< The measurement's diameter or radius.
  double nominal_mm = 0;
};

/// Whether the kind measures a round feature.
bool has_drawn_size(const MeasureKind& kind);

/// For a round feature that was measured on a part which lies on its model: the drawn one at that place.
/// Nothing when there is none of about that size. Thread safe.
std::optional<DrawnSize> drawn_size(const CadModel& model, const MeasureKind& kind,
                                    const Measurement& measurement,
                                    const Eigen::Isometry3d& model_from_part = Eigen::Isometry3d::Identity());

/// Where a mesh that was opened from the model has been moved to since. Nothing when it was changed
/// otherwise.
std::optional<Eigen::Isometry3d> model_from_mesh(const CadModel& model, const PointCloud& mesh);

}  // namespace sheetlight
