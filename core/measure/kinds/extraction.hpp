#pragma once

#include "core/fitting/figure.hpp"
#include "core/measure/edges/tracing.hpp"
#include "core/measure/kinds/common.hpp"
#include "core/measure/relief/survey.hpp"

namespace sheetlight::kinds {

/// The points of one feature of a scan: all that lie on it, its blemishes among them, and no strays.
struct Extraction {
  Measurement remarks;     ///< Its failure, or what there is to say, to doubt and to mark.
  fitting::Figure figure;  ///< Fitted by least squares, without the blemishes. An edge's x points over it.
  fitting::PlaceList points_mm;
  std::vector<Blemish> blemishes;
  double band_mm = 0;
  std::optional<edges::EdgeTrace> edge;  ///< For a feature that is a face's edge.

  static Extraction failed(std::string why) { return {Measurement::failed(std::move(why))}; }
};

/// The feature at a place, or without one the largest. At a place, a line and a circle are edges of a face.
Extraction extract(const MeasureInput& input, fitting::Element element,
                   const std::optional<Eigen::Vector3d>& place_mm);

std::optional<Eigen::Vector3d> sole_place(const MeasureInput& input);

/// Says when an edge is not sharp, and doubts its form when some of it was not seen.
void remark_on(const edges::EdgeTrace& edge, Measurement& result);
std::string curl_warning();
/// Of a value that is `times` one of the outline's unknowns, which grows as the face does.
ValueUncertainty uncertainty_of(const Quantity& quantity, const edges::EdgeTrace& edge, int unknown,
                                double times);

}  // namespace sheetlight::kinds
