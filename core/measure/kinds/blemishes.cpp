#include "core/measure/kinds/blemishes.hpp"

#include <algorithm>

#include "core/measure/relief/survey.hpp"
#include "core/surface/normals.hpp"

namespace sheetlight::kinds {
namespace {

/// A surface is judged only when at least this much of it was seen.
constexpr double kLeastSeenShare = 0.5;
/// More rings would hide the part.
constexpr std::size_t kMostMarked = 20;

/// A plane's normal is turned to the side of `outward`.
SurfaceModel model_of(const PlaneFit& fit, const Eigen::Vector3d& outward) {
  const Eigen::Vector3d normal = fit.normal.dot(outward) < 0 ? Eigen::Vector3d(-fit.normal) : fit.normal;
  return {fit.centre_mm, normal, std::nullopt, fit.band_mm};
}

SurfaceModel model_of(const SphereFit& fit, const Eigen::Vector3d& /*outward*/) {
  return {fit.centre_mm, Eigen::Vector3d::Zero(), fit.diameter_mm / 2, fit.band_mm};
}

SurfaceModel model_of(const CylinderFit& fit, const Eigen::Vector3d& /*outward*/) {
  return {fit.centre_mm, fit.axis, fit.diameter_mm / 2, fit.band_mm};
}

void tell(const Survey& survey, const MeasureInput& input, Measurement& remarks) {
  constexpr double kRingMm = 3;
  std::vector<Blemish> blemishes = survey.blemishes;
  std::ranges::stable_sort(blemishes, std::greater(),
                           [](const Blemish& each) { return std::abs(each.distance_mm); });
  if (!blemishes.empty()) {
    remarks.warnings.push_back(phrase("a blemish of {:+.3f} mm at {} counts toward its form",
                                      blemishes[0].distance_mm, input.place_text(blemishes[0].place_mm)));
  }
  blemishes.resize(std::min(blemishes.size(), kMostMarked));
  for (const Blemish& blemish : blemishes)
    remarks.outlines_mm.push_back(ring(blemish.place_mm, blemish.normal, kRingMm));
  if (survey.guessed_features > 0) {
    remarks.warnings.push_back(phrase(
        "features on it were left out for looking designed ({}); an anchored plan learns which of them are",
        survey.guessed_features));
  }
  if (survey.seen_share < kLeastSeenShare) {
    remarks.doubts.push_back({phrase("only {:.0f}% of its surface was seen", 100 * survey.seen_share)});
  } else if (survey.gap_mm) {
    remarks.doubts.push_back(
        {phrase("nothing was seen at {}, where a pit may lie", input.place_text(*survey.gap_mm)),
         {"flatness_mm", kForm.key, kRms.key}});
  }
}

template <class Result>
Survey survey_fit(const MeasureInput& input, Points surface, const std::optional<Eigen::Vector3d>& place_mm,
                  SurfaceKind kind, Result (*fit_to)(Points), const Eigen::Vector3d& outward, Result& fit,
                  Measurement& remarks) {
  const MeasureRequest& request = input.request;
  SurveyRequest survey{.cloud = input.cloud,
                       .surface = surface,
                       .model = model_of(fit, outward),
                       .place_mm = place_mm,
                       .master = request.master.get(),
                       .box_mm = request.box_mm};
  if (request.master && !request.master->sparse) {
    std::vector<Eigen::Vector3f> points = request.master->points_mm();
    std::erase_if(points, [&](const Eigen::Vector3f& p) {
      return !p.allFinite() || (request.box_mm && !request.box_mm->contains(p.cast<double>()));
    });
    const Result taught = fit_to(place_mm ? surface_at(points, *place_mm, kind) : points);
    if (taught.ok()) survey.master_model = model_of(taught, outward);
  }
  Survey found = survey_surface(survey);
  fit.form_mm = std::max(fit.form_mm, found.form_mm);
  fit.rms_mm = std::max(fit.rms_mm, found.rms_mm);
  tell(found, input, remarks);
  return found;
}

}  // namespace

Survey count_blemishes(const MeasureInput& input, Points surface,
                       const std::optional<Eigen::Vector3d>& place_mm, PlaneFit& fit, Measurement& remarks) {
  const Eigen::Vector3d outward = outward_normal(input.cloud, {fit.normal, fit.centre_mm}, fit.band_mm)
                                      .value_or(input.request.master ? input.request.master->up : fit.normal);
  return survey_fit(input, surface, place_mm, SurfaceKind::Plane, fit_plane, outward, fit, remarks);
}

Survey count_blemishes(const MeasureInput& input, Points surface,
                       const std::optional<Eigen::Vector3d>& place_mm, SphereFit& fit, Measurement& remarks) {
  return survey_fit(input, surface, place_mm, SurfaceKind::Sphere, fit_sphere, Eigen::Vector3d::Zero(), fit,
                    remarks);
}

Survey count_blemishes(const MeasureInput& input, Points surface,
                       const std::optional<Eigen::Vector3d>& place_mm, CylinderFit& fit,
                       Measurement& remarks) {
  return survey_fit(input, surface, place_mm, SurfaceKind::Cylinder, fit_cylinder, Eigen::Vector3d::Zero(),
                    fit, remarks);
}

}  // namespace sheetlight::kinds
