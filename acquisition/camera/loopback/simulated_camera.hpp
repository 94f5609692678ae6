#pragma once

#include "acquisition/camera/loopback/loopback_camera.hpp"
#include "acquisition/simulator/demo.hpp"
#include "core/base/progress.hpp"

namespace sheetlight {

/// Renders all of a simulation's frames, for a loopback camera that has the rig's sensor, the simulation's
/// rate, and an encoder that follows its travel. The simulation must not be binned.
LoopbackOptions loopback_options_for(const sim::Simulation& simulation, const Progress& progress = {});

}  // namespace sheetlight
