#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "acquisition/stage/drive_stage.hpp"
#include "core/scan/scanner.hpp"

namespace sheetlight {

struct ScanInput {
  /// From open_source(), and already wrapped by drive_stage() when a stage moves the part.
  std::shared_ptr<FrameSource> source;
  std::optional<int> laser;
  std::optional<double> start_at;  ///< The position of frame 0.
};

/// A scan as the user asks for it. What is left empty comes from a recording, from the source's own rig,
/// or from the defaults.
struct ScanRequest {
  std::vector<ScanInput> inputs;
  std::optional<Rig> rig;
  std::string rig_name = "the rig";  ///< For messages.

  /// At most one of these four says how the part moves, in mm or degrees.
  std::optional<double> step;
  std::optional<double> speed_per_s;
  std::optional<double> per_count;
  bool visual_motion = false;
  /// Where visual motion looks for texture: x, y, width and height in the frame.
  std::optional<std::array<double, 4>> track_window_px;

  std::optional<ProfileOptions> profile;
  std::optional<ScanCrop> crop;
  std::optional<std::int64_t> frame_limit;
  std::optional<SensorRegion> region;  ///< For a source that does not know its own.

  std::optional<Path> background;        ///< A picture with the lasers off, subtracted from each frame.
  std::optional<Path> ignored_pixels;    ///< A picture that is not black at hot and noisy pixels.
  bool alternate = false;                ///< Every other frame has the lasers off.
  bool colour = false;                   ///< Points take their colour from the laser-off frames.
  std::shared_ptr<FrameSource> texture;  ///< Laser-off frames at the same positions, for colour.

  std::optional<Path> record;
};

/// Checks a request and assembles what a Scanner needs, with a fresh cloud. The command and the window
/// both start here. Throws UsageError for what is missing or contradictory, and InputError or FileError
/// for what cannot be used.
ScanSetup prepare_scan(const ScanRequest& request, std::shared_ptr<Backend> backend);

/// Whether the request, its rig or the source says how far the part moves between frames.
bool knows_travel(const ScanRequest& request, const SourceInfo& source);

/// The options that prepare_scan() would give `input`, for looking at frames before a scan. It needs no rig,
/// and a part whose travel is not known stands still. Throws Error.
ScanOptions options_for(const ScanRequest& request, const ScanInput& input);

/// `options` with the scan's step, for drive_stage(). Throws UsageError for what a stage cannot do.
StageOptions stage_options_for(const ScanRequest& request, const SourceInfo& source, StageOptions options);

/// The options with which a recording was made; the defaults for any other source.
ScanOptions recorded_options(const SourceInfo& info);

/// Throws the scan's failure, or an InputError that says why a finished scan has no points.
void require_points(const ScanStatus& status, const std::string& source_name);

/// The frames that were offered, processed, damaged, dropped and missing, under those keys.
Json frame_counts(const ScanStatus& status);

}  // namespace sheetlight
