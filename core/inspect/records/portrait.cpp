#include "core/inspect/records/portrait.hpp"

#include <algorithm>
#include <cmath>

#include "core/base/quantile.hpp"
#include "core/fitting/tools.hpp"
#include "core/geometry/rig.hpp"

namespace sheetlight {
namespace {

constexpr float kUnseen = -1e30F;
constexpr int kMarginPx = 24;

Eigen::Vector3f ramp_colour(bool deviation, double share) {
  using Ramp = std::array<Eigen::Vector3f, 3>;
  const Ramp ramp = deviation ? Ramp{{{40, 100, 210}, {240, 240, 235}, {210, 50, 40}}}
                              : Ramp{{{226, 231, 238}, {170, 192, 218}, {236, 222, 178}}};
  const float at = std::isnan(share) ? 1 : static_cast<float>(2 * std::clamp(share, 0.0, 1.0));
  return at < 1 ? ramp[0] + at * (ramp[1] - ramp[0]) : ramp[1] + (at - 1) * (ramp[2] - ramp[1]);
}

/// The range of the points along a direction, without the farthest strays.
std::pair<double, double> range_along(Points sample, const Eigen::Vector3d& direction) {
  std::vector<double> values;
  for (const Eigen::Vector3f& point : sample) values.push_back(direction.dot(point.cast<double>()));
  const double low = quantile_in_place(values, 0.003);
  return {low, std::max(quantile_in_place(values, 0.997), low + 1e-3)};
}

/// Darkens a pixel by how far its neighbours stand in front of it, which draws edges and slopes.
float light_at(const std::vector<float>& depths, int width, int height, int x, int y) {
  constexpr int kReachPx = 3;
  const float depth = depths[static_cast<std::size_t>(y) * width + x];
  float hidden = 0;
  for (int i = 0; i < 9; ++i) {
    const int nx = std::clamp(x + kReachPx * (i % 3 - 1), 0, width - 1);
    const int ny = std::clamp(y + kReachPx * (i / 3 - 1), 0, height - 1);
    const float other = depths[static_cast<std::size_t>(ny) * width + nx];
    hidden += other == kUnseen ? 6 : std::clamp(other - depth, 0.0F, 12.0F);
  }
  return 0.35F + 0.65F * std::exp(-hidden / 45);
}

}  // namespace

Rgb Portrait::colour_at(double share) const {
  const Eigen::Vector3<std::uint8_t> colour = ramp_colour(shows_deviation, share).cast<std::uint8_t>();
  return {colour[0], colour[1], colour[2]};
}

Portrait draw_portrait(Points points, const PortraitOptions& options) {
  const fitting::PointList sample = fitting::sample_of(points, 20'000);
  Portrait portrait;
  if (sample.size() < 3) return portrait;
  const Eigen::Matrix3d view = (Eigen::AngleAxisd(-to_radians(options.tilt_deg), Eigen::Vector3d::UnitX()) *
                                Eigen::AngleAxisd(to_radians(options.turn_deg), Eigen::Vector3d::UnitZ()))
                                   .toRotationMatrix() *
                               fitting::frame_about(options.up);
  const auto [left, right] = range_along(sample, view.row(0));
  const auto [bottom, top] = range_along(sample, view.row(1));
  const auto [lowest, highest] = range_along(sample, options.up);
  const int width = options.width;
  const double scale = (width - 2 * kMarginPx) / std::max(right - left, top - bottom);
  const int height = std::max(static_cast<int>((top - bottom) * scale) + 2 * kMarginPx, width / 5);
  portrait.pixels_per_mm = scale;
  portrait.shows_deviation = !options.deviation_mm.empty();
  portrait.lowest_mm = portrait.shows_deviation ? -options.deviation_range_mm : 0;
  portrait.highest_mm = portrait.shows_deviation ? options.deviation_range_mm : highest - lowest;
  portrait.pixel_from_cloud.linear() = Eigen::Vector3d(scale, -scale, scale).asDiagonal() * view;
  portrait.pixel_from_cloud.translation() << (width - scale * (left + right)) / 2,
      (height + scale * (bottom + top)) / 2, 0;

  const double spacing_px =
      scale * std::sqrt((right - left) * (top - bottom) / static_cast<double>(points.size()));
  const int dot_px = std::clamp(static_cast<int>(std::ceil(1.6 * spacing_px)), 1, 12);
  std::vector<float> depths(static_cast<std::size_t>(width) * height, kUnseen);
  std::vector<float> shares(depths.size());
  for (std::size_t i = 0; i < points.size(); ++i) {
    const Eigen::Vector3d at = portrait.pixel_from_cloud * points[i].cast<double>();
    if (!(at.x() >= dot_px && at.y() >= dot_px && at.x() < width - dot_px && at.y() < height - dot_px))
      continue;
    const double share = options.deviation_mm.empty()
                             ? (options.up.dot(points[i].cast<double>()) - lowest) / (highest - lowest)
                             : 0.5 + options.deviation_mm[i] / (2 * options.deviation_range_mm);
    const auto corner = static_cast<std::size_t>(at.y() - (dot_px - 1) / 2.0) * width +
                        static_cast<std::size_t>(at.x() - (dot_px - 1) / 2.0);
    for (int dot = 0; dot < dot_px * dot_px; ++dot) {
      const std::size_t pixel = corner + static_cast<std::size_t>(dot / dot_px) * width + dot % dot_px;
      if (at.z() <= depths[pixel]) continue;
      depths[pixel] = static_cast<float>(at.z());
      shares[pixel] = static_cast<float>(share);
    }
  }

  portrait.picture = Image(width, height, PixelFormat::Rgb8);
  for (int y = 0; y < height; ++y) {
    for (int x = 0; x < width; ++x) {
      const std::size_t pixel = static_cast<std::size_t>(y) * width + x;
      Eigen::Vector3f colour = Eigen::Vector3f::Constant(255);
      if (depths[pixel] != kUnseen) {
        constexpr float kIgnoredGrey = 150;
        colour = std::isnan(shares[pixel]) ? Eigen::Vector3f::Constant(kIgnoredGrey)
                                           : ramp_colour(portrait.shows_deviation, shares[pixel]);
        colour *= light_at(depths, width, height, x, y);
      }
      // Fewer levels make a much smaller PNG, and the eye does not miss them.
      for (int i = 0; i < 3; ++i)
        portrait.picture.row(y)[3 * x + i] = static_cast<std::uint8_t>(static_cast<int>(colour[i]) | 3);
    }
  }
  return portrait;
}

}  // namespace sheetlight
