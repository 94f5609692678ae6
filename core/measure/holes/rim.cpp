#include "core/measure/holes/rim.hpp"

#include <numbers>

#include "core/fitting/search.hpp"
#include "core/measure/holes/curl.hpp"

namespace sheetlight::fitting {
namespace {

constexpr double kPi = std::numbers::pi;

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
  const double cell_mm = cloud.cell_mm;
  std::vector<double> radii;
  for (const Eigen::Vector3f& point : around.face) {
    const double distance = circle.distance(point.cast<double>());
    if (distance > -1.5 * cell_mm && distance < 3 * cell_mm) radii.push_back(circle.radius + distance);
  }
  std::ranges::sort(radii);
  // The top of the hole's wall lies within the band too. The strip of wall beyond it says how much that is.
  // A shallow floor lies in that strip as well, and as much of it lies one cell farther in.
  double wall = 0;
  for (const Eigen::Vector3f& point : around.others) {
    const double depth = std::abs(point.z()) / cloud.band_mm;
    const double cells = circle.distance(point.cast<double>()) / cell_mm;
    if (depth >= 2 && depth < 5 && cells >= -2 && cells < 1) wall += (cells < -1 ? -1.0 : 1.0) / 3;
  }
  wall = std::max(wall, 0.0);

  Eigen::Matrix2d information = Eigen::Matrix2d::Zero();
  Eigen::Vector2d sums = Eigen::Vector2d::Zero();
  for (std::size_t rank = 0; rank < radii.size(); ++rank) {
    if (radii[rank] < circle.radius + 0.3 * cell_mm) continue;
    const Eigen::Vector2d row(1, static_cast<double>(rank) + 0.5 - wall);
    information += row * row.transpose();
    sums += row * radii[rank] * radii[rank];
  }
  const double radius = std::sqrt((information.inverse() * sums)[0]);
  return std::abs(radius - circle.radius) < cell_mm ? radius : circle.radius;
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
  const int sectors = std::clamp(static_cast<int>(kPi * guess.radius / cell_mm), 12, 720);

  Consensus<Circle> fit;
  fit.shape = guess;
  PointList edge;
  for (const double window_mm : {2.5 * cell_mm + 0.1 * guess.radius, 2 * cell_mm + 0.02 * guess.radius}) {
    edge = innermost(around.face, fit.shape, window_mm, sectors);
    if (edge.size() < kFewestPoints) return std::nullopt;
    fit = search_circle(edge);
    if (!fit.failure.empty()) return std::nullopt;
    // On a regular grid many points share one radius by chance, and would draw the band too tight.
    settle(fit, edge, 0.75 * cell_mm);
  }
  Rim rim;
  rim.circle = fit.shape;
  const double radius = rim.circle.radius;
  const std::optional<Rim> uncurled = uncurl(around.others, rim.circle, face.band_mm, cell_mm);
  const bool round = (uncurled || fit.rms_mm < 0.35 * cell_mm + 0.015 * radius) &&
                     static_cast<double>(fit.count) > 0.7 * sectors;
  if (!round || radius < 2 * cell_mm || std::abs(radius - guess.radius) > 2 * cell_mm + 0.15 * radius)
    return std::nullopt;

  const auto count_between = [&](double from_mm, double to_mm) {
    return static_cast<double>(std::ranges::count_if(around.face, [&](const Eigen::Vector3f& point) {
      const double distance = rim.circle.distance(point.cast<double>());
      return distance >= from_mm && distance < to_mm;
    }));
  };
  const double density = count_between(0, 3 * cell_mm) / (kPi * 3 * cell_mm * (2 * radius + 3 * cell_mm));
  const double inner_mm = std::min(radius - cell_mm, 0.9 * radius);
  const double full = density * kPi * inner_mm * inner_mm;
  if (full < 8 || count_between(-radius, inner_mm - radius) > 0.08 * full) return std::nullopt;

  for (std::size_t side = 0; side < 2; ++side) {
    std::vector<double> heights;
    for (const Eigen::Vector3f& point : around.others) {
      const double height = side == 0 ? -point.z() : point.z();
      if (height > 0 && rim.circle.distance(point.cast<double>()) < inner_mm - radius)
        heights.push_back(height);
    }
    rim.filled[side] = static_cast<double>(heights.size()) > std::max(0.15 * full, 4.0);
    const double fewest = std::max({0.02 * full, 0.2 * static_cast<double>(heights.size()), 8.0});
    rim.level_mm[side] = level_of(std::move(heights), face.band_mm, fewest);
  }

  if (uncurled)
    return Rim{uncurled->circle, uncurled->rms_mm, uncurled->form_mm, rim.filled, rim.level_mm, true};
  std::vector<double> distances;
  for (const Eigen::Vector3f& point : fit.inliers(edge))
    distances.push_back(rim.circle.distance(point.cast<double>()));
  rim.rms_mm = fit.rms_mm;
  rim.form_mm = form_of(distances);
  rim.circle.radius = radius_by_counting(around, rim.circle, face);
  return rim;
}

}  // namespace

std::optional<Rim> measure_rim(const LevelledCloud& face, const Circle& guess) {
  const Surroundings around = surroundings_of(face, guess, 16 * face.cell_mm + 0.2 * guess.radius);
  std::optional<Rim> rim = rim_among(around, face, guess, face.cell_mm);
  // A curl is as long as the laser sheet is thick, however densely the part was scanned.
  for (const double scale : {2.0, 4.0}) {
    if (rim && rim->uncurled) break;
    const std::optional<Rim> coarser = rim_among(around, face, guess, scale * face.cell_mm);
    if (coarser && coarser->uncurled) rim = coarser;
  }
  return rim;
}

}  // namespace sheetlight::fitting
