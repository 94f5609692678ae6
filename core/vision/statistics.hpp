#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "core/image/image.hpp"

namespace sheetlight {

/// Figures for each sample of a sequence, in the pictures' own depth. The vectors run row by row without
/// padding; RGB and BGR pictures have three samples a pixel, in their own order, and all others one.
struct PixelStatistics {
  ImageLayout layout;  ///< Of the first picture.
  std::int64_t count = 0;
  std::vector<float> mean;
  std::vector<float> variance;  ///< Divided by count - 1; zero for a single picture.
  std::vector<std::uint16_t> minimum;
  std::vector<std::uint16_t> maximum;
};

/// Sums pictures exactly, in integers, and in memory that does not grow with their number.
class SequenceStatistics {
 public:
  virtual ~SequenceStatistics() = default;

  /// The pixels may be reused on return. Several pictures at once keep a GPU's bus busy. Throws InputError,
  /// and adds nothing, when one differs from the first in size or format.
  virtual void add(std::span<const ImageView> pictures) = 0;
  void add(const ImageView& picture) { add(std::span(&picture, 1)); }

  /// Of all pictures so far, and empty before the first; more may be added afterwards.
  virtual PixelStatistics result() = 0;
};

/// The rounded mean in the sequence's own format: an averaged shot, or ScanOptions::background.
Image mean_picture(const PixelStatistics& statistics);
Image minimum_picture(const PixelStatistics& statistics);
Image maximum_picture(const PixelStatistics& statistics);
/// The variance in squared grey levels times `gain`, clipped to full scale: Mono16, or RGB8 for colour.
Image variance_picture(const PixelStatistics& statistics, double gain = 1);

/// Levels are on the 8-bit scale whatever the pictures' depth.
struct DefectOptions {
  /// A hot pixel's mean is this far above that of nearly all its neighbours.
  double hot_levels = 12;
  /// A noisy pixel's standard deviation is this many times that of its neighbours, and at least
  /// `noisy_levels`.
  double noisy_factor = 4;
  double noisy_levels = 2;
};

struct DefectMap {
  static constexpr std::uint8_t kHot = 255;
  static constexpr std::uint8_t kNoisy = 128;
  /// With fewer pictures chance alone makes some variances many times their neighbours', so none is called
  /// noisy.
  static constexpr int kLeastForNoise = 8;

  Image pixels;  ///< Mono8, zero where the pixel is sound: ScanOptions::ignored_pixels.
  std::int64_t hot = 0;
  std::int64_t noisy = 0;
  std::vector<std::string> warnings;
};

/// From pictures of a still scene with the lasers off, best with the lens covered.
DefectMap find_defects(const PixelStatistics& statistics, const DefectOptions& options = {});

}  // namespace sheetlight
