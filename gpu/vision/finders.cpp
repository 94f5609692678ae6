#include "gpu/vision/finders.hpp"

#include <algorithm>
#include <bit>
#include <cstring>

#include "core/vision/circles/plan.hpp"
#include "core/vision/orb/plan.hpp"

namespace sheetlight::gpu {
namespace {

/// No two neighbours are both a local best, so this many is the most that a grid can hold.
std::size_t most_peaks(int width, int height) {
  return static_cast<std::size_t>(vision::divide_up(width, 2)) *
         static_cast<std::size_t>(vision::divide_up(height, 2));
}

std::size_t cell_count(const vision::Band& band) {
  return 2 * static_cast<std::size_t>(band.cells_x) * static_cast<std::size_t>(band.cells_y);
}

std::size_t keypoints_offset(int features) {
  return sizeof(FeatureTotals) + static_cast<std::size_t>(features) * sizeof(Descriptor);
}

std::size_t result_bytes(int features) {
  return keypoints_offset(features) + static_cast<std::size_t>(features) * sizeof(Keypoint);
}

}  // namespace

CircleWork CircleFinder::prepare(const vision::CirclePlan& plan, const Stream& stream) {
  constexpr std::size_t kCounterWords = sizeof(CircleCounters) / sizeof(std::uint32_t);
  const auto bands = std::span(plan.bands).first(static_cast<std::size_t>(plan.band_count));
  std::size_t words = kCounterWords;
  std::size_t peaks = 0;
  for (const vision::Band& band : bands) {
    words += cell_count(band);
    peaks += 2 * most_peaks(band.cells_x, band.cells_y);
  }
  counters_and_cells_.reserve(words);
  candidates_.reserve(peaks);
  fitted_.reserve(circle_room_);
  distinct_.reserve(circle_room_);
  count_.reserve(1);
  const auto& directions = vision::outline_directions();
  if (directions_.reserve(directions.size()))
    stream.upload(directions_.data(), directions.data(), directions.size());
  stream.zero(counters_and_cells_.data(), words);

  CircleWork work{.counters = reinterpret_cast<CircleCounters*>(counters_and_cells_.data()),
                  .candidates = candidates_.data(),
                  .directions = directions_.data(),
                  .fitted = fitted_.data(),
                  .distinct = distinct_.data(),
                  .circle_room = circle_room_,
                  .circle_count = count_.data()};
  std::uint32_t* cells = counters_and_cells_.data() + kCounterWords;
  for (std::size_t i = 0; i < bands.size(); cells += cell_count(bands[i++])) work.cells[i] = cells;
  return work;
}

FoundCircles CircleFinder::find(const ImageView& picture, const CircleOptions& options,
                                const VisionTuning& tuning, const Stream& stream) {
  vision::CirclePlan plan = vision::plan_circles(picture.width, picture.height, options);
  if (plan.band_count == 0) return {};
  pyramid_.load(picture, std::span(plan.levels).first(static_cast<std::size_t>(plan.level_count)), stream);
  for (int level = 1; level < plan.level_count; ++level)
    launch_halving(plan.levels[level - 1], plan.levels[level], stream);
  // Which circles overflow the list is a matter of timing, so the search is repeated with room for all.
  while (true) {
    const CircleWork work = prepare(plan, stream);
    launch_votes(plan, work, tuning.shared_votes, tuning.tile_block, stream);
    launch_peaks(plan, work, tuning.tile_block, stream);
    launch_fits(plan, work, tuning.fast_trigonometry, stream);
    stream.synchronize();
    if (*count_.data() <= circle_room_) break;
    circle_room_ = 2 * *count_.data();
  }
  std::vector<Circle> circles(distinct_.data(), distinct_.data() + *count_.data());
  std::erase_if(circles, [](const Circle& circle) { return circle.coverage == 0; });
  return vision::rank_circles(std::move(circles), options);
}

FeatureWork FeatureFinder::prepare(const vision::FeaturePlan& plan, const Stream& stream) {
  const auto levels = std::span(plan.levels).first(static_cast<std::size_t>(plan.level_count));
  std::size_t peaks = 0;
  for (const GreyPixels& level : levels) peaks += most_peaks(level.width, level.height);
  corners_.reserve(peaks);
  corner_counts_.reserve(FeatureOptions::kMostLevels);
  shortlists_.reserve(FeatureOptions::kMostLevels);
  shortlisted_.reserve(static_cast<std::size_t>(plan.max_features) + levels.size() * kShortlistSlack);
  result_.reserve(result_bytes(plan.max_features));
  host_result_.reserve(result_bytes(plan.max_features));
  const auto& pattern = vision::sampling_pattern();
  if (pattern_.reserve(pattern.size())) stream.upload(pattern_.data(), pattern.data(), pattern.size());
  stream.zero(corner_counts_.data(), levels.size());

  FeatureWork work{
      .corner_counts = corner_counts_.data(),
      .shortlists = shortlists_.data(),
      .shortlisted = shortlisted_.data(),
      .pattern = pattern_.data(),
      .totals = reinterpret_cast<FeatureTotals*>(result_.data()),
      .descriptors = reinterpret_cast<Descriptor*>(result_.data() + sizeof(FeatureTotals)),
      .keypoints = reinterpret_cast<Keypoint*>(result_.data() + keypoints_offset(plan.max_features))};
  vision::CornerKey* corners = corners_.data();
  for (std::size_t i = 0; i < levels.size(); ++i) {
    work.corners[i] = corners;
    corners += most_peaks(levels[i].width, levels[i].height);
  }
  return work;
}

Features FeatureFinder::find(const ImageView& picture, const FeatureOptions& options,
                             const VisionTuning& tuning, const Stream& stream) {
  vision::FeaturePlan plan = vision::plan_features(picture.width, picture.height, options);
  if (plan.level_count == 0) return {};
  pyramid_.load(picture, std::span(plan.levels).first(static_cast<std::size_t>(plan.level_count)), stream);
  const FeatureWork work = prepare(plan, stream);
  for (int level = 1; level < plan.level_count; ++level)
    launch_shrinking(plan.levels[level - 1], plan.levels[level], stream);
  launch_corners(plan, work, tuning.tile_block, stream);
  launch_description(plan, work, stream);
  stream.download(host_result_.data(), result_.data(), result_bytes(plan.max_features));
  stream.synchronize();

  const std::uint8_t* result = host_result_.data();
  const auto* totals = reinterpret_cast<const FeatureTotals*>(result);
  const auto* descriptors = reinterpret_cast<const Descriptor*>(result + sizeof(FeatureTotals));
  const auto* keypoints = reinterpret_cast<const Keypoint*>(result + keypoints_offset(plan.max_features));
  return {.keypoints = {keypoints, keypoints + totals->features},
          .descriptors = {descriptors, descriptors + totals->features},
          .capped = totals->corners > totals->features};
}

std::vector<Match> Matcher::match(std::span<const Descriptor> first, std::span<const Descriptor> second,
                                  const VisionTuning& tuning, const Stream& stream) {
  vision::require_matchable(first.size(), second.size());
  if (first.empty() || second.empty()) return {};
  const std::size_t count = first.size() + second.size();
  const auto room_in = [count](auto& buffer) {
    buffer.reserve(std::bit_ceil(count));
    return buffer.data();
  };
  Descriptor* staged = room_in(host_descriptors_);
  std::uint32_t* host_keys = room_in(host_keys_);
  std::memcpy(staged, first.data(), first.size_bytes());
  std::memcpy(staged + first.size(), second.data(), second.size_bytes());
  launch_matching({static_cast<int>(first.size()), static_cast<int>(second.size()), staged,
                   room_in(descriptors_), host_keys},
                  tuning.tensor_cores, stream);
  stream.synchronize();
  return vision::mutual_matches({host_keys, first.size()}, {host_keys + first.size(), second.size()});
}

}  // namespace sheetlight::gpu
