#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "acquisition/sources/open_source.hpp"
#include "acquisition/stage/drive_stage.hpp"
#include "core/base/binding.hpp"
#include "core/geometry/pose_file.hpp"
#include "core/geometry/rig.hpp"
#include "core/scan/scan_options.hpp"

namespace sheetlight {

/// What says how far the part has moved. Automatic asks the recording, the stage or the rig.
enum class TravelBy { Automatic, Frame, Second, Count, Sight };

/// Another pass of the same part, usually with another laser lit, which is scanned into the same cloud.
struct FurtherSource {
  std::string name;  ///< As open_source() takes it.
  int laser = 0;
  std::optional<double> start_at;  ///< Otherwise a recording's own, or 0.
};

/// All that the user can say about a scan, apart from its source and its rig. The window, the commands and
/// the files that they save hold this one shape (docs/formats/scan-settings.md).
struct ScanSettings {
  /// What goes to the engine as it is. prepare_scan() fills in the region and the pictures from the members
  /// below, and of the positioning it takes `start_at`, and `travel` as the amount for `travel_by`.
  ScanOptions options;
  TravelBy travel_by = TravelBy::Automatic;
  /// Where visual motion looks for texture: x, y, width and height in the frame.
  std::optional<std::array<double, 4>> track_window_px;
  /// A robot's poses, which then place the frames; empty when there are none, or a recording's own are used.
  Path poses;
  std::optional<PoseFormat> pose_format;
  std::vector<FurtherSource> further_sources;

  SourceOptions source;
  /// Where pictures from files lie on the sensor. Their binning is the camera's, in `source`.
  std::optional<std::array<int, 2>> roi_px;
  bool alternate = false;  ///< Every other frame has the lasers off.
  /// Each path is empty when it is not used.
  Path background;
  Path ignored_pixels;
  Path texture;
  Path recordings_folder;  ///< Each scan is recorded into it, under a new name.
  Path record;             ///< The next scan is recorded here. It is not saved.

  bool drive_stage = false;
  /// With no lasers of its own, it lights the one in `options`.
  StageOptions stage{.lasers = {}};
  bool all_lasers = false;

  /// Only so many of the latest scans stay in the window's list, for a line that runs all day.
  std::optional<int> scans_kept;

  /// The defaults for a source: a recording's are those with which it was made.
  static ScanSettings for_source(const SourceInfo& info);

  /// Reads what json() or any earlier release wrote. Throws InputError.
  static ScanSettings from_json(const Json& json);
  [[nodiscard]] Json json() const;
  /// Changes the settings whose keys `changes` has. Throws InputError, and UsageError when they contradict
  /// each other.
  void apply(const Json& changes);
  /// Those that apply() heeds.
  static std::vector<std::string> keys();

  void set_travel(TravelBy by, double amount);
  /// Those that the scan lights when it drives the stage.
  [[nodiscard]] std::vector<int> stage_lasers(const std::optional<Rig>& rig) const;

  /// Throws UsageError.
  void validate() const;
};

namespace setting {
inline constexpr Setting kRig{.name = "rig",
                              .label = Words("Rig"),
                              .help = Words("The calibration; the demo and a recording carry their own"),
                              .shape = "RIG"};
inline constexpr Setting kStill{
    .name = "still",
    .label = Words("Nothing moves"),
    .help = Words("Every frame is of the same place, and the rig needs no motion")};
inline constexpr SettingChoice kMotionChoices[]{{"visual", Words("Visual tracking")}};
inline constexpr Setting kMotion{
    .name = "motion",
    .label = Words("Travel"),
    .help = Words("Follow the texture of the table or belt, or ArUco markers on a turntable"),
    .choices = kMotionChoices};
inline constexpr Setting kTrackWindow{
    .name = "track-window",
    .label = Words("Follow"),
    .help = Words("The part of the picture that shows that texture; otherwise all of it is used"),
    .unit = "px",
    .shape = "X,Y,W,H",
    .stored_as = "track_window_px"};
inline constexpr Setting kRecordInto{
    .name = "record-into",
    .label = Words("Record into"),
    .help = Words("Keep each scan's raw frames in this folder, to scan them again later"),
    .shape = "FOLDER",
    .stored_as = "recordings_folder"};
inline constexpr Setting kIgnorePixels{.name = "ignore-pixels",
                                       .label = Words("Bad pixels"),
                                       .help = Words("Ignore the pixels that are not black in this picture"),
                                       .shape = "PICTURE",
                                       .stored_as = "ignored_pixels"};
inline constexpr Setting kTexture{
    .name = "texture",
    .label = Words("Texture"),
    .help = Words("Colour the points from these pictures, taken at the same positions"),
    .shape = "SOURCE"};
inline constexpr Setting kAlternate{
    .name = "alternate",
    .label = Words("Every other frame is unlit"),
    .help = Words("The laser blinks, and the frames without it are subtracted")};
inline constexpr Setting kDriveStage{.name = "drive-stage",
                                     .label = Words("The scan drives the stage"),
                                     .help = Words("Connect the stage on the Connect page")};
inline constexpr Setting kAllLasers{.name = "all-lasers",
                                    .label = Words("Use every laser"),
                                    .help = Words("Light each of the rig's lasers in turn")};
inline constexpr Setting kScansKept{
    .name = "scans-kept",
    .label = Words("Keep scans"),
    .help = Words("Only so many of the latest scans stay in the list, which bounds the memory of a long day"),
    .range = {.lowest = 1},
    .unset = Words("All")};
}  // namespace setting

/// The groups in which the fronts show the settings. The stripe's, the camera's and the controller's are
/// those of `options.profile`, `source` and `stage.settings`.
Bindings bind_travel(ScanSettings& settings);
Bindings bind_limits(ScanSettings& settings);
Bindings bind_pictures(ScanSettings& settings);
Bindings bind_stage(ScanSettings& settings);

}  // namespace sheetlight
