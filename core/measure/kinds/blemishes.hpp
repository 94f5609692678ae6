#pragma once

#include "core/measure/kinds/common.hpp"
#include "core/measure/pointing.hpp"
#include "core/measure/relief/survey.hpp"

namespace sheetlight::kinds {

/// Each surveys the surface that `fit` was fitted to, which lies at `place_mm` if one was given. The
/// blemishes within its extent go into the fit's form and RMS, and what there is to say or to doubt goes into
/// `remarks`.
Survey count_blemishes(const MeasureInput& input, Points surface,
                       const std::optional<Eigen::Vector3d>& place_mm, PlaneFit& fit, Measurement& remarks);
Survey count_blemishes(const MeasureInput& input, Points surface,
                       const std::optional<Eigen::Vector3d>& place_mm, SphereFit& fit, Measurement& remarks);
Survey count_blemishes(const MeasureInput& input, Points surface,
                       const std::optional<Eigen::Vector3d>& place_mm, CylinderFit& fit,
                       Measurement& remarks);

}  // namespace sheetlight::kinds
