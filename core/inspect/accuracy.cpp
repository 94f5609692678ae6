#include "core/inspect/accuracy.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include "core/base/dates.hpp"
#include "core/base/phrase.hpp"
#include "core/cloud/cloud_settings.hpp"
#include "core/fitting/consensus.hpp"
#include "core/fitting/models.hpp"
#include "core/fitting/tools.hpp"
#include "core/geometry/rig_file.hpp"
#include "core/measure/kinds/kinds.hpp"
#include "core/measure/shapes.hpp"

namespace sheetlight {
namespace {

/// Points closer than this to an artefact belong to it, even when the fit leaves them out.
constexpr double kNearMm = 1;

/// The guideline takes the spacing from spheres of the calibrated size, so that a size error stays out of it.
struct SphereOfKnownSize {
  static constexpr int kUnknowns = 3;
  fitting::Sphere sphere;

  [[nodiscard]] double distance(const Eigen::Vector3d& p) const { return sphere.distance(p); }
  [[nodiscard]] Eigen::Vector3d gradient(const Eigen::Vector3d& p) const {
    return (sphere.centre - p).normalized();
  }
  [[nodiscard]] SphereOfKnownSize moved(const fitting::Vector6d& step) const {
    return {{sphere.centre + step.head<3>(), sphere.radius}};
  }
};

Eigen::Vector3d centre_at_known_size(const SphereFit& ball, Points points, double diameter_mm) {
  const fitting::Sphere free{ball.centre_mm, ball.diameter_mm / 2};
  const fitting::PointList inliers = fitting::points_where(
      points, [&](const Eigen::Vector3d& p) { return std::abs(free.distance(p)) <= ball.band_mm; });
  fitting::Consensus<SphereOfKnownSize> fit;
  fit.shape = {{ball.centre_mm, diameter_mm / 2}};
  fit.band_mm = diameter_mm;
  for (int round = 0; round < 4; ++round) fitting::improve(fit, inliers);
  return fit.shape.sphere.centre;
}

/// Noise is several times larger on a ball's flanks than on its top, so a fit's band cuts off true points.
/// Only what lies this many bands away is a stray.
constexpr double kStrayBands = 2;

/// The share of the points that the guideline lets a test leave out.
constexpr double kSparedShare = 0.003;

/// Takes the fit's form over the points near the artefact, less the farthest that the guideline spares. The
/// strays come out of that allowance, and are all left out when it does not suffice. Returns their share.
template <class Distance>
double count_all_but_strays(Fit& fit, Points points, const Distance& distance) {
  std::vector<double> near_mm;
  for (const Eigen::Vector3f& point : points) {
    const double mm = distance(point.cast<double>());
    if (std::abs(mm) < std::max(kNearMm, fit.band_mm)) near_mm.push_back(mm);
  }
  const auto near = static_cast<double>(near_mm.size());
  const auto strays =
      std::ranges::count_if(near_mm, [&](double mm) { return std::abs(mm) > kStrayBands * fit.band_mm; });
  const auto end = near_mm.end() - std::max(strays, static_cast<std::ptrdiff_t>(kSparedShare * near));
  if (end == near_mm.begin()) return 1;
  std::ranges::nth_element(near_mm, end, {}, [](double mm) { return std::abs(mm); });
  const auto [lowest_mm, highest_mm] = std::minmax_element(near_mm.begin(), end);
  fit.form_mm = std::max(fit.form_mm, *highest_mm - *lowest_mm);
  return static_cast<double>(strays) / near;
}

PlanItem item_of(std::string name, const MeasureKind& kind, std::vector<Tolerance> checks) {
  return {.name = std::move(name), .request = {&kind}, .checks = std::move(checks)};
}

Tolerance about(const char* quantity, double nominal, double tolerance) {
  return {quantity, nominal, nominal - tolerance, nominal + tolerance};
}

}  // namespace

void AccuracyOptions::require_diameter() const {
  if (!(diameter_mm > 0))
    throw UsageError(
        remedy("{} is needed: the one on the balls' certificate, in mm", setting::kBallDiameter));
}

Bindings bind_settings(AccuracyOptions& options) {
  return {bind_unless(setting::kBallDiameter, options.diameter_mm),
          {setting::kBallSpacing, options.spacing_mm},
          {setting::kMaxForm, options.max_form_mm},
          {setting::kMaxSize, options.max_size_mm},
          {setting::kMaxSpacing, options.max_spacing_mm},
          {setting::kMaxFlatness, options.max_flatness_mm}};
}

AccuracyTest::AccuracyTest(const AccuracyOptions& options) : options_(options) {
  validate_settings(bind_settings(options_));
  inspection_.plan_name = "Accuracy test in the style of VDI/VDE 2634 part 2";
}

void AccuracyTest::note_worst(std::string_view key, double value) {
  if (!summary_.has(key) || std::abs(value) > std::abs(summary_[key].number())) summary_.set(key, value);
}

void AccuracyTest::add_balls(const std::string& scan_name, const PointCloud& cloud) {
  options_.require_diameter();
  fitting::PointList rest = cloud.points_mm;
  std::vector<std::pair<SphereFit, Eigen::Vector3d>> balls;
  while (balls.size() < (options_.spacing_mm ? 2U : 1U)) {
    SphereFit ball = fit_sphere(rest);
    if (!ball.ok()) {
      throw InputError(
          balls.empty()
              ? phrase("{}: no ball was found: {}; crop the scan to the artefact", scan_name, ball.failure)
              : phrase("{}: no second ball was found: {}; crop the scan to the artefact", scan_name,
                       ball.failure));
    }
    const fitting::Sphere sphere{ball.centre_mm, ball.diameter_mm / 2};
    note_worst("left_out_share", count_all_but_strays(ball, rest, [&](const Eigen::Vector3d& p) {
                 return sphere.distance(p);
               }));
    balls.emplace_back(ball, centre_at_known_size(ball, rest, options_.diameter_mm));
    rest = fitting::points_where(
        rest, [&](const Eigen::Vector3d& p) { return sphere.distance(p) > kNearMm + ball.band_mm; });
  }
  std::ranges::sort(balls, {}, [](const auto& ball) { return ball.second.x(); });

  std::vector<Measurement> ends;
  for (const auto& [ball, centre] : balls) {
    note_worst("probing_form_mm", ball.form_mm);
    note_worst("probing_size_mm", ball.diameter_mm - options_.diameter_mm);
    Measurement& measurement = ends.emplace_back();
    measurement.values = Json::object({{"diameter_mm", ball.diameter_mm},
                                       {"form_mm", ball.form_mm},
                                       {"rms_mm", ball.rms_mm},
                                       {"centre_mm", Json::array_of(centre)},
                                       {"inliers", ball.inliers}});
    measurement.datum = {Datum::Kind::Point, centre};
    inspection_.items.push_back(
        judge(item_of(fmt::format("{}, ball {}", scan_name, ends.size()), kinds::sphere(),
                      {about("diameter_mm", options_.diameter_mm, options_.max_size_mm),
                       {"form_mm", {}, {}, options_.max_form_mm}}),
              measurement));
  }
  if (!options_.spacing_mm) return;
  const Measurement spacing = distance_between(ends[0], ends[1]);
  note_worst("sphere_spacing_mm", *spacing.quantity("distance_mm") - *options_.spacing_mm);
  inspection_.items.push_back(
      judge(item_of(scan_name + ", spacing", kinds::distance(),
                    {about("distance_mm", *options_.spacing_mm, options_.max_spacing_mm)}),
            spacing));
}

void AccuracyTest::add_flat(const std::string& scan_name, const PointCloud& cloud) {
  PlaneFit plane = fit_plane(cloud.points_mm);
  if (!plane.ok())
    throw InputError(
        phrase("{}: no flat was found: {}; crop the scan to the artefact", scan_name, plane.failure));
  note_worst("left_out_share", count_all_but_strays(plane, cloud.points_mm, [&](const Eigen::Vector3d& p) {
               return plane.height_of(p);
             }));
  note_worst("flatness_mm", plane.form_mm);
  Measurement measurement;
  measurement.values =
      Json::object({{"flatness_mm", plane.form_mm}, {"rms_mm", plane.rms_mm}, {"inliers", plane.inliers}});
  inspection_.items.push_back(judge(
      item_of(scan_name + ", flat", kinds::plane(), {{"flatness_mm", {}, {}, options_.max_flatness_mm}}),
      measurement));
}

std::vector<std::string> AccuracyTest::warnings() const {
  const double share = summary_.has("left_out_share") ? summary_["left_out_share"].number() : 0;
  if (share <= kSparedShare) return {};
  return {
      phrase("{:.1f}% of the points within 1 mm of an artefact were left out, and the guideline allows 0.3%",
             100 * share)};
}

void AccuracyTest::stamp(Rig& rig) const {
  if (!summary_.has("probing_size_mm") || !inspection_.passed()) {
    throw InputError(phrase("a rig is stamped as verified only by a test with balls that passes"));
  }
  const double nominal_mm = options_.spacing_mm.value_or(options_.diameter_mm);
  const double error_mm = summary_[options_.spacing_mm ? "sphere_spacing_mm" : "probing_size_mm"].number();
  Verification verification{
      .passed = true,
      .artefact = options_.spacing_mm ? Artefact::BallBar : Artefact::Ball,
      .nominal_mm = nominal_mm,
      .measured_mm = nominal_mm + error_mm,
      .date = local_now(),
      .rig_hash = rig_hash(rig),
      .description = options_.spacing_mm
                         ? fmt::format("two {} mm balls, {} mm apart", options_.diameter_mm, nominal_mm)
                         : fmt::format("{} mm ball", options_.diameter_mm)};
  for (const std::string& name : summary_.keys())
    verification.errors.emplace_back(name, summary_[name].number());
  rig.verification = std::move(verification);
}

}  // namespace sheetlight
