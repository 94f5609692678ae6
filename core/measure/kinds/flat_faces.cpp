#include "core/measure/kinds/flat_faces.hpp"

#include <algorithm>

#include "core/fitting/consensus.hpp"
#include "core/measure/kinds/blemishes.hpp"

namespace sheetlight {
namespace {

/// Whether the cloud's points about a place are the face's own, and lie level with it. A face takes in its
/// dents, so the first alone would join the two sides of a low step.
bool face_holds(const SurveyedFace& face, Points cloud, const Eigen::Vector3d& place_mm) {
  constexpr std::size_t kPatchPoints = 200;
  if (!face.fit.ok()) return false;
  const auto middle_mm = [&](Points points) {
    return fitting::spread_of(points_nearest(points, place_mm, kPatchPoints)).centre;
  };
  const Eigen::Vector3d own_mm = middle_mm(cloud);
  const double noise_mm = face.fit.band_mm / fitting::kBandInRms;
  return std::abs(face.fit.height_of(own_mm)) <= noise_mm &&
         (middle_mm(face.points) - own_mm).norm() <= noise_mm;
}

}  // namespace

SurveyedFace survey_face(const MeasureInput& input, const std::optional<Eigen::Vector3d>& place_mm) {
  SurveyedFace face{place_mm ? surface_at(input.cloud.points_mm, *place_mm, SurfaceKind::Plane)
                             : input.cloud.points_mm};
  face.fit = fit_plane(face.points);
  if (face.fit.ok()) kinds::count_blemishes(input, face.points, place_mm, face.fit, face.remarks);
  return face;
}

SharedFaces::SharedFaces(const std::vector<Eigen::Vector3d>& places_mm) : entries_(places_mm.size()) {
  for (std::size_t i = 0; i < entries_.size(); ++i) entries_[i].place_mm = places_mm[i];
}

std::shared_ptr<const SurveyedFace> SharedFaces::at(const MeasureInput& input,
                                                    const Eigen::Vector3d& place_mm) {
  const auto own = std::ranges::find(entries_, place_mm, &Entry::place_mm);
  if (own == entries_.end()) return std::make_shared<const SurveyedFace>(survey_face(input, place_mm));
  const std::scoped_lock lock(own->mutex);
  constexpr double kSameLevelMm = 0.5;  // spares waiting for the survey of a face that lies elsewhere
  const Eigen::Vector3d up = input.cloud.facts.up.value_or(Eigen::Vector3d::UnitZ());
  // Each waits only for earlier ones, so no two wait for each other.
  for (auto earlier = entries_.begin(); earlier != own && !own->face; ++earlier) {
    if (std::abs(up.dot(earlier->place_mm - place_mm)) > kSameLevelMm) continue;
    if (auto face = at(input, earlier->place_mm); face_holds(*face, input.cloud.points_mm, place_mm))
      own->face = std::move(face);
  }
  if (!own->face) own->face = std::make_shared<const SurveyedFace>(survey_face(input, place_mm));
  return own->face;
}

}  // namespace sheetlight
