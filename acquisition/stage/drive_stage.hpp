#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "acquisition/stage/stage.hpp"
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

}  // namespace sheetlight
