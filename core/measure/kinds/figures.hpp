#pragma once

#include "core/measure/kinds/common.hpp"

namespace sheetlight::kinds {

Bindings fit_settings(MeasureRequest& request);

/// Fits an element as the request's `drawing.fit` says, or else by least squares among strays.
Measurement measure_figure(const MeasureInput& input, fitting::Element element);

/// For a kind that has a fit of its own, unless the request names a criterion.
template <fitting::Element Fitted, Measurement (*Usual)(const MeasureInput&)>
Measurement or_by_criterion(const MeasureInput& input) {
  return input.request.drawing.fit ? measure_figure(input, Fitted) : Usual(input);
}

/// Lines that show a figure over the reach of its points.
std::vector<Polyline> outlines_of(const fitting::Figure& figure, fitting::Places points_mm);

}  // namespace sheetlight::kinds
