#include "core/vision/circles/plan.hpp"

#include <algorithm>
#include <numbers>
#include <tuple>

namespace sheetlight::vision {

CirclePlan plan_circles(int width, int height, const CircleOptions& options) {
  options.validate();
  CirclePlan plan;
  plan.wanted[0] = options.polarity != Polarity::Dark;
  plan.wanted[1] = options.polarity != Polarity::Bright;
  plan.min_strength = 3 * options.min_contrast;
  plan.min_sides = options.min_coverage > 0.5 ? 3 : 2;
  plan.min_contrast = static_cast<float>(options.min_contrast);
  plan.min_coverage = static_cast<float>(options.min_coverage);
  plan.min_axis_ratio = static_cast<float>(options.min_axis_ratio);
  plan.min_radius_px = static_cast<float>(options.min_radius_px);
  plan.max_radius_px = static_cast<float>(options.max_radius_px);
  for (int k = 0; k < kMostBands; ++k) {
    const int level = std::max(k - 1, 0);
    const int cell_px = 1 << k;
    if (std::min(width, height) >> level < 6) break;
    plan.levels[level] = {.width = width >> level, .height = height >> level};
    if (4.0 * cell_px <= options.min_radius_px) continue;
    const int shift = k - level;
    // The smallest circle has about 11 edge pixels for each pixel of a cell's side, and three votes of each
    // count.
    plan.bands[plan.band_count++] = {.level = level,
                                     .cell_shift = shift,
                                     .cells_x = divide_up(width >> level, 1 << shift),
                                     .cells_y = divide_up(height >> level, 1 << shift),
                                     .min_votes = static_cast<int>(options.min_coverage * (28 << shift))};
    plan.level_count = level + 1;
    if (4.0 * cell_px >= options.max_radius_px) break;
  }
  return plan;
}

const std::array<Vector2, kOutlinePoints>& outline_directions() {
  static const auto directions = [] {
    std::array<Vector2, kOutlinePoints> table{};
    for (int i = 0; i < kOutlinePoints; ++i) {
      const double angle = 2 * std::numbers::pi * i / kOutlinePoints;
      table[i] = {static_cast<float>(std::cos(angle)), static_cast<float>(std::sin(angle))};
    }
    return table;
  }();
  return directions;
}

FoundCircles rank_circles(std::vector<Circle> circles, const CircleOptions& options) {
  std::ranges::sort(circles, {}, [](const Circle& circle) {
    return std::tuple(-circle.coverage, circle.rms_px / circle.radius_px, circle.y_px, circle.x_px);
  });
  const auto room = static_cast<std::size_t>(options.max_circles);
  const bool capped = circles.size() > room;
  if (capped) circles.resize(room);
  return {std::move(circles), capped};
}

}  // namespace sheetlight::vision
