#pragma once

#include <array>
#include <span>
#include <vector>

#include "core/vision/orb/description.hpp"

/// The host's part of ORB, whichever back end does the rest.
namespace sheetlight::vision {

/// Validates the options. The levels have their sizes but no pixels; those too small for a corner are left
/// out.
FeaturePlan plan_features(int width, int height, const FeatureOptions& options);

/// The comparisons of a descriptor, the same in every run.
const std::array<PointPair, kDescriptorBits>& sampling_pattern();

/// Throws InputError for a set whose indices do not fit a match_key().
void require_matchable(std::size_t first_count, std::size_t second_count);

/// From the match_key() of each descriptor's nearest in the other set.
std::vector<Match> mutual_matches(std::span<const std::uint32_t> first_keys,
                                  std::span<const std::uint32_t> second_keys);

}  // namespace sheetlight::vision
