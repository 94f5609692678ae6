#include "core/vision/checks.hpp"

#include "core/base/error.hpp"
#include "core/base/limits.hpp"
#include "core/base/phrase.hpp"
#include "core/vision/pixels/grey_pixels.hpp"

namespace sheetlight {
namespace {

void require_within(std::string_view name, double value, double lowest, double highest) {
  if (value >= lowest && value <= highest) return;
  throw UsageError(phrase("{} is {}, but must be from {} to {}", name, value, lowest, highest));
}

}  // namespace

void CircleOptions::validate() const {
  require_within(phrase("the smallest radius"), min_radius_px, 0, limits::kPictureSidePx);
  require_within(phrase("the largest radius"), max_radius_px, vision::greater(min_radius_px, 2.0),
                 limits::kPictureSidePx);
  require_within(phrase("the circles' least contrast"), min_contrast, 1, 255);
  require_within(phrase("the circles' least coverage"), min_coverage, 0.3, 1);
  require_within(phrase("the circles' least axis ratio"), min_axis_ratio, 0.2, 1);
  require_within(phrase("the number of circles"), max_circles, 1, 10'000'000);
}

void FeatureOptions::validate() const {
  require_within(phrase("the number of features"), max_features, 1, kMostFeatures);
  require_within(phrase("the number of pyramid levels"), levels, 1, kMostLevels);
  require_within(phrase("the corners' least contrast"), min_contrast, 1, 254);
}

namespace vision {

void require_alike(const ImageLayout& first, const ImageLayout& second) {
  if (first.width == second.width && first.height == second.height && first.format == second.format) return;
  throw InputError(phrase(
      "a picture is {}x{} {}, but the first is {}x{} {}; use pictures of one size and format", second.width,
      second.height, name_of(second.format), first.width, first.height, name_of(first.format)));
}

int change_threshold(int threshold_levels, PixelFormat format) {
  require_within(phrase("the threshold of change"), threshold_levels, 0, 255);
  return threshold_levels * full_scale(format) / 255;
}

PictureChange change_from_sums(const ImageLayout& layout, std::uint64_t levels, std::uint64_t changed) {
  const auto count = static_cast<double>(greater<std::size_t>(sample_count(layout), 1));
  return {static_cast<double>(levels) / count * (255.0 / full_scale(layout.format)),
          static_cast<double>(changed) / count};
}

void require_colour_each(std::size_t positions, std::size_t colours) {
  if (positions == colours) return;
  throw UsageError(phrase("{} positions cannot be sampled into {} colours", positions, colours));
}

void finish_statistics(std::span<const std::uint64_t> sums, std::span<const std::uint64_t> squares,
                       PixelStatistics& statistics) {
  const auto count = static_cast<double>(statistics.count);
  const double pairs = greater(count * (count - 1), 1.0);
  statistics.mean.resize(sums.size());
  statistics.variance.resize(sums.size());
  for (std::size_t i = 0; i < sums.size(); ++i) {
    // In 128 bits the subtraction is exact, however bright and steady the pixel.
    const __uint128_t spread = __uint128_t{squares[i]} * static_cast<std::uint64_t>(statistics.count) -
                               __uint128_t{sums[i]} * sums[i];
    statistics.mean[i] = static_cast<float>(static_cast<double>(sums[i]) / count);
    statistics.variance[i] = static_cast<float>(static_cast<double>(spread) / pairs);
  }
}

}  // namespace vision
}  // namespace sheetlight
