#include "acquisition/stage/stage.hpp"

#include "acquisition/stage/controller/replies.hpp"
#include "acquisition/stage/simulated_controller.hpp"
#include "tests/stage/expectations.hpp"
#include "tests/support/files.hpp"

namespace sheetlight {
namespace {

using sim::SimulatedController;
using test::error_of;
using test::eventually;
using test::expect_safe;
using test::fault_of;
using test::kLongEnough;
using test::set_up;

/// Only its limits bound it.
std::shared_ptr<Stage> open(const SimulatedController& controller,
                            StageSettings settings = {.speed_per_s = 100}) {
  settings.endless = true;
  return test::open(controller, settings);
}

/// Starts a move that would take hours, with both lasers on.
void set_off(Stage& stage, const SimulatedController& controller) {
  stage.set_lasers(3);
  stage.move_to(1e6);
  ASSERT_TRUE(eventually([&] { return controller.state().moving && controller.state().position > 1; }));
  ASSERT_EQ(controller.state().lasers, 3);
}

class AnyStage : public testing::TestWithParam<sim::ControllerOptions> {};

INSTANTIATE_TEST_SUITE_P(
    Controllers, AnyStage,
    testing::Values(set_up(), set_up({.work_positions = true}),
                    set_up({.firmware = Firmware::Marlin, .position_answer = sim::PositionAnswer::Realtime}),
                    set_up({.firmware = Firmware::Marlin})),
    [](const auto& test) {
      return std::string(std::array{"Grbl", "GrblInInches", "Marlin", "PlainMarlin"}[test.index]);
    });

TEST_P(AnyStage, HomesMovesAndJogsInItsOwnUnits) {
  sim::ControllerOptions options = GetParam();
  options.start_position = -4;
  const SimulatedController controller(options);
  const auto stage = open(controller, {.scale = -2, .speed_per_s = 100});
  EXPECT_CONTAINS(stage->name(), options.firmware == Firmware::Grbl ? "GRBL" : "Marlin");
  EXPECT_NEAR(stage->status().position, 2, 0.002);
  stage->home();
  stage->jog(3);
  ASSERT_TRUE(stage->wait(kLongEnough));
  EXPECT_TRUE(stage->status().homed);
  EXPECT_NEAR(controller.state().position, -6, 0.003);
  stage->move_to(10.1234);
  stage->jog(-0.5);
  ASSERT_TRUE(stage->wait(kLongEnough));
  EXPECT_NEAR(controller.state().position, -2 * 9.6234, 1e-9);
  EXPECT_NEAR(stage->status().position, 9.6234, 0.001);
}

TEST_P(AnyStage, WaitsForAControllerThatIsSlowerThanAsked) {
  sim::ControllerOptions options = GetParam();
  options.top_speed_per_s = 20;
  const SimulatedController controller(options);
  const auto stage = open(controller);
  stage->move_to(4);
  ASSERT_TRUE(stage->wait(kLongEnough));
  EXPECT_EQ(controller.state().position, 4);
}

TEST_P(AnyStage, StopsInMidMoveWithTheLasersOffAndKeepsItsPosition) {
  const SimulatedController controller(GetParam());
  const auto stage = open(controller);
  set_off(*stage, controller);
  stage->move_to(-1e6);
  stage->stop();
  ASSERT_TRUE(stage->wait(kLongEnough));
  expect_safe(controller);
  EXPECT_EQ(stage->status().lasers, 0);
  const double stopped_at = controller.state().position;
  EXPECT_NEAR(stage->status().position, stopped_at, 0.006);
  stage->jog(1);
  ASSERT_TRUE(stage->wait(kLongEnough));
  EXPECT_NEAR(controller.state().position, stopped_at + 1, 0.006);
}

TEST_P(AnyStage, IsLeftSafeOnExit) {
  const SimulatedController controller(GetParam());
  set_off(*open(controller), controller);
  expect_safe(controller);
  {
    const auto stage = open(controller);
    stage->set_lasers(2);
    ASSERT_TRUE(stage->wait(kLongEnough));
    EXPECT_EQ(controller.state().lasers, 2);
  }
  expect_safe(controller);
}

TEST_P(AnyStage, IsLeftSafeAfterALimitSwitchAndWorksAgainOnceHomed) {
  SimulatedController controller(GetParam());
  const auto stage = open(controller);
  set_off(*stage, controller);
  controller.hit_limit_switch();
  EXPECT_CONTAINS(fault_of(*stage),
                  GetParam().firmware == Firmware::Grbl ? "limit switch" : "Printer stopped");
  expect_safe(controller);
  stage->home();
  stage->move_to(1);
  EXPECT_EQ(fault_of(*stage), "");
  EXPECT_EQ(controller.state().position, 1);
}

TEST_P(AnyStage, IsLeftSafeWhenItsAnswersAreLost) {
  SimulatedController controller(GetParam());
  const auto stage = open(controller, {.speed_per_s = 100, .reply_timeout_s = 1});
  set_off(*stage, controller);
  controller.fall_silent();
  const std::string fault = fault_of(*stage);
  EXPECT_CONTAINS(fault, "did not answer");
  EXPECT_CONTAINS(fault, "lasers may still be on");
  expect_safe(controller);
}

TEST_P(AnyStage, NoticesARestartAndAPulledCable) {
  SimulatedController controller(GetParam());
  const auto stage = open(controller);
  set_off(*stage, controller);
  controller.restart();
  EXPECT_CONTAINS(fault_of(*stage), "restarted");
  stage->home();
  ASSERT_TRUE(stage->wait(kLongEnough));
  set_off(*stage, controller);
  controller.unplug();
  EXPECT_CONTAINS(fault_of(*stage), "was lost");
}

TEST_P(AnyStage, ReportsAMoveThatTheControllerCutsShort) {
  sim::ControllerOptions options = GetParam();
  options.soft_limit = 2;
  const SimulatedController controller(options);
  const auto stage = open(controller);
  stage->set_lasers(1);
  stage->move_to(5);
  EXPECT_CONTAINS(fault_of(*stage), options.firmware == Firmware::Grbl ? "soft limits" : "stopped at 2.000");
  expect_safe(controller);
}

TEST_P(AnyStage, ReportsALaserSwitchThatItDoesNotKnow) {
  const SimulatedController controller(GetParam());
  const auto stage =
      open(controller, {.lasers = {{"M64 P1", GetParam().firmware == Firmware::Grbl ? "M5" : "M107"}}});
  stage->set_lasers(1);
  EXPECT_CONTAINS(fault_of(*stage), "refused \"M64 P1\"");
  EXPECT_THROW(stage->set_lasers(2), UsageError);
}

TEST(Stage, KeepsToItsTravelLimits) {
  const SimulatedController controller(set_up({.start_position = -3}));
  const auto stage = open(controller, {.min_position = 0, .max_position = 5, .speed_per_s = 100});
  EXPECT_CONTAINS(error_of([&] { stage->move_to(5.5); }), "5.5 is beyond the stage's travel limit of 5");
  EXPECT_THROW(stage->jog(-1), UsageError);
  stage->jog(1);
  stage->jog(6);
  EXPECT_THROW(stage->jog(2), UsageError);
  ASSERT_TRUE(stage->wait(kLongEnough));
  EXPECT_EQ(controller.state().position, 4);
  stage->home();
  stage->jog(6);
  EXPECT_CONTAINS(fault_of(*stage), "travel limit");
  EXPECT_EQ(controller.state().position, 0);
}

TEST(Stage, ALockedGrblAsksToBeHomedAndHomingCanBeStopped) {
  const SimulatedController controller(set_up({.start_position = 1e6, .locked = true}));
  const auto stage = open(controller);
  stage->jog(1);
  EXPECT_CONTAINS(fault_of(*stage), "home it first");
  stage->home();
  ASSERT_TRUE(eventually([&] { return controller.state().moving; }));
  stage->stop();
  ASSERT_TRUE(stage->wait(kLongEnough));
  expect_safe(controller);
  EXPECT_FALSE(stage->status().homed);
}

TEST(Stage, APortThatCannotServeIsNamed) {
  const test::TemporaryFolder folder;
  EXPECT_CONTAINS(error_of([&] { open_stage({.port = folder / "ttyUSB9"}); }), "ttyUSB9: No such file");
  write_file(folder / "notes", "keep");
  EXPECT_CONTAINS(error_of([&] { open_stage({.port = folder / "notes"}); }), "not a serial port");
  EXPECT_EQ(read_file(folder / "notes"), "keep");

  SimulatedController controller;
  EXPECT_CONTAINS(error_of([&] { open(controller, {.axis = 'A'}); }), "no axis A");
  EXPECT_CONTAINS(error_of([&] { open(controller, {.lasers = {{"M3\nG0 X9", "M5"}}}); }), "--laser-switch");
  {
    const auto holder = open(controller);
    EXPECT_CONTAINS(error_of([&] { open(controller); }), "in use");
  }
  controller.fall_silent();
  EXPECT_CONTAINS(error_of([&] { open(controller, {.baud = 250000, .reply_timeout_s = 0.05}); }),
                  "at 250000 baud");
}

TEST(StageReplies, AreReadAsTheFirmwaresWriteThem) {
  using namespace stage;
  const auto old = parse_grbl_status("<Run,MPos:5.529,-0.560,7.000,WPos:1.529,-5.440,-0.000>");
  ASSERT_TRUE(old);
  EXPECT_EQ(old->state, "Run");
  EXPECT_EQ(old->machine_position, (std::vector{5.529, -0.56, 7.0}));
  EXPECT_EQ(parse_grbl_status("<Hold:1|WPos:1.0,2.0,3.0,4.0|Bf:15,128|WCO:0,0,1.5,0>")->work_offset.at(2),
            1.5);
  EXPECT_FALSE(parse_grbl_status("<Idle|MPos:1.0"));
  EXPECT_FALSE(parse_grbl_status("<>"));
  EXPECT_EQ(parse_grbl_setting("$100=250.000 (x, step/mm)"), std::pair(100, 250.0));
  EXPECT_EQ(parse_marlin_position("X:1.00 Y:-27.50 Z:3.00 E:0.00 Count X: 80 Y:-2200 Z:1200", 'Y'), -27.5);
  EXPECT_FALSE(parse_marlin_position("X:1.00 Y:2.00 Z:3.00 E:0.00 Count A:240 B:-80 Z:1200", 'A'));
  EXPECT_EQ(parse_grbl_options("[OPT:VZH,15,128]"), "VZH");
  EXPECT_EQ(parse_marlin_travel("Min:  X-5.00 Y0.00 Z0.00   Max:  X200.00 Y180.00 Z9.00", 'X'),
            std::pair(-5.0, 200.0));
  EXPECT_EQ(parse_marlin_travel("echo:Soft endstops: On   Min: X:0 Y:1   Max: X:9 Y:8", 'Y'),
            std::pair(1.0, 8.0));
  EXPECT_EQ(parse_marlin_top_speed("M203 X300.00 Y300.00 Z5.00 E25.00", 'Z'), 5);
  EXPECT_EQ(kind_of("ok N12 P15 B3"), ReplyKind::Ok);
  EXPECT_CONTAINS(explain("error:\x1b[2J"), "error:?[2J");
}

}  // namespace
}  // namespace sheetlight
