#include "core/measure/kinds/extraction.hpp"

#include "core/fitting/robust_figure.hpp"
#include "core/measure/kinds/blemishes.hpp"
#include "core/measure/kinds/scatter.hpp"

namespace sheetlight::kinds {
namespace {

using fitting::Element;

template <class Result>
Extraction extract_surface(const MeasureInput& input, const std::optional<Eigen::Vector3d>& place_mm,
                           SurfaceKind kind, Result (*fit_to)(Points)) {
  const fitting::PointList near =
      place_mm ? surface_at(input.cloud.points_mm, *place_mm, kind) : fitting::PointList();
  if (place_mm && near.empty())
    return Extraction::failed(phrase("there is no such surface at {}", input.place_text(*place_mm)));
  const Points surface = place_mm ? near : input.cloud.points_mm;
  Result fit = fit_to(surface);
  if (!fit.ok()) return Extraction::failed(fit.failure);
  Extraction found{.figure = figure_of(fit),
                   .points_mm = places_within(figure_of(fit), fit.band_mm, surface),
                   .band_mm = fit.band_mm};
  found.blemishes = count_blemishes(input, surface, place_mm, fit, found.remarks).blemishes;
  for (const Blemish& blemish : found.blemishes) {
    for (const Eigen::Vector3f& point : blemish.points_mm) found.points_mm.emplace_back(point.cast<double>());
  }
  for (Doubt& doubt : found.remarks.doubts) doubt.quantities.clear();
  return found;
}

Extraction of_edge(const edges::FlatFace& face, const edges::EdgeTrace& edge, const fitting::Figure& figure) {
  Extraction found{.figure = figure, .edge = edge};
  for (const Eigen::Vector3f& point : edge.points_mm)
    found.points_mm.push_back(face.in_cloud(point.head<2>().cast<double>()));
  remark_on(edge, found.remarks);
  return found;
}

std::optional<Extraction> round_edge_of(const std::optional<edges::FlatFace>& face,
                                        const Eigen::Vector3d& place_mm) {
  const auto round =
      face ? edges::circle_along(*face, face->outline_near(face->flat(place_mm))) : std::nullopt;
  if (!round) return std::nullopt;
  return of_edge(*face, *round,
                 {Element::Circle, face->in_cloud(round->outline.centre), face->face_from_cloud.linear(),
                  round->outline.radius});
}

Extraction extract_round_edge(const MeasureInput& input, const Eigen::Vector3d& place_mm) {
  constexpr int kMostFaces = 8;
  constexpr std::size_t kPlanePoints = 20'000;
  constexpr double kAtMouthMm = 0.5;  // a click or an anchor is surer than this in height
  const auto face = edges::FlatFace::at(input.cloud, place_mm);
  if (auto found = round_edge_of(face, place_mm)) return std::move(*found);
  // The middle of a large hole lies far from its face.
  for (const PlaneFit& plane :
       find_planes(fitting::sample_of(input.cloud.points_mm, kPlanePoints), kMostFaces)) {
    if (std::abs(plane.height_of(place_mm)) > kAtMouthMm) continue;
    auto found = round_edge_of(edges::FlatFace::on(input.cloud, plane), place_mm);
    if (found && (found->figure.point_mm - place_mm).norm() < found->figure.radius_mm)
      return std::move(*found);
  }
  return Extraction::failed(face ? phrase("the face has no round edge near {}", input.place_text(place_mm))
                                 : phrase("there is no flat face at {}", input.place_text(place_mm)));
}

Extraction extract_edge(const MeasureInput& input, Element element, const Eigen::Vector3d& place_mm) {
  if (element == Element::Circle) return extract_round_edge(input, place_mm);
  const auto face = edges::FlatFace::at(input.cloud, place_mm);
  if (!face) return Extraction::failed(phrase("there is no flat face at {}", input.place_text(place_mm)));
  const auto line = edges::straight_edge_near(*face, face->flat(place_mm));
  if (!line)
    return Extraction::failed(phrase("the face has no straight edge near {}", input.place_text(place_mm)));
  fitting::Figure figure{element, face->in_cloud(line->outline.middle)};
  figure.frame.row(0) = face->way_in_cloud(line->outline.outward);
  figure.frame.row(1) = -face->normal();
  figure.frame.row(2) = face->way_in_cloud(line->outline.direction());
  return of_edge(*face, *line, figure);
}

Extraction extract_among_strays(const MeasureInput& input, Element element,
                                const std::optional<Eigen::Vector3d>& place_mm) {
  fitting::PlaceList places;
  for (const Eigen::Vector3f& point : input.cloud.points_mm) {
    if (point.allFinite()) places.emplace_back(point.cast<double>());
  }
  fitting::RobustFigure found =
      place_mm ? fitting::cone_at(places, *place_mm) : fitting::find_figure(element, places);
  if (!found.fit.ok()) return Extraction::failed(found.fit.failure);
  Extraction extraction{
      .figure = found.fit.figure, .points_mm = std::move(found.inliers), .band_mm = found.band_mm};
  if (!place_mm && extraction.points_mm.size() < places.size()) {
    extraction.remarks.warnings.push_back(phrase("{} of the {} points were left out as strays",
                                                 places.size() - extraction.points_mm.size(), places.size()));
  }
  return extraction;
}

}  // namespace

Extraction extract(const MeasureInput& input, Element element,
                   const std::optional<Eigen::Vector3d>& place_mm) {
  switch (element) {
    case Element::Plane: return extract_surface(input, place_mm, SurfaceKind::Plane, fit_plane);
    case Element::Sphere: return extract_surface(input, place_mm, SurfaceKind::Sphere, fit_sphere);
    case Element::Cylinder: return extract_surface(input, place_mm, SurfaceKind::Cylinder, fit_cylinder);
    case Element::Cone: return extract_among_strays(input, element, place_mm);
    default:
      return place_mm ? extract_edge(input, element, *place_mm)
                      : extract_among_strays(input, element, place_mm);
  }
}

std::optional<Eigen::Vector3d> sole_place(const MeasureInput& input) {
  return input.request.at_mm.empty() ? std::nullopt : std::optional(input.request.at_mm[0]);
}

std::string curl_warning() {
  return phrase(
      "its edges are not sharp, so they are less certain; a scan with space-time analysis does not curl them");
}

ValueUncertainty uncertainty_of(const Quantity& quantity, const edges::EdgeTrace& edge, int unknown,
                                double times) {
  return {std::string(quantity.key), times * edge.sigma(unknown), times * edge.doubt_mm};
}

void remark_on(const edges::EdgeTrace& edge, Measurement& result) {
  if (edge.curled) result.warnings.push_back(curl_warning());
  if (edge.longest_gap < 2) return;
  result.doubts.push_back({phrase("its edge was found at only {} of {} places, and may have a nick or a burr",
                                  edge.points_mm.size(), edge.stations),
                           {kForm.key, kZone.key, "straightness_mm", "roundness_mm", "parallelism_mm",
                            "perpendicularity_mm", "angularity_mm"}});
}

}  // namespace sheetlight::kinds
