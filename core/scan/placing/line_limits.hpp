#pragma once

#include <optional>
#include <span>
#include <vector>

#include "core/geometry/evidence.hpp"
#include "core/geometry/rig.hpp"
#include "core/image/image_view.hpp"
#include "core/profile/line/tile_counts.hpp"

namespace sheetlight {

/// Where on each line a laser's stripe can lie: in front of the camera, and within the depths that the user
/// gave or else within the calibrated ones, generously widened. So a reflection elsewhere neither gives a
/// point nor hides one. It keeps its tables from frame to frame.
class DepthLimits {
 public:
  /// Works the tables out, unless they are for such frames already.
  void prepare(const Rig& rig, const std::optional<calibration::DepthRange>& depth_mm,
               const ImageLayout& layout, const SensorRegion& region);

  [[nodiscard]] std::span<const LineLimits> all() const { return limits_; }
  /// Where a laser's lines begin in all(); -1 when nothing limits them.
  [[nodiscard]] int first_of(int laser) const { return firsts_[static_cast<std::size_t>(laser)]; }
  [[nodiscard]] const LineLimits* of(int laser) const {
    return first_of(laser) < 0 ? nullptr : limits_.data() + first_of(laser);
  }

 private:
  ImageLayout layout_;
  SensorRegion region_;
  std::vector<LineLimits> limits_;
  std::vector<int> firsts_;
};

/// The depths at which a laser was calibrated, when the rig says.
std::optional<calibration::DepthRange> calibrated_depths(const Laser& laser);

/// How its stripe looked then, in the pixels of frames of `region`.
StripeLook calibrated_look(const Laser& laser, const SensorRegion& region);

}  // namespace sheetlight
