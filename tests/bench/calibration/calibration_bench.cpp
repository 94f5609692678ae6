#include <fmt/core.h>

#include "acquisition/simulator/rigs.hpp"
#include "core/base/parallel.hpp"
#include "core/pictures/pictures.hpp"
#include "tests/bench/bench.hpp"
#include "tests/calibration/studio/studio.hpp"
#include "tests/rigs/kinds/ball_pass.hpp"
#include "tests/rigs/kinds/rig_kinds.hpp"

namespace sheetlight::bench {
namespace {

constexpr std::array kBoardSpecs = {"chess:9x6:5.5", "circles:8x6:6.5", "acircles:5x9:5",
                                    "charuco:7x5:9:6.5"};

/// Decoding, detection and the solve with its statistics.
void twenty_views(Session& session) {
  for (const char* spec : kBoardSpecs) {
    test::Studio studio(sim::linear_rig({.width = 1640, .height = 1232, .focal_px = 3100}), spec);
    std::vector<std::string> files;
    for (const auto& pose : studio.poses(20)) files.push_back(encode_png(studio.photograph(pose).view()));
    const double seconds = median_seconds(1, [&] {
      calibration::Observations observations{studio.board, std::vector<calibration::View>(files.size())};
      parallel_for(files.size(), [&](std::size_t i) {
        observations.views[i].board = detect_board(decode_picture(files[i], spec).view(), studio.board).view;
      });
      const calibration::Result result = solve_camera(observations);
      require(result.report.views.size() == files.size(), "every view is used");
      require(std::abs(result.rig.camera.fx - 3100) < 5, "the focal length is right");
    });
    session.add({.work = fmt::format("calibrate camera, 20 PNG of 2 megapixels, {}", spec),
                 .value = seconds,
                 .unit = "s",
                 .target = "<= 10 s",
                 .met = seconds <= 10});
  }
}

void add_worst(Session& session, std::string work, double error_mm, double most_um) {
  session.add({.work = std::move(work),
               .value = 1000 * error_mm,
               .unit = "um",
               .target = fmt::format("<= {} um", most_um),
               .met = 1000 * error_mm <= most_um});
}

void add_uncertainty(Session& session, std::string_view name, double stated_mm2, double true_mm2) {
  const double ratio = std::sqrt(stated_mm2 / true_mm2);
  session.add({.work = fmt::format("{}: stated uncertainty", name),
               .value = 1000 * std::sqrt(stated_mm2),
               .unit = "um",
               .versus = fmt::format("true error, {:.1f} um", 1000 * std::sqrt(true_mm2)),
               .ratio = ratio,
               .target = "0.67x to 1.5x",
               .met = ratio > 1 / 1.5 && ratio < 1.5});
}

/// Whole calibrations from rendered pictures, each with other poses and noise.
void repeated_calibrations(Session& session) {
  constexpr int kRepeats = 10;
  for (const char* spec : kBoardSpecs) {
    test::BallErrors worst;
    double stated_mm2 = 0;
    double true_mm2 = 0;
    for (int seed = 1; seed <= kRepeats; ++seed) {
      test::Studio studio(sim::accuracy_rig(), spec, seed);
      const calibration::Result result = calibration::solve_all(studio.calibrate(12).rig);
      require(result.solved(), result.failure);
      const test::BallErrors errors = test::scan_balls(result.rig);
      worst = {std::max(worst.diameter_mm, errors.diameter_mm),
               std::max(worst.spacing_mm, errors.spacing_mm)};
      stated_mm2 += std::pow(result.report.uncertainty->rms_mm, 2) / kRepeats;
      true_mm2 += studio.true_error_mm2(result.rig) / kRepeats;
    }
    add_worst(session, fmt::format("{}: ball diameter, worst of {}", spec, kRepeats), worst.diameter_mm, 30);
    add_worst(session, fmt::format("{}: ball spacing, worst of {}", spec, kRepeats), worst.spacing_mm, 10);
    add_uncertainty(session, spec, stated_mm2, true_mm2);
  }
}

void each_kind_of_rig(Session& session) {
  constexpr int kRepeats = 10;
  for (const test::RigKind& kind : test::rig_kinds()) {
    std::optional<test::BallPass> balls;
    double worst_mm = 0;
    double stated_mm2 = 0;
    double true_mm2 = 0;
    for (int seed = 1; seed <= kRepeats; ++seed) {
      const test::KindTrial trial = kind.calibrate(seed);
      if (!balls) balls.emplace(trial.truth);
      worst_mm = std::max(worst_mm, std::abs(balls->error_mm(trial.rig)));
      stated_mm2 += trial.stated_mm * trial.stated_mm / kRepeats;
      true_mm2 += trial.true_mm * trial.true_mm / kRepeats;
    }
    add_worst(session, fmt::format("{}: ball diameter, worst of {}", kind.name, kRepeats), worst_mm, 15);
    add_uncertainty(session, kind.name, stated_mm2, true_mm2);
  }
}

const Registration kEachKindOfRig("rig-kinds", each_kind_of_rig, true);
const Registration kTwentyViews("calibration", twenty_views);
const Registration kRepeatedCalibrations("calibration-accuracy", repeated_calibrations, true);

}  // namespace
}  // namespace sheetlight::bench
