#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "core/image/image.hpp"
#include "core/vision/circle.hpp"
#include "core/vision/feature.hpp"
#include "core/vision/statistics.hpp"

namespace sheetlight {

enum class Difference {
  Absolute,    ///< |a - b|
  Saturating,  ///< a - b, or 0 where that is negative
};

/// How much two pictures differ, on the 8-bit scale whatever their depth.
struct PictureChange {
  double mean_levels = 0;    ///< The mean absolute difference.
  double changed_share = 0;  ///< Of the samples, those that differ by more than the threshold.

  /// Noise and flicker stay below the threshold; an edge that moves by a fraction of a pixel does not.
  [[nodiscard]] bool still(double most_changed_share = 0.002) const {
    return changed_share <= most_changed_share;
  }
};

/// Pixel (0, 0) is the centre of the top-left pixel.
struct PixelPosition {
  float x_px = 0;
  float y_px = 0;
};

/// The vision kernels of one back end. Pictures may have any format, padding and size; circles and features
/// are found in their 8-bit brightness. Calls return when the work is done, and keep their buffers for the
/// next, so an object serves one thread at a time. Bad options throw UsageError; pictures that should have
/// the same size and format, and do not, throw InputError.
class Vision {
 public:
  virtual ~Vision() = default;

  /// Round and elliptical dots and holes. Of a thin ring, only the stronger edge is given.
  virtual FoundCircles find_circles(const ImageView& picture, const CircleOptions& options) = 0;

  /// ORB: oriented FAST corners with rotated BRIEF descriptors, at least 18 pixels from the picture's edge.
  virtual Features find_features(const ImageView& picture, const FeatureOptions& options) = 0;
  /// Mutual nearest neighbours by Hamming distance, in the order of `first`.
  virtual std::vector<Match> match(std::span<const Descriptor> first, std::span<const Descriptor> second) = 0;

  /// Exact, sample by sample. `result` has room for a picture laid out as `a` is, and may be `a`'s pixels.
  virtual void subtract(const ImageView& a, const ImageView& b, Difference kind, std::uint8_t* result) = 0;
  Image difference(const ImageView& a, const ImageView& b, Difference kind) {
    Image result(a.layout());
    subtract(a, b, kind, result.data());
    return result;
  }

  static constexpr int kChangeLevels = 16;
  /// Tells whether a board is held still: `vision.change(previous, current).still()`.
  PictureChange change(const ImageView& a, const ImageView& b) { return change(a, b, kChangeLevels); }
  virtual PictureChange change(const ImageView& a, const ImageView& b, int threshold_levels) = 0;

  /// It is independent of this object, and may outlive it.
  virtual std::unique_ptr<SequenceStatistics> make_statistics() = 0;

  /// Keeps a copy of the picture that sample() reads.
  virtual void set_texture(const ImageView& picture) = 0;
  /// The bilinear colour at each position, which is rounded to 1/256 pixel and clamped to the picture. The
  /// spans have the same length. Without a texture all is black.
  virtual void sample(std::span<const PixelPosition> positions, std::span<Rgb> colours) = 0;
};

std::shared_ptr<Vision> make_cpu_vision();

}  // namespace sheetlight
