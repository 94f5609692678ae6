#pragma once

#include <memory>
#include <optional>

#include "calibration/wizard/capture.hpp"
#include "calibration/wizard/verify.hpp"
#include "core/scan/backend.hpp"
#include "core/scan/placing/camera_match.hpp"

namespace sheetlight::ui {

/// What the wizard is waiting for.
struct Cue {
  calibration::CaptureGoal goal;
  int next_index = 0;  ///< Of the view that would be captured next.
  bool capturing = false;
  bool solved = false;
  calibration::Reference reference;
  std::optional<double> exposure_us;
};

/// Where the wizard's live pictures come from. One thread calls all but the const methods. Failures are
/// Errors.
class Bench {
 public:
  virtual ~Bench() = default;

  [[nodiscard]] virtual CameraTag camera() const = 0;
  /// How long a board must rest before it is captured.
  [[nodiscard]] virtual Clock::duration hold() const = 0;

  virtual void open() {}
  virtual void close() {}
  /// The whole sensor's newest picture, or null when none came within some 30 ms.
  virtual std::shared_ptr<const Image> picture(const Cue& cue) = 0;
  /// The board rests, but in a pose that is of no use.
  virtual void pose_refused() {}
  /// Nothing when it cannot be set.
  [[nodiscard]] virtual std::optional<double> exposure_us() const { return std::nullopt; }
};

/// While open, the camera runs freely with its whole sensor; its settings are put back afterwards.
std::unique_ptr<Bench> make_live_bench(std::shared_ptr<FrameSource> source, std::shared_ptr<Backend> backend);

/// The simulator holds the board in front of the demo rig, and moves it on after each capture.
std::unique_ptr<Bench> make_demo_bench();

/// A board of this kind that suits the demo rig.
calibration::Board demo_board(calibration::BoardKind kind);
inline constexpr double kLargestDemoArtefactMm = 30;
/// The demo rig's travel for each frame of a scan.
double demo_step_mm();
/// A scan of `reference` on the demo rig.
std::shared_ptr<FrameSource> demo_artefact_source(const calibration::Reference& reference);

}  // namespace sheetlight::ui
