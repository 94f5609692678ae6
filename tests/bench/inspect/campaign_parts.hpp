#pragma once

#include <array>
#include <random>
#include <string>
#include <vector>

#include "acquisition/simulator/demo.hpp"

/// The parts of the inspection campaign, their plans, and what can be wrong with them.
namespace sheetlight::bench {

enum class PartShape { Plate, Flange, Steps, Ball };
inline constexpr std::array kPartShapes{"plate", "flange", "steps", "ball"};

enum class Defect { None, Dent, Pit, Scratch, Burr, Chip, OvalHole, MissingHole, WrongSize, CutScan };
inline constexpr std::array kDefects{"none", "dent",      "pit",          "scratch",    "burr",
                                     "chip", "oval hole", "missing hole", "wrong size", "cut scan"};

struct PartOrder {
  PartShape shape = PartShape::Plate;
  Defect defect = Defect::None;
  double times_limit = 0;
  /// Decides the pose, the noise and the defect's place. With 0 the part lies square in the middle.
  std::uint64_t seed = 0;
};

/// The part on a table, under a rig with the demo's optics and noise.
sim::Simulation simulation_of(const PartOrder& order);

/// The plan's "measurements", as JSON.
std::string measurements_of(PartShape shape);

}  // namespace sheetlight::bench
