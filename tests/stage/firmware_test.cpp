// What stock firmware does, and what a stage makes of it.

#include <algorithm>
#include <cmath>

#include "acquisition/stage/controller/controller.hpp"
#include "core/base/quantile.hpp"
#include "tests/stage/bench.hpp"

namespace sheetlight {
namespace {

using namespace std::chrono_literals;
using sim::Homing;
using sim::SimulatedController;
using test::Bench;
using test::error_of;
using test::eventually;
using test::expect_safe;
using test::fault_of;

const StageSettings kBrisk{.speed_per_s = 200};

/// The lines that answer `lines`, up to so many "ok"s, as a program without this driver would hear them.
std::vector<std::string> answers_to(const SimulatedController& controller, std::string_view lines, int oks) {
  stage::SerialPort port(controller.port(), 115200);
  port.write(lines);
  std::vector<std::string> answers;
  while (std::ranges::count(answers, "ok") < oks)
    answers.push_back(port.read_line(Clock::now() + test::kLongEnough).value());
  return answers;
}

std::string warnings_of(Bench& bench) {
  std::string all;
  for (const std::string& warning : bench.source->take_warnings()) all += warning + '\n';
  return all;
}

void scan_to_the_end(Bench& bench) {
  bench.start();
  bench.take();
  bench.source->stop();
  bench.expect_safe();
}

TEST(StockMarlin, RunsTheLineBehindAQuickStopTwiceAndStillConnects) {
  const SimulatedController controller({.firmware = Firmware::Marlin, .start_position = 5});
  EXPECT_EQ(answers_to(controller, "M410\nM118 twice\n", 2),
            (std::vector<std::string>{"twice", "ok", "twice", "ok"}));
  const SimulatedController other({.firmware = Firmware::Marlin, .start_position = 5});
  const auto stage = test::open(other, kBrisk);
  EXPECT_EQ(stage->status().position, 5);
  stage->jog(2);
  EXPECT_EQ(fault_of(*stage), "");
  EXPECT_EQ(other.state().position, 7);
}

TEST(StockMarlin, LightsEveryFrameThoughItsFansLag) {
  Bench bench({.settings = kBrisk, .travel = 4, .step = 1, .laser_off_frames = true, .settle_ms = 0}, true,
              {.firmware = Firmware::Marlin, .quick_stop_s = 0.02});
  scan_to_the_end(bench);
  ASSERT_EQ(bench.frames.size(), 8);
  for (const FrameInfo& frame : bench.frames)
    EXPECT_EQ(bench.camera->truth(frame).lasers, frame.lighting == Lighting::Laser ? 1 : 0) << frame.index;
  EXPECT_EQ(warnings_of(bench), "");
}

TEST(StockMarlin, IsNotTrustedToHaveASecondFan) {
  Bench bench({.settings = kBrisk, .travel = 1, .step = 1, .lasers = {1}, .settle_ms = 0}, true,
              {.firmware = Firmware::Marlin, .quick_stop_s = 0.02});
  scan_to_the_end(bench);
  EXPECT_EQ(bench.camera->truth(bench.frames.at(0)).lasers, 0);
  EXPECT_CONTAINS(warnings_of(bench), "laser 1 may be dark");
}

TEST(StockMarlin, RefusesAMovePastHomeOnceHomed) {
  const SimulatedController controller(
      {.firmware = Firmware::Marlin, .start_position = 1, .quick_stop_s = 0.02});
  const auto stage = test::open(controller, kBrisk);
  stage->home();
  stage->move_to(3);
  ASSERT_EQ(fault_of(*stage), "");
  EXPECT_CONTAINS(error_of([&] { stage->move_to(-5); }), "past the home switch");
  EXPECT_CONTAINS(error_of([&] { stage->jog(200); }), "beyond the far end");
  EXPECT_EQ(controller.state().position, 3);
}

TEST(StockMarlin, IsHomedWithoutLiftingItsGantry) {
  const SimulatedController plain({.firmware = Firmware::Marlin});
  answers_to(plain, "G28 X\n", 1);
  EXPECT_EQ(plain.state().lift, 5);
  const SimulatedController controller({.firmware = Firmware::Marlin, .quick_stop_s = 0.02});
  const auto stage = test::open(controller, kBrisk);
  stage->home();
  EXPECT_EQ(fault_of(*stage), "");
  EXPECT_EQ(controller.state().lift, 0);
}

TEST(AnyMarlin, PlacesAContinuousScanWhateverItAnswersDuringTheMove) {
  using enum sim::PositionAnswer;
  for (const sim::PositionAnswer answer : {Target, Realtime, AfterTheMove}) {
    // The first is slower than asked, and says so.
    Bench bench({.settings = {.speed_per_s = answer == Target ? 40.0 : 10.0},
                 .mode = StageMode::Continuous,
                 .travel = 8,
                 .settle_ms = 0},
                false,
                {.firmware = Firmware::Marlin,
                 .top_speed_per_s = 10,
                 .position_answer = answer,
                 .quick_stop_s = 0.02});
    scan_to_the_end(bench);
    std::vector<double> errors;
    for (const FrameInfo& frame : bench.frames) {
      const sim::ControllerState truth = bench.camera->truth(frame);
      if (truth.position > 0 && truth.moving) errors.push_back(std::abs(*frame.position - truth.position));
    }
    ASSERT_GT(errors.size(), 5);
    // To overlook the 100 ms before Marlin starts would put each 1 mm off.
    EXPECT_LT(median(errors), 0.7);
    EXPECT_EQ(warnings_of(bench).find("does not report its position") != std::string::npos,
              answer != Realtime);
  }
}

TEST(OldMarlin, IsHaltedWhileItWithholdsItsPosition) {
  const SimulatedController controller({.firmware = Firmware::Marlin,
                                        .position_answer = sim::PositionAnswer::AfterTheMove,
                                        .quick_stop_s = 0.02});
  const auto stage = test::open(controller, kBrisk);
  stage->set_lasers(1);
  stage->move_to(1e6);
  ASSERT_TRUE(eventually([&] { return stage->status().reckoned; }));
  stage->stop();
  EXPECT_EQ(fault_of(*stage), "");
  expect_safe(controller);
  EXPECT_NEAR(stage->status().position, controller.state().position, 0.006);
}

TEST(StockGrbl, IsNeverDrivenPastHome) {
  Bench bench({.settings = {.min_position = 0, .max_position = 200},
               .home_first = true,
               .from = 20,
               .travel = 120,
               .step = 1},
              true, {.start_position = -2, .homing = Homing::AxisOnly, .locked = true});
  bench.start();
  const std::string refusal = error_of([&] { bench.take(); });
  EXPECT_CONTAINS(refusal, "20 is past the home switch");
  EXPECT_CONTAINS(refusal, "from -200 to 0");
  EXPECT_EQ(bench.controller.state().position, -1);
}

TEST(StockGrbl, KeepsWithinItsTravelWhereverHomeIs) {
  struct Case {
    bool downward;
    bool origin_at_home;
    double scale;
    double inside;
    double past_home;
    double past_far_end;
  };
  for (const Case& axis : {Case{false, false, 1, -3, 0.5, -11}, Case{true, false, 1, -3, -11, 0.5},
                           Case{true, true, 1, 3, -0.5, 11}, Case{false, false, -2, 3, -0.5, 6}}) {
    const SimulatedController controller({.travel = 10,
                                          .homing = Homing::AxisOnly,
                                          .locked = true,
                                          .homes_downward = axis.downward,
                                          .origin_at_home = axis.origin_at_home});
    for (const bool homes : {true, false}) {
      const auto stage = test::open(controller, {.scale = axis.scale, .speed_per_s = 200});
      if (homes) {
        stage->home();
        stage->move_to(axis.past_home);
        EXPECT_CONTAINS(fault_of(*stage), "past the home switch");
      }
      stage->move_to(axis.inside);
      EXPECT_EQ(fault_of(*stage), "");
      EXPECT_CONTAINS(error_of([&] { stage->move_to(axis.past_home); }), "past the home switch");
      EXPECT_CONTAINS(error_of([&] { stage->jog(axis.past_far_end - axis.inside); }), "beyond the far end");
      EXPECT_EQ(controller.state().position, axis.inside * axis.scale);
    }
  }
}

TEST(StockGrbl, CannotHomeOneAxisAndSaysWhy) {
  const SimulatedController stock({.homing = Homing::ZFirst, .locked = true});
  const auto stage = test::open(stock, kBrisk);
  stage->home();
  EXPECT_CONTAINS(fault_of(*stage), "homes Z first");
  EXPECT_TRUE(stock.state().locked);

  const SimulatedController rebuilt({.homing = Homing::SingleAxis, .locked = true});
  const auto homing = test::open(rebuilt, kBrisk);
  homing->home();
  EXPECT_EQ(fault_of(*homing), "");
  EXPECT_EQ(rebuilt.state().position, -1);
}

TEST(StockGrbl, KeepsItsPositionBetweenPrograms) {
  const SimulatedController restarted({.start_position = 4});
  answers_to(restarted, "\n", 1);
  std::ignore = restarted.state();  // which lets it see the port close
  EXPECT_EQ(test::open(restarted, kBrisk)->status().position, 0);

  const SimulatedController kept({.start_position = 4});
  for (int i = 0; i < 2; ++i) {
    EXPECT_EQ(test::open(kept, kBrisk)->status().position, 4);
    EXPECT_EQ(kept.state().position, 4);
  }
}

TEST(StockGrbl, LightsItsLasersWhileLockedAndMovesOnlyWhenUnlocked) {
  const SimulatedController controller({.homing = Homing::ZFirst, .locked = true});
  {
    const auto stage = test::open(controller, kBrisk);
    stage->set_lasers(3);
    ASSERT_EQ(fault_of(*stage), "");
    EXPECT_EQ(controller.state().lasers, 3);
    stage->jog(-1);
    EXPECT_CONTAINS(fault_of(*stage), "home it first");
    stage->set_lasers(1);
    ASSERT_EQ(fault_of(*stage), "");
  }
  expect_safe(controller);
  EXPECT_TRUE(controller.state().locked);
  EXPECT_EQ(controller.state().position, 0);

  const auto stage = test::open(controller, {.speed_per_s = 200, .unlock = true});
  stage->jog(2);
  EXPECT_EQ(fault_of(*stage), "");
  EXPECT_EQ(controller.state().position, 2);
}

TEST(StockGrbl, LightsAtFullPowerAndWarnsOfAMotorThatLetsGo) {
  for (const bool holds_motor : {false, true}) {
    Bench bench({.settings = kBrisk, .travel = 2, .step = 1, .settle_ms = 0}, true,
                {.holds_motor = holds_motor, .full_power = 24000});
    scan_to_the_end(bench);
    EXPECT_EQ(bench.camera->truth(bench.frames.at(1)).laser_power, 1);
    EXPECT_EQ(warnings_of(bench).find("$1=255") == std::string::npos, holds_motor);
  }
}

TEST(StockGrbl, IsResetAgainWhenItsAlarmSwallowedTheFirstReset) {
  SimulatedController controller;
  const auto stage = test::open(controller, kBrisk);
  stage->set_lasers(1);
  stage->move_to(1e6);
  ASSERT_TRUE(eventually([&] { return controller.state().moving; }));
  controller.hit_limit_switch();
  const std::string fault = fault_of(*stage);
  EXPECT_TRUE(fault.ends_with("home it again")) << fault;
  EXPECT_EQ(stage->status().lasers, 0);
  EXPECT_NEAR(stage->status().position, controller.state().position, 0.001);
}

TEST(GrblsKin, StaysFreeAfterAnInterruptButNotAfterAnAlarm) {
  SimulatedController controller({.locks_at_reset = true});
  const auto stage = test::open(controller, kBrisk);
  stage->move_to(1e6);
  ASSERT_TRUE(eventually([&] { return controller.state().moving; }));
  stage->stop();
  stage->move_to(1e6);
  ASSERT_TRUE(eventually([&] { return stage->status().stops == 1 && stage->status().position > 40; }));
  controller.hit_limit_switch();
  EXPECT_CONTAINS(fault_of(*stage), "limit switch");
  EXPECT_TRUE(controller.state().locked);
}

TEST(GrblsKin, IsAwaitedWhileItTellsOfItsStart) {
  // A quiet board is given three reply timeouts.
  const SimulatedController controller({.start_position = 2, .boot_s = 2});
  EXPECT_EQ(test::open(controller, {.reply_timeout_s = 0.5})->status().position, 2);
}

TEST(Ciclop, ScansWithAFreeRunningCameraAndBothLasers) {
  Bench bench(
      {.settings = kBrisk, .home_first = true, .travel = 2, .step = 0.5, .lasers = {0, 1}, .settle_ms = 0},
      false, {.firmware = Firmware::Horus, .start_position = 9});
  EXPECT_CONTAINS(bench.stage->name(), "Horus");
  scan_to_the_end(bench);
  ASSERT_EQ(bench.frames.size(), 8);
  for (int i = 0; i < 8; ++i) {
    const sim::ControllerState truth = bench.camera->truth(bench.frames[i]);
    EXPECT_EQ(truth.lasers, 1U << i % 2);
    EXPECT_FALSE(truth.moving);
    EXPECT_TRUE(truth.motor_powered);
    // The motor's steps are 0.1125 degrees, and the frame has the true angle, not the one asked for.
    EXPECT_NEAR(*bench.frames[i].position, truth.position - 9, 0.001);
  }
  bench.source.reset();
  bench.stage.reset();
  EXPECT_FALSE(bench.controller.state().motor_powered);
}

TEST(Ciclop, KeepsALaserLitThroughAScanThatOutlastsItsTimer) {
  Bench bench({.settings = kBrisk, .travel = 20, .step = 1, .settle_ms = 80}, true,
              {.firmware = Firmware::Horus, .laser_timeout_s = 1.2});
  scan_to_the_end(bench);
  ASSERT_EQ(bench.frames.size(), 20);
  for (const FrameInfo& frame : bench.frames) EXPECT_EQ(bench.camera->truth(frame).lasers, 1);
  bench.stage->set_lasers(1);
  bench.stage->move_to(1e5);
  EXPECT_CONTAINS(fault_of(*bench.stage), "255 s at most");
}

TEST(Ciclop, TurnsAtTheSpeedAskedForAndCanBeStopped) {
  const SimulatedController controller({.firmware = Firmware::Horus});
  const auto stage = test::open(controller, {.firmware = Firmware::Horus, .speed_per_s = 10});
  const Clock::time_point began = Clock::now();
  stage->set_lasers(3);
  stage->move_to(2000);
  ASSERT_TRUE(eventually([&] { return stage->status().position > 2; }));
  stage->stop();
  ASSERT_EQ(fault_of(*stage), "");
  expect_safe(controller);
  EXPECT_LE(controller.state().position, 10 * stage::to_seconds(Clock::now() - began));
  EXPECT_NEAR(stage->status().position, controller.state().position, 0.001);
  stage->move_to(0);
  EXPECT_EQ(fault_of(*stage), "");
}

TEST(SilentStage, IsWaitedForOnlyOnce) {
  for (const Firmware firmware : {Firmware::Grbl, Firmware::Marlin, Firmware::Horus}) {
    SimulatedController controller(test::set_up({.firmware = firmware}));
    auto stage = test::open(controller, {.speed_per_s = 200, .endless = true, .reply_timeout_s = 1.5});
    stage->set_lasers(1);
    stage->move_to(4e4);
    ASSERT_TRUE(eventually([&] { return stage->status().position > 1; }));
    controller.fall_silent();
    EXPECT_CONTAINS(fault_of(*stage), "did not answer for 1.5 s");
    // Any further wait for an answer would end in a fault of its own, which counts as a stop.
    stage->stop();
    EXPECT_CONTAINS(fault_of(*stage), "lasers may still be on");
    EXPECT_EQ(stage->status().stops, 2);
    EXPECT_TRUE(any_stage_open());
    stage.reset();
    EXPECT_FALSE(any_stage_open());
    expect_safe(controller);
  }
}

}  // namespace
}  // namespace sheetlight
