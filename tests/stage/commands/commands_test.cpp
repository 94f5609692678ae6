#include <algorithm>
#include <csignal>

#include <fmt/core.h>

#include "acquisition/camera/loopback/simulated_camera.hpp"
#include "core/cloud/cloud_file.hpp"
#include "core/geometry/rig_file.hpp"
#include "core/pictures/pictures.hpp"
#include "tests/stage/expectations.hpp"
#include "tests/support/program.hpp"

namespace sheetlight {
namespace {

using sim::SimulatedController;
using test::eventually;
using test::expect_safe;
using CommandLine = std::vector<std::string>;

TEST(StageCommand, MovesReportsAndRefuses) {
  const SimulatedController controller(test::set_up({.start_position = 3, .locked = true}));
  const std::string port = controller.port().string();
  EXPECT_EQ(test::run_sheetlight({"stage", "move", port, "--to", "2"}).status, 1);
  EXPECT_EQ(test::run_sheetlight({"stage", "move", port, "--home", "--by=-2", "--stage-speed", "50"}).status,
            0);
  EXPECT_EQ(test::run_sheetlight({"stage", "status", port, "--json"}).json()["position"].number(), -2);
  EXPECT_EQ(test::run_sheetlight({"stage", "move", port, "--to", "9", "--limits=-5:5"}).status, 2);
  EXPECT_EQ(controller.state().position, -2);
}

TEST(StageCommand, ASignalStopsTheStageAndItsLasers) {
  const SimulatedController controller(test::set_up({.firmware = Firmware::Marlin}));
  const std::string port = controller.port().string();
  test::Process aiming(test::program_path("sheetlight"), {"stage", "lasers", port, "--on", "0,1"});
  ASSERT_TRUE(eventually([&] { return controller.state().lasers == 3; }));
  aiming.signal(SIGTERM);
  aiming.wait();
  expect_safe(controller);

  test::Process moving(test::program_path("sheetlight"), {"stage", "move", port, "--by", "100000"});
  ASSERT_TRUE(eventually([&] { return controller.state().moving; }));
  moving.signal(SIGINT);
  EXPECT_CONTAINS(moving.wait().err, "stopped at");
  expect_safe(controller);
}

TEST(StageCommand, TheWatcherLeavesTheStageSafeAfterACrashOrAKill) {
  for (const auto& [firmware, signal] :
       {std::pair(Firmware::Grbl, SIGKILL), std::pair(Firmware::Marlin, SIGABRT),
        std::pair(Firmware::Horus, SIGKILL)}) {
    const SimulatedController controller(test::set_up({.firmware = firmware}));
    const std::string port = controller.port().string();
    for (const CommandLine& words : {CommandLine{"stage", "lasers", port, "--on", "0,1"},
                                     CommandLine{"stage", "move", port, "--by=-100000", "--endless"}}) {
      const auto active = [&] { return controller.state().lasers == 3 || controller.state().moving; };
      test::Process program(test::program_path("sheetlight"), words);
      ASSERT_TRUE(eventually(active));
      program.signal(signal);
      EXPECT_EQ(program.wait().status, 128 + signal);
      EXPECT_TRUE(eventually([&] { return !active(); }));
      expect_safe(controller);
    }
  }
}

TEST(StageCommand, AHomedStageStaysHomedForTheNextCommand) {
  const SimulatedController controller(
      {.start_position = -3, .homing = sim::Homing::SingleAxis, .locked = true});
  const std::string port = controller.port().string();
  ASSERT_EQ(test::run_sheetlight({"stage", "home", port}).status, 0);
  const test::ProgramRun refused = test::run_sheetlight({"stage", "move", port, "--limits=0:200", "--to=20"});
  EXPECT_EQ(refused.status, 2);
  EXPECT_CONTAINS(refused.err, "past the home switch");
  EXPECT_EQ(test::run_sheetlight({"stage", "move", port, "--to=-2"}).status, 0);
  EXPECT_EQ(controller.state().position, -2);
}

class ScanWithStage : public testing::Test {
 protected:
  [[nodiscard]] CommandLine scan(const std::string& source, const SimulatedController& controller,
                                 const CommandLine& more) const {
    CommandLine words{"scan",  source,   "--stage",       controller.port(), "-o",
                      output_, "--json", "--backend=cpu", "--settle=0"};
    words.insert(words.end(), more.begin(), more.end());
    return words;
  }

  test::TemporaryFolder folder_;
  Path output_ = folder_ / "part.ply";
  Path rig_file_ = folder_ / "rig.json";
};

TEST_F(ScanWithStage, TwoLasersFeedOneCloudWhoseRecordingNeedsNoStage) {
  Rig rig = sim::turntable_rig();
  rig.camera = {320, 256, 500, 500, 160, 128};
  write_rig(rig_file_, rig);
  const sim::Scene scene = sim::Scene().add(sim::Solid{.shape = sim::Ball{{6, 0, 20}, 40}});
  const sim::Renderer renderer(rig, sim::RenderOptions{.sheet_sigma_mm = 0.4}.noiseless());
  for (int i = 0; i < 16; ++i) {
    const int stop = i / 2;
    write_png(folder_ / fmt::format("{}.png", i),
              renderer.render(scene, {.position = -45.0 * stop, .lasers = 1U << i % 2}).view());
  }
  const SimulatedController controller(test::set_up({.start_position = 7, .locked = true}));
  const Path recording = folder_ / "part.slrec";
  const test::ProgramRun run =
      test::run_sheetlight(scan(folder_.path(), controller,
                                {"--rig", rig_file_, "--home", "--travel=360", "--step=-45",
                                 "--stage-lasers=0,1", "--stage-speed=1000", "--record", recording}));
  ASSERT_EQ(run.status, 0) << run.err;
  EXPECT_EQ(controller.state().position, -315);
  expect_safe(controller);
  const PointCloud cloud = read_cloud(output_);
  std::array<int, 2> on_ball{};
  for (std::size_t i = 0; i < cloud.size(); ++i) {
    if (std::abs((cloud.points_mm[i] - Eigen::Vector3f(6, 0, 20)).norm() - 20) < 0.1)
      ++on_ball.at(cloud.grid[i].laser);
  }
  EXPECT_GT(std::min(on_ball[0], on_ball[1]), 400);
  EXPECT_GT(on_ball[0] + on_ball[1], 0.9 * static_cast<double>(cloud.size()));

  ASSERT_EQ(test::run_sheetlight({"scan", recording, "-o", folder_ / "again.ply", "--backend=cpu"}).status,
            0);
  EXPECT_TRUE(read_file(folder_ / "again.ply") == read_file(output_));
}

TEST_F(ScanWithStage, WhatCannotWorkIsRefusedBeforeAnyMove) {
  const SimulatedController controller({.start_position = 4});
  for (const auto& [more, cause] : std::vector<std::pair<CommandLine, std::string>>{
           {{}, "needs --travel"},
           {{"--travel=9", "--limits=0:10"}, "beyond the stage's travel limit of 10"},
           {{"--travel=9", "--stage-mode=continuous"}, "needs a camera"},
           {{"--travel=9", "--speed=3"}, "--stage-speed"},
           {{"--travel=9", "--stage-lasers=0,2"}, "no switch for laser 2"}}) {
    const test::ProgramRun run = test::run_sheetlight(scan("demo", controller, more));
    EXPECT_EQ(run.status, 2) << cause;
    EXPECT_CONTAINS(run.err, cause);
  }
  for (const char* option : {"--travel=9", "--stage-speed=15", "--limits=0:10", "--settle=5"}) {
    EXPECT_CONTAINS(test::run_sheetlight({"scan", "demo", option, "-o", output_}).err, "--stage PORT");
  }
  EXPECT_EQ(controller.state().position, 4);
  EXPECT_FALSE(std::filesystem::exists(output_));
}

/// A GigE camera that sees an empty belt.
class ScanWithStageAndCamera : public ScanWithStage {
 protected:
  ScanWithStageAndCamera() {
    reserve_loopback_camera();
    const Rig rig =
        sim::linear_rig({.width = 160, .height = 128, .focal_px = 1000, .aim_height_mm = 0, .lead_mm = 0});
    write_rig(rig_file_, rig);
    camera_.emplace(loopback_options_for({sim::Scene().add(sim::table()), rig, {.frame_count = 1}}));
  }

  /// The cloud's y is how far the stage had come.
  [[nodiscard]] std::pair<float, float> scanned_range_mm() const {
    const auto [first, last] =
        std::ranges::minmax(read_cloud(output_).points_mm, {}, [](const auto& point) { return point.y(); });
    return {first.y(), last.y()};
  }

  std::optional<LoopbackCamera> camera_;
};

TEST_F(ScanWithStageAndCamera, CoversTheTravelInEitherMode) {
  for (const Firmware firmware : {Firmware::Grbl, Firmware::Marlin}) {
    const bool stepping = firmware == Firmware::Grbl;
    const SimulatedController controller({.firmware = firmware, .quick_stop_s = 0.02});
    const test::ProgramRun run =
        test::run_sheetlight(scan(kLoopbackSource, controller,
                                  {"--rig", rig_file_, "--from=1", "--travel=10", "--step=2",
                                   stepping ? "--stage-mode=step" : "--stage-mode=continuous"}));
    ASSERT_EQ(run.status, 0) << run.err;
    expect_safe(controller);
    EXPECT_EQ(controller.state().position, stepping ? 9 : 11);
    const auto [first_mm, last_mm] = scanned_range_mm();
    // A busy machine may lose the frames at either end of a continuous run.
    EXPECT_NEAR(first_mm, 0, stepping ? 0.001 : 3);
    EXPECT_NEAR(last_mm, stepping ? 8 : 10, stepping ? 0.001 : 3);
  }
}

TEST_F(ScanWithStageAndCamera, TuningHasTheLasersLitAndLeavesThemOffWhenItFails) {
  const SimulatedController controller;
  camera_->set_plugged(false);
  test::Process scanning(
      test::program_path("sheetlight"),
      scan(kLoopbackSource, controller, {"--rig", rig_file_, "--travel=1", "--auto-exposure"}));
  EXPECT_TRUE(eventually([&] { return controller.state().lasers == 1; }));
  EXPECT_EQ(scanning.wait().status, 1);
  expect_safe(controller);
}

TEST_F(ScanWithStageAndCamera, ABadFileDuringStepsKeepsWhatTheCameraGave) {
  const SimulatedController controller;
  std::filesystem::create_directory(folder_ / "texture");
  for (int i = 0; i < 4; ++i)
    write_png(folder_ / fmt::format("texture/{}.png", i),
              Image(i < 3 ? 160 : 8, 128, PixelFormat::Mono8).view());
  const test::ProgramRun run = test::run_sheetlight(
      scan(kLoopbackSource, controller,
           {"--rig", rig_file_, "--travel=9", "--step=1", "--texture", folder_ / "texture"}));
  EXPECT_EQ(run.status, 1);
  EXPECT_CONTAINS(run.err, "are kept in");
  expect_safe(controller);
  EXPECT_NEAR(scanned_range_mm().second, 2, 0.001);
}

TEST_F(ScanWithStageAndCamera, ASignalOrAFaultLeavesTheStageSafeAndKeepsTheCloud) {
  for (const char* mode : {"--stage-mode=step", "--stage-mode=continuous"}) {
    for (const int signal : {SIGINT, SIGTERM, SIGTSTP, SIGQUIT, 0}) {
      SimulatedController controller;
      std::filesystem::remove(output_);
      test::Process scanning(
          test::program_path("sheetlight"),
          scan(kLoopbackSource, controller, {"--rig", rig_file_, "--travel=1e5", "--step=1", mode}));
      ASSERT_TRUE(eventually([&] { return controller.state().position > 2 && camera_->frames_sent() > 1; }));
      EXPECT_EQ(controller.state().lasers, 1);
      signal != 0 ? scanning.signal(signal) : controller.hit_limit_switch();
      const test::ProgramRun run = scanning.wait();
      expect_safe(controller);
      EXPECT_EQ(run.status, signal != 0 ? 0 : 1) << run.err;
      EXPECT_CONTAINS(run.err, signal != 0 ? "keeping what was scanned" : "limit switch");
      EXPECT_LE(scanned_range_mm().second, controller.state().position + 1);
    }
  }
}

}  // namespace
}  // namespace sheetlight
