#include "core/measure/holes/traced_rim.hpp"

#include <algorithm>

#include "core/cloud/cloud_edit.hpp"
#include "core/measure/edges/tracing.hpp"
#include "core/measure/holes/ovality.hpp"

namespace sheetlight {

std::optional<double> trace_rim(const PointCloud& cloud, HoleFit& hole) {
  constexpr double kAroundMm = 3;       // of face, for the calipers' windows,
  constexpr double kAroundShare = 0.1;  // and this share of the diameter more
  constexpr double kBelowMm = 5;        // to a floor whose light mixes with the face's
  constexpr double kOnFaceMm = 0.5;
  constexpr double kLeastSeenShare = 0.7;
  constexpr std::size_t kPlanePoints = 4000;
  if (!cloud.facts.space_time) return std::nullopt;
  const double reach_mm = (0.5 + kAroundShare) * hole.diameter_mm + kAroundMm;
  const Eigen::Array3d half_mm = reach_mm + kBelowMm * hole.normal.array().abs();
  const PointCloud near =
      crop(cloud, Eigen::AlignedBox3d(hole.centre_mm.array() - half_mm, hole.centre_mm.array() + half_mm));
  const fitting::PointList ring = fitting::points_where(near.points_mm, [&](const Eigen::Vector3d& p) {
    return std::abs(hole.normal.dot(p - hole.centre_mm)) < kOnFaceMm &&
           (p - hole.centre_mm).norm() > hole.diameter_mm / 2;
  });
  const auto face = edges::FlatFace::on(near, fit_plane(fitting::sample_of(ring, kPlanePoints)));
  if (!face || face->normal().dot(hole.normal) <= 0) return std::nullopt;
  const auto rim = edges::trace_circle(face->caliper, {face->flat(hole.centre_mm), hole.diameter_mm / 2},
                                       false, kLeastSeenShare);
  if (!rim) return std::nullopt;

  const fitting::Ovality oval = fitting::ovality_of(rim->outline, rim->points_mm);
  const double swing_mm = oval.terms_mm.norm();
  const bool is_oval = swing_mm > std::max(fitting::kOvalSigmas * oval.sigmas_mm.maxCoeff(), rim->doubt_mm);
  // A burr, which may be narrower than a caliper, makes a hole narrower without making it wider.
  const bool has_burr =
      hole.diameter_mm - hole.narrowest_mm > hole.widest_mm - hole.diameter_mm + rim->doubt_mm;
  const double diameter_mm = 2 * rim->outline.radius;
  const double oval_mm = is_oval ? 2 * swing_mm : 0;
  hole.narrowest_mm = std::min(diameter_mm - oval_mm, has_burr ? hole.narrowest_mm : diameter_mm);
  hole.widest_mm = diameter_mm + oval_mm;
  hole.diameter_mm = diameter_mm;
  hole.centre_mm = face->in_cloud(rim->outline.centre);
  hole.rms_mm = rim->rms_mm;
  hole.form_mm = rim->form_mm;
  return rim->sigma(0);
}

}  // namespace sheetlight
