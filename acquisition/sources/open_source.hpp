#pragma once

#include <memory>
#include <string>

#include "acquisition/camera/camera_control.hpp"
#include "core/base/limits.hpp"
#include "core/base/setting.hpp"
#include "core/scan/frames/frame_source.hpp"

namespace sheetlight {

struct SourceOptions {
  /// Applied to a camera when it is opened; what it rounded comes from take_warnings(). Other sources warn
  /// that they ignore them, except for `binning`, which then says how their pictures were taken.
  CameraSettings camera;
  /// The chunk that carries the encoder's count, such as "CounterValue"; empty for none.
  std::string encoder_chunk;
  int encoder_bits = 32;  ///< The width at which that count wraps around.
  bool auto_exposure = false;
  bool fit_region = false;
  int fit_margin_px = kUsualFitMarginPx;
  /// The demo delivers at its camera's rate, for watching, and not as fast as it can.
  bool paced = false;
  /// How long `auto_exposure` and `fit_region` each watch the part pass; otherwise they judge one moment.
  std::optional<double> watch_pass_s;
  /// The camera is opened to be set up: it keeps what it is given, and its automatic modes stay on. Otherwise
  /// it is left as it was found.
  bool sets_up_camera = false;
};

/// Opens "demo", a folder of pictures, one picture, a video, a recording, "gige:ADDRESS", "genicam:ID" or
/// "v4l2:DEVICE". Only "genicam:" looks for cameras on the network. Throws Error.
std::shared_ptr<FrameSource> open_source(const std::string& name, const SourceOptions& options = {});

/// The same for a caller that fires no software trigger. Throws UsageError for a camera that would wait for
/// one.
std::shared_ptr<FrameSource> open_unattended_source(const std::string& name,
                                                    const SourceOptions& options = {});

/// Whether `name` is "demo", "demo:bad" or "demo:belt".
bool names_demo(const std::string& name);

/// Whether `name` means a camera, and not the demo or a path.
bool names_camera(const std::string& name);

namespace setting {
inline constexpr Setting kAutoExposure{.name = "auto-exposure",
                                       .label = Words("Auto"),
                                       .help = Words("First set the exposure and gain for the stripe")};
inline constexpr Setting kFitRegion{
    .name = "fit-region", .label = Words("Fit stripe"), .help = Words("First fit the region to the stripe")};
inline constexpr Setting kFitMargin{.name = "fit-margin",
                                    .label = Words("Margin"),
                                    .help = Words("What the fitted region keeps on each side"),
                                    .unit = "px",
                                    .range = {0, limits::kPictureSidePx},
                                    .stored_as = "fit_margin_px"};
inline constexpr Setting kWatchPass{
    .name = "watch-pass",
    .label = Words("Watch for"),
    .help =
        Words("Tune the exposure and the region to a part that passes within this time, starting from the "
              "empty belt"),
    .unit = "s",
    .shape = "S",
    .range = {.lowest = 0, .highest = 600, .zero_allowed = false},
    .decimals = 1,
    .unset = Words("Snapshot"),
    .stored_as = "watch_pass_s"};
}  // namespace setting

Bindings bind_settings(SourceOptions& options);

}  // namespace sheetlight
