#pragma once

#include <cstdint>
#include <vector>

namespace sheetlight {

struct FeatureOptions {
  static constexpr int kMostLevels = 12;
  static constexpr int kMostFeatures = 65535;

  int max_features = 2000;
  /// Of the pyramid; each is 1.2 times smaller than the one before. One is enough at a fixed scale.
  int levels = 8;
  /// By how many 8-bit grey levels a corner's ring must differ from its centre.
  int min_contrast = 20;

  /// Throws UsageError.
  void validate() const;
};

struct Keypoint {
  float x_px = 0;  ///< In the full picture.
  float y_px = 0;
  float angle_deg = 0;  ///< Toward the patch's centre of brightness, from x toward y, 0 to 360.
  float response = 0;   ///< Harris's corner measure, comparable within a level.
  int level = 0;
};

/// 256 brightness comparisons in a patch that is turned with the keypoint.
struct alignas(16) Descriptor {
  std::uint32_t words[8] = {};
};

/// Ordered by level, then by falling response.
struct Features {
  std::vector<Keypoint> keypoints;
  std::vector<Descriptor> descriptors;  ///< One for each keypoint.
  /// The picture had more corners than were asked for; the strongest were kept.
  bool capped = false;
};

/// Two descriptors, each the other's nearest; among equals the lower index is nearer.
struct Match {
  int first = 0;  ///< An index into the first set.
  int second = 0;
  int distance = 0;  ///< Differing bits.
};

}  // namespace sheetlight
