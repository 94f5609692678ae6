#pragma once

#include "core/fitting/scatter.hpp"
#include "core/measure/kinds/common.hpp"

namespace sheetlight {
struct VolumeResult;
}

/// Each states how a result's values, and its datum if it has one, would vary from one scan to the next.
namespace sheetlight::kinds {

void state_scatter(Measurement& result, const fitting::Figure& figure, fitting::Places inliers);

/// With the points that the fit was offered.
void state_scatter(Measurement& result, const PlaneFit& fit, Points points);
void state_scatter(Measurement& result, const SphereFit& fit, Points points);
void state_scatter(Measurement& result, const CylinderFit& fit, Points points);
void state_scatter(Measurement& result, const StepFit& fit, Points one_face, Points other_face);

void state_point_scatter(Measurement& result, Points cloud);
/// With the scatter of its radius, where the calipers have told that.
void state_scatter(Measurement& result, const HoleFit& hole, Points cloud, std::optional<double> traced_mm);
void state_scatter(Measurement& result, const VolumeResult& volume, Points cloud);
void state_scatter(Measurement& result, const Comparison& comparison);

fitting::Figure figure_of(const PlaneFit& fit);
fitting::Figure figure_of(const SphereFit& fit);
fitting::Figure figure_of(const CylinderFit& fit);
fitting::PlaceList places_within(const fitting::Figure& figure, double band_mm, Points points);

}  // namespace sheetlight::kinds
