#include "calibration/ball/ball_arc.hpp"

#include <algorithm>
#include <cmath>

#include "core/fitting/consensus.hpp"
#include "core/fitting/models.hpp"

namespace sheetlight::calibration {
namespace {

/// Nearer its pole the sheet grazes the ball, and its thickness shifts the stripe.
constexpr double kLeastRadiusShare = 0.5;
constexpr double kMostRadiusShare = 1.05;
/// A straight line stays near a circle for less than half of this.
constexpr double kLeastArcChordShare = 1.1;  // of the radius
constexpr std::size_t kFewestArcPoints = 15;

struct ArcRun {
  fitting::Circle circle;
  std::size_t first = 0;
  std::size_t end = 0;
};

/// Grows both ways from the point `middle`, over single strays.
ArcRun run_around(const fitting::PointList& points, const fitting::Circle& circle, std::size_t middle,
                  double band_mm) {
  constexpr std::size_t kMostStrays = 3;
  const auto holds = [&](std::size_t i) {
    return std::abs(circle.distance(points[i].cast<double>())) < band_mm;
  };
  ArcRun run{circle, middle, middle + 1};
  for (std::size_t i = run.end; i < points.size() && i <= run.end + kMostStrays; ++i) {
    if (holds(i)) run.end = i + 1;
  }
  for (std::size_t i = middle; i > 0 && i + kMostStrays >= run.first; --i) {
    if (holds(i - 1)) run.first = i - 1;
  }
  return run;
}

/// The points are in the sheet, with the camera's foot at the origin.
ArcRun longest_arc(const fitting::PointList& points, double ball_radius_mm, double band_mm) {
  ArcRun best;
  for (std::size_t reach = kFewestArcPoints / 2; 2 * reach < points.size(); reach += reach / 2) {
    for (std::size_t i = reach; i + reach < points.size(); i += reach / 3) {
      const auto at = [&](std::size_t index) -> Eigen::Vector2d {
        return points[index].head<2>().cast<double>();
      };
      const fitting::Circle circle = fitting::Circle::through(at(i - reach), at(i), at(i + reach));
      if (!(circle.radius > kLeastRadiusShare * ball_radius_mm &&
            circle.radius < kMostRadiusShare * ball_radius_mm) ||
          circle.centre.norm() < at(i).norm())
        continue;
      const ArcRun run = run_around(points, circle, i, band_mm);
      if (run.end - run.first > best.end - best.first &&
          (at(run.end - 1) - at(run.first)).norm() > kLeastArcChordShare * circle.radius)
        best = run;
    }
  }
  return best;
}

}  // namespace

std::optional<BallArc> find_ball_arc(const std::vector<Eigen::Vector2d>& stripe_px, const Camera& camera,
                                     const Laser& laser, double ball_radius_mm) {
  constexpr double kBandShare = 0.025;  // of the ball's radius: above the noise, and too narrow for a corner
  constexpr std::size_t kPointsPerTrimmed = 10;  // at each end, where the light grazes
  constexpr double kEndShare = 0.87;             // there three points weigh as an even spread does
  const Eigen::Matrix3d sheet_from_camera = fitting::frame_about(laser.normal);
  fitting::PointList points;
  for (const Eigen::Vector2d& pixel : stripe_px) {
    const auto ray = camera.unproject(pixel);
    if (const auto point = ray ? laser.intersect(*ray) : std::nullopt)
      points.emplace_back((sheet_from_camera * *point).cast<float>());
  }
  const ArcRun run = longest_arc(points, ball_radius_mm, kBandShare * ball_radius_mm);
  const std::size_t count = run.end - run.first;
  if (count < kFewestArcPoints) return std::nullopt;
  const Points arc =
      Points(points).subspan(run.first + count / kPointsPerTrimmed, count - 2 * (count / kPointsPerTrimmed));
  fitting::Consensus<fitting::Circle> fit{.shape = run.circle, .band_mm = kBandShare * ball_radius_mm};
  fitting::improve(fit, arc);
  fitting::settle(fit, arc, fitting::rounding_of(arc));
  if (!(fit.shape.radius < kMostRadiusShare * ball_radius_mm)) return std::nullopt;

  const auto in_camera = [&](const Eigen::Vector2d& place, double off_lens_mm) -> Eigen::Vector3d {
    return sheet_from_camera.transpose() * Eigen::Vector3d(place.x(), place.y(), off_lens_mm);
  };
  BallArc result{in_camera(fit.shape.centre, arc[arc.size() / 2].z()), fit.shape.radius, {}};
  for (std::size_t i = 0; i < 3; ++i) {
    const double share = (1 + kEndShare * (static_cast<double>(i) - 1)) / 2;
    const Eigen::Vector3d near =
        arc[static_cast<std::size_t>(share * static_cast<double>(arc.size()))].cast<double>();
    result.pixels[i] = camera.project(
        in_camera(fit.shape.centre + fit.shape.radius * fit.shape.from_centre(near).normalized(), near.z()));
  }
  return result;
}

}  // namespace sheetlight::calibration
