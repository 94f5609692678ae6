#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "acquisition/simulator/renderer.hpp"
#include "core/scan/frames/frame_source.hpp"

namespace sheetlight::sim {

struct SourceOptions {
  std::string name = "simulator";
  RenderOptions render;
  std::int64_t frame_count = 320;
  std::optional<double> step;  ///< In place of the rig's.
  int laser = 0;               ///< The one that is lit.
  /// Changes the shot of frame `shot.frame`, for uneven travel or laser-off frames. It is called from
  /// several threads. Encoder counts follow the position that it leaves.
  std::function<void(Shot& shot)> adjust;

  double frames_per_s = 100;      ///< By the camera's clock.
  double counts_per_unit = 1000;  ///< Of the encoder, for each mm or degree.
  /// Frames come no faster than `frames_per_s`. None is ever lost: a slow consumer slows the source.
  bool paced = false;
  /// The scene comes by again every `frame_count` frames, while indices, times and counts run on.
  bool endless = false;
  /// In place of the scene. Passes are counted from 0, and one that was stopped early comes again at the next
  /// start. It is called from several threads.
  std::function<Scene(std::int64_t pass)> scene_of_pass;
};

/// In mm or degrees from one frame to the next; 0 when neither says.
double step_of(const Rig& rig, const SourceOptions& options);

/// The shot that a source takes for frame `index`.
Shot shot_of(const Rig& rig, const SourceOptions& options, std::int64_t index);

/// Renders ahead on all cores. Its frames carry a time, an encoder count and their region, and its info
/// carries the rig.
std::shared_ptr<FrameSource> make_simulated_source(Scene scene, const Rig& rig, SourceOptions options = {});

}  // namespace sheetlight::sim
