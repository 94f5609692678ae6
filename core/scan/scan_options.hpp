#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <optional>

#include "core/image/image.hpp"
#include "core/profile/profile_options.hpp"

namespace sheetlight {

/// How a frame's position, in mm or degrees, follows from what it carries.
struct Positioning {
  enum class By { Index, Clock, Encoder };

  By by = By::Index;
  double travel = 0;    ///< Per frame, per second or per count.
  double start_at = 0;  ///< The position of frame 0.
  /// Whether this holds even for frames that carry a position of their own.
  bool overrides_source = false;
};

/// The part of the cloud's frame in which points are kept. Limits that are set all apply.
struct ScanCrop {
  std::optional<double> min_z_mm;
  std::optional<double> max_z_mm;
  std::optional<double> radius_mm;              ///< From the z axis.
  std::optional<std::array<double, 6>> box_mm;  ///< Two opposite corners.

  [[nodiscard]] bool keeps_all() const { return !(min_z_mm || max_z_mm || radius_mm || box_mm); }
};

struct ScanOptions {
  ProfileOptions profile;
  Positioning positioning;
  ScanCrop crop;
  int laser = 0;  ///< For frames that do not name theirs.
  /// The scan ends once this many frames were offered.
  std::optional<std::int64_t> frame_limit;
  /// Where frames lie on the sensor, for a source that does not know.
  std::optional<SensorRegion> region;
  /// Subtracted from every frame until a laser-off frame replaces it. Of the frames' size and format.
  std::shared_ptr<const Image> background;
  /// Mono8 of the frames' size, non-zero at hot and noisy pixels, which profiling ignores.
  std::shared_ptr<const Image> ignored_pixels;
  /// Whether points take their colour from laser-off frames too, and not only from texture frames.
  bool colour_from_laser_off = false;
};

}  // namespace sheetlight
