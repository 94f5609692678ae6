#include "core/fitting/search.hpp"

#include "core/base/phrase.hpp"
#include "core/base/quantile.hpp"

namespace sheetlight::fitting {
namespace {

constexpr double kNotANumber = std::numeric_limits<double>::quiet_NaN();
constexpr double kLargestRadiusMm = 1e6;  // larger guesses come from points in one plane

template <class Shape>
std::string round_objection(const Consensus<Shape>& fit, Points inliers) {
  constexpr double kLeastBulgeInRms = 2.5;       // a flatter cap is a plane with noise
  constexpr double kLeastBulgeInLengths = 1e-4;  // the same for points without noise
  constexpr double kMostRmsInRadii = 0.05;       // boxes and cones fit worse
  constexpr double kRadiusInDeviations = 3;      // a small cap is judged by its own width
  const Spread spread = spread_of(inliers);
  if (spread.deviations[0] < kLeastBulgeInRms * fit.rms_mm + kLeastBulgeInLengths * spread.deviations[2]) {
    return phrase("the points are not curved enough to tell them from a plane");
  }
  if (fit.rms_mm > kMostRmsInRadii * std::min(fit.shape.radius, kRadiusInDeviations * spread.deviations[1])) {
    return phrase("the points lie {:.3g} mm RMS from the nearest one, which is {:.4g} mm across", fit.rms_mm,
                  2 * fit.shape.radius);
  }
  return {};
}

/// Each row of a scan lies exactly in a plane, that of the sheet of light, which says nothing of the part.
bool is_one_profile(Points points, const Spread& spread, double rms_mm) {
  constexpr std::size_t kFewestToTell = 16;  // fewer may be probed around a face
  constexpr std::size_t kMostWalked = 500;   // lie farther apart than the noise
  constexpr double kExactShare = 1e-4;       // of the length; a face's points scatter more
  constexpr double kMostJumpInSteps = 4;     // a slope of 75 degrees
  constexpr double kMostJumpInWidths = 0.3;  // on a face, a jump is about one deviation long
  constexpr double kNoiseShare = 0.05;       // of the length; so narrow a band is a straight profile's noise
  if (points.size() < kFewestToTell || rms_mm > kExactShare * spread.deviations[2]) return false;
  // Along a profile, each point lies beside the next. On a face or a ring, they jump from side to side.
  PointList walk = sample_of(points, kMostWalked);
  const auto along = [&](const Eigen::Vector3f& point) {
    return spread.axes.col(2).dot(point.cast<double>());
  };
  std::ranges::sort(walk, {}, along);
  std::vector<double> jumps_mm;
  for (std::size_t i = 1; i < walk.size(); ++i) jumps_mm.push_back((walk[i] - walk[i - 1]).norm());
  const double step_mm = (along(walk.back()) - along(walk.front())) / static_cast<double>(walk.size());
  const double jump_mm = median(std::move(jumps_mm));
  return jump_mm < kMostJumpInSteps * step_mm && (jump_mm < kMostJumpInWidths * spread.deviations[1] ||
                                                  spread.deviations[1] < kNoiseShare * spread.deviations[2]);
}

/// Directions that may be a cylinder's axis are square to these.
std::vector<Eigen::Vector3d> some_normals(Points sample) {
  constexpr std::size_t kPatchesInSample = 80;  // each is then nearly flat on a half cylinder
  constexpr std::size_t kNormals = 120;         // gives thousands of pairs to draw from
  const auto neighbours =
      static_cast<std::ptrdiff_t>(std::clamp<std::size_t>(sample.size() / kPatchesInSample, 5, 40));
  PointList nearest(sample.begin(), sample.end());
  std::vector<Eigen::Vector3d> normals;
  for (const Eigen::Vector3f& seed : sample_of(sample, kNormals)) {
    std::ranges::nth_element(nearest, nearest.begin() + neighbours, {},
                             [&](const Eigen::Vector3f& point) { return (point - seed).squaredNorm(); });
    normals.emplace_back(spread_of({nearest.begin(), nearest.begin() + neighbours}).axes.col(0));
  }
  return normals;
}

/// The step to which a height map has rounded z; 0 for heights that were not rounded so.
double height_step_of(Points sample) {
  constexpr std::size_t kPointsPerLevel = 4;
  constexpr int kFewestSteps = 4;  // in a row; a part's own levels are fewer
  constexpr double kCoarsestMm = 0.1;
  constexpr double kEvenShare = 0.05;  // of the step, for the rounding of floats
  std::vector<float> levels;
  for (const Eigen::Vector3f& point : sample) levels.push_back(point.z());
  std::ranges::sort(levels);
  levels.erase(std::ranges::unique(levels).begin(), levels.end());
  if (levels.size() * kPointsPerLevel > sample.size()) return 0;
  double step_mm = kCoarsestMm;
  for (std::size_t i = 1; i < levels.size(); ++i)
    step_mm = std::min<double>(step_mm, levels[i] - levels[i - 1]);
  int run = 0;
  for (std::size_t i = 1; i < levels.size() && run < kFewestSteps; ++i)
    run = levels[i] - levels[i - 1] < (1 + kEvenShare) * step_mm ? run + 1 : 0;
  return run < kFewestSteps ? 0 : step_mm;
}

/// A level face whose noise spans several such steps seems to be a perfect plane on each of them.
bool widen_across_steps(Consensus<Plane>& fit, Points sample) {
  constexpr double kReachSteps = 2.5;
  constexpr double kNarrowestSteps = 1.5;
  constexpr double kLeastGain = 1.3;  // in points; the foot of a neighbouring face adds fewer
  const double step_mm = height_step_of(sample);
  if (!(fit.band_mm < kNarrowestSteps * step_mm)) return false;
  Consensus<Plane> wide = fit;
  wide.band_mm = kReachSteps * step_mm;
  if (static_cast<double>(wide.inliers(sample).size()) < kLeastGain * static_cast<double>(fit.count))
    return false;
  settle(wide, sample, kNarrowestSteps * step_mm);
  fit = wide;
  return true;
}

}  // namespace

Consensus<Plane> search_plane(Points sample) {
  constexpr double kLeastWidthInLengths = 1e-3;  // anything narrower is one profile
  constexpr double kMostRmsInWidths = 0.12;      // of a deviation; a curved or scattered set has more
  const auto guess = [&](Random& random) {
    const auto [a, b, c] = draw<3>(sample, random);
    const Eigen::Vector3d normal = (b - a).cross(c - a);
    return Plane{a, frame_about(normal / normal.norm())};
  };
  const auto objection = [](const Consensus<Plane>& fit, Points inliers) -> std::string {
    const Spread spread = spread_of(inliers);
    if (spread.deviations[1] < kLeastWidthInLengths * spread.deviations[2])
      return phrase("the points lie on one line");
    if (is_one_profile(inliers, spread, fit.rms_mm))
      return phrase("the points are one profile, and one profile is not enough for a plane");
    if (fit.rms_mm <= kMostRmsInWidths * spread.deviations[1]) return {};
    return phrase("the points lie {:.3g} mm RMS from the nearest one, over a width of {:.3g} mm", fit.rms_mm,
                  std::sqrt(12) * spread.deviations[1]);
  };
  Consensus<Plane> fit = find_consensus<Plane>(sample, guess, objection);
  if (fit.count > 0 && widen_across_steps(fit, sample)) fit.failure = objection(fit, fit.inliers(sample));
  return fit;
}

Consensus<Sphere> search_sphere(Points sample) {
  const auto guess = [&](Random& random) {
    const auto [a, b, c, d] = draw<4>(sample, random);
    const Eigen::Vector3d u = b - a;
    const Eigen::Vector3d v = c - a;
    const Eigen::Vector3d w = d - a;
    const Eigen::Vector3d offset =
        (u.squaredNorm() * v.cross(w) + v.squaredNorm() * w.cross(u) + w.squaredNorm() * u.cross(v)) /
        (2 * u.dot(v.cross(w)));
    return Sphere{a + offset, offset.norm() < kLargestRadiusMm ? offset.norm() : kNotANumber};
  };
  return find_consensus<Sphere>(sample, guess, round_objection<Sphere>);
}

Consensus<Cylinder> search_cylinder(Points sample) {
  constexpr std::size_t kDrawsPerPrincipalAxis = 12;  // a quarter of the guesses try one of the three
  const std::vector<Eigen::Vector3d> normals = some_normals(sample);
  const Spread spread = spread_of(sample);
  const auto guess = [&](Random& random) {
    const std::size_t first = random.below(normals.size());
    const std::size_t second = random.below(normals.size());
    // A thin rod or a narrow ring has poor normals, but its axis is one of its principal axes.
    const std::size_t principal = random.below(kDrawsPerPrincipalAxis);
    const Eigen::Vector3d axis = principal < 3 ? Eigen::Vector3d(spread.axes.col(static_cast<int>(principal)))
                                               : normals[first].cross(normals[second]);
    const Eigen::Matrix3d frame = frame_about(axis / axis.norm());
    const auto [a, b, c] = draw<3>(sample, random);
    const Circle circle = Circle::through({0, 0}, (frame * (b - a)).head<2>(), (frame * (c - a)).head<2>());
    return Cylinder{a + frame.transpose() * Eigen::Vector3d(circle.centre.x(), circle.centre.y(), 0), frame,
                    circle.radius < kLargestRadiusMm ? circle.radius : kNotANumber};
  };
  return find_consensus<Cylinder>(sample, guess, round_objection<Cylinder>);
}

Consensus<Circle> search_circle(Points sample) {
  const auto guess = [&](Random& random) {
    const auto [a, b, c] = draw<3>(sample, random);
    return Circle::through(a.head<2>(), b.head<2>(), c.head<2>());
  };
  return find_consensus<Circle>(sample, guess,
                                [](const Consensus<Circle>&, Points) { return std::string(); });
}

}  // namespace sheetlight::fitting
