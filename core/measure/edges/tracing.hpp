#pragma once

#include <cmath>
#include <optional>

#include "core/measure/edges/flat_face.hpp"
#include "core/measure/edges/outlines.hpp"

/// Finds outlines on a face's raster, and then measures them with calipers. Thread safe.
namespace sheetlight::edges {

/// What the calipers saw along an outline.
struct EdgeTrace {
  fitting::PointList points_mm;  ///< In order along it. Those that did not move the fit are among them.
  std::size_t stations = 0;
  std::size_t longest_gap = 0;  ///< Of stations in a row at which no edge was found.
  double rms_mm = 0;
  double form_mm = 0;  ///< Of all the points.
  /// The standard uncertainty that all of its points share, of how far out the face reaches.
  double doubt_mm = 0;
  bool curled = false;  ///< Whether that is large because the edge is not sharp.
  /// Of the outline's unknowns, without that doubt.
  fitting::Matrix6d covariance = fitting::Matrix6d::Zero();

  [[nodiscard]] double sigma(int unknown) const { return std::sqrt(covariance(unknown, unknown)); }
};

template <class Outline>
struct Traced : EdgeTrace {
  Outline outline;
  bool face_inside = true;  ///< False for an opening.
};

/// The whole of the straight edge nearest to a place.
std::optional<Traced<Segment>> straight_edge_near(const FlatFace& face, const Eigen::Vector2d& place_mm);

/// The rounded corner nearest to a place, outer or inner.
std::optional<Traced<Fillet>> corner_near(const FlatFace& face, const Eigen::Vector2d& place_mm);

/// From a guess within a few spacings. Nothing unless that share of the way round shows the edge.
std::optional<Traced<fitting::Circle>> trace_circle(const Caliper& caliper, const fitting::Circle& guess,
                                                    bool face_inside, double least_share);

/// These take the border of a region of the raster, of which most must follow the outline.
std::optional<Traced<fitting::Circle>> circle_along(const FlatFace& face, Points border);
std::optional<Traced<RoundedBox>> box_along(const FlatFace& face, Points border, bool face_inside);

}  // namespace sheetlight::edges
