#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "core/geometry/rig.hpp"
#include "core/scan/profile.hpp"

namespace sheetlight {

/// What one line of the picture showed in one profile.
struct SketchPoint {
  Eigen::Vector3f seen_mm = Eigen::Vector3f::Zero();  ///< In the camera's frame; zero when there was none.
  float intensity = 0;
  bool moves = false;  ///< Few other profiles have a point there, so it is not the table or the room.

  [[nodiscard]] bool present() const { return seen_mm.z() > 0; }
};

struct SketchProfile {
  double position = 0;
  std::vector<SketchPoint> points;  ///< For evenly spaced lines of the picture.
};

/// Evenly spaced profiles of one laser.
struct SketchGrid {
  int laser = 0;
  std::vector<SketchProfile> profiles;
  std::int64_t stride = 1;  ///< From one to the next, in profiles of the scan.
  double distance_mm = 0;   ///< The median depth of the points.
  std::size_t points = 0;
  std::size_t moving_points = 0;

  /// From the first profile to the last, with its sign.
  [[nodiscard]] double travel() const { return profiles.back().position - profiles.front().position; }
};

/// Keeps a few hundred lines of a few hundred profiles, however many come.
class ScanSketch {
 public:
  ScanSketch(const Rig& rig, int laser);

  [[nodiscard]] int laser() const { return laser_; }
  void add(const Profile& profile);
  /// Nothing when there is too little to judge by.
  [[nodiscard]] std::optional<SketchGrid> grid() const;

 private:
  int laser_;
  std::size_t lines_per_point_;
  std::int64_t offered_ = 0;
  std::int64_t stride_ = 1;
  std::vector<SketchProfile> profiles_;
};

}  // namespace sheetlight
