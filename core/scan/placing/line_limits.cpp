#include "core/scan/placing/line_limits.hpp"

#include <algorithm>
#include <cmath>

#include "core/scan/placing/scan_geometry.hpp"

namespace sheetlight {
namespace {

/// Parts are often much taller than the boards were moved, so only what lies this many times nearer or
/// farther than any board is taken for a reflection.
constexpr double kWidening = 2;
/// A sheet that is known up to some depth is still known this share beyond it.
constexpr double kCalibratedMargin = 0.1;
constexpr calibration::DepthRange kAnyDepthMm{1e-3, 1e7};
/// So many times the sheet's distance from the camera, a ray meets it at half a degree, and a pixel is worth
/// several percent of the depth. It is the limit of a rig that knows no depths.
constexpr double kFarthestInBaselines = 100;
/// The limits bend so little that those of the lines in between are interpolated.
constexpr int kLinesApart = 16;
constexpr int kHalvings = 20;

/// One line of a frame, along which one over the depth only rises or only falls.
class DepthLine {
 public:
  DepthLine(const Rig& rig, const Laser& laser, const SensorRegion& region, int line, int length)
      : rig_(rig), laser_(laser), region_(region), line_(line), length_(length), last_(length - 1) {
    while (first_ < last_ && !nearness(first_)) ++first_;
    while (first_ < last_ && !nearness(last_)) --last_;
  }

  /// What lies beyond the lens model has no depth. It stays within the range that it borders, to be counted.
  [[nodiscard]] std::pair<float, float> range_of(const calibration::DepthRange& depth_mm) const {
    if (first_ >= last_) return {0.0F, static_cast<float>(length_)};
    const float near = position_at(depth_mm[0]);
    const float far = position_at(depth_mm[1]);
    return {std::min(near, far), std::max(near, far)};
  }

 private:
  /// One over the depth, and 0 behind the camera.
  [[nodiscard]] std::optional<double> nearness(double position) const {
    const auto ray = ray_through(rig_.camera, region_, laser_.stripe_direction(), line_, position);
    if (!ray) return std::nullopt;
    const auto point_mm = laser_.intersect(*ray);
    return point_mm ? 1 / point_mm->z() : 0;
  }

  [[nodiscard]] float position_at(double depth_mm) const {
    const bool rising = nearness(first_) <= nearness(last_);
    const auto passed = [&](double position) { return (nearness(position) > 1 / depth_mm) == rising; };
    if (passed(first_)) return 0;
    if (!passed(last_)) return static_cast<float>(length_);
    double low = first_;
    double high = last_;
    for (int i = 0; i < kHalvings; ++i) {
      const double middle = (low + high) / 2;
      (passed(middle) ? high : low) = middle;
    }
    return static_cast<float>(low);
  }

  const Rig& rig_;
  const Laser& laser_;
  const SensorRegion& region_;
  int line_;
  int length_;
  int first_ = 0;
  int last_;
};

LineLimits between(const LineLimits& a, const LineLimits& b, float share) {
  return {std::lerp(a.first_px, b.first_px, share), std::lerp(a.last_px, b.last_px, share),
          std::lerp(a.calibrated_first_px, b.calibrated_first_px, share),
          std::lerp(a.calibrated_last_px, b.calibrated_last_px, share)};
}

}  // namespace

std::optional<calibration::DepthRange> calibrated_depths(const Laser& laser) {
  return laser.evidence ? laser.evidence->depth_mm : std::nullopt;
}

StripeLook calibrated_look(const Laser& laser, const SensorRegion& region) {
  if (!laser.evidence || !laser.evidence->stripe) return {};
  StripeLook look = *laser.evidence->stripe;
  look.width_px /= laser.stripe_direction() == StripeDirection::Across ? region.binning_y : region.binning_x;
  return look;
}

void DepthLimits::prepare(const Rig& rig, const std::optional<calibration::DepthRange>& depth_mm,
                          const ImageLayout& layout, const SensorRegion& region) {
  if (!firsts_.empty() && layout == layout_ && region == region_) return;
  layout_ = layout;
  region_ = region;
  limits_.clear();
  firsts_.clear();
  for (const Laser& laser : rig.lasers) {
    const auto [near_mm, far_mm] = calibrated_depths(laser).value_or(kAnyDepthMm);
    const calibration::DepthRange allowed_mm = depth_mm.value_or(calibration::DepthRange{
        near_mm / kWidening,
        calibrated_depths(laser) ? far_mm * kWidening : kFarthestInBaselines * laser.distance_mm});
    const calibration::DepthRange known_mm{near_mm * (1 - kCalibratedMargin),
                                           far_mm * (1 + kCalibratedMargin)};
    const bool across = laser.stripe_direction() == StripeDirection::Across;
    const int count = across ? layout.width : layout.height;
    const int length = across ? layout.height : layout.width;
    bool limited = false;
    const auto limits_at = [&](int line) {
      const DepthLine depths(rig, laser, region, line, length);
      const auto [first, last] = depths.range_of(allowed_mm);
      const auto [known_first, known_last] = depths.range_of(known_mm);
      limited = limited || std::max(first, known_first) > 0 ||
                std::min(last, known_last) < static_cast<float>(length);
      return LineLimits{first, last, known_first, known_last};
    };

    const std::size_t first = limits_.size();
    limits_.push_back(limits_at(0));
    for (int from = 0; from < count - 1; from += kLinesApart) {
      const int steps = std::min(kLinesApart, count - 1 - from);
      const LineLimits start = limits_.back();
      const LineLimits end = limits_at(from + steps);
      for (int i = 1; i <= steps; ++i)
        limits_.push_back(between(start, end, static_cast<float>(i) / static_cast<float>(steps)));
    }
    firsts_.push_back(limited ? static_cast<int>(first) : -1);
    if (!limited) limits_.resize(first);
  }
}

}  // namespace sheetlight
