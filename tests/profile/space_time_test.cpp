#include "core/base/grazing.hpp"
#include "core/measure/shapes.hpp"
#include "core/scan/placing/trajectory.hpp"
#include "tests/support/bench_scan.hpp"
#include "tests/support/on_each_backend.hpp"

namespace sheetlight::test {
namespace {

/// Passes on what `change` leaves of each delivery.
class Changed final : public SourceFilter {
 public:
  Changed(std::shared_ptr<FrameSource> source, std::function<void(Delivery&)> change)
      : SourceFilter(std::move(source)), change_(std::move(change)) {}

  Delivery next(Clock::duration timeout) override {
    Delivery delivery = SourceFilter::next(timeout);
    if (delivery.frame) change_(delivery);
    return delivery;
  }

 private:
  std::function<void(Delivery&)> change_;
};

class SpaceTimeScans : public OnEachBackend {
 protected:
  /// On the GPU, it also requires the CPU's points.
  BenchScan scan(
      const sim::Simulation& simulation, const ScanOptions& options = {},
      const std::function<void(Delivery&)>& change = [](Delivery&) {}) {
    const auto on = [&](const std::shared_ptr<Backend>& backend) {
      return scan_bench(backend, simulation, options, std::make_shared<Changed>(simulation.source(), change));
    };
    BenchScan result = on(backend_);
    if (GetParam() == BackendChoice::Cuda) {
      const BenchScan cpu = on(make_cpu_backend());
      EXPECT_TRUE(result.cloud.points_mm == cpu.cloud.points_mm &&
                  result.cloud.confidence == cpu.cloud.confidence);
      EXPECT_EQ(result.status.followed_points, cpu.status.followed_points);
      EXPECT_EQ(result.status.warnings, cpu.status.warnings);
    }
    return result;
  }

  /// Expects a figure below `limit`, and puts it in the test's report.
  static void expect_below(const std::string& name, double value, double limit) {
    RecordProperty(name, std::to_string(value));
    EXPECT_LT(std::abs(value), limit) << name;
  }

  static sim::Scene block() { return sim::Scene().add({.shape = sim::Box{{-20, -4.02, 0}, {20, 4.01, 10}}}); }
};

TEST_P(SpaceTimeScans, FlattenAPrintedPlate) {
  const sim::Simulation plate = bench_simulation(sim::printed_plate(), 5);
  const BenchScan bent = scan(plate, {.space_time = SpaceTime::Off});
  const BenchScan flat = scan(plate);
  RecordProperty("without", std::to_string(trimmed_range(bent.heights_mm(4.5))));
  EXPECT_GT(trimmed_range(bent.heights_mm(4.5)), 0.7);
  expect_below("range", trimmed_range(flat.heights_mm(4.5)), 0.15);
  expect_below("with_ends", trimmed_range(flat.heights_mm()), 0.15);
  EXPECT_EQ(flat.cloud.size(), bent.cloud.size());
  EXPECT_TRUE(flat.cloud.facts.space_time);
  EXPECT_FALSE(bent.cloud.facts.space_time);
}

TEST_P(SpaceTimeScans, KeepABlocksEdgesFlatAndInPlace) {
  const sim::Simulation simulation = bench_simulation(block(), 5.5);
  const BenchScan curled = scan(simulation, {.space_time = SpaceTime::Off});
  const BenchScan flat = scan(simulation);
  RecordProperty("without", std::to_string(trimmed_range(curled.heights_mm())));
  EXPECT_GT(trimmed_range(curled.heights_mm()), 0.9);
  expect_below("range", trimmed_range(flat.heights_mm()), 0.13);
  EXPECT_GE(flat.cloud.size(), curled.cloud.size());
  // The outermost of even samples lie half a step inside each edge.
  expect_below("length",
               trimmed_range(flat.errors_mm([](const Eigen::Vector3d& p) { return p.y(); })) + 0.1 - 8.03,
               0.07);
  double even_points = 0;
  for (std::size_t i = 0; i < flat.cloud.size(); ++i)
    even_points += flat.cloud.grid[i].column / 20 == 5 && !is_grazing(flat.cloud.confidence[i]) ? 1 : 0;
  expect_below("counted_length", even_points / 20 * 0.1 - 8.03, 0.1);
}

TEST_P(SpaceTimeScans, FlattenOtherPrintsToTheScansEnds) {
  sim::Solid patches = sim::table(1);
  patches.surface.texture = sim::random_texture(3, 1.5);
  int number = 0;
  for (const sim::Scene& print :
       {sim::printed_plate(1.1, 40), sim::printed_plate(3.03, 0), sim::Scene().add(patches)})
    expect_below("range" + std::to_string(++number),
                 trimmed_range(scan(bench_simulation(print, 4)).heights_mm()), 0.15);
}

TEST_P(SpaceTimeScans, KeepTheTopsOfATurnedBlockAndADiscFlat) {
  const Eigen::Isometry3d turned(Eigen::AngleAxisd(to_radians(-20), Eigen::Vector3d::UnitZ()));
  // The laser and the camera both lie over x = 0, so a wall that faces them would show too.
  const Eigen::Isometry3d under_laser(Eigen::Translation3d(-kBenchAsideMm, 0, 0));
  int number = 0;
  for (sim::Scene part : {sim::Scene().add({.shape = sim::Box{{-6, -4, 0}, {7, 4, 10}}}).placed(turned),
                          sim::Scene().add({.shape = sim::Cylinder{{0, 0, 0}, 11, 10}})}) {
    sim::Simulation simulation = bench_simulation(part.add(sim::table()).placed(under_laser), 7);
    simulation.options.render.region.x_px = 547;
    std::vector<double> heights_mm = scan(simulation).heights_mm();
    std::erase_if(heights_mm, [](double mm) { return mm < 5; });
    EXPECT_GT(heights_mm.size(), 9500U);
    expect_below("range" + std::to_string(++number), trimmed_range(heights_mm), 0.13);
  }
}

TEST_P(SpaceTimeScans, RoundABall) {
  const sim::Simulation ball = bench_simulation(sim::Scene().add({.shape = sim::Ball{{0, 0, 7.5}, 15}}), 9);
  const auto form_and_size = [](const BenchScan& scanned) {
    const SphereFit fit = fit_sphere(scanned.cloud.points_mm);
    return std::pair(trimmed_range(scanned.errors_mm(
                         [&](const Eigen::Vector3d& p) { return (p - fit.centre_mm).norm(); })),
                     fit.diameter_mm - 15);
  };
  const auto [plain_form_mm, plain_size_mm] = form_and_size(scan(ball, {.space_time = SpaceTime::Off}));
  RecordProperty("without", std::to_string(plain_form_mm) + " " + std::to_string(plain_size_mm));
  const auto [form_mm, size_mm] = form_and_size(scan(ball));
  expect_below("form", form_mm, 0.12);
  expect_below("diameter", size_mm, 0.008);
}

TEST_P(SpaceTimeScans, WorkInAnyFormatDirectionAndSelection) {
  sim::Simulation plate = bench_simulation(sim::printed_plate(1.3), 2, 0.2);
  for (const PixelFormat format : {PixelFormat::Mono12p, PixelFormat::Rgb8}) {
    plate.options.render.format = format;
    expect_below(std::string(name_of(format)), trimmed_range(scan(plate).heights_mm(1.3)), 0.25);
  }
  plate.options.render.format = PixelFormat::Mono8;
  const BenchScan chosen = scan(plate, {.profile = {.selection = PeakSelection::Continuity}});
  expect_below("continuity", trimmed_range(chosen.heights_mm(1.3)), 0.2);
  EXPECT_TRUE(chosen.status.space_time());

  plate.scene = sim::printed_plate(1.3);
  plate.rig =
      sim::linear_rig({.aim_height_mm = 0, .stripe = StripeDirection::Down, .lead_mm = 2, .step_mm = 0.2});
  plate.options.render.region = {.x_px = 550, .y_px = 440};
  std::vector<double> heights_mm =
      scan(plate).errors_mm([](const Eigen::Vector3d& p) { return std::abs(p.x()) < 1.3 ? p.z() : 0; });
  expect_below("down", trimmed_range(heights_mm), 0.2);
}

TEST_P(SpaceTimeScans, WorkThroughATiltedSensorAFisheyeAndABentSheet) {
  for (const LensModel lens : {LensModel::Tilted, LensModel::Fisheye}) {
    sim::Simulation plate = bench_simulation(sim::printed_plate(1.7, -38), 2, 0.2);
    plate.rig.camera.lens = lens;
    if (lens == LensModel::Tilted) plate.rig.camera.tilt_rad = {0.2, -0.05};
    if (lens == LensModel::Fisheye) plate.rig.camera.distortion = {0.03, -0.01, 0.002};
    plate.rig.lasers[0].bow = {0.04, 0.01, 0};
    EXPECT_GT(trimmed_range(scan(plate, {.space_time = SpaceTime::Off}).heights_mm(1.2)), 0.6);
    const std::vector<double> heights_mm = scan(plate).heights_mm(1.2);
    expect_below("range" + std::to_string(static_cast<int>(lens)), trimmed_range(heights_mm), 0.2);
    EXPECT_NEAR(median(heights_mm), 0, 0.005);
  }
}

TEST_P(SpaceTimeScans, ChooseAmongReflectionsInEveryWay) {
  sim::Simulation shiny = bench_simulation(sim::Scene().add(sim::table(0.7F)), 1);
  shiny.options.render.reflection = {.offset_px = -25, .from = 0.4, .to = 0.6};
  const auto strays = [&](PeakSelection selection, SpaceTime space_time) {
    const BenchScan scanned = scan(shiny, {.profile = {.selection = selection}, .space_time = space_time});
    return std::ranges::count_if(scanned.heights_mm(), [](double mm) { return std::abs(mm) > 1; });
  };
  for (const SpaceTime space_time : {SpaceTime::Off, SpaceTime::On}) {
    EXPECT_EQ(strays(PeakSelection::Continuity, space_time), 0);
    EXPECT_EQ(strays(PeakSelection::Last, space_time), 0);
    EXPECT_GE(strays(PeakSelection::First, space_time), 20 * 38);
    EXPECT_GE(strays(PeakSelection::All, space_time), 20 * 38);
  }

  // Two peaks in each of so many lines overflow the memory in which the GPU looks for the path at first.
  shiny.options.render.region.x_px = shiny.options.render.width = 0;
  shiny.options.render.reflection = {.offset_px = -25, .gain = 0.5, .from = 0.02, .to = 0.98};
  shiny.options.frame_count = 3;
  EXPECT_EQ(strays(PeakSelection::Continuity, SpaceTime::Off), 0);
}

TEST_P(SpaceTimeScans, SeeThroughRoomLightWithOrWithoutALaserOffPicture) {
  sim::Simulation plate = bench_simulation(sim::printed_plate(), 2, 0.2);
  plate.options.render.laser_level = 150;
  plate.options.render.ambient_level = 12;
  expect_below("lit", trimmed_range(scan(plate).heights_mm(1.3)), 0.25);

  plate.options.render.ambient_level = 50;
  plate.options.frame_count *= 2;
  plate.options.adjust = [](sim::Shot& shot) {
    shot.position = 0.2 * std::floor(static_cast<double>(shot.frame) / 2);
    shot.lasers = static_cast<unsigned>(shot.frame % 2);
  };
  const BenchScan subtracted = scan(plate, {.colour_from_laser_off = true}, [](Delivery& delivery) {
    if (delivery.frame->info.index % 2 == 0) delivery.frame->info.lighting = Lighting::LaserOff;
  });
  expect_below("subtracted", trimmed_range(subtracted.heights_mm(1.3)), 0.3);
  EXPECT_EQ(subtracted.cloud.colours.size(), subtracted.cloud.size());
}

TEST_P(SpaceTimeScans, BearUnevenStepsLostFramesAHaltAndAReversal) {
  sim::Simulation plate = bench_simulation(sim::printed_plate(), 4);
  plate.options.frame_count = 200;
  plate.options.adjust = [](sim::Shot& shot) {
    const auto frame = static_cast<double>(shot.frame);
    const double steps = frame < 40 ? frame : frame < 60 ? 40 : frame < 110 ? frame - 20 : 200 - frame;
    shot.position = 0.1 * steps + 0.03 * std::sin(1.7 * steps);
  };
  const BenchScan scanned = scan(plate, {}, [](Delivery& delivery) {
    if (delivery.frame->info.index % 11 == 5) delivery = {.lost = {.missing = 1}};
  });
  expect_below("range", trimmed_range(scanned.heights_mm(3.4)), 0.2);
  EXPECT_LT(trimmed_range(scanned.heights_mm()), 1);
}

TEST_P(SpaceTimeScans, LeaveAPlainSurfaceFlatAtTheEndsAndBesideLostFrames) {
  sim::Simulation table = bench_simulation(sim::Scene().add(sim::table(1)), 3, 0.15);
  table.options.render = table.options.render.noiseless();
  const BenchScan scanned = scan(table, {}, [](Delivery& delivery) {
    if (delivery.frame->info.index % 13 == 7) delivery = {.lost = {.missing = 1}};
  });
  EXPECT_TRUE(scanned.status.space_time());
  const auto [lowest_mm, highest_mm] = std::ranges::minmax(scanned.heights_mm());
  expect_below("range", highest_mm - lowest_mm, 0.03);
}

TEST_P(SpaceTimeScans, LeaveTheFirstAndLastProfileTrueInCoarseSteps) {
  for (const double step_mm : {0.3, 0.42}) {
    const BenchScan scanned = scan(bench_simulation(sim::Scene().add(sim::table()), 10 * step_mm, step_mm));
    EXPECT_TRUE(scanned.status.space_time());
    for (const std::uint64_t frame : {0, 1, 18, 19}) {
      std::vector<double> heights_mm;
      for (std::size_t i = 0; i < scanned.cloud.size(); ++i) {
        if (scanned.cloud.grid[i].frame == frame) heights_mm.push_back(scanned.cloud.points_mm[i].z());
      }
      ASSERT_EQ(heights_mm.size(), 192U);
      EXPECT_NEAR(median(heights_mm), 0, 0.02) << "frame " << frame << " in steps of " << step_mm;
    }
  }
}

TEST_P(SpaceTimeScans, KeepAStripeNearThePicturesEdgeFlat) {
  sim::Simulation table = bench_simulation(sim::Scene().add(sim::table(0.4F)), 3);
  table.options.render.height = 117;
  const BenchScan scanned = scan(table);
  EXPECT_EQ(scanned.cloud.size(), 60U * 192);
  expect_below("range", trimmed_range(scanned.heights_mm(2)), 0.15);
}

TEST_P(SpaceTimeScans, ReachAcrossTheSheetInVeryFineSteps) {
  sim::Simulation plate = bench_simulation(sim::printed_plate(1.3), 2, 0.01);
  plate.options.render.width = 32;
  expect_below("range", trimmed_range(scan(plate).heights_mm(1.3)), 0.15);
}

TEST_P(SpaceTimeScans, FollowATurntableAndATableOfPoses) {
  sim::Simulation turning{sim::printed_plate(), sim::turntable_rig(), {.frame_count = 50, .step = 0.5}};
  turning.scene = turning.scene.placed(Eigen::Isometry3d(Eigen::Translation3d(0, 0, 20)));
  turning.options.render = {
      .region = {.x_px = 540, .y_px = 420}, .width = 200, .height = 180, .laser_level = 900};
  const auto range_of = [](const BenchScan& scanned) {
    std::vector<double> heights_mm;
    for (std::size_t i = 0; i < scanned.cloud.size(); ++i) {
      const std::uint64_t frame = scanned.cloud.grid[i].frame;
      const double radius_mm = scanned.cloud.points_mm[i].head<2>().norm();
      if (frame > 10 && frame < 40 && radius_mm > 8 && radius_mm < 17)
        heights_mm.push_back(scanned.cloud.points_mm[i].z());
    }
    return trimmed_range(heights_mm);
  };
  const double bent_mm = range_of(scan(turning, {.space_time = SpaceTime::Off}));
  RecordProperty("without", std::to_string(bent_mm));
  expect_below("turntable", range_of(scan(turning)), bent_mm / 3);

  PoseTable table;
  for (int frame = 0; frame < 50; ++frame)
    table.base_from_flange.push_back(turning.rig.motion->cloud_from_camera(0.5 * frame));
  expect_below("poses", range_of(scan(turning, {.poses = std::make_shared<PoseTable>(table)})), bent_mm / 3);
}

TEST_P(SpaceTimeScans, SayWhichStepWouldAllowIt) {
  const sim::Simulation coarse = bench_simulation(sim::printed_plate(), 8, 0.8);
  const BenchScan scanned = scan(coarse);
  EXPECT_FALSE(scanned.status.space_time());
  EXPECT_TRUE(scanned.status.warnings.empty());
  const double step_mm = scanned.status.space_time_step.value();
  EXPECT_GT(step_mm, 0.25);
  EXPECT_CONTAINS(scan(coarse, {.space_time = SpaceTime::On}).status.warnings.at(0), "too coarse");

  const BenchScan fine = scan(bench_simulation(sim::printed_plate(), 8, step_mm));
  EXPECT_FALSE(fine.status.space_time_step);
  expect_below("advised", trimmed_range(fine.heights_mm(7)), 0.25);
}

std::vector<double> heights_on_side(const BenchScan& scanned, int side) {
  std::vector<double> heights_mm;
  for (const Eigen::Vector3f& point : scanned.cloud.points_mm) {
    const double aside_mm = side * (point.x() - kBenchAsideMm);
    if (aside_mm > 1 && aside_mm < 8 && std::abs(point.y()) < 2) heights_mm.push_back(point.z());
  }
  return heights_mm;
}

double rms_of(const std::vector<double>& values) {
  return Eigen::VectorXd::Map(values.data(), std::ssize(values)).norm() / std::sqrt(values.size());
}

TEST_P(SpaceTimeScans, FindADarkPartBesideAWhiteOneAndSaySo) {
  for (const double step_mm : {0.1, 0.7}) {
    const BenchScan scanned = scan(bench_simulation(sim::dark_beside_white(), 3.5, step_mm));
    const double found = static_cast<double>(heights_on_side(scanned, 1).size()) /
                         static_cast<double>(heights_on_side(scanned, -1).size());
    expect_below("missing" + std::to_string(step_mm), 1 - found, 0.2);
    expect_below("rms" + std::to_string(step_mm), rms_of(heights_on_side(scanned, 1)), 0.15);
    EXPECT_CONTAINS(scanned.status.warnings.at(0), "too dark");
  }
}

TEST_P(SpaceTimeScans, FindADarkPartByItsOwnNoiseWhenRoomLightMakesTheWhiteOneNoisy) {
  sim::Simulation lit = bench_simulation(sim::dark_beside_white(), 1);
  lit.options.render.ambient_level = 60;
  lit.options.render.shot_noise = 0.08;
  const BenchScan scanned = scan(lit);
  const std::vector<double> dark_mm = heights_on_side(scanned, 1);
  expect_below(
      "missing",
      1 - static_cast<double>(dark_mm.size()) / static_cast<double>(heights_on_side(scanned, -1).size()),
      0.2);
  expect_below("rms", rms_of(dark_mm), 0.15);
}

TEST_P(SpaceTimeScans, MakeNoPointOfNoise) {
  sim::Simulation nothing = bench_simulation({}, 5);
  for (const double noise : {0.4, 1.0, 3.0}) {
    nothing.options.render.read_noise = noise;
    EXPECT_EQ(scan(nothing).status.frames_with_stripe, 0) << noise;
  }
}

TEST_P(SpaceTimeScans, MergeTwoExposuresPeakByPeak) {
  sim::Simulation both = bench_simulation(sim::dark_beside_white(), 3.5);
  both.options.adjust = [](sim::Shot& shot) { shot.exposure = shot.frame % 2 == 0 ? 1 : 16; };
  const BenchScan merged = scan(both, {.exposures_us = {100, 1600}});
  expect_below("dark", rms_of(heights_on_side(merged, 1)), 0.03);
  expect_below("white", rms_of(heights_on_side(merged, -1)), 0.03);
  EXPECT_EQ(merged.cloud.size(), 35U * 192);
  EXPECT_EQ(merged.status.processed, 70);
  EXPECT_EQ(merged.status.warnings, std::vector<std::string>());

  const BenchScan lossy = scan(both, {.exposures_us = {100, 1600}}, [](Delivery& delivery) {
    if (delivery.frame->info.index == 30 || delivery.frame->info.index == 69)
      delivery = {.lost = {.missing = 1}, .ended = delivery.ended};
  });
  EXPECT_GT(lossy.cloud.size(), 34U * 192);
}

TEST_P(SpaceTimeScans, SuggestExposuresForAClippedStripe) {
  sim::Simulation burnt = bench_simulation(sim::dark_beside_white(), 0.5);
  burnt.options.render.laser_level = 3000;
  const BenchScan scanned =
      scan(burnt, {}, [](Delivery& delivery) { delivery.frame->info.exposure_us = 800; });
  EXPECT_CONTAINS(scanned.status.warnings.at(0), "clipped at ");
  EXPECT_CONTAINS(scanned.status.warnings.at(0), "200,800");
}

INSTANTIATE_ON_EACH_BACKEND(SpaceTimeScans);

}  // namespace
}  // namespace sheetlight::test
