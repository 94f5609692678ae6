#pragma once

#include <algorithm>
#include <functional>
#include <vector>

#include "acquisition/simulator/demo.hpp"
#include "core/base/quantile.hpp"
#include "core/scan/scan_output.hpp"
#include "core/scan/scanner.hpp"

/// Small, hard scans under the accuracy rig: 0.1 mm a pixel at 30 degrees, a sheet of sigma 0.22 mm, a lens
/// that blurs, and speckle of 20% with a grain.
namespace sheetlight::test {

inline constexpr double kBenchAsideMm = 30;

/// The scene around (kBenchAsideMm, 0), where tracks also drift from line to line, from y = -`reach_mm` to
/// +`reach_mm`.
inline sim::Simulation bench_simulation(const sim::Scene& scene, double reach_mm, double step_mm = 0.1) {
  return {scene.placed(Eigen::Isometry3d(Eigen::Translation3d(kBenchAsideMm, 0, 0))),
          sim::linear_rig({.aim_height_mm = 8, .lead_mm = reach_mm, .step_mm = step_mm}),
          {.render = {.region = {.x_px = 850, .y_px = 440},
                      .width = 192,
                      .height = 144,
                      .laser_level = 190,
                      .sheet_sigma_mm = 0.22,
                      .blur_px = 0.3,
                      .defocus_px = 0.4,
                      .edge_samples = 8,
                      .speckle_grain_px = 2},
           .frame_count = std::llround(2 * reach_mm / step_mm)}};
}

struct BenchScan {
  ScanStatus status;
  PointCloud cloud;

  /// `error_mm` of each point within `reach_mm` of y = 0.
  [[nodiscard]] std::vector<double> errors_mm(const std::function<double(const Eigen::Vector3d&)>& error_mm,
                                              double reach_mm = 1e9) const {
    std::vector<double> errors;
    for (std::size_t i = 0; i < cloud.size(); ++i) {
      if (std::abs(cloud.place_mm(i).y()) < reach_mm) errors.push_back(error_mm(cloud.place_mm(i)));
    }
    return errors;
  }
  [[nodiscard]] std::vector<double> heights_mm(double reach_mm = 1e9) const {
    return errors_mm([](const Eigen::Vector3d& p) { return p.z(); }, reach_mm);
  }
};

/// Without the most extreme 0.3%.
inline double trimmed_range(std::vector<double> values) {
  return values.empty() ? INFINITY : quantile_in_place(values, 0.9985) - quantile_in_place(values, 0.0015);
}

/// Frames are placed by the simulated encoder.
inline BenchScan scan_bench(const std::shared_ptr<Backend>& backend, const sim::Simulation& simulation,
                            ScanOptions options = {}, const std::shared_ptr<FrameSource>& source = nullptr) {
  options.positioning = {Positioning::By::Encoder, 1 / simulation.options.counts_per_unit};
  const auto cloud = std::make_shared<ScanCloud>();
  const ScanStatus status =
      Scanner({backend, {{source ? source : simulation.source(), options}}, simulation.rig, cloud}).wait();
  if (status.failure) std::rethrow_exception(status.failure);
  return {status, to_point_cloud(*cloud)};
}

}  // namespace sheetlight::test
