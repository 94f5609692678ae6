#pragma once

#include <array>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "jobs/scan/scan_request.hpp"

namespace sheetlight::ui {

/// What says how far the part has moved. Automatic asks the recording, the stage or the rig.
enum class TravelBy { Automatic, Frame, Second, Count, Sight };

/// Pictures of the same pass of the part with another laser lit, which are scanned into the same cloud.
struct FurtherSource {
  std::string name;  ///< As open_source() takes it, or empty.
  std::optional<double> start_at;
};

/// All that the Scan page sets.
struct ScanChoices {
  /// Its positioning gives only `travel` and `start_at`.
  ScanOptions options;
  TravelBy travel_by = TravelBy::Automatic;
  std::optional<std::array<double, 4>> track_window_px;  ///< As in a ScanRequest.
  /// By laser. The entry of the laser that the connected source shows is passed over.
  std::array<FurtherSource, 8> further_sources;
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
  std::optional<double> stage_from;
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

  /// For looking at `source`'s frames: request() without its other sources, its stage and its recording.
  [[nodiscard]] ScanRequest plain_request(std::shared_ptr<FrameSource> source, std::optional<Rig> rig) const;
  /// Those that a scan lights when it drives the stage.
  [[nodiscard]] std::vector<int> stage_lasers(const std::optional<Rig>& rig) const;
  /// Whether the scan takes the further source of `laser`, if one is named.
  [[nodiscard]] bool may_add_source(int laser, const Rig& rig) const;
  /// `stage` may be null. It opens files, so call it off the GUI thread. Throws Error.
  [[nodiscard]] ScanRequest request(std::shared_ptr<FrameSource> source, const Rig& rig,
                                    const std::shared_ptr<Stage>& stage) const;
};

}  // namespace sheetlight::ui
