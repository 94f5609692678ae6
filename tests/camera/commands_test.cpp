#include <csignal>
#include <fstream>
#include <map>

#include <arv.h>

#include "acquisition/camera/doctor.hpp"
#include "core/geometry/rig_file.hpp"
#include "core/pictures/pictures.hpp"
#include "tests/camera/loopback.hpp"
#include "tests/support/program.hpp"

namespace sheetlight::test {
namespace {

using Verdict = Check::Verdict;
using CommandLine = std::vector<std::string>;

class CameraCommands : public Loopback {
 protected:
  void serve_table() {
    const sim::Simulation table = flat_table();
    camera_.emplace(loopback_options_for(table));
    write_rig(rig_, table.rig);
  }

  /// Each point comes from one picture, so that it shows where that frame was placed.
  [[nodiscard]] CommandLine scan_with(const CommandLine& more) const {
    CommandLine words{"scan",  kLoopbackSource, "--rig",     rig_,  "-o",
                      output_, "--json",        "--backend", "cpu", "--space-time=off"};
    words.insert(words.end(), more.begin(), more.end());
    return words;
  }

  TemporaryFolder folder_;
  const std::string rig_ = folder_ / "rig.json";
  const std::string output_ = folder_ / "part.ply";
};

TEST_F(CameraCommands, TheSimulatedCameraGivesTheDemosCloudWheneverAScanJoins) {
  Process server(program_path("sheetlight"), {"simulate", "gige", "--rig-out", rig_, "--fps", "200"});
  ASSERT_EQ(run_sheetlight({"scan", "demo", "-o", output_, "--frames", "120", "--space-time=off"}).status, 0);
  const PointCloud demo = read_cloud(output_);
  std::map<std::pair<std::uint64_t, int>, Eigen::Vector3f> truth;
  for (std::size_t i = 0; i < demo.size(); ++i)
    truth[{demo.grid[i].frame, demo.grid[i].column}] = demo.points_mm[i];
  wait_until([&] { return std::filesystem::exists(rig_); });

  for (const int count : {70, 120}) {
    const ProgramRun scan = run_sheetlight(scan_with({"--frames", std::to_string(count)}));
    const Json frames = scan.json()["frames"];
    EXPECT_EQ(frames["offered"].integer(), count);
    EXPECT_EQ(frames["processed"].integer() + frames["damaged"].integer() + frames["missing"].integer(),
              count);
    const PointCloud cloud = read_cloud(output_);
    std::size_t same = 0;
    for (std::size_t i = 0; i < cloud.size(); ++i) {
      const auto found = truth.find({cloud.grid[i].frame, cloud.grid[i].column});
      same += found != truth.end() && (found->second - cloud.points_mm[i]).norm() < 0.02 ? 1 : 0;
    }
    // A lost frame moves the frames by which the threshold is set.
    EXPECT_GT(same, cloud.size() * 99 / 100);
  }
  server.signal(SIGINT);
  EXPECT_EQ(server.wait().status, 0);
}

TEST_F(CameraCommands, AScanWhoseCameraVanishesFailsAndKeepsItsPoints) {
  serve_table();
  write_file(output_, "an older scan");
  Process scan(program_path("sheetlight"), scan_with({}));
  wait_until([&] { return camera_->frames_sent() > 50; });
  camera_->set_plugged(false);
  const ProgramRun run = scan.wait();
  EXPECT_EQ(run.status, 1);
  EXPECT_CONTAINS(run.err, "gige:127.0.0.1 stopped answering");
  EXPECT_EQ(read_file(output_), "an older scan");
  expect_on_table(read_cloud(folder_ / "part.partial.ply"));
}

TEST_F(CameraCommands, TheCameraOfAKilledScanCanBeTakenOver) {
  serve_table();
  {
    const Process killed(program_path("sheetlight"), scan_with({}));
    wait_until([&] { return camera_->frames_sent() > 5; });
  }
  const ProgramRun run = run_sheetlight(scan_with(
      {"--frames", "50", "--encoder-chunk", "EncoderValue", "--per-count", "0.002", "--exposure", "444"}));
  ASSERT_EQ(run.status, 0) << run.err;
  EXPECT_CONTAINS(run.err, "set the exposure to 440 us");
  const PointCloud cloud = read_cloud(output_);
  EXPECT_NEAR(cloud.points_mm.back().y() - cloud.points_mm.front().y(),
              0.2 * static_cast<double>(cloud.grid.back().frame - cloud.grid.front().frame), 1e-3);
}

TEST_F(CameraCommands, AScanDoesNotWaitForASoftwareTriggerThatNothingFires) {
  serve_table();
  const auto expect_refused = [&](const CommandLine& more) {
    const ProgramRun run = run_sheetlight(scan_with(more));
    EXPECT_EQ(run.status, 2);
    EXPECT_CONTAINS(run.err, "give --trigger off");
  };
  expect_refused({"--trigger", "software"});
  EXPECT_EQ(camera_->requests_received(), 0);
  ASSERT_EQ(run_sheetlight({"camera", kLoopbackSource, "--trigger", "software"}).status, 0);
  expect_refused({});
  EXPECT_EQ(run_sheetlight(scan_with({"--trigger", "off", "--frames", "50"})).status, 0);
}

TEST_F(CameraCommands, CameraSetsTheCameraAndAScanOnlyBorrowsIt) {
  LoopbackOptions camera = loopback_options_for(flat_table());
  camera.raw_gain = true;
  camera.fastest_frames_per_s = 200;
  camera_.emplace(camera);
  write_rig(rig_, flat_table().rig);
  ASSERT_EQ(run_sheetlight({"camera", kLoopbackSource, "--exposure", "400"}).status, 0);
  ASSERT_EQ(run_sheetlight(scan_with({"--exposure", "600", "--fps", "100", "--frames", "10"})).status, 0);
  Process interrupted(program_path("sheetlight"), scan_with({"--exposure", "600"}));
  wait_until([&] { return camera_->frames_sent() > 60; });
  interrupted.signal(SIGINT);
  interrupted.wait();
  const std::string summary = run_sheetlight({"camera", kLoopbackSource}).out;
  EXPECT_CONTAINS(summary, "400 us");
  EXPECT_CONTAINS(summary, "136 of the camera's own steps");
  EXPECT_CONTAINS(summary, "200 frames/s, though set to 500");
}

TEST_F(CameraCommands, GapsPointToTheDoctorForACameraButNotForAFile) {
  const sim::Simulation table = flat_table();
  LoopbackOptions camera = loopback_options_for(table);
  camera.lose = [](std::int64_t frame, int) { return frame % 7 == 3; };
  camera_.emplace(camera);
  write_rig(rig_, table.rig);
  const std::string recording = folder_ / "part.slrec";
  EXPECT_CONTAINS(run_sheetlight(scan_with({"--frames", "50", "--record", recording})).err,
                  "leave gaps; see sheetlight doctor");
  EXPECT_CONTAINS(run_sheetlight({"scan", recording, "-o", output_, "--backend", "cpu"}).err, "leave gaps\n");
}

TEST_F(CameraCommands, CameraSetsFocusesAndSavesAPicture) {
  serve_table();
  const Path picture = folder_ / "stripe.png";
  const Json report = run_sheetlight({"camera", kLoopbackSource, "--region", "0,40,160,48", "--pixel-format",
                                      "Mono12p", "--get", "Height", "--focus", "-o", picture, "--json"})
                          .json();
  EXPECT_EQ(report["features"].at(0)["value"].text(), "48");
  EXPECT_NEAR(report["focus"]["stripe_width_px"].number(), 4.7, 0.6);
  EXPECT_TRUE(read_picture(picture).layout() == ImageLayout::of(160, 48, PixelFormat::Mono16));

  for (const CommandLine& wrong : {CommandLine{"camera", kLoopbackSource, "--set", "Gain=loud"},
                                   CommandLine{"camera", kLoopbackSource, "--region", "1,2,3"},
                                   CommandLine{"simulate", "gige", "--rig-out", rig_, "--fps", "0"}}) {
    const ProgramRun run = run_sheetlight(wrong);
    EXPECT_EQ(run.status, 2) << run.err;
    EXPECT_EQ(std::ranges::count(run.err, '\n'), 1) << run.err;
  }
}

/// The loopback camera was written together with its client, so this one is the independent witness.
TEST_F(CameraCommands, AravissOwnSimulatedCameraIsSetAndRead) {
  const std::unique_ptr<ArvGvFakeCamera, void (*)(gpointer)> fake(arv_gv_fake_camera_new("127.0.0.1", "W1"),
                                                                  g_object_unref);
  const CameraRegion region{16, 8, 128, 64};
  const auto source =
      open_source(kLoopbackSource,
                  {.camera = {.exposure_us = 2000, .gain_db = 2, .frames_per_s = 100, .region = region}});
  ASSERT_EQ(source->camera()->identity().serial, "W1");
  EXPECT_EQ(warnings_of(*source),
            "gige:127.0.0.1 counts its gain in steps of its own, not in dB, and its GainRaw is now 2\n");
  EXPECT_FALSE(source->camera()->features().empty());
  const Harvest frames = harvest(*source, 20);
  EXPECT_TRUE(frames.pictures.back().image.layout() == ImageLayout::of(128, 64, PixelFormat::Mono8));
  EXPECT_EQ(frames.pictures.back().info.region, (SensorRegion{16, 8}));
}

TEST_F(CameraCommands, ListingNamesEachCamerasSource) {
  // With only Aravis's built-in stand-in enabled, nothing is sent on any network or bus.
  for (unsigned i = 0; i < arv_get_n_interfaces(); ++i) arv_disable_interface(arv_get_interface_id(i));
  EXPECT_TRUE(list_cameras().empty());
  arv_enable_interface("Fake");
  const std::vector<CameraIdentity> cameras = list_cameras();
  ASSERT_EQ(cameras.size(), 1);
  EXPECT_EQ(cameras[0].source, "genicam:Fake_1");
  EXPECT_EQ(cameras[0].vendor, "Aravis");
}

TEST_F(CameraCommands, DoctorReportsWhatTheKernelGrantsAndWhatThePathCarries) {
  LoopbackOptions camera = numbered_camera();
  camera.path_mtu_bytes = 1500;
  camera_.emplace(camera);
  const Json report = run_sheetlight({"doctor", kLoopbackSource, "--packet-size", "8000", "--json"},
                                     {"DISPLAY=", "WAYLAND_DISPLAY="})
                          .json();
  std::map<std::string, Json> checks;
  for (const Json& check : report["checks"].items()) checks[check["name"].text()] = check;
  for (const char* name : {"GPU", "OpenGL", "usbfs memory"}) EXPECT_TRUE(checks.contains(name)) << name;
  EXPECT_EQ(checks["MTU"]["verdict"].text(), "problem");
  EXPECT_CONTAINS(checks["MTU"]["finding"].text(), "only 1500 come through");
  // Some kernels hide the limit from a private network.
  if (std::int64_t limit = 0; std::ifstream("/proc/sys/net/core/rmem_max") >> limit) {
    EXPECT_CONTAINS(checks["socket buffer"]["finding"].text(),
                    "grants " + std::to_string(std::min<std::int64_t>(limit / 1024, 32768)) + " KiB");
  }
}

void expect_problem(const Check& check, const std::string& fix) {
  EXPECT_EQ(check.verdict, Verdict::Problem) << check.finding;
  EXPECT_CONTAINS(check.fix, fix);
}

TEST(Doctor, EachProblemComesWithItsFix) {
  expect_problem(check_gpu({.built_with_cuda = true}, true), "install nvidia-driver");
  expect_problem(check_gpu({.driver_version = 12040}, true), "scripts/build");
  expect_problem(
      check_gpu({.built_with_cuda = true, .driver_version = 11080, .runtime_version = 12040}, true),
      "--only-upgrade nvidia-driver");
  expect_problem(check_opengl({}), "libgl1-mesa-dri");
  expect_problem(check_socket_buffer(212992), "sysctl -w net.core.rmem_max=33554432");
  expect_problem(check_usbfs(16), "usbfs_memory_mb");

  const std::vector<NetworkInterface> interfaces{{"eth0", 9000, 0x0A000001, 0xFF000000},
                                                 {"cam;1", 1500, 0xC0A80101, 0xFFFFFF00}};
  const std::vector<Check> mtu =
      check_mtu(interfaces, {.camera_address = "192.168.1.20", .packet_bytes = 8192});
  ASSERT_EQ(mtu.size(), 1);
  expect_problem(mtu[0], "ip link set dev 'cam;1' mtu 9000");
}

TEST(Doctor, AHealthyMachineNeedsNoFix) {
  for (const Check& check :
       {check_gpu({.built_with_cuda = true, .name = "H100", .driver_version = 12080}, true),
        check_opengl({true, "4.6", "NVIDIA"}), check_socket_buffer(32 << 20), check_usbfs(0),
        check_usbfs(1000), check_mtu({{"eth0", 9000}}, {.packet_bytes = 8192}).at(0)}) {
    EXPECT_EQ(check.verdict, Verdict::Ok) << check.finding;
    EXPECT_EQ(check.fix, "");
  }
  EXPECT_EQ(check_gpu({.built_with_cuda = true}, false).verdict, Verdict::Note);
}

}  // namespace
}  // namespace sheetlight::test
