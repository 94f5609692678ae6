#pragma once

#include <cstdint>
#include <exception>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/geometry/rig.hpp"
#include "core/image/image.hpp"
#include "core/profile/find_stripe.hpp"
#include "core/scan/backend.hpp"
#include "core/scan/frames/frame_source.hpp"
#include "core/scan/scan_cloud.hpp"
#include "core/scan/scan_options.hpp"

namespace sheetlight {

/// One source's turn in a scan.
struct ScanPass {
  std::shared_ptr<FrameSource> source;
  ScanOptions options;
};

struct ScanSetup {
  std::shared_ptr<Backend> backend;
  /// Scanned one after another into the same cloud.
  std::vector<ScanPass> passes;
  /// Without a rig that has a laser, the scanner only finds the stripe for previews.
  std::optional<Rig> rig;
  /// Receives the profiles and the scan's facts. Null keeps none, which is how a camera is watched.
  std::shared_ptr<ScanCloud> cloud;
  /// Also receives each profile, empty ones too, on the scanner's thread.
  ProfileSink on_profile;
  /// Known before the start; the status begins with them.
  std::vector<std::string> warnings;
};

struct ScanStatus {
  bool running = true;
  std::int64_t processed = 0;
  FrameLosses lost;
  std::optional<std::int64_t> expected_frames;
  std::int64_t frames_with_stripe = 0;
  std::int64_t points = 0;
  double seconds = 0;
  /// Over about the last half second.
  double frames_per_s = 0;
  double points_per_s = 0;
  double latency_ms = 0;  ///< From a frame's arrival to its points.
  std::vector<std::string> warnings;
  /// What ended the scan early, and its message. The cloud keeps all that came before.
  std::exception_ptr failure;
  std::string error;
  /// The points that the kernels found, before any stage, and those of them that space-time analysis placed.
  std::int64_t found_points = 0;
  std::int64_t followed_points = 0;
  /// The step that would allow space-time analysis, once the scan's have proved too coarse.
  std::optional<double> space_time_step;

  [[nodiscard]] bool space_time() const { return 2 * followed_points > found_points; }
  [[nodiscard]] std::int64_t offered() const { return processed + lost.total(); }
};

/// A line for the user, for ScanStatus::space_time_step.
std::string space_time_advice(double step);

/// A recent frame and what was found in it.
struct ScanPreview {
  Image image;
  FrameInfo info;
  Stripe stripe;
  std::vector<ScanPoint> points;  ///< In the cloud's frame, relative to `origin_mm`.
  /// The same points in the laser's sheet: along the stripe, and height toward the camera.
  std::vector<Eigen::Vector2f> profile_mm;
  double position = 0;
  Eigen::Vector3d origin_mm = Eigen::Vector3d::Zero();
};

/// The engine: takes frames from a source, through a back end, into a cloud, on a thread of its own that
/// starts at construction. Every method is thread safe, and only wait() and the destructor block.
class Scanner {
 public:
  explicit Scanner(ScanSetup setup);
  Scanner(const Scanner&) = delete;
  Scanner& operator=(const Scanner&) = delete;
  ~Scanner();

  /// Frames already taken are finished; then the source is stopped.
  void stop();
  /// A live source's frames still reach the preview, but add no points; any other source waits.
  void set_paused(bool paused);
  /// Takes effect from the next frame, or gives a warning when a level is beyond its depth. Throws
  /// UsageError.
  void set_profile_options(const ProfileOptions& options);

  [[nodiscard]] ScanStatus status() const;
  /// The newest preview, null at first. Each call asks for another, so they cost nothing unless polled.
  std::shared_ptr<const ScanPreview> preview();

  /// Whether the scan ended within `timeout`.
  bool wait_for(Clock::duration timeout) const;
  ScanStatus wait() const;

 private:
  class Engine;
  std::unique_ptr<Engine> engine_;
};

}  // namespace sheetlight
