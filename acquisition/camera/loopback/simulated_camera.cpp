#include "acquisition/camera/loopback/simulated_camera.hpp"

#include <algorithm>
#include <atomic>
#include <cmath>

#include "core/base/parallel.hpp"

namespace sheetlight {

LoopbackOptions loopback_options_for(const sim::Simulation& simulation, const Progress& progress) {
  const sim::SourceOptions& source = simulation.options;
  const double counts_per_frame = sim::step_of(simulation.rig, source) * source.counts_per_unit;
  LoopbackOptions options{
      .pictures = std::vector<Image>(static_cast<std::size_t>(source.frame_count)),
      .x_px = source.render.region.x_px,
      .y_px = source.render.region.y_px,
      .sensor_width = simulation.rig.camera.width,
      .sensor_height = simulation.rig.camera.height,
      .surround_level = static_cast<int>(source.render.black_level),
      .frames_per_s = source.frames_per_s,
      // Short enough for the rate, and one of the camera's steps of 10 us.
      .exposure_us = std::min(500.0, 10 * std::floor(5e4 / source.frames_per_s)),
      .encoder = [=](std::int64_t frame) {
        return static_cast<std::uint32_t>(std::llround(static_cast<double>(frame) * counts_per_frame));
      }};
  options.fastest_frames_per_s = std::max(options.fastest_frames_per_s, source.frames_per_s);

  const sim::Renderer renderer(simulation.rig, source.render);
  std::atomic<int> done = 0;
  parallel_for(options.pictures.size(), [&](std::size_t i) {
    options.pictures[i] =
        renderer.render(simulation.scene, sim::shot_of(simulation.rig, source, static_cast<std::int64_t>(i)));
    progress.report("rendering", ++done / static_cast<double>(source.frame_count));
  });
  return options;
}

}  // namespace sheetlight
