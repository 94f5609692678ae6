#pragma once

#include <memory>

#include "acquisition/simulator/demo.hpp"
#include "core/scan/scan_output.hpp"
#include "core/scan/scanner.hpp"

namespace sheetlight::test {

/// Renders the simulation's pictures and scans them on the CPU.
inline PointCloud scanned(const sim::Simulation& simulation) {
  ScanSetup setup;
  setup.backend = make_cpu_backend();
  setup.rig = simulation.rig;
  setup.cloud = std::make_shared<ScanCloud>();
  ScanPass& pass = setup.passes.emplace_back();
  pass.source = simulation.source();
  pass.options.positioning.travel = *simulation.rig.motion->step;
  Scanner(setup).wait();
  return to_point_cloud(*setup.cloud);
}

}  // namespace sheetlight::test
