#pragma once

#include <array>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "calibration/solve/report.hpp"
#include "calibration/solve/solve.hpp"
#include "core/image/image_view.hpp"

/// A turntable with ArUco markers lying anywhere on it.
namespace sheetlight::calibration {

/// Each marker's corners by its number, clockwise in the picture from its own top left.
using SeenMarkers = std::map<int, std::array<Eigen::Vector2d, 4>>;

/// Finds markers of any usual dictionary, and keeps to the first in which it sees some. For one thread at a
/// time.
class MarkerFinder {
 public:
  /// A number that appears twice in the picture is left out.
  SeenMarkers find(const ImageView& picture);

 private:
  std::optional<int> dictionary_;
};

/// Follows a table's angle from the markers on it. Each marker's place is learnt when it is first seen beside
/// a known one, so errors do not add up over a turn.
class TableAngle {
 public:
  /// `directions_deg` is, for each marker in view, any direction that turns with the table. Gives degrees
  /// from the first call that saw a marker, taking the shorter way from the last answer; nothing when no
  /// known marker is in view.
  std::optional<double> follow(const std::map<int, double>& directions_deg);

 private:
  std::map<int, double> at_zero_deg_;
  double angle_deg_ = 0;
};

struct MarkerView {
  std::string name;
  int width = 0;  ///< Of the picture.
  int height = 0;
  SeenMarkers markers;
};

/// The axis, with its origin on the markers' plane, and the step. The views are in order, and less than half
/// a turn apart. Of the options it takes the expected step, and the markers' height above the table. It
/// minimises the corners' distances in the picture under a Cauchy loss, over the axis, each marker's place on
/// the table and each view's angle.
Result solve_markers(const std::vector<MarkerView>& views, double side_mm, const Rig& rig,
                     const MotionOptions& options = {});

}  // namespace sheetlight::calibration

namespace sheetlight::setting {
inline constexpr Setting kMarkerSide{
    .name = "markers",
    .label = Words("Marker side"),
    .help = Words("In place of a board: ArUco markers with black squares of this side lie on the table"),
    .unit = "mm",
    .range = kAboveZero};
}  // namespace sheetlight::setting
