#pragma once

#include <mutex>

#include "core/vision/vision.hpp"

namespace sheetlight {

/// Lets the measurements that run side by side take turns at one back end's kernels.
class SharedVision final : public Vision {
 public:
  explicit SharedVision(Vision& vision) : vision_(vision) {}

  FoundCircles find_circles(const ImageView& picture, const CircleOptions& options) override {
    const std::scoped_lock lock(mutex_);
    return vision_.find_circles(picture, options);
  }
  Features find_features(const ImageView& picture, const FeatureOptions& options) override {
    const std::scoped_lock lock(mutex_);
    return vision_.find_features(picture, options);
  }
  std::vector<Match> match(std::span<const Descriptor> first, std::span<const Descriptor> second) override {
    const std::scoped_lock lock(mutex_);
    return vision_.match(first, second);
  }
  void subtract(const ImageView& a, const ImageView& b, Difference kind, std::uint8_t* result) override {
    const std::scoped_lock lock(mutex_);
    vision_.subtract(a, b, kind, result);
  }
  using Vision::change;
  PictureChange change(const ImageView& a, const ImageView& b, int threshold_levels) override {
    const std::scoped_lock lock(mutex_);
    return vision_.change(a, b, threshold_levels);
  }
  std::unique_ptr<SequenceStatistics> make_statistics() override {
    const std::scoped_lock lock(mutex_);
    return vision_.make_statistics();
  }
  /// There is one texture for all threads.
  void set_texture(const ImageView& picture) override {
    const std::scoped_lock lock(mutex_);
    vision_.set_texture(picture);
  }
  void sample(std::span<const PixelPosition> positions, std::span<Rgb> colours) override {
    const std::scoped_lock lock(mutex_);
    vision_.sample(positions, colours);
  }

 private:
  Vision& vision_;
  std::mutex mutex_;
};

}  // namespace sheetlight
