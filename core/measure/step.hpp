#pragma once

#include "core/measure/shapes.hpp"

namespace sheetlight {

/// The step between two faces whose planes were already fitted to these points.
StepFit fit_step(Points one_face, const PlaneFit& one, Points other_face, const PlaneFit& other);

}  // namespace sheetlight
