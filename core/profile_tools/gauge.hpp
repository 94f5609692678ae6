#pragma once

#include <memory>
#include <span>

#include "core/profile_tools/reading.hpp"

namespace sheetlight {

/// Runs tools on one profile after another. It allocates only for a sketch, and for a profile that is longer
/// than `most_points` and any before. One thread uses it at a time.
class ProfileGauge {
 public:
  explicit ProfileGauge(std::size_t most_points = 0);
  ProfileGauge(const ProfileGauge&) = delete;
  ProfileGauge& operator=(const ProfileGauge&) = delete;
  ~ProfileGauge();

  /// The points may run either way, or be in no order; those that are not finite count as unseen. They must
  /// stay as they are while they are measured.
  /// `reaches_mm`, if given, has for each point how far beyond it its surface is known to end, or else NaN.
  void take(std::span<const ProfilePoint> points, std::span<const float> reaches_mm = {});
  /// Tools without a range share the work of tracing the profile.
  ProfileReading measure(const ProfileTool& tool, ProfileSketch* sketch = nullptr);

 private:
  struct Room;
  std::unique_ptr<Room> room_;
};

}  // namespace sheetlight
