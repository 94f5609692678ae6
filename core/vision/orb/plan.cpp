#include "core/vision/orb/plan.hpp"

#include <algorithm>
#include <random>

#include "core/base/error.hpp"
#include "core/base/phrase.hpp"

namespace sheetlight::vision {
namespace {

/// How the smoothed brightness of natural pictures, whose power falls as 1/f^2, varies with distance.
class PictureModel {
 public:
  PictureModel() {
    for (std::size_t i = 0; i < variogram_.size(); ++i) variogram_[i] = std::log(static_cast<double>(i) + 12);
  }

  /// Of the two brightness differences.
  [[nodiscard]] double covariance(PointPair a, PointPair b) const {
    return at(a.x1 - b.x2, a.y1 - b.y2) + at(a.x2 - b.x1, a.y2 - b.y1) - at(a.x1 - b.x1, a.y1 - b.y1) -
           at(a.x2 - b.x2, a.y2 - b.y2);
  }

 private:
  [[nodiscard]] double at(int x, int y) const { return variogram_[x * x + y * y]; }

  std::array<double, 4 * kPatchRadius * kPatchRadius + 1> variogram_{};
};

/// A turned patch is always brighter toward +x, so a comparison along x says little. These run across it.
std::vector<PointPair> draw_pairs(std::size_t count) {
  std::minstd_rand random(1);
  const auto within = [&](int limit) {
    return static_cast<std::int8_t>(static_cast<int>(random() % static_cast<unsigned>(2 * limit + 1)) -
                                    limit);
  };
  const auto inside = [](int x, int y) { return x * x + y * y <= kPatchRadius * kPatchRadius; };
  std::vector<PointPair> pairs;
  while (pairs.size() < count) {
    PointPair pair{within(kPatchRadius), within(kPatchRadius), within(4), within(kPatchRadius)};
    const int along = std::abs(pair.x2);
    const int across = std::abs(pair.y1 - pair.y2);
    pair.x2 = static_cast<std::int8_t>(pair.x1 + pair.x2);
    if (inside(pair.x1, pair.y1) && inside(pair.x2, pair.y2) && across >= 5 && 2 * along <= across) {
      pairs.push_back(pair);
    }
  }
  return pairs;
}

}  // namespace

FeaturePlan plan_features(int width, int height, const FeatureOptions& options) {
  options.validate();
  FeaturePlan plan{.threshold = options.min_contrast, .max_features = options.max_features};
  while (plan.level_count < options.levels && std::min(width, height) > 2 * kCornerBorder) {
    plan.levels[plan.level_count++] = {.width = width, .height = height};
    width = width * 5 / 6;
    height = height * 5 / 6;
  }
  return plan;
}

const std::array<PointPair, kDescriptorBits>& sampling_pattern() {
  // Greedily, each comparison is the one least correlated with those already chosen.
  static const auto pattern = [] {
    const PictureModel model;
    const std::vector<PointPair> pairs = draw_pairs(1500);
    std::vector<double> precision;
    for (const PointPair pair : pairs) precision.push_back(1 / model.covariance(pair, pair));
    std::vector<double> redundancy(pairs.size());
    std::array<PointPair, kDescriptorBits> chosen{};
    for (PointPair& next : chosen) {
      const auto best = static_cast<std::size_t>(std::ranges::min_element(redundancy) - redundancy.begin());
      next = pairs[best];
      for (std::size_t i = 0; i < pairs.size(); ++i) {
        const double covariance = model.covariance(next, pairs[i]);
        const double correlation2 = covariance * covariance * precision[best] * precision[i];
        redundancy[i] += correlation2 * correlation2;
      }
      redundancy[best] = HUGE_VAL;
    }
    return chosen;
  }();
  return pattern;
}

void require_matchable(std::size_t first_count, std::size_t second_count) {
  constexpr std::size_t kMost = std::size_t{1} << kMatchIndexBits;
  const std::size_t count = std::max(first_count, second_count);
  if (count > kMost)
    throw InputError(phrase("{} descriptors are too many to match; use {} at most", count, kMost));
}

std::vector<Match> mutual_matches(std::span<const std::uint32_t> first_keys,
                                  std::span<const std::uint32_t> second_keys) {
  constexpr std::uint32_t kIndex = (1U << kMatchIndexBits) - 1;
  std::vector<Match> matches(first_keys.size());
  std::size_t count = 0;
  for (std::uint32_t first = 0; first < first_keys.size(); ++first) {
    const std::uint32_t second = first_keys[first] & kIndex;
    matches[count] = {static_cast<int>(first), static_cast<int>(second),
                      static_cast<int>(first_keys[first] >> kMatchIndexBits)};
    count += (second_keys[second] & kIndex) == first ? 1 : 0;
  }
  matches.resize(count);
  return matches;
}

}  // namespace sheetlight::vision
