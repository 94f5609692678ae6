#pragma once

#include <memory>

#include "acquisition/simulator/rigs.hpp"
#include "acquisition/simulator/scenes.hpp"
#include "acquisition/simulator/simulated_source.hpp"

namespace sheetlight::sim {

/// A whole scan, to be used as it is or changed first.
struct Simulation {
  Scene scene;
  Rig rig;
  SourceOptions options;

  [[nodiscard]] std::shared_ptr<FrameSource> source() const {
    return make_simulated_source(scene, rig, options);
  }
};

/// The demo part on a table under the demo rig: 320 frames of 1280x320, at 64 frames/s.
Simulation demo_simulation(const DemoPart& part = {});

/// two_balls() with no table under the accuracy rig: 320 frames of 1280x200 with 20% speckle.
Simulation accuracy_simulation();

/// A 25.4 mm ball centred at (18, 0, 12.7) beside a box from (-26, -10, 0) to (-6, 10, 30), with no table,
/// on the turntable rig: 360 whole frames.
Simulation turntable_simulation();

/// The source `demo`. It ends by itself, after five seconds when it is paced.
std::shared_ptr<FrameSource> make_demo_source(bool paced = false);

}  // namespace sheetlight::sim
