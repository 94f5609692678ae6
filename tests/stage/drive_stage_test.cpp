#include "acquisition/stage/drive_stage.hpp"

#include <cmath>

#include "acquisition/stage/drive/motion_track.hpp"
#include "core/base/quantile.hpp"
#include "tests/stage/bench.hpp"
#include "tests/stage/expectations.hpp"
#include "tests/support/files.hpp"

namespace sheetlight {
namespace {

using namespace std::chrono_literals;
using test::Bench;
using test::error_of;

const StageOptions kEndless{
    .settings = {.speed_per_s = 100, .endless = true}, .travel = 1e5, .step = 1, .settle_ms = 0};

TEST(StepAndShoot, TakesEachLightingAtRestAtEachStop) {
  for (const bool has_trigger : {true, false}) {
    Bench bench({.settings = {.speed_per_s = 200, .endless = true},
                 .home_first = true,
                 .from = 5,
                 .travel = 6,
                 .step = -1.5,
                 .lasers = {0, 1},
                 .laser_off_frames = true,
                 .settle_ms = 0},
                has_trigger,
                test::set_up({.firmware = has_trigger ? Firmware::Grbl : Firmware::Marlin,
                              .start_position = 2,
                              .locked = true}));
    bench.camera->damaged_every = 5;
    EXPECT_EQ(bench.source->info().frame_count, 12);
    bench.start();
    EXPECT_EQ(bench.camera->trigger, has_trigger ? kTriggerSoftware : kTriggerOff);
    bench.take();
    bench.source->stop();
    bench.expect_safe();
    EXPECT_EQ(bench.camera->trigger, kTriggerOff);
    ASSERT_EQ(bench.frames.size(), 12);
    for (int i = 0; i < 12; ++i) {
      const FrameInfo& frame = bench.frames[i];
      const sim::ControllerState truth = bench.camera->truth(frame);
      const int stop = i / 3;
      EXPECT_EQ(frame.index, stop);
      EXPECT_EQ(frame.position, -1.5 * stop);
      EXPECT_EQ(truth.position, 5 - 1.5 * stop);
      EXPECT_EQ(truth.lasers, i % 3);
      EXPECT_EQ(frame.laser, i % 3 == 2 ? 1 : 0);
      EXPECT_EQ(frame.lighting, i % 3 == 0 ? Lighting::LaserOff : Lighting::Laser);
    }
  }
}

TEST(StepAndShoot, APauseSwitchesTheLasersOffAndLosesNoStop) {
  Bench bench(kEndless, true);
  bench.start();
  bench.take(2);
  bench.source->set_paused(true);
  ASSERT_TRUE(bench.stage->wait(test::kLongEnough));
  bench.expect_safe();
  bench.source->set_paused(false);
  bench.take(2);
  ASSERT_EQ(bench.frames.size(), 4);
  EXPECT_EQ(bench.frames[2].position, 2);
  EXPECT_EQ(bench.camera->truth(bench.frames[2]).position, 2);
  EXPECT_EQ(bench.camera->truth(bench.frames[2]).lasers, 1);
}

TEST(StepAndShoot, ACameraThatSendsNothingWholeEndsTheScan) {
  Bench bench(kEndless, true);
  bench.camera->damaged_every = 1;
  bench.start();
  EXPECT_CONTAINS(error_of([&] { bench.take(); }), "no whole frame in 5 attempts");
  bench.source->stop();
  bench.expect_safe();
}

TEST(DrivenScan, EndsSafelyOnEveryFaultAndOnAStopFromElsewhere) {
  for (const StageMode mode : {StageMode::StepAndShoot, StageMode::Continuous}) {
    StageOptions options = kEndless;
    options.mode = mode;
    const auto ending = [&](const auto& mishap) {
      Bench bench(options, false);
      bench.start();
      bench.take(3);
      EXPECT_EQ(bench.controller.state().lasers, 1);
      mishap(bench);
      const std::string error = error_of([&] { bench.take(); });
      bench.source->stop();
      bench.expect_safe();
      return error.empty() ? bench.source->take_warnings().at(0) : error;
    };
    EXPECT_CONTAINS(ending([](Bench& bench) { bench.camera->vanished = true; }), "vanished");
    EXPECT_CONTAINS(ending([](Bench& bench) { bench.controller.hit_limit_switch(); }), "limit switch");
    EXPECT_CONTAINS(ending([](Bench& bench) { bench.stage->stop(); }), "ends the scan");
  }
}

TEST(DrivenScan, ATravelBeyondTheLimitsIsRefusedBeforeAnyMove) {
  Bench bench({.settings = {.max_position = 10, .endless = true}, .travel = 9, .step = 1}, true,
              test::set_up({.start_position = 4}));
  bench.start();
  EXPECT_CONTAINS(error_of([&] { bench.take(); }), "12 is beyond");
  EXPECT_EQ(bench.controller.state().position, 4);
  EXPECT_THROW(drive_stage(bench.camera, bench.stage, {.step = 1}), UsageError);
  EXPECT_THROW(drive_stage(bench.camera, bench.stage, {.travel = 1}), UsageError);
  EXPECT_THROW(drive_stage(bench.camera, bench.stage, {.travel = 1, .step = 1, .lasers = {2}}), UsageError);
}

TEST(ContinuousScan, PlacesTheFramesOfEachLasersPassWhereTheyWereTaken) {
  // The first controller runs at half the speed that is asked for; the second never says where it is.
  for (const sim::ControllerOptions& machine :
       {sim::ControllerOptions{.start_position = 3, .top_speed_per_s = 5},
        sim::ControllerOptions{.firmware = Firmware::Marlin, .start_position = 3}}) {
    const bool reports = machine.firmware == Firmware::Grbl;
    const double travel = reports ? -4 : -8;
    StageSettings settings{.endless = true};
    if (!reports) settings.lasers = {{"M106 P0", "M107 P0"}, {"M106 P1", "M107 P1"}};
    Bench bench({.settings = settings,
                 .mode = StageMode::Continuous,
                 .travel = travel,
                 .lasers = {1, 0},
                 .settle_ms = 30},
                false, test::set_up(machine));
    bench.start();
    bench.take(10);
    bench.source->set_paused(true);
    ASSERT_TRUE(bench.stage->wait(test::kLongEnough));
    bench.expect_safe();
    bench.source->set_paused(false);
    bench.take();
    bench.source->stop();
    bench.expect_safe();
    EXPECT_NEAR(bench.controller.state().position, 3 + travel, 1e-9);
    EXPECT_EQ(bench.source->take_warnings().size(), reports ? 0 : 1);
    for (const int laser : {0, 1}) {
      std::vector<double> errors;
      for (const FrameInfo& frame : bench.frames) {
        const sim::ControllerState truth = bench.camera->truth(frame);
        if (frame.laser != laser || !truth.moving || truth.lasers != 1U << laser) continue;
        errors.push_back(std::abs(*frame.position - (truth.position - 3)));
      }
      ASSERT_GT(errors.size(), 5);
      // The camera's latency is in this, and a busy machine stretches it. MotionTrack's tests are exact.
      EXPECT_LT(median(errors), std::abs(travel) / 8);
    }
  }
}

TEST(ContinuousScan, IsRefusedBeforeAnyMoveWhileTheCameraWaitsForASoftwareTrigger) {
  Bench bench({.mode = StageMode::Continuous, .home_first = true, .travel = 5}, true,
              test::set_up({.start_position = 3}));
  bench.camera->trigger = kTriggerSoftware;
  EXPECT_CONTAINS(error_of([&] { bench.start(); }), "waits for a software trigger");
  bench.source->stop();
  EXPECT_EQ(bench.controller.state().position, 3);
}

TEST(MotionTrack, AveragesJitterAwayAndFollowsAChangeOfSpeed) {
  const auto truth = [](double s) { return s < 2 ? 10 * s : 20 + 4 * (s - 2); };
  const auto time = [](double s) {
    return Clock::time_point(std::chrono::nanoseconds(std::llround(1e9 * s)));
  };
  stage::MotionTrack track;
  EXPECT_FALSE(track.position_at(time(1)));
  for (int i = 0; i < 200; ++i) {
    const double s = 0.02 * i;
    const double jitter_s = 0.002 * std::sin(1.7 * i);
    track.add({.position = truth(s + jitter_s), .at = time(s), .uncertainty = 2ms});
    const bool steady = (s > 1 && s < 1.98) || s > 3.3;
    if (s > 0.2) {
      EXPECT_NEAR(*track.position_at(time(s + 0.01)), truth(s + 0.01), steady ? 0.003 : 0.08) << s;
    }
  }
  EXPECT_NEAR(*track.position_at(time(1.5)), 15, 0.003);
}

TEST(FrameClock, TakesTheTransfersJitterOutOfArrivals) {
  stage::FrameClock clock;
  const Clock::time_point began(1000s);
  for (int i = 0; i < 100; ++i) {
    const Clock::time_point taken = began + i * 10ms;
    const std::int64_t camera_ns = (i < 50 ? 77'000'000'000 : 0) + i * 10'000'000LL;  // it restarts
    const Clock::time_point found =
        clock.time_of({.time_ns = camera_ns, .arrival = taken + 1ms + i % 5 * 2ms});
    EXPECT_LT(std::chrono::abs(found - taken - 1ms), 10us) << i;
  }
}

}  // namespace
}  // namespace sheetlight
