#include "calibration/heights/block_stripe.hpp"

#include <algorithm>
#include <cmath>
#include <iterator>

namespace sheetlight::calibration {
namespace {

/// Speckle and burnt stripes stay within this of their line.
constexpr double kOnLinePx = 1.5;
/// A lens of unknown distortion bends the table's run by a few pixels, which must not pass for a block.
constexpr double kLeastStepPx = 3;
constexpr std::size_t kFewestRunPoints = 15;
/// Lines are tried through pairs of so many evenly spaced points.
constexpr std::size_t kTrialPoints = 40;
/// Parallel lines converge under perspective, though by no more than this sine.
constexpr double kMostConvergence = 0.15;

std::vector<Eigen::Vector2d> points_on(const StraightRun& line, const std::vector<Eigen::Vector2d>& pixels) {
  std::vector<Eigen::Vector2d> near;
  std::ranges::copy_if(pixels, std::back_inserter(near), [&](const Eigen::Vector2d& pixel) {
    return std::abs(line.offset_px(pixel)) < kOnLinePx;
  });
  return near;
}

std::optional<StraightRun> longest_run(const std::vector<Eigen::Vector2d>& pixels) {
  std::optional<StraightRun> best;
  double most = 0;
  const std::size_t stride = 1 + pixels.size() / kTrialPoints;
  for (std::size_t i = 0; i < pixels.size(); i += stride) {
    for (std::size_t j = i + stride; j < pixels.size(); j += stride) {
      const StraightRun line({pixels[i], pixels[j]});
      // Close points count for more, so that a line slanting through both levels of a low block loses.
      double merit = 0;
      for (const Eigen::Vector2d& pixel : pixels)
        merit += std::max(0.0, kOnLinePx - std::abs(line.offset_px(pixel)));
      if (merit <= most) continue;
      most = merit;
      best = line;
    }
  }
  for (int round = 0; best && round < 3; ++round) {
    std::vector<Eigen::Vector2d> near = points_on(*best, pixels);
    if (near.size() < kFewestRunPoints) return std::nullopt;
    best.emplace(std::move(near));
  }
  return best;
}

}  // namespace

StraightRun::StraightRun(std::vector<Eigen::Vector2d> points) : pixels(std::move(points)), middle(0, 0) {
  const auto count = static_cast<double>(pixels.size());
  for (const Eigen::Vector2d& pixel : pixels) middle += pixel / count;
  Eigen::Matrix2d spread = Eigen::Matrix2d::Zero();
  for (const Eigen::Vector2d& pixel : pixels)
    spread += (pixel - middle) * (pixel - middle).transpose() / count;
  const double angle = std::atan2(2 * spread(0, 1), spread(0, 0) - spread(1, 1)) / 2;
  along = {std::cos(angle), std::sin(angle)};
  spread_px = std::sqrt(along.dot(spread * along));
}

std::optional<std::array<StraightRun, 2>> two_levels(std::vector<Eigen::Vector2d> pixels) {
  const std::optional<StraightRun> first = longest_run(pixels);
  if (!first) return std::nullopt;
  std::erase_if(
      pixels, [&](const Eigen::Vector2d& pixel) { return std::abs(first->offset_px(pixel)) < kLeastStepPx; });
  const std::optional<StraightRun> second = longest_run(pixels);
  if (!second || std::abs(first->offset_px(first->middle + second->along)) > kMostConvergence)
    return std::nullopt;
  return std::array{*first, *second};
}

}  // namespace sheetlight::calibration
