#include "core/fitting/spot_edge.hpp"

#include <algorithm>
#include <ranges>
#include <vector>

#include <Eigen/Geometry>

#include "core/base/quantile.hpp"
#include "core/fitting/edge_inset.hpp"

namespace sheetlight::edges {
namespace {

/// Where a face's points would lie for their column and frame, were no edge near.
class EvenGrid {
 public:
  /// Nothing for a cloud that has lost its grid, or holds several.
  static std::optional<EvenGrid> behind(EdgePoints level, double last_mm, const SpotStation& station) {
    constexpr double kMiddleSpacings = 10;  // the sheet's flank draws points aside for about five
    constexpr double kHalfSpacings = 7;
    constexpr double kDrawnSpacings = 1;  // a point so far off lies by another edge
    constexpr double kMostPitchRatio = 3;
    EvenGrid grid;
    grid.origin_ = *level.back().sample;
    for (int round = 0; round < 2; ++round) {
      Eigen::Matrix3d information = Eigen::Matrix3d::Zero();
      Eigen::Matrix<double, 3, 2> sums = Eigen::Matrix<double, 3, 2>::Zero();
      for (const EdgePoint& point : level) {
        const double behind = (last_mm - point.out_mm) / station.unit_mm;
        const double weight = point.weight * hann((behind - kMiddleSpacings) / kHalfSpacings);
        if (weight == 0 ||
            (round > 0 && grid.drawn_mm(*point.sample).norm() > kDrawnSpacings * station.spacing_mm))
          continue;
        const Eigen::Vector3d row = grid.index_of(*point.sample);
        information += weight * row * row.transpose();
        sums += weight * row * grid.place_of(*point.sample).transpose();
      }
      grid.steps_mm_ = (information.inverse() * sums).transpose();
    }
    const double ratio = grid.stripe_mm().norm() / station.spacing_mm;
    return ratio < kMostPitchRatio && ratio > 1 / kMostPitchRatio ? std::optional(grid) : std::nullopt;
  }

  /// From one column of the camera to the next.
  [[nodiscard]] Eigen::Vector2d stripe_mm() const { return steps_mm_.col(0); }
  /// From its place on the grid to where it lies.
  [[nodiscard]] Eigen::Vector2d drawn_mm(const EdgeSample& sample) const {
    return place_of(sample) - steps_mm_ * index_of(sample);
  }

 private:
  [[nodiscard]] Eigen::Vector3d index_of(const EdgeSample& sample) const {
    return (sample.column_and_frame - origin_.column_and_frame).cast<double>().homogeneous();
  }
  [[nodiscard]] Eigen::Vector2d place_of(const EdgeSample& sample) const {
    return (sample.place_mm - origin_.place_mm).head<2>().cast<double>();
  }

  EdgeSample origin_{Eigen::Vector3f::Zero()};
  Eigen::Matrix<double, 2, 3> steps_mm_ = Eigen::Matrix<double, 2, 3>::Zero();
};

/// What lies on one side of a slide.
struct Plateau {
  double height_mm;
  double intensity;
};

std::optional<Plateau> plateau_between(EdgePoints viewed, double from_mm, double to_mm,
                                       const SpotStation& station) {
  std::vector<double> heights_mm;
  for (const EdgePoint& point : viewed) {
    if (point.out_mm >= from_mm && point.out_mm <= to_mm) heights_mm.push_back(point.height_mm);
  }
  const double height_mm = quantile_in_place(heights_mm, 0.5);
  double weight = 0;
  double light = 0;
  for (const EdgePoint& point : viewed) {
    if (point.out_mm < from_mm || point.out_mm > to_mm ||
        std::abs(point.height_mm - height_mm) > station.tolerance_mm)
      continue;
    weight += point.weight;
    light += point.weight * point.sample->intensity;
  }
  if (weight < kLeastDensity * kPitchSpacings * (to_mm - from_mm) / station.spacing_mm) return std::nullopt;
  return Plateau{height_mm, light / weight};
}

}  // namespace

std::optional<double> gathered_end(EdgePoints level, double last_mm, const SpotStation& station) {
  double density = 0;
  double intensity = 0;
  double face_mm = 0;
  for (const EdgePoint& point : level) {
    const double behind = (last_mm - point.out_mm) / station.unit_mm;
    const double weight = point.weight * hann((behind - kFadeToSpacings) / kFadeSpacings) / kFadeSpacings;
    density += weight;
    intensity += weight * point.sample->intensity;
    face_mm += weight * point.height_mm;
  }
  if (density < kLeastDensity * kPitchSpacings) return std::nullopt;
  const std::optional<EvenGrid> grid = EvenGrid::behind(level, last_mm, station);
  const double pixel_mm = grid ? grid->stripe_mm().norm() : station.spacing_mm;

  // The outermost points, as many as a strip one pixel wide has, and as many again behind them.
  const double wanted = density * pixel_mm / station.unit_mm;
  double taken = 0;
  double out_mm = 0;
  double height_mm = 0;
  double light = 0;
  double inner_taken = 0;
  double inner_light = 0;
  Eigen::Vector2d drawn_mm = Eigen::Vector2d::Zero();
  for (const EdgePoint& point : level | std::views::reverse) {
    if (inner_taken >= wanted) break;
    const double whole = point.out_mm <= last_mm ? point.weight : 0;
    const double weight = std::min(whole, wanted - taken);
    const double inner_weight = std::min(whole - weight, wanted - inner_taken);
    inner_taken += inner_weight;
    inner_light += inner_weight * point.sample->intensity;
    taken += weight;
    out_mm += weight * point.out_mm;
    height_mm += weight * point.height_mm;
    light += weight * point.sample->intensity;
    if (grid) drawn_mm += weight * grid->drawn_mm(*point.sample);
  }
  const Eigen::Vector2d ray_slope = level.back().sample->ray_slope();
  EdgeSpots spots{.slide_px =
                      -station.outward.dot(ray_slope) * (height_mm / taken - face_mm / density) / pixel_mm};
  if (intensity > 0) spots.brightness = light / taken / (intensity / density);
  if (intensity > 0 && inner_taken > 0)
    spots.inner_brightness = inner_light / inner_taken / (intensity / density);
  if (grid) {
    const Eigen::Vector2d travel = grid->stripe_mm().unitOrthogonal();
    spots.facing_travel = std::pow(travel.dot(station.outward), 2);
    spots.drawn_px = -travel.dot(drawn_mm) * travel.dot(station.outward) / taken / pixel_mm;
    if (!ray_slope.isZero()) spots.view_secant = std::hypot(1.0, travel.dot(ray_slope));
  }
  return out_mm / taken + pixel_mm * spots.inset_px();
}

std::optional<double> mixed_end(EdgePoints viewed, double viewed_at_mm, double near_mm,
                                const SpotStation& station) {
  constexpr double kSlideSpacings = 4.5;  // to each side, with the doubt of `near_mm`
  constexpr double kLeastDropInBands = 3;
  constexpr double kWidestWallSpacings = 2;  // as the camera sees it; a window does not reach over more
  constexpr double kLeastShare = 0.08;       // of the drop; nearer to a level, noise decides
  constexpr double kLeastSlideSpacings = 0.35;
  constexpr double kMostRmsSpacings = 0.7;  // a slope that is real is wider
  // For a Gaussian window of sigma s, the face's share of the light has a logit that falls by 1 over 0.6 s.
  constexpr double kSpacingsPerLogit = 0.35;
  const double spacing_mm = station.spacing_mm;
  const double slide_mm = kSlideSpacings * spacing_mm;
  const double reach_mm = kMixReachSpacings * spacing_mm;
  const auto face = plateau_between(viewed, near_mm - reach_mm, near_mm - slide_mm, station);
  const auto floor = plateau_between(viewed, near_mm + slide_mm, near_mm + reach_mm, station);
  if (!face || !floor) return std::nullopt;
  const double drop_mm = face->height_mm - floor->height_mm;
  const double slope = station.outward.dot(viewed[viewed.size() / 2].sample->ray_slope());
  const double wall_mm = std::max(slope, 0.0) * drop_mm;
  if (drop_mm < kLeastDropInBands * station.band_mm || wall_mm > kWidestWallSpacings * spacing_mm)
    return std::nullopt;

  const double least_share = std::max(kLeastShare, station.band_mm / drop_mm);
  double slide = 0;
  double weights = 0;
  double sum_mm = 0;
  double squares_mm2 = 0;
  for (const EdgePoint& point : viewed) {
    const double share = (point.height_mm - floor->height_mm) / drop_mm;
    if (std::abs(point.out_mm - near_mm) > slide_mm || std::min(share, 1 - share) < least_share) continue;
    const double midway = 4 * share * (1 - share);
    const double edge_mm = point.out_mm + kSpacingsPerLogit * spacing_mm * std::log(share / (1 - share));
    const double weight = point.weight * midway * midway;
    slide += point.weight * midway / kPitchSpacings;
    weights += weight;
    sum_mm += weight * edge_mm;
    squares_mm2 += weight * edge_mm * edge_mm;
  }
  if (slide < kLeastSlideSpacings) return std::nullopt;
  const double edge_mm = sum_mm / weights;
  if (squares_mm2 / weights - edge_mm * edge_mm > std::pow(kMostRmsSpacings * spacing_mm, 2))
    return std::nullopt;
  const double contrast =
      face->intensity > 0 && floor->intensity > 0 ? std::log(face->intensity / floor->intensity) : 0;
  return edge_mm - kSpacingsPerContrast * spacing_mm * contrast - wall_mm / 2 +
         slope * (face->height_mm - viewed_at_mm);
}

std::optional<double> sloped_end(EdgePoints seen, double last_mm, const SpotStation& station) {
  constexpr double kDeepestInTolerances = 4;
  constexpr double kRunSpacings = 8;
  constexpr double kLeastStripSpacings = 1.5;
  constexpr double kLeastRun = 0.3;  // for each fall of 1, from above and from the camera; less is a wall
  constexpr double kMostRmsSpacings = 0.4;
  const double spacing_mm = station.spacing_mm;
  Eigen::Matrix3d moments = Eigen::Matrix3d::Zero();
  for (const EdgePoint& point : seen) {
    const Eigen::Vector3d row(1, -point.height_mm, point.out_mm - last_mm);
    if (row[1] > station.tolerance_mm && row[1] < kDeepestInTolerances * station.tolerance_mm &&
        row[2] > -spacing_mm && row[2] < kRunSpacings * spacing_mm)
      moments += point.weight * row * row.transpose();
  }
  if (moments(0, 0) < kLeastStripSpacings * kPitchSpacings) return std::nullopt;
  const Eigen::Vector2d mean = moments.row(0).tail<2>() / moments(0, 0);
  const Eigen::Matrix2d spread = moments.bottomRightCorner<2, 2>() / moments(0, 0) - mean * mean.transpose();
  // A shallow floor lies at one depth.
  if (spread(0, 0) < std::pow(station.tolerance_mm / 3, 2)) return std::nullopt;
  const double run = spread(0, 1) / spread(0, 0);
  const double slope = station.outward.dot(seen.back().sample->ray_slope());
  if (run + std::min(slope, 0.0) < kLeastRun ||
      spread(1, 1) - run * spread(0, 1) > std::pow(kMostRmsSpacings * spacing_mm * std::max(run, 1.0), 2))
    return std::nullopt;
  return last_mm + mean[1] - run * mean[0];
}

}  // namespace sheetlight::edges
