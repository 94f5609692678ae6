#pragma once

#include <cstdint>

#include "core/base/host_device.hpp"

namespace sheetlight {

/// The most frames that space-time analysis looks at on each side of a point's own.
inline constexpr int kMostNeighbours = 16;

/// How the part passes through the sheet around one frame. Travel is in the scan's own unit, from that frame,
/// and rises with time.
struct Passage {
  struct Neighbour {
    float travel = 0;
    std::int16_t picture = 0;
    std::int16_t laser_off = -1;
  };

  /// Times a point of the part in the camera's frame, with a fourth coordinate of 1: its velocity there.
  float velocity[3][4] = {};
  /// At a travel s, `cloud_from_camera` is the frame's own + s `pose_rate` + s^2 `pose_bend`.
  float pose_rate[3][4] = {};
  float pose_bend[3][4] = {};
  /// A travel of some pixels, over which the lens bends no track and rounding does not matter.
  float chord = 1;
  /// The sheet's thickness as a track shows it, when the neighbours end before it has passed; otherwise 0.
  float cut_sigma_mm = 0;
  /// How far such an end, or uneven neighbours, may misplace a crossing.
  float doubt_travel = 0;
  /// The frame itself is entry kMostNeighbours, with this many before and after it.
  int before = 0;
  int after = 0;
  Neighbour neighbours[2 * kMostNeighbours + 1];

  [[nodiscard]] SHEETLIGHT_HOST_DEVICE bool usable() const { return before + after >= 2; }
};

}  // namespace sheetlight
