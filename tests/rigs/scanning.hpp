#pragma once

#include <functional>

#include "acquisition/simulator/demo.hpp"
#include "core/geometry/rig_file.hpp"
#include "core/measure/shapes.hpp"
#include "core/pictures/pictures.hpp"
#include "core/scan/scan_output.hpp"
#include "core/scan/scan_to_end.hpp"
#include "jobs/calibrate/from_pictures.hpp"
#include "jobs/scan/prepare_scan.hpp"
#include "tests/calibration/studio/props.hpp"
#include "tests/support/files.hpp"

namespace sheetlight::test {

inline Path write_pictures(const Path& folder, int count, const std::function<Image(int)>& render) {
  create_directories(folder);
  for (int i = 0; i < count; ++i) write_png(folder / (std::to_string(i) + ".png"), render(i).view());
  return folder;
}

inline PointCloud scan_files(const Path& source, const std::optional<Rig>& rig,
                             const ScanSettings& settings = {}) {
  const ScanSetup setup = prepare_scan({open_source(source), rig}, settings, make_cpu_backend());
  scan_to_end(setup, {}, {});
  return to_point_cloud(*setup.cloud);
}

/// A ball of 25.4 mm passing through a slide's sheet, in kBallFrames steps of kBallStepMm.
inline constexpr int kBallFrames = 64;
inline constexpr double kBallStepMm = 0.5;
inline Path ball_pictures(const Path& folder, const Rig& rig) {
  const sim::Renderer renderer(rig);
  const sim::Scene scene = sim::Scene().add(sim::Solid{.shape = sim::Ball{{0, 0, 12.7}, 25.4}});
  return write_pictures(folder, kBallFrames, [&](int i) {
    return renderer.render(scene, {.position = kBallStepMm * i, .frame = i});
  });
}

inline std::string all_warnings(const calibration::Result& result) {
  EXPECT_TRUE(result.solved()) << result.failure;
  std::string all;
  for (const std::string& warning : result.report.warnings) all += warning + "\n";
  return all;
}

inline ObservedPictures observe_data(const Path& folder, std::string_view board, bool with_stripe = false) {
  return observe_pictures({calibration::Board::parse(board), {data_path(folder)}, with_stripe},
                          make_cpu_backend);
}

}  // namespace sheetlight::test
