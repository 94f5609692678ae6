#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "acquisition/stage/stage.hpp"
#include "core/base/setting.hpp"
#include "core/scan/frames/frame_source.hpp"

namespace sheetlight {

enum class StageMode {
  /// Moves, settles, and takes one frame for each laser.
  StepAndShoot,
  /// Runs at the stage's speed, once for each laser, while the camera runs freely.
  Continuous,
};

/// A scan that a stage drives, in mm or degrees.
struct StageOptions {
  StageSettings settings;  ///< For open_stage(). An empty port means that no stage was asked for.
  StageMode mode = StageMode::StepAndShoot;
  bool home_first = false;
  std::optional<double> from;  ///< Where frame 0 is taken; otherwise where the stage stands.
  /// How far to go. Step-and-shoot leaves out the end itself, so 360 is one whole turn.
  double travel = 0;
  /// Between stops: the scan's own step. The stage runs backward when this or `travel` is negative.
  double step = 0;
  std::vector<int> lasers{0};
  bool laser_off_frames = false;  ///< Step-and-shoot takes one at each stop, before the lit ones.
  double settle_ms = 100;         ///< After a move, before a frame.

  /// Throws UsageError.
  void validate() const;

  bool operator==(const StageOptions&) const = default;
};

/// Gives the frames of the live `source` their `position`, `laser` and `lighting`, and ends after the
/// travel. A camera is triggered by software where it can be; otherwise stale frames are discarded. The
/// stage halts and its lasers go off at the end, on stop(), on a pause and on any failure.
/// Throws UsageError.
std::shared_ptr<FrameSource> drive_stage(std::shared_ptr<FrameSource> source, std::shared_ptr<Stage> stage,
                                         StageOptions options);

namespace setting {
inline constexpr SettingChoice kStageModeChoices[]{{"step", Words("Step and shoot")},
                                                   {"continuous", Words("Continuous")}};
inline constexpr Setting kStageMode{
    .name = "stage-mode",
    .label = Words("Mode"),
    .help = Words("Stop for each picture, or run through at the stage's speed"),
    .choices = kStageModeChoices};
inline constexpr Setting kStageFrom{.name = "from",
                                    .label = Words("From"),
                                    .help = Words("Where the stage goes before the first frame"),
                                    .unit = kTravelUnit,
                                    .shape = "POSITION",
                                    .unset = Words("Where it stands"),
                                    .stored_as = "stage_from"};
inline constexpr Setting kStageTravel{.name = "travel",
                                      .label = Words("Distance"),
                                      .help = Words("How far the stage goes"),
                                      .unit = kTravelUnit,
                                      .shape = "DISTANCE",
                                      .stored_as = "stage_travel"};
inline constexpr Setting kSettle{.name = "settle",
                                 .label = Words("Settle"),
                                 .help = Words("The wait between a move and its picture"),
                                 .unit = "ms",
                                 .range = {0, 3.6e6},
                                 .decimals = 0,
                                 .stored_as = "settle_ms"};
inline constexpr Setting kHome{.name = "home",
                               .label = Words("Home first"),
                               .help = Words("Find the home position before each scan"),
                               .stored_as = "home_first"};
inline constexpr Setting kStageLasers{.name = "stage-lasers",
                                      .label = Words("Lasers"),
                                      .help = Words("The lasers to scan with, in turn"),
                                      .shape = "N,N"};
inline constexpr Setting kStageLaserOff{
    .name = "stage-laser-off",
    .label = Words("An unlit frame at each stop"),
    .help = Words("Subtract a laser-off frame taken at each stop, which removes the room's light"),
    .stored_as = "laser_off_frames"};
}  // namespace setting

/// All but its controller's settings and the step.
Bindings bind_settings(StageOptions& options);

/// From "0,1". Throws UsageError("must be ...").
std::vector<int> parse_laser_list(const std::string& text);

}  // namespace sheetlight
