#include "core/measure/edge.hpp"

#include <algorithm>

#include "core/fitting/tools.hpp"
#include "core/measure/pointing.hpp"

namespace sheetlight {
namespace {

/// Of the strip that is walked, to either side: wide enough to average along the edge.
constexpr double kHalfStripMm = 1.5;
/// A face is at least this long before its edge, and nothing of it lies this far beyond.
constexpr double kRunMm = 1.5;

/// The face that passes through the place and runs along `outward`, fitted clear of its edge.
std::optional<PlaneFit> face_behind(Points near, const Eigen::Vector3d& place_mm,
                                    const Eigen::Vector3d& outward, double reach_mm) {
  constexpr std::size_t kPatchPoints = 120;
  constexpr double kOffFaceMm = 1;
  constexpr double kMostSlope = 0.3;
  for (int step = 1; step * kRunMm <= reach_mm + 2 * kRunMm; ++step) {
    PlaneFit face = fit_plane(points_nearest(near, place_mm - outward * (step * kRunMm), kPatchPoints));
    if (face.ok() && std::abs(face.height_of(place_mm)) <= kOffFaceMm &&
        std::abs(face.normal.dot(outward)) <= kMostSlope)
      return face;
  }
  return std::nullopt;
}

}  // namespace

std::optional<FaceEnd> edge_near(Points points, const Eigen::Vector3d& place_mm,
                                 const Eigen::Vector3d& outward, double reach_mm) {
  const double radius_mm = reach_mm + 4 * kRunMm;
  const fitting::PointList near = fitting::points_where(
      points, [&](const Eigen::Vector3d& p) { return (p - place_mm).norm() < radius_mm; });
  const std::optional<PlaneFit> face = face_behind(near, place_mm, outward, reach_mm);
  if (!face) return std::nullopt;
  const Eigen::Vector3d start = place_mm - face->normal * face->height_of(place_mm);
  const Eigen::Vector3d aside = face->normal.cross(outward).normalized();
  const Eigen::Vector3d ahead = aside.cross(face->normal);
  const fitting::PointList patch = points_nearest(near, face->centre_mm, 50);
  const double spacing_mm = std::sqrt(fitting::spread_of(patch).area() / static_cast<double>(patch.size()));
  // Half of the sheet of light still lies on the face where the scan has curled by about this much.
  const double level_mm = std::max(face->band_mm, 1.5 * spacing_mm);

  std::vector<double> along;
  for (const Eigen::Vector3f& point : near) {
    const Eigen::Vector3d offset = point.cast<double>() - start;
    if (std::abs(offset.dot(aside)) <= kHalfStripMm && std::abs(offset.dot(face->normal)) <= level_mm)
      along.push_back(offset.dot(ahead));
  }
  std::ranges::sort(along);
  along.erase(std::ranges::unique(along).begin(), along.end());

  // Counting, rather than taking the last point, shrugs off a stray.
  const double per_mm = 2 * kHalfStripMm / (spacing_mm * spacing_mm);
  const auto count = [&](double from_mm, double to_mm) {
    return static_cast<double>(std::ranges::upper_bound(along, to_mm) -
                               std::ranges::upper_bound(along, from_mm));
  };
  constexpr double kFullShare = 0.5;
  constexpr double kEmptyShare = 0.05;
  std::optional<double> end_mm;
  for (const double at_mm : along) {
    const double before = count(at_mm - kRunMm, at_mm);
    const bool ends = before >= kFullShare * per_mm * kRunMm &&
                      count(at_mm - spacing_mm * 2, at_mm) >= per_mm * spacing_mm &&
                      count(at_mm, at_mm + kRunMm) <= kEmptyShare * before;
    if (ends && std::abs(at_mm) <= reach_mm && (!end_mm || std::abs(at_mm) < std::abs(*end_mm) - kRunMm))
      end_mm = at_mm;
  }
  if (!end_mm) return std::nullopt;
  return FaceEnd{start + ahead * (*end_mm + spacing_mm / 2), face->normal};
}

}  // namespace sheetlight
