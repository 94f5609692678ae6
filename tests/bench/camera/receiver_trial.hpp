#pragma once

#include <cstdint>
#include <string>

#include "acquisition/camera/loopback/simulated_camera.hpp"
#include "core/scan/backend.hpp"
#include "core/scan/frames/frame.hpp"

namespace sheetlight::bench {

/// How a stream at one rate fared.
struct ReceiverOutcome {
  double asked_frames_per_s = 0;
  double frames_per_s = 0;  ///< That the camera sent.
  FrameLosses lost;
  /// The share of a core that each of these threads took.
  double camera_load = 0;
  double receiver_load = 0;
  double busiest_other_load = 0;
  double all_loads = 0;
  double recorded_mb_per_s = 0;
  bool recorder_fell_behind = false;

  /// Nothing was lost, at the rate that was asked for.
  [[nodiscard]] bool held() const;
  /// In words, why it did not hold.
  [[nodiscard]] std::string limit() const;
};

/// Streams 1280x200 Mono8 from the loopback camera through Aravis, in a user's default scan.
class ReceiverTrial {
 public:
  /// A recording goes to the temporary folder, and is removed after each run.
  explicit ReceiverTrial(bool recording);

  [[nodiscard]] std::string description() const;
  /// Throws when the scan fails, or the recording breaks off.
  ReceiverOutcome run(double frames_per_s, double seconds);

 private:
  bool recording_;
  sim::Simulation balls_;
  LoopbackOptions camera_;
  std::shared_ptr<Backend> backend_;
};

}  // namespace sheetlight::bench
