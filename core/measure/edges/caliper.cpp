#include "core/measure/edges/caliper.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <ranges>

#include "core/base/quantile.hpp"

namespace sheetlight::edges {
namespace {

/// These lengths are in spacings of the points.
constexpr double kSearchSpacings = 10;
constexpr double kBehindSpacings = kFadeToSpacings + kFadeSpacings;
/// Of an arc's radius. Nearer to its centre, too few points would count for too much.
constexpr double kLeastStretch = 0.2;
/// A wider gap ends a surface.
constexpr double kBreakSpacings = 3;
/// How high and how long the curl of a scan without space-time analysis is, at most.
constexpr double kCurlSpacings = 7;
/// A sharp edge has no points farther beyond it.
constexpr double kSharpSpacings = 1.5;

}  // namespace

double independent_variance(std::span<const double> distances_mm, double band_mm) {
  constexpr double kOverlap = 1.5;  // each station shares some of its points with the next
  constexpr std::size_t kApart = 2;
  double squares = 0;
  double count = 0;
  for (std::size_t i = kApart; i < distances_mm.size(); ++i) {
    if (std::max(std::abs(distances_mm[i]), std::abs(distances_mm[i - kApart])) > band_mm) continue;
    squares += std::pow(distances_mm[i] - distances_mm[i - kApart], 2) / 2;
    ++count;
  }
  return count > 0 ? kOverlap * squares / count : band_mm * band_mm;
}

Caliper::Caliper(const PointCloud& cloud, Points laid_mm, const Setup& setup)
    : setup_(setup), sharp_(cloud.facts.space_time) {
  const relief::Raster& raster = setup.raster;
  const Eigen::Vector2d size_mm =
      raster.cell_mm * Eigen::Vector2d(static_cast<double>(raster.columns), static_cast<double>(raster.rows));
  buckets_ = relief::Raster::over({raster.corner_mm, raster.corner_mm + size_mm}, 2 * pitch_mm());
  const double highest_mm = setup.band_mm + kCurlSpacings * setup.spacing_mm;
  const double lowest_mm = std::min(setup.floor_mm.value_or(-highest_mm),
                                    sharp_ ? -kDeepestMixSpacings * setup.spacing_mm : INFINITY);
  const auto bucket_of = [&](const Eigen::Vector3f& point) {
    const bool wanted = point.z() > lowest_mm && (setup.floor_mm || point.z() <= highest_mm);
    return wanted ? buckets_.cell_under(point) : std::nullopt;
  };
  starts_.resize(static_cast<std::size_t>(buckets_.columns * buckets_.rows + 1));
  for (const Eigen::Vector3f& point : laid_mm) {
    if (const auto bucket = bucket_of(point)) ++starts_[*bucket];
  }
  std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
  samples_.resize(starts_.back());
  const Eigen::Matrix3f laid_from_cloud = setup.laid_from_cloud.cast<float>();
  for (std::size_t i = 0; i < laid_mm.size(); ++i) {
    const auto bucket = bucket_of(laid_mm[i]);
    if (!bucket) continue;
    EdgeSample& sample =
        samples_[--starts_[*bucket]] = {laid_mm[i], cloud.intensity.empty() ? 0 : cloud.intensity[i]};
    if (!cloud.viewpoints_mm.empty())
      sample.to_camera = laid_from_cloud * (cloud.viewpoints_mm[i] - cloud.points_mm[i]);
    ray_slopes_.extend(sample.ray_slope());
    if (!cloud.grid.empty())
      sample.column_and_frame = {
          cloud.grid[i].column,
          static_cast<float>(static_cast<std::int64_t>(cloud.grid[i].frame - cloud.grid[0].frame))};
  }
}

double Caliper::pitch_mm() const { return kPitchSpacings * setup_.spacing_mm; }

double Caliper::least_doubt_mm() const {
  constexpr double kDoubtSpacings = 0.1;  // by which simulated rigs differ, after space-time analysis
  return kDoubtSpacings * setup_.spacing_mm;
}

/// The spacing, or less where the windows would reach past the centre of a tight outer corner.
double Caliper::window_unit_mm(const Station& station) const {
  return station.curvature > 0
             ? std::min(setup_.spacing_mm, (1 - kLeastStretch) / (kBehindSpacings * station.curvature))
             : setup_.spacing_mm;
}

double Caliper::level_tolerance_mm() const {
  constexpr double kBands = 1.5;  // a scan is noisier along an edge
  return std::max(kBands * setup_.band_mm, setup_.spacing_mm);
}

SpotStation Caliper::spot_station(const Station& station) const {
  return {station.outward, setup_.spacing_mm, window_unit_mm(station), setup_.band_mm, level_tolerance_mm()};
}

std::vector<EdgePoint> Caliper::gather(const Station& station, double half_width_mm, double behind_mm,
                                       double ahead_mm, std::optional<double> viewed_at_mm) const {
  constexpr double kSteepestRay = 2;  // bounds the search
  const Eigen::Vector2d along(-station.outward.y(), station.outward.x());
  Eigen::AlignedBox2d box;
  const double wide_mm = half_width_mm * (1 + std::abs(station.curvature) * behind_mm);
  for (const double out_mm : {-behind_mm, ahead_mm}) {
    for (const double aside_mm : {-wide_mm, wide_mm})
      box.extend(station.place_mm + out_mm * station.outward + aside_mm * along);
  }
  if (viewed_at_mm) {
    // A face's slide lies below it. The outermost surface is viewed from somewhere on its slide.
    const double deepest_mm = kDeepestMixSpacings * setup_.spacing_mm;
    const Eigen::AlignedBox2d own = box;
    for (const double rise_mm : {-deepest_mm, setup_.floor_mm ? deepest_mm : 0}) {
      for (const Eigen::Vector2d& slope : {ray_slopes_.min(), ray_slopes_.max()})
        box.extend(own.translated(rise_mm * slope.cwiseMax(-kSteepestRay).cwiseMin(kSteepestRay)));
    }
  }
  const Eigen::Array2d last(static_cast<double>(buckets_.columns - 1),
                            static_cast<double>(buckets_.rows - 1));
  const auto index_of = [&](const Eigen::Vector2d& corner_mm) -> Eigen::Array2i {
    return ((corner_mm - buckets_.corner_mm).array() / buckets_.cell_mm).max(0).min(last).cast<int>();
  };
  std::vector<EdgePoint> seen;
  if (!box.min().allFinite() || !box.max().allFinite()) return seen;
  const double farthest_mm2 = std::pow(std::max(behind_mm, std::abs(ahead_mm)) + wide_mm, 2);
  const Eigen::Array2i from = index_of(box.min());
  const Eigen::Array2i to = index_of(box.max());
  for (Eigen::Index row = from.y(); row <= to.y(); ++row) {
    for (std::uint32_t i = starts_[row * buckets_.columns + from.x()];
         i < starts_[row * buckets_.columns + to.x() + 1]; ++i) {
      const Eigen::Vector3f& place = samples_[i].place_mm;
      Eigen::Vector2d offset(place.x() - station.place_mm.x(), place.y() - station.place_mm.y());
      if (viewed_at_mm) offset += (*viewed_at_mm - place.z()) * samples_[i].ray_slope();
      if (offset.squaredNorm() > farthest_mm2) continue;
      double out_mm = station.outward.dot(offset);
      double aside_mm = along.dot(offset);
      double stretch = 1;
      if (station.curvature != 0) {
        // Unrolled along the arc, where each point stands for more or less area.
        const double x = 1 + station.curvature * out_mm;
        const double y = station.curvature * aside_mm;
        stretch = std::hypot(x, y);
        out_mm = (stretch - 1) / station.curvature;
        aside_mm = std::atan2(y, x) / station.curvature;
      }
      if (std::abs(aside_mm) < half_width_mm && out_mm > -behind_mm && out_mm < ahead_mm &&
          stretch > kLeastStretch)
        seen.push_back({out_mm, place.z(), hann(aside_mm / half_width_mm) / stretch, &samples_[i]});
    }
  }
  std::ranges::sort(seen, {}, &EdgePoint::out_mm);
  return seen;
}

/// The last point of a run that is too dense to be strays: of the run that ends nearest, or of the outermost.
std::optional<double> Caliper::end_of(EdgePoints seen, bool outermost) const {
  constexpr double kRunSpacings = 2;
  constexpr double kLeastShare = 0.3;  // of the points that a whole surface has in such a run
  const double spacing_mm = setup_.spacing_mm;
  std::optional<double> end_mm;
  std::optional<double> last_mm;
  const auto close_run = [&] {
    if (last_mm && std::abs(*last_mm) <= kSearchSpacings * spacing_mm &&
        (outermost || !end_mm || std::abs(*last_mm) < std::abs(*end_mm)))
      end_mm = last_mm;
  };
  double weight = 0;
  for (std::size_t begin = 0; const EdgePoint& point : seen) {
    weight += point.weight;
    for (; seen[begin].out_mm < point.out_mm - kRunSpacings * spacing_mm; ++begin)
      weight -= seen[begin].weight;
    if (weight < kLeastShare * kRunSpacings * kPitchSpacings) continue;
    if (last_mm && point.out_mm - *last_mm > kBreakSpacings * spacing_mm) close_run();
    last_mm = point.out_mm;
  }
  close_run();
  return end_mm;
}

/// The points beyond a line that lies well inside are as many as the surface's area there holds.
std::optional<double> Caliper::counted_end(EdgePoints seen, double last_mm, const Station& station) const {
  const double unit_mm = window_unit_mm(station);
  const double tolerance_mm = level_tolerance_mm();
  double count = 0;
  double density = 0;
  for (const EdgePoint& point : seen) {
    const double behind = (last_mm - point.out_mm) / unit_mm;
    if (behind < -1) continue;
    if (std::abs(point.height_mm) <= tolerance_mm) {
      count += point.weight *
               (behind < kFadeFromSpacings ? 1 : hann((behind - kFadeFromSpacings) / kFadeSpacings));
      density += point.weight * hann((behind - kFadeToSpacings) / kFadeSpacings) / kFadeSpacings;
    } else if (point.height_mm < 0 && point.height_mm >= -2 * tolerance_mm && behind < 1) {
      // The top of a wall lies within the tolerance too, and the strip below it says how much that is.
      count -= point.weight;
    }
  }
  if (density < kLeastDensity * kPitchSpacings) return std::nullopt;
  return last_mm + unit_mm * (count / density - (kFadeFromSpacings + kFadeToSpacings) / 2);
}

/// Takes the heights from the surface that lies behind the last point, which may slope.
void Caliper::follow_level(std::vector<EdgePoint>& seen, double last_mm) const {
  constexpr double kLevelSpacings = 4;
  const double length_mm = kLevelSpacings * setup_.spacing_mm;
  const double clear_mm = sharp_ ? setup_.spacing_mm : kCurlSpacings * setup_.spacing_mm;
  std::array<std::vector<double>, 2> heights_mm;
  for (const EdgePoint& point : seen) {
    const double stretches = (last_mm - clear_mm - point.out_mm) / length_mm;
    if (stretches >= 0 && stretches < 2) heights_mm[stretches < 1 ? 0 : 1].push_back(point.height_mm);
  }
  const double near_mm = median(heights_mm[0]);
  const double slope = heights_mm[1].empty() ? 0 : (near_mm - median(heights_mm[1])) / length_mm;
  for (EdgePoint& point : seen)
    point.height_mm -= near_mm + slope * (point.out_mm - (last_mm - clear_mm - length_mm / 2));
}

std::vector<EdgePoint> Caliper::on_level(EdgePoints seen) const {
  std::vector<EdgePoint> level;
  for (const EdgePoint& point : seen) {
    if (std::abs(point.height_mm) <= level_tolerance_mm()) level.push_back(point);
  }
  return level;
}

/// Where a curl ends. It runs on from the face without a step, which a shallow floor does not.
std::optional<double> Caliper::curled_end(EdgePoints seen, double last_mm) const {
  const double spacing_mm = setup_.spacing_mm;
  double end_mm = last_mm;
  double height_mm = level_tolerance_mm();
  for (const EdgePoint& point : seen) {
    if (point.out_mm <= last_mm || point.out_mm > end_mm + kSharpSpacings * spacing_mm ||
        std::abs(point.height_mm) > height_mm + 2 * spacing_mm)
      continue;
    end_mm = point.out_mm;
    height_mm = std::max(height_mm, std::abs(point.height_mm));
  }
  return end_mm <= last_mm + kCurlSpacings * spacing_mm ? std::optional(end_mm) : std::nullopt;
}

/// From a place that may lie on a slide.
std::optional<double> Caliper::slide_end(const Station& station, double near_mm, double height_mm) const {
  const double reach_mm = kMixReachSpacings * setup_.spacing_mm;
  return mixed_end(gather(station, pitch_mm(), reach_mm - near_mm, reach_mm + near_mm, height_mm), height_mm,
                   near_mm, spot_station(station));
}

std::optional<EdgeReading> Caliper::read_face(const Station& station, EdgePoints seen) const {
  const double spacing_mm = setup_.spacing_mm;
  const std::vector<EdgePoint> level = on_level(seen);
  const std::optional<double> last_mm = end_of(level, false);
  if (!last_mm) return std::nullopt;
  if (sharp_) {
    const bool floor_is_near = std::ranges::any_of(
        seen, [&](const EdgePoint& point) { return point.height_mm < -level_tolerance_mm(); });
    std::optional<double> end_mm =
        floor_is_near ? slide_end(station, *last_mm + spacing_mm, 0) : std::nullopt;
    if (!end_mm) end_mm = sloped_end(seen, *last_mm, spot_station(station));
    if (!end_mm) end_mm = gathered_end(level, *last_mm, spot_station(station));
    return end_mm ? std::optional(EdgeReading{*end_mm}) : std::nullopt;
  }
  const std::optional<double> end_mm = counted_end(seen, *last_mm, station);
  if (!end_mm) return std::nullopt;
  const double curl_mm = curled_end(seen, *last_mm).value_or(*end_mm) - *end_mm;
  // The true edge lies amid a curl.
  return curl_mm < kSharpSpacings * spacing_mm ? EdgeReading{*end_mm}
                                               : EdgeReading{*end_mm + curl_mm / 2, curl_mm / 3};
}

/// A stray or two beside the surface are no part of it.
std::optional<EdgePoint> Caliper::outermost_of(EdgePoints seen) const {
  constexpr double kFewestAtEnd = 1.2;
  const std::optional<double> last_mm = end_of(seen, true);
  std::optional<EdgePoint> outermost;
  double weight = 0;
  for (const EdgePoint& point : seen | std::views::reverse) {
    if (!last_mm || weight >= kFewestAtEnd) break;
    if (point.out_mm > *last_mm) continue;
    weight += point.weight;
    outermost = point;
  }
  return outermost;
}

std::optional<EdgeReading> Caliper::read_outermost(const Station& station,
                                                   std::vector<EdgePoint> seen) const {
  const double spacing_mm = setup_.spacing_mm;
  std::erase_if(seen, [&](const EdgePoint& point) { return point.height_mm <= *setup_.floor_mm; });
  const std::optional<EdgePoint> outermost = outermost_of(seen);
  if (!outermost) return std::nullopt;
  if (sharp_ && outermost->height_mm < kDeepestMixSpacings * spacing_mm) {
    if (const auto end_mm = slide_end(station, outermost->out_mm, outermost->height_mm))
      return EdgeReading{*end_mm};
  }
  follow_level(seen, outermost->out_mm);
  const std::vector<EdgePoint> level = on_level(seen);
  const std::optional<double> last_mm = end_of(level, true);
  const std::optional<double> end_mm = !last_mm ? std::nullopt
                                       : sharp_ ? gathered_end(level, *last_mm, spot_station(station))
                                                : counted_end(seen, *last_mm, station);
  const double beyond_mm = end_mm ? outermost->out_mm - *end_mm : 0;
  // Space-time analysis leaves up to two pixels bare.
  const double most_inset_mm = (sharp_ ? 2 : 1) * kSharpSpacings * spacing_mm;
  if (end_mm && beyond_mm > -most_inset_mm && beyond_mm < kSharpSpacings * spacing_mm)
    return EdgeReading{*end_mm};
  // The true edge lies amid a curl. Where there is none, this is a chamfer or a slope, which the part
  // includes.
  return !sharp_ && beyond_mm > 0 ? EdgeReading{*end_mm + beyond_mm / 2, beyond_mm / 3}
                                  : EdgeReading{outermost->out_mm, spacing_mm / 2};
}

std::optional<EdgeReading> Caliper::read(const Station& station) const {
  const double spacing_mm = setup_.spacing_mm;
  std::vector<EdgePoint> seen =
      gather(station, pitch_mm(), (kSearchSpacings + kBehindSpacings + kCurlSpacings) * spacing_mm,
             (kSearchSpacings + kBreakSpacings) * spacing_mm);
  return setup_.floor_mm ? read_outermost(station, std::move(seen)) : read_face(station, seen);
}

double Caliper::grid_variance_mm2(const Station& middle, double half_length_mm) const {
  constexpr std::size_t kPointsPerStray = 50;
  if (sharp_) return 0;
  std::vector<EdgePoint> seen =
      gather(middle, half_length_mm, kFadeToSpacings * setup_.spacing_mm, -setup_.spacing_mm);
  const std::size_t strays = seen.size() / kPointsPerStray;
  double widest_mm = 0;
  for (std::size_t i = strays + 1; i < seen.size(); ++i)
    widest_mm = std::max(widest_mm, seen[i].out_mm - seen[i - strays - 1].out_mm);
  return widest_mm * widest_mm / 12;
}

}  // namespace sheetlight::edges
