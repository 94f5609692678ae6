#pragma once

#include <cstdint>
#include <vector>

#include "core/fitting/consensus.hpp"
#include "core/measure/shapes.hpp"

namespace sheetlight::fitting {

/// A point's distance from a shape, and the cell of the shape's surface over which it lies.
struct Elevation {
  std::int64_t cell = 0;
  double distance_mm = 0;
};

/// Sets the count, RMS and form of `result` from the distances of its inliers, and marks it as good.
void summarise(std::vector<double> distances, Fit& result);

/// The band alone tells surface from strays only while the error is noise. This corrects `result` by
/// comparing each of a sample of its points with its neighbours:
/// - A dent or bump outside the band is surface if its points agree with each other and are reached up a
///   gentle slope.
/// - When a warp has widened the band, a point inside it that disagrees with its cell is a stray.
void review_locally(std::vector<Elevation> sample, double cell_mm, Fit& result);

template <class Shape>
void describe(const Consensus<Shape>& fit, Points points, Fit& result) {
  constexpr std::size_t kReviewedPoints = 100'000;  // bounds the time
  constexpr std::size_t kFewestToReview = 500;      // thirty cells, to have neighbours
  std::vector<double> distances;
  distances.reserve(fit.count);
  for (const Eigen::Vector3f& point : points) {
    const double distance = fit.shape.distance(point.cast<double>());
    if (std::abs(distance) <= fit.band_mm) distances.push_back(distance);
  }
  result.band_mm = fit.band_mm;
  summarise(std::move(distances), result);

  constexpr double kPointsPerCell = 16;
  const PointList sample = sample_of(points, kReviewedPoints);
  const PointList inliers = fit.inliers(sample);
  const double cell_mm =
      std::sqrt(spread_of(inliers).area() * kPointsPerCell / static_cast<double>(inliers.size()));
  if (inliers.size() < kFewestToReview || !(cell_mm > 0)) return;
  std::vector<Elevation> elevations;
  for (const Eigen::Vector3f& point : sample) {
    const Eigen::Vector3d p = point.cast<double>();
    elevations.push_back({cell_of(fit.shape.foot(p), cell_mm), fit.shape.distance(p)});
  }
  review_locally(std::move(elevations), cell_mm, result);
}

}  // namespace sheetlight::fitting
