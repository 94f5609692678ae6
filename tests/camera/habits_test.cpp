// How real cameras differ from an ideal one, as far as the loopback camera's own description shows it.

#include "acquisition/camera/camera_output.hpp"
#include "acquisition/camera/chunks.hpp"
#include "acquisition/camera/kept_settings.hpp"
#include "acquisition/sources/saved_pictures.hpp"
#include "core/geometry/rig_file.hpp"
#include "core/scan/placing/camera_match.hpp"
#include "jobs/scan/prepare_scan.hpp"
#include "tests/camera/loopback.hpp"

namespace sheetlight::test {
namespace {

using namespace std::chrono_literals;

class CameraHabits : public Loopback {
 protected:
  /// As a user's scan of the table is prepared.
  ScanSetup prepare(const Rig& rig) {
    ScanSettings settings{.options = {.frame_limit = 20}};
    settings.options.space_time = SpaceTime::Off;  // so that each point comes from one picture
    settings.set_travel(TravelBy::Frame, 0.5);
    return prepare_scan({.source = source_, .rig = rig}, settings, make_cpu_backend());
  }

  PointCloud scan(const Rig& rig) {
    ScanSetup setup = prepare(rig);
    const std::shared_ptr<ScanCloud> cloud = setup.cloud;
    const Scanner scanner(std::move(setup));
    wait_until([&] { return !scanner.status().running; });
    if (scanner.status().failure) std::rethrow_exception(scanner.status().failure);
    return to_point_cloud(*cloud);
  }

  const sim::Simulation flat_ = flat_table();
};

TEST_F(CameraHabits, FreerunIsNoTriggerAndARateThatIsAskedForApplies) {
  LoopbackOptions camera = numbered_camera();
  camera.starts_in_freerun = true;
  camera.fastest_frames_per_s = 200;
  serve(camera);
  EXPECT_EQ(control().state().settings.trigger, kTriggerOff);
  EXPECT_EQ(control().state().settings.frames_per_s, 200);
  EXPECT_EQ(control().state().triggers, (std::vector<std::string>{"off", "Software", "Line1"}));
  EXPECT_NEAR(measured_rate(), 200, 0.01);
  EXPECT_EQ(warnings_of(*source_), "");
  reopen({.camera = {.frames_per_s = 50}});
  EXPECT_NEAR(measured_rate(), 50, 0.01);
  reopen();
  EXPECT_EQ(control().feature("TriggerMode").value, "On");
  EXPECT_EQ(control().feature("TriggerSource").value, "Freerun");
}

TEST_F(CameraHabits, TheWatchdogAlsoWatchesACameraInFreerun) {
  LoopbackOptions camera = numbered_camera();
  camera.starts_in_freerun = true;
  camera.frame_count = 0;
  EXPECT_CONTAINS(error_of([&] { harvest(serve(camera)); }), "its pictures do not arrive");
}

TEST_F(CameraHabits, ARateThatTheCameraDoesNotReachIsReported) {
  LoopbackOptions camera = numbered_camera();
  camera.fastest_frames_per_s = 40;
  serve(camera, {.camera = {.frames_per_s = 200}});
  EXPECT_CONTAINS(warnings_of(*source_), "reaches only 40 frames/s, not 200");
  EXPECT_EQ(source_->info().camera["real_frames_per_s"].number(), 40);
  EXPECT_TRUE(control().apply({.frames_per_s = 40}).empty());
}

TEST_F(CameraHabits, AfterASoftwareTriggerTheCameraRunsAsItDid) {
  for (const bool freerun : {false, true}) {
    LoopbackOptions camera = numbered_camera();
    camera.frames_per_s = 50;
    camera.fastest_frames_per_s = 200;
    camera.starts_in_freerun = camera.limits_rate = freerun;
    serve(camera);
    control().apply({.trigger = kTriggerSoftware});
    EXPECT_EQ(grab_pictures(*source_, 2).size(), 2);
    control().apply({.trigger = kTriggerOff});
    EXPECT_FALSE(control().state().limits_rate);
    EXPECT_NEAR(measured_rate(), 200, 0.01);
  }
}

TEST_F(CameraHabits, AutomaticModesAreOffWhileItIsUsedUnlessTheyAreAskedFor) {
  serve({.pictures = {even_picture(64, 32, 20)}});
  leave_with({{"ExposureAuto", "Continuous"}, {"GainAuto", "Continuous"}, {"Gamma", "0.5"}});
  const auto level = [&] { return int{grab_pictures(*source_, 1).front().image.bytes()[0]}; };
  reopen();
  EXPECT_EQ(level(), 20);
  EXPECT_CONTAINS(warnings_of(*source_),
                  "left with ExposureAuto=Continuous, GainAuto=Continuous, Gamma=0.5, which is switched off");

  reopen({.camera = {.features = {{"Gamma", "0.5"}}}});
  EXPECT_EQ(level(), 71);
  EXPECT_CONTAINS(warnings_of(*source_), "runs with Gamma=0.5");

  reopen({.sets_up_camera = true});
  EXPECT_EQ(level(), 143);
}

TEST_F(CameraHabits, TheCameraIsLeftAsItWasFoundEvenAfterARefusal) {
  serve(numbered_camera());
  leave_with({{"Width", "32"},
              {"CenterX", "true"},
              {"Height", "8"},
              {"OffsetY", "6"},
              {"ExposureAuto", "Continuous"},
              {"Gamma", "2"}});
  const auto found = feature_values();
  const CameraSettings changes{.exposure_us = 900,
                               .gain_db = 3,
                               .frames_per_s = 70,
                               .trigger = "Software",
                               .region = CameraRegion{2, 2, 60, 12},
                               .binning = 2,
                               .pixel_format = "Mono12p",
                               .features = {{"ReverseY", "true"}, {"GevHeartbeatTimeout", "4000"}}};
  grab_pictures(reopen({.camera = changes, .encoder_chunk = "EncoderValue"}), 1);
  source_->start(make_heap_allocator());
  EXPECT_EQ(feature_values(), found);

  EXPECT_CONTAINS(error_of([&] { reopen({.camera = changes, .encoder_chunk = "Odometer"}); }), "Odometer");
  EXPECT_EQ(feature_values(), found);

  reopen({.camera = changes, .sets_up_camera = true});
  EXPECT_EQ(feature_values()["ExposureTime"], "900");
  reopen().camera()->set_feature("DeviceUserID", "cell 4");
  EXPECT_EQ(feature_values()["DeviceUserID"], "cell 4");
}

TEST_F(CameraHabits, AFlipThatDiffersFromTheRigsIsRefused) {
  Rig rig = flat_.rig;
  CameraTag::of(serve(loopback_options_for(flat_)).info()).stamp(rig);
  rig = rig_from_json(to_json(rig));
  ASSERT_EQ(rig.reverse_y, false);
  expect_on_table(scan(rig));

  leave_with({{"ReverseY", "true"}});
  reopen();
  EXPECT_CONTAINS(error_of([&] { prepare(rig); }),
                  "has ReverseY=true, but the rig was calibrated with ReverseY=false");
  EXPECT_CONTAINS(LiveScan(source_, rig, {}).finish().error, "ReverseY");
  // A rig from before flips were noted.
  EXPECT_CONTAINS(prepare(flat_.rig).warnings.at(0), "mirrors its pictures (ReverseY)");
  reopen({.camera = {.features = {{"ReverseY", "false"}}}});
  expect_on_table(scan(rig));
}

TEST_F(CameraHabits, PacketsFitThePathAlsoWithoutTheTestPacketsFeature) {
  for (const auto& [path_bytes, sends_test_packet, fitted] :
       {std::tuple(1500, true, 1500), std::tuple(4000, true, 4000), std::tuple(9000, false, 1500)}) {
    LoopbackOptions camera = numbered_camera(128, 128);
    camera.packet_bytes = 8228;
    camera.path_mtu_bytes = path_bytes;
    camera.describes_test_packet = false;
    camera.sends_test_packet = sends_test_packet;
    expect_in_place(harvest(serve(camera), 3));
    EXPECT_NEAR(std::stoi(control().feature("GevSCPSPacketSize").value), fitted, 8);
  }
}

TEST_F(CameraHabits, ARawGainIsNotCalledDecibels) {
  LoopbackOptions camera = loopback_options_for(flat_);
  camera.raw_gain = true;
  serve(camera, {.camera = {.gain_db = 200}});
  EXPECT_CONTAINS(warnings_of(*source_), "not in dB, and its GainRaw is now 200");
  EXPECT_TRUE(auto_expose(*source_).empty());
  const Json settings = source_->info().camera["settings"];
  EXPECT_FALSE(settings.has("gain_db"));
  EXPECT_EQ(settings["gain_raw"].number(), 200);
}

TEST_F(CameraHabits, TheCountIsReadFromEachKindOfPayload) {
  for (const ChunkPayload payload :
       {ChunkPayload::ImageWithChunks, ChunkPayload::ChunksAlone, ChunkPayload::ExtendedChunks}) {
    LoopbackOptions camera = numbered_camera();
    camera.chunk_payload = payload;
    const Harvest frames = harvest(serve(camera, {.encoder_chunk = "EncoderValue"}), 5);
    expect_in_place(frames);
    for (const auto& [image, info] : frames.pictures) EXPECT_EQ(info.encoder_count, 10 * info.index);
  }
}

TEST(Chunks, ThoseOfUsbAreFoundAndBrokenOnesAreNot) {
  EXPECT_TRUE(payload_kind(0, true).readable && payload_kind(0, true).chunked);
  EXPECT_FALSE(payload_kind(0, true).described);
  EXPECT_FALSE(payload_kind(0, false).readable);
  EXPECT_FALSE(payload_kind(6, false).readable);

  std::vector<std::uint8_t> payload{1, 2, 3, 4, 7, 0, 0, 0, 4, 0, 0, 0, 5, 6, 7, 8, 9, 0, 0, 0, 4, 0, 0, 0};
  EXPECT_EQ(find_chunk(payload, 7, false).value().data(), payload.data());
  EXPECT_EQ(find_chunk(payload, 9, false).value().front(), 5);
  EXPECT_FALSE(find_chunk(payload, 8, false));
  EXPECT_FALSE(find_chunk(payload, 7, true));
  payload[8] = 5;
  EXPECT_FALSE(find_chunk(payload, 7, false));
}

TEST_F(CameraHabits, ALeaderThatComesBeforeItsTriggerIsWaitedForButALostPacketIsNot) {
  for (const bool early : {true, false}) {
    LoopbackOptions camera = numbered_camera();
    camera.early_leader = early;
    camera.resends = false;
    // Its payload, and its trailer.
    camera.lose = [](std::int64_t frame, int packet) {
      return (frame == 1 && packet == 1) || (frame == 3 && packet == 2);
    };
    FrameSource& source = serve(camera, {.camera = {.trigger = "Line1"}});
    source.start(make_heap_allocator());
    Harvest frames;
    for (int shot = 1; shot <= 5; ++shot) {
      // Longer than Aravis waits for a packet.
      EXPECT_EQ(source.next(200ms).lost.total(), 0);
      camera_->pulse();
      wait_until([&] { return frames.take(source), frames.offered() == shot; });
    }
    expect_in_place(frames);
    EXPECT_EQ(frames.lost, FrameLosses{.damaged = 2});
  }
}

TEST_F(CameraHabits, AnOutputIsSwitchedWhileFramesFlowAndIsLeftLow) {
  serve(numbered_camera()).start(make_heap_allocator());
  EXPECT_CONTAINS(error_of([&] { const CameraOutput absent(control(), "Line7"); }), "it has Line1, Line2");
  EXPECT_CONTAINS(error_of([&] { const CameraOutput input(control(), "Line1"); }), "cannot be an output");
  {
    CameraOutput output(control(), "line2");
    for (const bool high : {true, false, true}) {
      output.set(high);
      EXPECT_EQ(camera_->output(), high);
    }
  }
  EXPECT_FALSE(camera_->output());
  EXPECT_EQ(camera_->output_pulses(), 2);
  Harvest frames;
  wait_until([&] { return frames.take(*source_), frames.pictures.size() > 5; });
  expect_in_place(frames);
}

TEST_F(CameraHabits, ARegionIsSetOnACameraThatCentresIt) {
  serve(numbered_camera());
  leave_with({{"CenterX", "true"}, {"CenterY", "true"}});
  const CameraRegion region{4, 2, 20, 8};
  reopen({.camera = {.region = region}});
  EXPECT_EQ(warnings_of(*source_), "");
  EXPECT_EQ(control().state().settings.region, region);
}

TEST_F(CameraHabits, ARigFromPicturesOfARegionServesTheSameCameraWithinIt) {
  const TemporaryFolder folder;
  const auto save = [&](const Path& name) {
    const GrabbedPicture picture = std::move(grab_pictures(*source_, 1).front());
    save_picture(folder / name, picture.image.view(), source_->info(), picture.info.region);
    return folder / name;
  };
  serve(loopback_options_for(flat_), {.camera = {.region = CameraRegion{20, 40, 120, 48}}});
  // What a calibration from such pictures finds.
  Rig rig = flat_.rig;
  rig.camera.width = 120;
  rig.camera.height = 48;
  rig.camera.cx -= 20;
  rig.camera.cy -= 40;
  EXPECT_CONTAINS(error_of([&] { scan(rig); }), "pictures of a region");

  const Path first = save("first.png");
  stamp_from_pictures(rig, {first, save("second.png")});
  rig = rig_from_json(to_json(rig));
  EXPECT_EQ(rig.camera_serial, "SIM0001");
  EXPECT_EQ(rig.reverse_x, false);
  expect_on_table(scan(rig));
  control().apply({.region = CameraRegion{30, 50, 60, 30}});
  expect_on_table(scan(rig));
  control().apply({.region = CameraRegion{}});
  EXPECT_CONTAINS(error_of([&] { scan(rig); }), "calibrated on the region 20,40,120,48");

  const Path full = save("full.png");
  EXPECT_CONTAINS(error_of([&] { stamp_from_pictures(rig, {first, full}); }),
                  "differ in their camera, its region");
  rig.camera = flat_.rig.camera;
  stamp_from_pictures(rig, {full});
  expect_on_table(scan(rig));
}

/// A belt whose stripe lies at row 100. From 0.3 s to 0.7 s a part lifts the middle of it to row 30.
LoopbackOptions passing_part(double part_level) {
  LoopbackOptions camera{.frames_per_s = 200};
  for (int frame = 0; frame < 200; ++frame) {
    Image picture(96, 128, PixelFormat::Mono16);
    for (int x = 0; x < 96; ++x) {
      const bool on_part = frame >= 60 && frame < 140 && x >= 30 && x < 70;
      for (int y = 0; y < 128; ++y) {
        const double level =
            (on_part ? part_level : 0.2) * std::exp(-std::pow(y - (on_part ? 30 : 100), 2) / 8);
        store_sample(picture.data(), picture.layout(), x, y, static_cast<int>(65535 * level));
      }
    }
    camera.pictures.push_back(std::move(picture));
  }
  return camera;
}

TEST_F(CameraHabits, TuningThatWatchesAPassSuitsThePartAndNotTheBelt) {
  for (const double part_level : {0.07, 0.6}) {
    SCOPED_TRACE(part_level);
    serve(passing_part(part_level));
    EXPECT_TRUE(auto_expose(*source_, {}, 1.0).empty());
    const CameraSettings tuned = control().state().settings;
    EXPECT_NEAR(part_level * *tuned.exposure_us / 500 * std::pow(10, *tuned.gain_db / 20), 0.8, 0.11);
  }
  fit_region(*source_, 4);
  EXPECT_GT(control().state().settings.region->y_px, 80);
  fit_region(*source_, 4, {}, 1.0);
  const CameraRegion region = *control().state().settings.region;
  EXPECT_LT(region.y_px, 26);
  EXPECT_GT(region.y_px + region.height_px, 104);

  serve(loopback_options_for(flat_), {.auto_exposure = true, .watch_pass_s = 0.1});
  EXPECT_CONTAINS(warnings_of(*source_), "nothing passed gige:127.0.0.1 in 0.1 s");
}

TEST_F(CameraHabits, WhatWasEditedIsKeptInAShapeThatSetsTheCameraSoAgain) {
  LoopbackOptions camera = numbered_camera();
  camera.limits_rate = false;
  serve(camera);
  CameraSettings kept;
  for (const CameraSettings& asked :
       std::vector<CameraSettings>{{.features = {{"ExposureAuto", "Continuous"}}},
                                   {.features = {{"Width", "40"}}},
                                   {.exposure_us = 333},
                                   {.features = {{"Gamma", "2"}}},
                                   {.features = {{"ReverseX", "true"}}},
                                   {.features = {{"Gamma", "3"}}},
                                   {.features = {{"DeviceUserID", "left"}}},
                                   {.region = CameraRegion{8, 0, 24, 16}}}) {
    CameraEdit edit{asked, control().state()};
    control().apply(asked);
    edit.after = control().state();
    kept = with_edit(kept, edit);
  }
  EXPECT_EQ(kept, (CameraSettings{.exposure_us = 330,
                                  .region = CameraRegion{8, 0, 24, 16},
                                  .features = {{"ReverseX", "true"}, {"Gamma", "3"}}}));
  const CameraSettings edited = control().state().settings;
  EXPECT_EQ(reopen({.camera = kept}).camera()->state().settings, edited);
}

}  // namespace
}  // namespace sheetlight::test
