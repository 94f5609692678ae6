#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "core/base/limits.hpp"
#include "core/base/setting.hpp"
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

/// Whether what stands still around a turntable is left out (core/scan/stages/walls.hpp).
enum class Walls { Auto, Keep, Remove };

/// Auto uses space-time analysis while the steps are fine enough. On tries it for every point of a part that
/// moves.
enum class SpaceTime { Auto, On, Off };

inline constexpr std::size_t kMostExposures = 4;

struct PoseTable;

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
  Walls walls = Walls::Auto;
  /// Nothing moves, whatever the frames say.
  bool still = false;
  /// When set, it places the frames in place of the rig's motion and `positioning`.
  std::shared_ptr<const PoseTable> poses;
  SpaceTime space_time = SpaceTime::Auto;
  /// Empty, or two to kMostExposures, of which frame i has number i modulo their count. Each cycle gives one
  /// profile.
  std::vector<double> exposures_us;
  /// The nearest and farthest depth from the camera at which a peak can be chosen; otherwise the rig decides.
  std::optional<std::array<double, 2>> depth_mm;
};

namespace setting {
inline constexpr Setting kLaser{.name = "laser",
                                .label = Words("Laser"),
                                .help = Words("Which of the rig's lasers is lit, counted from 0"),
                                .range = {0, 255}};
inline constexpr Setting kStep{
    .name = "step",
    .label = Words("Travel: Per frame"),
    .help = Words("The travel from one frame to the next. Negative runs against the rig's direction"),
    .unit = kTravelUnit,
    .shape = "S",
    .decimals = 6,
    .unset = Words("The rig's")};
inline constexpr Setting kSpeed{.name = "speed",
                                .label = Words("Travel: Per second"),
                                .help = Words("The travel in each second, by the camera's clock"),
                                .unit = kTravelUnit,
                                .shape = "S",
                                .decimals = 6};
inline constexpr Setting kPerCount{.name = "per-count",
                                   .label = Words("Travel: Per encoder count"),
                                   .help = Words("The travel for each count of the encoder"),
                                   .unit = kTravelUnit,
                                   .shape = "S",
                                   .decimals = 6};
inline constexpr Setting kStartAt{.name = "start-at",
                                  .label = Words("Start at"),
                                  .help = Words("The position of the first frame"),
                                  .unit = kTravelUnit,
                                  .shape = "S",
                                  .decimals = 3};
inline constexpr Setting kFrames{.name = "frames",
                                 .label = Words("Frames"),
                                 .help = Words("The scan ends after this many frames, lost ones included"),
                                 .range = {.lowest = 1},
                                 .unset = Words("No limit")};
inline constexpr Setting kMinZ{.name = "min-z",
                               .label = Words("Lowest"),
                               .help = Words("Keep points above this height"),
                               .unit = "mm",
                               .unset = Words("No limit"),
                               .stored_as = "min_z_mm"};
inline constexpr Setting kMaxZ{.name = "max-z",
                               .label = Words("Highest"),
                               .help = Words("Keep points below this height"),
                               .unit = "mm",
                               .unset = Words("No limit"),
                               .stored_as = "max_z_mm",
                               .alias = "height"};
inline constexpr Setting kRadius{.name = "radius",
                                 .label = Words("Radius"),
                                 .help = Words("Keep points this near the z axis"),
                                 .unit = "mm",
                                 .range = kAboveZero,
                                 .unset = Words("No limit"),
                                 .stored_as = "radius_mm"};
inline constexpr Setting kBox{.name = "box",
                              .label = Words("Box"),
                              .help = Words("Keep points in this box"),
                              .unit = "mm",
                              .shape = "X0,Y0,Z0,X1,Y1,Z1",
                              .stored_as = "box_mm"};
inline constexpr Setting kRoi{
    .name = "roi",
    .label = Words("Corner"),
    .help = Words("Where pictures from files lie on the sensor, in unbinned pixels"),
    .unit = "px",
    .shape = "X,Y",
    .range = {0, limits::kPictureSidePx}};
inline constexpr Setting kBinning{
    .name = "binning",
    .label = Words("Binning"),
    .help =
        Words("Sensor pixels along each side of one pixel of the picture; for files, how they were binned"),
    .range = {1, 64},
    .unset = Words("As it is")};
inline constexpr Setting kBackground{
    .name = "background",
    .label = Words("Background"),
    .help = Words("A picture with the laser off, which is subtracted from every frame"),
    .shape = "PICTURE"};
inline constexpr Setting kColour{.name = "colour",
                                 .label = Words("Colour from unlit frames"),
                                 .help = Words("Colour the points from the frames with the laser off"),
                                 .stored_as = "colour_from_laser_off"};
inline constexpr SettingChoice kWallsChoices[]{
    {"auto", Words("Automatic")}, {"keep", Words("Keep")}, {"remove", Words("Remove")}};
inline constexpr Setting kWalls{
    .name = "walls",
    .label = Words("Walls"),
    .help = Words(
        "Whether a turntable's faint surroundings are left out. Automatically they are, unless a threshold "
        "is set or every peak is kept"),
    .choices = kWallsChoices};
inline constexpr SettingChoice kSpaceTimeChoices[]{
    {"auto", Words("Automatic")}, {"on", Words("On")}, {"off", Words("Off")}};
inline constexpr Setting kSpaceTime{
    .name = "space-time",
    .label = Words("Space-time analysis"),
    .help = Words(
        "Follow each spot through the neighbouring frames, which keeps edges and print from bending the "
        "surface. Automatically it is used when the steps are fine enough"),
    .choices = kSpaceTimeChoices};
inline constexpr Setting kExposures{
    .name = "exposures",
    .label = Words("Exposures"),
    .help = Words(
        "Two to four exposures in turn, for parts that are both dark and bright. A camera is set to them; "
        "pictures from files must have been taken so"),
    .unit = "µs",
    .shape = "US,US[,...]",
    .unset = Words("One"),
    .stored_as = "exposures_us"};
inline constexpr Setting kDepth{.name = "depth",
                                .label = Words("Depths"),
                                .help = Words("Only peaks at these depths from the camera can be chosen"),
                                .unit = "mm",
                                .shape = "MIN:MAX",
                                .unset = Words("The rig's, widened"),
                                .stored_as = "depth_mm"};
}  // namespace setting

Bindings bind_settings(ScanCrop& crop);

}  // namespace sheetlight
