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

/// One of a batch of demo parts, on its table. Each lies a little differently, and its sizes are off by up to
/// a fifth of the demo plan's tolerances; good part 0 is the drawing itself. A bad one has, by its number,
/// Hole A 0.3 mm too wide, the step 0.2 mm too high or the ball 0.2 mm too small.
Scene made_demo_part(std::int64_t number, bool bad = false);

/// Parts are counted from 0, and the last of each `bad_every` is bad; with 0, none is.
constexpr bool is_bad_on_belt(std::int64_t number, int bad_every = 5) {
  return bad_every > 0 && (number + 1) % bad_every == 0;
}

/// An endless belt that brings the next made_demo_part() every 320 frames, which is 64 mm.
Simulation demo_belt(int bad_every = 5);

enum class Demo { Part, BadPart, Belt };

/// The sources `demo`, `demo:bad` and `demo:belt`. The first two end by themselves, after five seconds when
/// they are paced, and show the next part when they are started again.
std::shared_ptr<FrameSource> make_demo_source(bool paced = false, Demo demo = Demo::Part);

}  // namespace sheetlight::sim
