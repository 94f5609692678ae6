#include "core/measure/holes/rim.hpp"

#include <numbers>

#include "core/fitting/search.hpp"
#include "core/measure/holes/curl.hpp"
#include "core/measure/holes/ovality.hpp"

namespace sheetlight::fitting {
namespace {

constexpr double kPi = std::numbers::pi;
constexpr double kRingCells = 3;  // the ring of face around a rim in which points are counted

/// The points around a guess, parted into the face's own and the rest.
struct Surroundings {
  PointList face;
  PointList others;
};

Surroundings surroundings_of(const LevelledCloud& cloud, const Circle& guess, double margin_mm) {
  const Eigen::Vector2f centre = guess.centre.cast<float>();
  const auto limit = static_cast<float>(std::pow(guess.radius + margin_mm, 2));
  Surroundings around;
  for (const Eigen::Vector3f& point : cloud.points_mm) {
    if (!((point.head<2>() - centre).squaredNorm() < limit)) continue;
    (std::abs(point.z()) <= cloud.band_mm ? around.face : around.others).push_back(point);
  }
  return around;
}

/// In each sector that has one, the face's innermost point within `window_mm` of the circle.
PointList innermost(Points face, const Circle& circle, double window_mm, int sectors) {
  PointList best(sectors);
  std::vector<double> distances(sectors, window_mm);
  for (const Eigen::Vector3f& point : face) {
    const double distance = circle.distance(point.cast<double>());
    if (std::abs(distance) >= window_mm) continue;
    const double turn =
        std::atan2(point.y() - circle.centre.y(), point.x() - circle.centre.x()) / (2 * kPi) + 0.5;
    const int sector = static_cast<int>(turn * sectors) % sectors;
    if (distance >= distances[sector]) continue;
    distances[sector] = distance;
    best[sector] = point;
  }
  PointList found;
  for (int sector = 0; sector < sectors; ++sector) {
    if (distances[sector] < window_mm) found.push_back(best[sector]);
  }
  return found;
}

/// The innermost points stand off the true edge by a share of their spacing, and noise pushes them in.
/// Counting has neither bias: outside the edge, the number of the face's points within a circle grows in
/// proportion to the area that it covers, and that line reaches zero at the edge.
double radius_by_counting(const Surroundings& around, const Circle& circle, const LevelledCloud& cloud) {
  constexpr double kInsideCells = 1.5;  // no point of the face lies farther in
  constexpr double kWallFromBands = 2;  // clear of the face's noise
  constexpr double kWallToBands = 5;    // still the top of the wall
  constexpr double kRaggedCells = 0.3;  // nearer the edge, noise bends the line
  const double cell_mm = cloud.cell_mm;
  std::vector<double> radii;
  for (const Eigen::Vector3f& point : around.face) {
    const double distance = circle.distance(point.cast<double>());
    if (distance > -kInsideCells * cell_mm && distance < kRingCells * cell_mm)
      radii.push_back(circle.radius + distance);
  }
  std::ranges::sort(radii);
  // The top of the hole's wall lies within the band too. The strip of wall beyond it says how much that is.
  // A shallow floor lies in that strip as well, and as much of it lies one cell farther in.
  double wall = 0;
  for (const Eigen::Vector3f& point : around.others) {
    const double depth = std::abs(point.z()) / cloud.band_mm;
    const double cells = circle.distance(point.cast<double>()) / cell_mm;
    if (depth >= kWallFromBands && depth < kWallToBands && cells >= -2 && cells < 1)
      wall += (cells < -1 ? -1.0 : 1.0) / (kWallToBands - kWallFromBands);
  }
  wall = std::max(wall, 0.0);

  Eigen::Matrix2d information = Eigen::Matrix2d::Zero();
  Eigen::Vector2d sums = Eigen::Vector2d::Zero();
  for (std::size_t rank = 0; rank < radii.size(); ++rank) {
    if (radii[rank] < circle.radius + kRaggedCells * cell_mm) continue;
    const Eigen::Vector2d row(1, static_cast<double>(rank) + 0.5 - wall);
    information += row * row.transpose();
    sums += row * radii[rank] * radii[rank];
  }
  const double radius = std::sqrt((information.inverse() * sums)[0]);
  return std::abs(radius - circle.radius) < cell_mm ? radius : circle.radius;
}

/// How far a burr or a web reaches into the circle: the innermost of the face's points that others bear out.
double intrusion_mm(Points face, const Circle& circle, double cell_mm) {
  constexpr double kClearCells = 1;    // noise and blur put points of a clean rim less far in
  constexpr float kCrowdCells = 1.5F;  // holds the next points along and across the stripe
  constexpr int kFewestInCrowd = 4;    // with itself, as at a corner
  const PointList inside =
      points_where(face, [&](const Eigen::Vector3d& p) { return circle.distance(p) < 0; });
  double deepest_mm = 0;
  for (const Eigen::Vector3f& point : inside) {
    const double depth_mm = -circle.distance(point.cast<double>());
    if (depth_mm <= std::max(deepest_mm, kClearCells * cell_mm)) continue;
    const auto near = [&](const Eigen::Vector3f& other) {
      return (other - point).norm() <= kCrowdCells * cell_mm;
    };
    if (std::ranges::count_if(inside, near) >= kFewestInCrowd) deepest_mm = depth_mm;
  }
  return deepest_mm;
}

/// The height about which a good number of `heights` gather.
std::optional<double> level_of(std::vector<double> heights, double band_mm, double fewest) {
  std::ranges::sort(heights);
  std::span<const double> densest;
  for (std::size_t begin = 0, end = 0; begin < heights.size(); ++begin) {
    while (end < heights.size() && heights[end] <= heights[begin] + 2 * band_mm) ++end;
    if (end - begin > densest.size()) densest = std::span(heights).subspan(begin, end - begin);
  }
  if (static_cast<double>(densest.size()) < fewest) return std::nullopt;
  return densest[densest.size() / 2];
}

/// Searches on the scale of `cell_mm`, which is at least the face's own.
std::optional<Rim> rim_among(const Surroundings& around, const LevelledCloud& face, const Circle& guess,
                             double cell_mm) {
  constexpr int kFewestSectors = 12;          // enough to tell a circle from a square
  constexpr int kMostSectors = 720;           // bounds the time
  constexpr double kGuessCells = 2.5;         // how far off a guess may be,
  constexpr double kGuessShare = 0.1;         // and this share of its radius more
  constexpr double kFitCells = 2;             // the same for a first fit,
  constexpr double kFitShare = 0.02;          // and its share
  constexpr double kNarrowestCells = 0.75;    // the innermost points scatter by so much
  constexpr double kMostRmsCells = 0.35;      // what the spacing alone gives a round rim,
  constexpr double kMostRmsShare = 0.015;     // and this share of its radius for its form
  constexpr double kLeastSeenShare = 0.7;     // of the rim; a slot's end has a half
  constexpr double kLeastRadiusCells = 2;     // a smaller gap has no shape
  constexpr double kMostChangeShare = 0.15;   // of the radius; more, and it is another hole
  constexpr double kInnerShare = 0.9;         // of the radius; it keeps clear of the wall
  constexpr double kFewestMissing = 8;        // points; fewer may be missing by chance
  constexpr double kMostFaceInside = 0.08;    // of a full disc's points; strays are fewer
  constexpr double kFilledShare = 0.15;       // of a full disc; a shadow may hide the rest
  constexpr double kMostStrays = 4.0;         // points
  constexpr double kLeastFloorShare = 0.02;   // of a full disc; a deep hole shows a sliver
  constexpr double kLeastLevelShare = 0.2;    // of all that is seen inside
  constexpr double kFewestFloorPoints = 8.0;  // for a median
  constexpr double kGridOvalCells = 0.15;     // rows farther apart than columns make a round rim look so oval
  const int sectors =
      std::clamp(static_cast<int>(kPi * guess.radius / cell_mm), kFewestSectors, kMostSectors);

  Consensus<Circle> fit;
  fit.shape = guess;
  PointList edge;
  for (const double window_mm :
       {kGuessCells * cell_mm + kGuessShare * guess.radius, kFitCells * cell_mm + kFitShare * guess.radius}) {
    edge = innermost(around.face, fit.shape, window_mm, sectors);
    if (edge.size() < kFewestPoints) return std::nullopt;
    fit = search_circle(edge);
    if (!fit.failure.empty()) return std::nullopt;
    // On a regular grid many points share one radius by chance, and would draw the band too tight.
    settle(fit, edge, kNarrowestCells * cell_mm);
  }
  Rim rim;
  rim.circle = fit.shape;
  const double radius = rim.circle.radius;
  const std::optional<Rim> uncurled =
      face.curls ? uncurl(around.others, rim.circle, face, cell_mm) : std::nullopt;
  const bool round = (uncurled || fit.rms_mm < kMostRmsCells * cell_mm + kMostRmsShare * radius) &&
                     static_cast<double>(fit.count) > kLeastSeenShare * sectors;
  if (!round || radius < kLeastRadiusCells * cell_mm ||
      std::abs(radius - guess.radius) > kFitCells * cell_mm + kMostChangeShare * radius)
    return std::nullopt;

  const auto count_between = [&](double from_mm, double to_mm) {
    return static_cast<double>(std::ranges::count_if(around.face, [&](const Eigen::Vector3f& point) {
      const double distance = rim.circle.distance(point.cast<double>());
      return distance >= from_mm && distance < to_mm;
    }));
  };
  const double density = count_between(0, kRingCells * cell_mm) /
                         (kPi * kRingCells * cell_mm * (2 * radius + kRingCells * cell_mm));
  const double inner_mm = std::min(radius - cell_mm, kInnerShare * radius);
  const double full = density * kPi * inner_mm * inner_mm;
  if (full < kFewestMissing || count_between(-radius, inner_mm - radius) > kMostFaceInside * full)
    return std::nullopt;

  for (std::size_t side = 0; side < 2; ++side) {
    std::vector<double> heights;
    for (const Eigen::Vector3f& point : around.others) {
      const double height = side == 0 ? -point.z() : point.z();
      if (height > 0 && rim.circle.distance(point.cast<double>()) < inner_mm - radius)
        heights.push_back(height);
    }
    rim.filled[side] = static_cast<double>(heights.size()) > std::max(kFilledShare * full, kMostStrays);
    const double fewest =
        std::max({kLeastFloorShare * full, kLeastLevelShare * static_cast<double>(heights.size()),
                  kFewestFloorPoints});
    rim.level_mm[side] = level_of(std::move(heights), face.band_mm, fewest);
  }

  if (uncurled) {
    Rim whole = *uncurled;
    whole.filled = rim.filled;
    whole.level_mm = rim.level_mm;
    return whole;
  }
  std::vector<double> distances;
  for (const Eigen::Vector3f& point : fit.inliers(edge))
    distances.push_back(rim.circle.distance(point.cast<double>()));
  rim.rms_mm = fit.rms_mm;
  rim.form_mm = form_of(distances);
  const Ovality oval = ovality_of(rim.circle, edge);
  const double swing_mm = oval.terms_mm.norm();
  if (swing_mm > std::max(kOvalSigmas * oval.sigmas_mm.maxCoeff(), kGridOvalCells * cell_mm))
    rim.narrower_mm = rim.wider_mm = 2 * swing_mm;
  rim.circle.radius = radius_by_counting(around, rim.circle, face);
  return rim;
}

/// A rim that is too oval to be followed as a circle is followed after stretching the face to make it one.
std::optional<Rim> oval_rim_among(Surroundings around, const LevelledCloud& face, const Circle& guess) {
  constexpr int kSectors = 48;
  constexpr double kLeastSwingCells = 0.5;  // a rounder rim stays within the band about its circle
  constexpr double kMostSwingShare = 0.1;   // of the radius; a longer opening is a slot
  constexpr double kGuessCells = 2.5;       // how far off a guess may be
  const PointList edge = innermost(around.face, guess,
                                   kGuessCells * face.cell_mm + 2 * kMostSwingShare * guess.radius, kSectors);
  const Eigen::Vector2d terms_mm = ovality_of(guess, edge).terms_mm;
  const double swing_mm = terms_mm.norm();
  if (swing_mm < kLeastSwingCells * face.cell_mm || swing_mm > kMostSwingShare * guess.radius)
    return std::nullopt;
  const Eigen::Matrix2d stretch =
      Eigen::Matrix2d{{terms_mm[0], terms_mm[1]}, {terms_mm[1], -terms_mm[0]}} / guess.radius;
  for (PointList* points : {&around.face, &around.others}) {
    for (Eigen::Vector3f& point : *points)
      point.head<2>() -= (stretch * guess.from_centre(point.cast<double>())).cast<float>();
  }
  std::optional<Rim> rim = rim_among(around, face, guess, face.cell_mm);
  if (!rim || rim->uncurled) return std::nullopt;
  rim->narrower_mm = rim->wider_mm = 2 * swing_mm;
  rim->rms_mm = std::hypot(rim->rms_mm, swing_mm / std::numbers::sqrt2);
  rim->form_mm += 2 * swing_mm;
  return rim;
}

}  // namespace

std::optional<Rim> measure_rim(const LevelledCloud& face, const Circle& guess) {
  constexpr double kMarginCells = 16;   // holds the windows of the coarsest search,
  constexpr double kMarginShare = 0.2;  // with this share of the radius
  const Surroundings around =
      surroundings_of(face, guess, kMarginCells * face.cell_mm + kMarginShare * guess.radius);
  std::optional<Rim> rim = rim_among(around, face, guess, face.cell_mm);
  // A curl is as long as the laser sheet is thick, however densely the part was scanned.
  for (const double scale : {2.0, 4.0}) {
    if (!face.curls || (rim && rim->uncurled)) break;
    const std::optional<Rim> coarser = rim_among(around, face, guess, scale * face.cell_mm);
    if (coarser && coarser->uncurled) rim = coarser;
  }
  if (!rim || !rim->uncurled) {
    if (const std::optional<Rim> oval = oval_rim_among(around, face, guess)) rim = oval;
  }
  if (rim)
    rim->narrower_mm = std::max(rim->narrower_mm, intrusion_mm(around.face, rim->circle, face.cell_mm));
  return rim;
}

}  // namespace sheetlight::fitting
