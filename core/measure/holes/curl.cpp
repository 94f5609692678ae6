#include "core/measure/holes/curl.hpp"

#include <numbers>

#include "core/base/quantile.hpp"
#include "core/fitting/consensus.hpp"
#include "core/measure/holes/ovality.hpp"

namespace sheetlight::fitting {
namespace {

/// For points whose x runs along the travel, y along the stripe, and z is the signed square root of the
/// height beyond the band, in which a Gaussian sheet's curl is nearly straight.
struct CurledCircle {
  static constexpr int kUnknowns = 6;
  /// The radius, the centre's y, and for the raised side and then the lowered one an offset and a slope.
  Vector6d values = Vector6d::Zero();

  [[nodiscard]] static int side_of(const Eigen::Vector3d& p) { return p.z() > 0 ? 2 : 4; }
  [[nodiscard]] Eigen::Vector2d from_centre(const Eigen::Vector3d& p) const {
    return {p.x() - values[side_of(p)] - values[side_of(p) + 1] * p.z(), p.y() - values[1]};
  }
  [[nodiscard]] double distance(const Eigen::Vector3d& p) const { return from_centre(p).norm() - values[0]; }
  [[nodiscard]] Vector6d gradient(const Eigen::Vector3d& p) const {
    const Eigen::Vector2d inward = -from_centre(p).normalized();
    Vector6d result = Vector6d::Zero();
    result[0] = -1;
    result[1] = inward.y();
    result[side_of(p)] = inward.x();
    result[side_of(p) + 1] = inward.x() * p.z();
    return result;
  }
  [[nodiscard]] CurledCircle moved(const Vector6d& step) const { return {values + step}; }
};

/// The circle's diameter is that along the stripe. This adds how the rim differs in the other directions.
void set_extremes(const CurledCircle& curled, Points points, const LevelledCloud& face, Rim& rim) {
  // The theory gives 0.30, and simulated rigs of 22 to 42 degrees 0.30 to 0.34, since pixels blur the stripe.
  constexpr double kFootPerRun2 = 0.31;
  constexpr double kModelError = 0.12;  // of the foot's distance; a little more than those rigs differ by
  const Vector6d& values = curled.values;
  const double run = std::abs(values[3] + values[5]) / 2;  // in mm for each root of a mm of height
  const double foot_mm = (values[2] - values[4]) / 2 + run * std::sqrt(face.band_mm);
  double longer_mm = 0;  // the radius along the travel, less that along the stripe
  double sure_mm = kModelError * std::abs(foot_mm);
  if (face.camera) {
    const double by_slope_mm = kFootPerRun2 * run * run;
    const double expected_mm =
        std::clamp(foot_mm, by_slope_mm / face.camera->most, by_slope_mm / face.camera->least);
    sure_mm = kModelError * expected_mm;
    if (std::abs(foot_mm - expected_mm) > sure_mm) longer_mm = foot_mm - expected_mm;
  }
  const Ovality oval = ovality_of(curled, points);
  const double oblique_mm =
      std::abs(oval.terms_mm[1]) > std::max(kOvalSigmas * oval.sigmas_mm[1], sure_mm) ? oval.terms_mm[1] : 0;
  const double swing_mm = std::hypot(longer_mm, 2 * oblique_mm);
  rim.narrower_mm = swing_mm - longer_mm;
  rim.wider_mm = swing_mm + longer_mm;
}

}  // namespace

std::optional<CameraSlope> camera_slope_of(const PointCloud& cloud,
                                           const Eigen::Hyperplane<double, 3>& face) {
  constexpr std::size_t kSample = 2000;
  constexpr double kMostThickness =
      0.05;                           // of the sheet's height; a turntable or a second laser gives far more
  constexpr double kMostLean = 0.05;  // 3 degrees, which changes the slope by a tenth
  if (cloud.viewpoints_mm.empty()) return CameraSlope();
  PointList seen;
  double height_mm = 0;
  for (const std::uint32_t i : sample_indices(cloud.points_mm, kSample)) {
    seen.emplace_back(cloud.points_mm[i] - cloud.viewpoints_mm[i]);
    height_mm += face.absDistance(cloud.viewpoints_mm[i].cast<double>());
  }
  const Spread sheet = spread_of(seen);
  if (!(sheet.deviations[0] < kMostThickness * sheet.deviations[1]) ||
      std::abs(sheet.axes.col(0).dot(face.normal())) > kMostLean)
    return std::nullopt;
  const double slope =
      std::abs(sheet.axes.col(0).dot(sheet.centre)) * static_cast<double>(seen.size()) / height_mm;
  return CameraSlope{slope, slope};
}

std::optional<Rim> uncurl(Points off_face, const Circle& seen, const LevelledCloud& face, double cell_mm) {
  constexpr double kCurlReachCells = 2.5;       // to either side of the rim that was seen
  constexpr double kCurlHeightCells = 3;        // beyond it lie the wall and the floor
  constexpr double kFewestPoints = 40.0;        // for six unknowns among strays
  constexpr double kLeastOneSidedness = 0.5;    // raised and lowered points lie on opposite sides
  constexpr double kLeastSideShare = 0.2;       // a chamfer or a burr has only one of the two
  constexpr double kNarrowestCells = 0.02;      // for points without noise
  constexpr double kLeastExplainedShare = 0.6;  // or it is no curl
  constexpr double kCurlEnd = 0.95;             // of the points; the rest may be strays
  constexpr double kEarlySlackCells = 0.25;     // noise may put the edge a little inside
  constexpr double kMostEarlyInLengths = 2;     // the curl's tip is lost in the shadow
  constexpr double kMostRmsInLengths = 0.12;    // a true curl is this regular
  const double band_mm = face.band_mm;
  PointList points = points_where(off_face, [&](const Eigen::Vector3d& p) {
    return std::abs(seen.distance(p)) < kCurlReachCells * cell_mm &&
           std::abs(p.z()) < band_mm + kCurlHeightCells * cell_mm;
  });
  const auto count = static_cast<double>(points.size());
  Eigen::Vector2d travel = Eigen::Vector2d::Zero();
  double raised = 0;
  for (const Eigen::Vector3f& point : points) {
    travel += (point.z() > 0 ? 1.0 : -1.0) * (point.head<2>().cast<double>() - seen.centre).normalized();
    raised += point.z() > 0 ? 1 : 0;
  }
  if (count < std::max(kFewestPoints, std::numbers::pi * seen.radius / cell_mm) ||
      travel.norm() < kLeastOneSidedness * count ||
      std::min(raised, count - raised) < kLeastSideShare * count) {
    return std::nullopt;
  }
  travel.normalize();
  const Eigen::Vector2d stripe(-travel.y(), travel.x());
  for (Eigen::Vector3f& point : points) {
    const Eigen::Vector2d offset = point.head<2>().cast<double>() - seen.centre;
    const double height_mm = point.z();
    const double curl = std::copysign(std::sqrt(std::abs(height_mm)) - std::sqrt(band_mm), height_mm);
    point = Eigen::Vector3d(travel.dot(offset), stripe.dot(offset), curl).cast<float>();
  }

  Consensus<CurledCircle> fit;
  fit.shape.values[0] = seen.radius;
  fit.band_mm = kCurlReachCells * cell_mm;
  for (int round = 0; round < 3; ++round) improve(fit, points);
  // Strays are a larger share here than on a face, and would hold an adaptive band open.
  for (const double cells : {1.0, 0.5, 0.3}) {
    fit.band_mm = cells * cell_mm;
    improve(fit, points);
  }
  settle(fit, points, kNarrowestCells * cell_mm);

  std::vector<double> distances;
  std::vector<double> curls;
  for (const Eigen::Vector3f& point : fit.inliers(points)) {
    distances.push_back(fit.shape.distance(point.cast<double>()));
    curls.push_back(std::abs(point.z()));
  }
  if (static_cast<double>(curls.size()) < kLeastExplainedShare * count) return std::nullopt;
  // The true edge lies within the curl's own length. A slot's end lies farther out.
  const Vector6d& values = fit.shape.values;
  const double early_mm = (values[2] - values[4]) / 2;
  const double length_mm = std::abs(values[3] + values[5]) / 2 * quantile_in_place(curls, kCurlEnd);
  if (early_mm < -kEarlySlackCells * cell_mm || early_mm > kMostEarlyInLengths * length_mm ||
      fit.rms_mm > kMostRmsInLengths * length_mm)
    return std::nullopt;

  Rim rim;
  rim.circle = {seen.centre + travel * (values[2] + values[4]) / 2 + stripe * values[1], values[0]};
  rim.rms_mm = fit.rms_mm;
  rim.form_mm = form_of(distances);
  rim.uncurled = true;
  set_extremes(fit.shape, fit.inliers(points), face, rim);
  return rim;
}

}  // namespace sheetlight::fitting
