#pragma once

#include "core/vision/vision.hpp"
#include "tests/support/bench_scan.hpp"
#include "tests/support/files.hpp"

namespace sheetlight::test {

/// OpenCASCADE wrote it, in inches: 0.6 by 0.4 by 0.1, with a hole of 0.2 and a boss of 0.15.
inline Path plate_model() { return source_path("tests/fixtures/plate-inches.step"); }

/// A scan of the same plate, made from its drawing and not from the model. It lies at kBenchAsideMm, turned.
inline PointCloud scanned_plate(double turn_deg) {
  sim::Scene scene;
  scene.add({sim::Box{{-7.62, -5.08, 0}, {7.62, 5.08, 2.54}}, {sim::Cylinder{{-3.81, 0, -1}, 5.08, 9}}});
  scene.add({sim::Cylinder{{3.81, 1.27, 1}, 3.81, 2.81}});
  scene = scene.placed(Eigen::Isometry3d(Eigen::AngleAxisd(to_radians(turn_deg), Eigen::Vector3d::UnitZ())))
              .add(sim::table());
  sim::Simulation simulation = bench_simulation(scene, 10);
  simulation.options.render.region.x_px -= 32;
  simulation.options.render.width += 64;
  return scan_bench(make_cpu_backend(), simulation).cloud;
}

}  // namespace sheetlight::test
