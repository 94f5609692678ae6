#include "core/measure/holes/curl.hpp"

#include <numbers>

#include "core/base/quantile.hpp"
#include "core/fitting/consensus.hpp"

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

}  // namespace

std::optional<Rim> uncurl(Points off_face, const Circle& seen, double band_mm, double cell_mm) {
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
  return rim;
}

}  // namespace sheetlight::fitting
