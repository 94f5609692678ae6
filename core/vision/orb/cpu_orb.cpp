#include "core/vision/orb/cpu_orb.hpp"

#include <algorithm>
#include <cstring>
#include <functional>

#include "core/base/parallel.hpp"
#include "core/vision/orb/plan.hpp"
#include "core/vision/pixels/rows.hpp"

namespace sheetlight::vision {
namespace {

constexpr int kStripRows = 64;

void shrink(const GreyPixels& finer, const GreyPixels& mono, GreyBuffer& buffer) {
  parallel_ranges(static_cast<std::size_t>(mono.height), kStripRows, [&](std::size_t begin, std::size_t end) {
    std::vector<std::uint16_t> blended(static_cast<std::size_t>(finer.width));
    const int width = mono.width;
    for (int y = static_cast<int>(begin); y < static_cast<int>(end); ++y) {
      const int top = finer_tenths(y) / 10;
      rows::blend(finer.row(top), finer.row(top + 1), finer.width, finer_tenths(y) % 10, blended.data());
      std::uint8_t* row = buffer.row(y);
      const std::uint16_t* from = blended.data();
      int x = 0;
      // Six pixels become five, always with the same weights.
      for (; x + 5 <= width; x += 5, from += 6) {
        SHEETLIGHT_UNROLL
        for (int i = 0; i < 5; ++i) row[x + i] = blend_columns(from[i], from[i + 1], 2 * i + 1);
      }
      for (int i = 0; x + i < width; ++i) row[x + i] = blend_columns(from[i], from[i + 1], 2 * i + 1);
    }
  });
}

struct Strip {
  int level = 0;
  int top = 0;
  std::vector<CornerKey> corners;
};

void find_corners(const GreyPixels& mono, int threshold, Strip& strip) {
  const int rows = std::min(kStripRows, mono.height - kCornerBorder - strip.top);
  const int width = mono.width - 2 * kCornerBorder;
  const int pitch = width + 2;
  std::vector<std::uint8_t> scores(static_cast<std::size_t>(pitch * (rows + 2)));
  for (int i = 0; i < rows + 2; ++i) {
    rows::corner_scores(mono.row(strip.top + i - 1) + kCornerBorder - 1, mono.pitch, pitch, threshold,
                        scores.data() + i * pitch);
  }
  std::vector<int> columns(static_cast<std::size_t>(width));
  for (int i = 0; i < rows; ++i) {
    const int count = rows::list_best(scores.data() + (i + 1) * pitch + 1, pitch, width, columns.data());
    for (int found = 0; found < count; ++found) {
      const int x = columns[found] + kCornerBorder;
      const int y = strip.top + i;
      strip.corners.push_back(corner_key(rows::harris_response(mono.row(y) + x, mono.pitch), x, y));
    }
  }
}

Turn orientation(const std::uint8_t* patch, int pitch) {
  // A weight for each pixel of a row padded to 32, so that the sums become vector code.
  using Row = std::array<std::int16_t, 32>;
  static const auto discs = [] {
    std::array<Row, kPatchSide> inside{};
    for (int y = 0; y < kPatchSide; ++y) {
      for (int x = 0; x < kPatchSide; ++x)
        inside[y][x] = in_patch(x - kPatchRadius, y - kPatchRadius) ? 1 : 0;
    }
    return inside;
  }();
  Row columns{};
  Row weighted{};
  for (int y = 0; y < kPatchSide; ++y) {
    for (int x = 0; x < 32; ++x) {
      const auto value = static_cast<std::int16_t>(patch[y * pitch + x] * discs[y][x]);
      columns[x] = static_cast<std::int16_t>(columns[x] + value);
      weighted[x] = static_cast<std::int16_t>(weighted[x] + value * (y - kPatchRadius));
    }
  }
  int moment_x = 0;
  int moment_y = 0;
  for (int x = 0; x < kPatchSide; ++x) {
    moment_x += columns[x] * (x - kPatchRadius);
    moment_y += weighted[x];
  }
  return Turn::toward(moment_x, moment_y);
}

void describe(const GreyPixels& mono, CornerKey key, int level, Keypoint& keypoint, Descriptor& descriptor) {
  constexpr int kPitch = 48;  // whole vectors
  constexpr int kMargin = kCornerBorder - kPatchRadius;
  std::uint8_t raw[kRawPatchSide * kPitch] = {};
  for (int y = 0; y < kRawPatchSide; ++y) {
    std::memcpy(raw + y * kPitch, mono.row(corner_y(key) - kCornerBorder + y) + corner_x(key) - kCornerBorder,
                kRawPatchSide);
  }
  std::uint16_t down[kPatchSide * kPitch];
  std::uint16_t patch[kPatchSide * 32];
  for (int i = 0; i < kPatchSide * kPitch; ++i) down[i] = smoothed(raw + i, kPitch);
  for (int y = 0; y < kPatchSide; ++y) {
    for (int x = 0; x < 32; ++x) patch[y * 32 + x] = smoothed(down + y * kPitch + x, 1);
  }
  const Turn turn = orientation(raw + kMargin * kPitch + kMargin, kPitch);
  const auto& pattern = sampling_pattern();
  for (int word = 0; word < kDescriptorBits / 32; ++word) {
    std::uint32_t bits = 0;
    for (int bit = 0; bit < 32; ++bit) {
      bits |=
          std::uint32_t{turn.compare(patch + kPatchRadius * 32 + kPatchRadius, 32, pattern[32 * word + bit])}
          << bit;
    }
    descriptor.words[word] = bits;
  }
  keypoint = make_keypoint(key, level, turn);
}

}  // namespace

Features CpuFeatureFinder::find(const ImageView& picture, const FeatureOptions& options) {
  FeaturePlan plan = plan_features(picture.width, picture.height, options);
  std::vector<Strip> strips;
  for (int level = 0; level < plan.level_count; ++level) {
    GreyPixels& mono = plan.levels[level];
    mono = level == 0 ? levels_[0].grey_of(picture) : levels_[level].resize(mono.width, mono.height);
    if (level > 0) shrink(plan.levels[level - 1], mono, levels_[level]);
    for (int top = kCornerBorder; top < mono.height - kCornerBorder; top += kStripRows) {
      strips.push_back({.level = level, .top = top});
    }
  }
  parallel_for(strips.size(),
               [&](std::size_t i) { find_corners(plan.levels[strips[i].level], plan.threshold, strips[i]); });

  std::array<std::vector<CornerKey>, FeatureOptions::kMostLevels> corners;
  std::array<int, FeatureOptions::kMostLevels> counts{};
  std::array<int, FeatureOptions::kMostLevels> quotas{};
  for (const Strip& strip : strips) {
    corners[strip.level].insert(corners[strip.level].end(), strip.corners.begin(), strip.corners.end());
    counts[strip.level] += static_cast<int>(strip.corners.size());
  }
  allot_features(plan, counts.data(), quotas.data());

  Features features{.capped = counts != quotas};
  std::vector<std::pair<CornerKey, int>> chosen;
  for (int level = 0; level < plan.level_count; ++level) {
    const auto end = corners[level].begin() + quotas[level];
    std::partial_sort(corners[level].begin(), end, corners[level].end(), std::greater());
    for (auto key = corners[level].begin(); key != end; ++key) chosen.emplace_back(*key, level);
  }
  features.keypoints.resize(chosen.size());
  features.descriptors.resize(chosen.size());
  parallel_ranges(chosen.size(), 64, [&](std::size_t begin, std::size_t end) {
    for (std::size_t i = begin; i < end; ++i) {
      const auto [key, level] = chosen[i];
      describe(plan.levels[level], key, level, features.keypoints[i], features.descriptors[i]);
    }
  });
  return features;
}

std::vector<Match> match_on_cpu(std::span<const Descriptor> first, std::span<const Descriptor> second) {
  require_matchable(first.size(), second.size());
  if (first.empty() || second.empty()) return {};
  // Each share of the first set keeps its own nearest for the second, and these are merged.
  const auto workers = static_cast<std::size_t>(worker_count());
  const std::size_t grain = std::max<std::size_t>(128, (first.size() + workers - 1) / workers);
  std::vector<std::uint32_t> first_keys(first.size());
  std::vector<std::uint32_t> second_keys((first.size() + grain - 1) / grain * second.size(), kNoMatch);
  parallel_ranges(first.size(), grain, [&](std::size_t begin, std::size_t end) {
    for (std::size_t i = begin; i < end; ++i) {
      first_keys[i] =
          rows::nearest(first[i], static_cast<int>(i), second.data(), static_cast<int>(second.size()),
                        second_keys.data() + begin / grain * second.size());
    }
  });
  for (std::size_t i = second.size(); i < second_keys.size(); ++i) {
    std::uint32_t& merged = second_keys[i % second.size()];
    merged = std::min(merged, second_keys[i]);
  }
  return mutual_matches(first_keys, second_keys);
}

}  // namespace sheetlight::vision
