#pragma once

#include <cstddef>
#include <cstdint>

#include "core/vision/circles/outline.hpp"
#include "core/vision/orb/description.hpp"
#include "gpu/runtime/resources.hpp"

/// Each function enqueues kernels on `stream`. Every pointer, those inside plans and views too, is one that
/// the device can follow. Grey pictures start on, and have a pitch that is a multiple of, four bytes.
namespace sheetlight::gpu {

using vision::GreyPixels;

// Circles

struct CircleCounters {
  unsigned candidates;
  unsigned circles;
};

struct CircleWork {
  /// Each band's accumulator for bright circles, followed by that for dark ones. All zero at first.
  std::uint32_t* cells[vision::kMostBands];
  CircleCounters* counters;       ///< Zero at first.
  vision::Candidate* candidates;  ///< With room for every peak that there can be.
  const vision::Vector2* directions;
  Circle* fitted;
  /// `fitted` again, but with a coverage of zero where a circle gives way to another.
  Circle* distinct;
  unsigned circle_room;
  unsigned* circle_count;  ///< When it is above `circle_room`, some circles were not stored.
};

void launch_halving(const GreyPixels& finer, const GreyPixels& mono, const Stream& stream);
/// Here and below, `block` is a VisionTuning::tile_block.
void launch_votes(const vision::CirclePlan& plan, const CircleWork& work, bool in_shared, int block,
                  const Stream& stream);
void launch_peaks(const vision::CirclePlan& plan, const CircleWork& work, int block, const Stream& stream);
void launch_fits(const vision::CirclePlan& plan, const CircleWork& work, bool fast_trigonometry,
                 const Stream& stream);

// ORB

/// A level's shortlist may hold this many corners more than its quota.
inline constexpr int kShortlistSlack = 64;

struct Shortlist {
  int first;
  int count;
  int quota;
  int first_feature;
};

struct alignas(16) FeatureTotals {
  int features;
  int corners;
};

struct FeatureWork {
  vision::CornerKey* corners[FeatureOptions::kMostLevels];  ///< With room for every corner that there can be.
  int* corner_counts;                                       ///< For each level, and zero at first.
  Shortlist* shortlists;                                    ///< For each level.
  vision::CornerKey* shortlisted;
  const vision::PointPair* pattern;
  FeatureTotals* totals;
  Descriptor* descriptors;
  Keypoint* keypoints;
};

void launch_shrinking(const GreyPixels& finer, const GreyPixels& mono, const Stream& stream);
void launch_corners(const vision::FeaturePlan& plan, const FeatureWork& work, int block,
                    const Stream& stream);
void launch_description(const vision::FeaturePlan& plan, const FeatureWork& work, const Stream& stream);

/// Each array holds the first set followed by the second.
struct MatchWork {
  int first_count;
  int second_count;
  const Descriptor* host_descriptors;
  Descriptor* descriptors;
  std::uint32_t* host_keys;  ///< Each becomes the match_key() of its descriptor's nearest in the other set.
};
void launch_matching(const MatchWork& work, bool tensor_cores, const Stream& stream);

// Pixels

void launch_brightness(const ImageView& picture, const GreyPixels& mono, const Stream& stream);

/// Runs of 8-bit or 16-bit samples, aligned to 16 bytes.
struct DifferenceWork {
  const std::uint8_t* a;
  const std::uint8_t* b;
  std::uint8_t* result;
  std::size_t bytes;
  int full_scale;
  bool absolute;
};
void launch_difference(const DifferenceWork& work, int block, const Stream& stream);
/// For any two layouts. `result`, zero at first, is laid out as `a` is.
void launch_sample_difference(const ImageView& a, const ImageView& b, bool absolute, std::uint32_t* result,
                              const Stream& stream);
/// Adds the differences to sums[0], and the number of those above `threshold` to sums[1].
void launch_change(const ImageView& a, const ImageView& b, int threshold, unsigned long long* sums,
                   const Stream& stream);

struct SampleSums {
  std::uint64_t* sum;
  std::uint64_t* squares;
  std::uint16_t* minimum;
  std::uint16_t* maximum;
};
/// Adds `count` pictures, at most 65,536, that follow `first` at intervals of `pitch_bytes`.
void launch_accumulation(const ImageView& first, std::size_t pitch_bytes, int count, const SampleSums& sums,
                         const Stream& stream);

/// A texel's bytes are red, green, blue and one unused.
void launch_texels(const ImageView& picture, std::uint32_t* texels, int pitch_texels, const Stream& stream);
void launch_sampling(cudaTextureObject_t texture, int width, int height, const vision::Vector2* positions,
                     std::size_t count, std::uint32_t* texels, const Stream& stream);

}  // namespace sheetlight::gpu
