#pragma once

#include <cstdint>
#include <string>

#include "acquisition/camera/loopback/simulated_camera.hpp"
#include "core/scan/backend.hpp"
#include "core/scan/frames/frame.hpp"
#include "jobs/line/line.hpp"

namespace sheetlight::bench {

/// How a stream at one rate fared.
struct ReceiverOutcome {
  double asked_frames_per_s = 0;
  double frames_per_s = 0;  ///< That the camera sent.
  FrameLosses lost;
  PartCounts parts;
  /// The share of a core that each of these threads took.
  double camera_load = 0;
  double receiver_load = 0;
  double busiest_other_load = 0;
  double all_loads = 0;
  double recorded_mb_per_s = 0;
  bool recorder_fell_behind = false;

  /// No frame was lost and every part was judged, at the rate that was asked for.
  [[nodiscard]] bool held() const;
  /// In words, why it did not hold.
  [[nodiscard]] std::string limit() const;
};

/// Streams 1280x200 Mono8 from the loopback camera through Aravis to a line that judges passing blocks.
class ReceiverTrial {
 public:
  /// A recording goes to the temporary folder, and is removed after each run.
  explicit ReceiverTrial(bool recording);

  [[nodiscard]] std::string description() const;
  /// Throws when the line fails, or the recording breaks off.
  ReceiverOutcome run(double frames_per_s, double seconds);

 private:
  bool recording_;
  Rig rig_;
  LoopbackOptions camera_;
  std::shared_ptr<Backend> backend_;
};

}  // namespace sheetlight::bench
