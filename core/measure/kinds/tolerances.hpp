#pragma once

#include "core/measure/measure_kind.hpp"

/// What the tolerances of ISO 1101 share.
namespace sheetlight::kinds {

/// `cloud_from_frame` of an end that is a datum frame, and why there is none.
std::optional<Eigen::Isometry3d> frame_of(const Measurement& end);
std::string no_frame(const Measurement& end);

Bindings filter_settings(MeasureRequest& request);
double cutoff_of(const MeasureInput& input);
/// Tells in the result's method and values which filter was used.
void state_filter(Measurement& result, double cutoff_mm);

}  // namespace sheetlight::kinds
