#include "core/measure/edges/caliper.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <numeric>

#include "core/base/quantile.hpp"

namespace sheetlight::edges {
namespace {

/// These lengths are in spacings of the points.
constexpr double kPitchSpacings = 4;
constexpr double kSearchSpacings = 10;
/// The count fades out between these two distances behind the last point, and the density is taken about the
/// second. Smooth windows some rows wide do not beat with the rows.
constexpr double kFadeFromSpacings = 2;
constexpr double kFadeToSpacings = 6;
constexpr double kBehindSpacings = 2 * kFadeToSpacings - kFadeFromSpacings;
/// Of the usual density; a thinner surface cannot be measured.
constexpr double kLeastDensity = 0.3;
/// Speckle makes an edge's points at most this much brighter than the face's; more is a glint.
constexpr double kMostBrightness = 1.3;
/// Of an arc's radius. Nearer to its centre, too few points would count for too much.
constexpr double kLeastStretch = 0.2;
/// A wider gap ends a surface.
constexpr double kBreakSpacings = 3;
/// How high and how long the curl of a scan without space-time analysis is, at most.
constexpr double kCurlSpacings = 7;

/// 1 at 0, falling smoothly to 0 at 1 and -1.
double hann(double x) { return std::abs(x) < 1 ? (1 + std::cos(std::numbers::pi * x)) / 2 : 0; }

/// How far inside an edge space-time analysis puts the outermost points, in the camera's pixels across the
/// stripe. This is the response of its window, measured on nine simulated rigs (docs/sizes.md), so it must be
/// measured again when that window changes. `facing_travel` is the squared cosine between the way over the
/// edge and the travel.
double inset_px(double facing_travel, double view_cosine, double brightness) {
  constexpr double kAlways = -0.07;
  constexpr double kAlongTravel = 1.03;
  constexpr double kLessWhenSquare = 0.54;
  constexpr double kWhenBright = 0.69;
  constexpr double kLessWhenBrightAlongTravel = 0.19;
  return kAlways + facing_travel * (kAlongTravel / view_cosine - kLessWhenSquare * facing_travel) +
         brightness * (kWhenBright - kLessWhenBrightAlongTravel * facing_travel);
}

}  // namespace

Caliper::Caliper(const PointCloud& cloud, Points laid_mm, const Setup& setup)
    : setup_(setup), sharp_(cloud.facts.space_time) {
  const relief::Raster& raster = setup.raster;
  const Eigen::Vector2d size_mm =
      raster.cell_mm * Eigen::Vector2d(static_cast<double>(raster.columns), static_cast<double>(raster.rows));
  buckets_ = relief::Raster::over({raster.corner_mm, raster.corner_mm + size_mm}, 2 * pitch_mm());
  const double highest_mm = setup.band_mm + kCurlSpacings * setup.spacing_mm;
  const auto bucket_of = [&](const Eigen::Vector3f& point) {
    const bool wanted = setup.floor_mm ? point.z() > *setup.floor_mm : std::abs(point.z()) <= highest_mm;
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
    Sample& sample =
        samples_[--starts_[*bucket]] = {laid_mm[i], cloud.intensity.empty() ? 0 : cloud.intensity[i]};
    if (!cloud.viewpoints_mm.empty())
      sample.to_camera = laid_from_cloud * (cloud.viewpoints_mm[i] - cloud.points_mm[i]);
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

std::vector<Caliper::Seen> Caliper::gather(const Station& station, double half_width_mm, double behind_mm,
                                           double ahead_mm) const {
  const Eigen::Vector2d along(-station.outward.y(), station.outward.x());
  Eigen::AlignedBox2d box;
  const double wide_mm = half_width_mm * (1 + std::abs(station.curvature) * behind_mm);
  for (const double out_mm : {-behind_mm, ahead_mm}) {
    for (const double aside_mm : {-wide_mm, wide_mm})
      box.extend(station.place_mm + out_mm * station.outward + aside_mm * along);
  }
  const Eigen::Array2d last(static_cast<double>(buckets_.columns - 1),
                            static_cast<double>(buckets_.rows - 1));
  const auto index_of = [&](const Eigen::Vector2d& corner_mm) -> Eigen::Array2i {
    return ((corner_mm - buckets_.corner_mm).array() / buckets_.cell_mm).max(0).min(last).cast<int>();
  };
  std::vector<Seen> seen;
  if (!box.min().allFinite() || !box.max().allFinite()) return seen;
  const Eigen::Array2i from = index_of(box.min());
  const Eigen::Array2i to = index_of(box.max());
  for (Eigen::Index row = from.y(); row <= to.y(); ++row) {
    for (std::uint32_t i = starts_[row * buckets_.columns + from.x()];
         i < starts_[row * buckets_.columns + to.x() + 1]; ++i) {
      const Eigen::Vector3f& place = samples_[i].place_mm;
      const Eigen::Vector2d offset(place.x() - station.place_mm.x(), place.y() - station.place_mm.y());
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
  std::ranges::sort(seen, {}, &Seen::out_mm);
  return seen;
}

/// The last point of a run that is too dense to be strays: of the run that ends nearest, or of the outermost.
std::optional<double> Caliper::end_of(const std::vector<Seen>& seen, bool outermost) const {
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
  for (std::size_t begin = 0; const Seen& point : seen) {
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
std::optional<double> Caliper::counted_end(const std::vector<Seen>& seen, double last_mm,
                                           const Station& station) const {
  const double unit_mm = window_unit_mm(station);
  const double tolerance_mm = level_tolerance_mm();
  const double fade = kFadeToSpacings - kFadeFromSpacings;
  double count = 0;
  double density = 0;
  for (const Seen& point : seen) {
    const double behind = (last_mm - point.out_mm) / unit_mm;
    if (behind < -1) continue;
    if (std::abs(point.height_mm) <= tolerance_mm) {
      count += point.weight * (behind < kFadeFromSpacings ? 1 : hann((behind - kFadeFromSpacings) / fade));
      density += point.weight * hann((behind - kFadeToSpacings) / fade) / fade;
    } else if (point.height_mm < 0 && point.height_mm >= -2 * tolerance_mm && behind < 1) {
      // The top of a wall lies within the tolerance too, and the strip below it says how much that is.
      count -= point.weight;
    }
  }
  if (density < kLeastDensity * kPitchSpacings) return std::nullopt;
  return last_mm + unit_mm * (count / density - (kFadeFromSpacings + kFadeToSpacings) / 2);
}

/// Space-time analysis places each point at the centre of the light in a window a few pixels wide, so the
/// points of an edge gather just inside it. How far inside follows from the size of a pixel, and from how dim
/// they are: a dim point's window was mostly over the edge.
std::optional<double> Caliper::gathered_end(const std::vector<Seen>& level, double last_mm,
                                            const Station& station) const {
  constexpr double kSlideShare = 0.42;
  constexpr double kAlongTravelFacing = 0.02;  // 8 degrees
  constexpr double kUsualBrightness = 0.55;    // for a cloud that has lost its intensities
  constexpr double kUsualViewCosine = 0.87;    // and its viewpoints
  constexpr double kMostPitchRatio = 3;        // beyond it, the grid is of several scans
  const double spacing_mm = setup_.spacing_mm;
  const double unit_mm = window_unit_mm(station);
  const double fade = kFadeToSpacings - kFadeFromSpacings;
  double density = 0;
  double intensity = 0;
  Eigen::Vector3d to_camera = Eigen::Vector3d::Zero();
  Eigen::Matrix3d information = Eigen::Matrix3d::Zero();
  Eigen::Matrix<double, 3, 2> sums = Eigen::Matrix<double, 3, 2>::Zero();
  for (const Seen& point : level) {
    const double weight =
        point.weight * hann(((last_mm - point.out_mm) / unit_mm - kFadeToSpacings) / fade) / fade;
    if (weight == 0) continue;
    const Sample& sample = *point.sample;
    density += weight;
    intensity += weight * sample.intensity;
    to_camera += sample.to_camera.cast<double>();
    const Eigen::Vector2f index = sample.column_and_frame - level[0].sample->column_and_frame;
    const Eigen::Vector3d row(index.x(), index.y(), 1);
    information += weight * row * row.transpose();
    sums += weight * row * (sample.place_mm.head<2>().cast<double>() - station.place_mm).transpose();
  }
  if (density < kLeastDensity * kPitchSpacings) return std::nullopt;

  // From one column of the camera to the next.
  const Eigen::Vector2d stripe_mm = (information.inverse() * sums).row(0);
  const bool has_stripe =
      stripe_mm.norm() < kMostPitchRatio * spacing_mm && stripe_mm.norm() > spacing_mm / kMostPitchRatio;
  const double pixel_mm = has_stripe ? stripe_mm.norm() : spacing_mm;
  const Eigen::Vector2d travel = has_stripe ? stripe_mm.unitOrthogonal() : Eigen::Vector2d::Zero();
  const double facing_travel = has_stripe ? std::pow(travel.dot(station.outward), 2) : 0.5;
  const double view_cosine = has_stripe && to_camera.z() > 0
                                 ? to_camera.z() / std::hypot(to_camera.z(), travel.dot(to_camera.head<2>()))
                                 : kUsualViewCosine;

  // The outermost points, as many as a strip one pixel wide has.
  const double wanted = density * pixel_mm / unit_mm;
  double taken = 0;
  double out_mm = 0;
  double height_mm = 0;
  double light = 0;
  for (auto point = level.rbegin(); point != level.rend() && taken < wanted; ++point) {
    const double weight = point->out_mm <= last_mm ? std::min(point->weight, wanted - taken) : 0;
    taken += weight;
    out_mm += weight * point->out_mm;
    height_mm += weight * point->height_mm;
    light += weight * point->sample->intensity;
  }
  const double brightness =
      intensity > 0 ? std::min(light / taken / (intensity / density), kMostBrightness) : kUsualBrightness;
  // A point's height tells how far it has slid along the camera's ray, and a share of that is the window's
  // doing.
  const double slide_mm =
      to_camera.z() > 0 ? -station.outward.dot(to_camera.head<2>()) / to_camera.z() * height_mm / taken : 0;
  const double end_mm =
      out_mm / taken + kSlideShare * slide_mm + pixel_mm * inset_px(facing_travel, view_cosine, brightness);
  if (facing_travel >= kAlongTravelFacing || !(intensity > 0)) return end_mm;
  // An edge that runs along the travel cuts a column, which is then dimmer by just the share that it lost.
  double lit = 0;
  for (const Seen& point : level) {
    const double behind = (last_mm - point.out_mm) / unit_mm;
    if (behind >= 0)
      lit += point.weight * point.sample->intensity * hann(std::max(behind - kFadeFromSpacings, 0.0) / fade);
  }
  return std::lerp(last_mm + unit_mm * (lit / intensity - (kFadeFromSpacings + kFadeToSpacings) / 2), end_mm,
                   facing_travel / kAlongTravelFacing);
}

/// Takes the heights from the surface that lies behind the last point, which may slope.
void Caliper::follow_level(std::vector<Seen>& seen, double last_mm) const {
  constexpr double kLevelSpacings = 4;
  const double length_mm = kLevelSpacings * setup_.spacing_mm;
  const double clear_mm = sharp_ ? setup_.spacing_mm : kCurlSpacings * setup_.spacing_mm;
  std::array<std::vector<double>, 2> heights_mm;
  for (const Seen& point : seen) {
    const double stretches = (last_mm - clear_mm - point.out_mm) / length_mm;
    if (stretches >= 0 && stretches < 2) heights_mm[stretches < 1 ? 0 : 1].push_back(point.height_mm);
  }
  const double near_mm = median(heights_mm[0]);
  const double slope = heights_mm[1].empty() ? 0 : (near_mm - median(heights_mm[1])) / length_mm;
  for (Seen& point : seen)
    point.height_mm -= near_mm + slope * (point.out_mm - (last_mm - clear_mm - length_mm / 2));
}

std::optional<EdgeReading> Caliper::read(const Station& station) const {
  constexpr double kSharpSpacings = 1.5;  // a sharp edge has no points farther beyond it
  const double spacing_mm = setup_.spacing_mm;
  std::vector<Seen> seen =
      gather(station, pitch_mm(), (kSearchSpacings + kBehindSpacings + kCurlSpacings) * spacing_mm,
             (kSearchSpacings + kBreakSpacings) * spacing_mm);
  std::optional<double> outermost_mm;
  if (setup_.floor_mm) {
    outermost_mm = end_of(seen, true);
    if (!outermost_mm) return std::nullopt;
    // A stray or two beside the surface are no part of it.
    constexpr double kFewestAtEnd = 1.2;
    double weight = 0;
    const double last_mm = *outermost_mm;
    for (auto point = seen.rbegin(); point != seen.rend() && weight < kFewestAtEnd; ++point) {
      if (point->out_mm > last_mm) continue;
      weight += point->weight;
      outermost_mm = point->out_mm;
    }
    follow_level(seen, *outermost_mm);
  }
  std::vector<Seen> level = seen;
  std::erase_if(level, [&](const Seen& point) { return std::abs(point.height_mm) > level_tolerance_mm(); });
  const std::optional<double> last_mm = end_of(level, setup_.floor_mm.has_value());
  const std::optional<double> end_mm = !last_mm ? std::nullopt
                                       : sharp_ ? gathered_end(level, *last_mm, station)
                                                : counted_end(seen, *last_mm, station);
  if (!end_mm) return outermost_mm ? std::optional(EdgeReading{*outermost_mm, spacing_mm / 2}) : std::nullopt;
  if (!outermost_mm && !sharp_) {
    // A curl runs on from the face without a step, which a shallow floor does not.
    outermost_mm = last_mm;
    double height_mm = level_tolerance_mm();
    for (const Seen& point : seen) {
      if (point.out_mm <= *last_mm || point.out_mm > *outermost_mm + kSharpSpacings * spacing_mm ||
          std::abs(point.height_mm) > height_mm + 2 * spacing_mm)
        continue;
      outermost_mm = point.out_mm;
      height_mm = std::max(height_mm, std::abs(point.height_mm));
    }
    if (*outermost_mm > *last_mm + kCurlSpacings * spacing_mm) outermost_mm.reset();
  }
  const double beyond_mm = outermost_mm.value_or(*end_mm) - *end_mm;
  if (beyond_mm < -kSharpSpacings * spacing_mm && setup_.floor_mm)
    return EdgeReading{*outermost_mm, spacing_mm / 2};
  if (beyond_mm < kSharpSpacings * spacing_mm) return EdgeReading{*end_mm};
  // The true edge lies amid a curl. Where there is none, this is a chamfer or a slope, which the part
  // includes.
  return sharp_ ? EdgeReading{*outermost_mm, spacing_mm / 2}
                : EdgeReading{*end_mm + beyond_mm / 2, beyond_mm / 3};
}

double Caliper::grid_variance_mm2(const Station& middle, double half_length_mm) const {
  constexpr std::size_t kPointsPerStray = 50;
  if (sharp_) return 0;
  std::vector<Seen> seen =
      gather(middle, half_length_mm, kFadeToSpacings * setup_.spacing_mm, -setup_.spacing_mm);
  const std::size_t strays = seen.size() / kPointsPerStray;
  double widest_mm = 0;
  for (std::size_t i = strays + 1; i < seen.size(); ++i)
    widest_mm = std::max(widest_mm, seen[i].out_mm - seen[i - strays - 1].out_mm);
  return widest_mm * widest_mm / 12;
}

}  // namespace sheetlight::edges
