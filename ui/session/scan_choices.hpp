#pragma once

#include <memory>
#include <optional>
#include <string>

#include "acquisition/setup/scan_request.hpp"
#include "acquisition/stage/drive_stage.hpp"

namespace sheetlight::ui {

/// What says how far the part has moved. Automatic asks the recording, the stage or the rig.
enum class TravelBy { Automatic, Frame, Second, Count, Sight };

/// All that the Scan page sets.
struct ScanChoices {
  /// Its positioning gives only `travel` and `start_at`.
  ScanOptions options;
  TravelBy travel_by = TravelBy::Automatic;
  bool alternate = false;
  /// Paths, or empty.
  std::string background;
  std::string ignored_pixels;
  std::string texture;
  std::string recordings_folder;  ///< Each scan is recorded into it.

  /// Only so many of the latest scans stay in the list, for a line that runs all day.
  std::optional<int> scans_kept;

  bool drive_stage = false;
  StageMode stage_mode = StageMode::StepAndShoot;
  double stage_travel = 100;
  double settle_ms = 100;
  bool home_first = false;
  bool all_lasers = false;
  bool laser_off_frames = false;

  /// The defaults for a source: a recording's are those with which it was made.
  static ScanChoices for_source(const SourceInfo& info);
  /// Throws InputError.
  static ScanChoices from_json(const Json& json);
  [[nodiscard]] Json json() const;

  /// `stage` may be null. It opens files, so call it off the GUI thread. Throws Error.
  [[nodiscard]] ScanRequest request(std::shared_ptr<FrameSource> source, const Rig& rig,
                                    const std::shared_ptr<Stage>& stage) const;
};

}  // namespace sheetlight::ui
