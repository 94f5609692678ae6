// The loopback camera behind the descriptions of real cameras.

#include "acquisition/camera/camera_output.hpp"
#include "acquisition/camera/wire_format.hpp"
#include "tests/camera/loopback.hpp"

namespace sheetlight::test {
namespace {

struct RealCamera {
  const char* name;
  const char* file;
  const char* vendor;
  const char* model;
  const char* count_chunk;  ///< Null when it has none.
  bool raw_gain = false;
  const char* deep_format = "Mono12";
};

void PrintTo(const RealCamera& camera, std::ostream* out) { *out << camera.model; }

class MakersCamera : public Loopback, public testing::WithParamInterface<RealCamera> {
 protected:
  void SetUp() override {
    const Path file = Path("camera-descriptions") / GetParam().file;
    SKIP_WITHOUT_DATA(file);
    LoopbackOptions camera = loopback_options_for(flat_);
    camera.description = read_file(data_path(file));
    camera.model = GetParam().model;
    camera.region_step_px = 4;
    camera.fastest_frames_per_s = 100;
    camera.limits_rate = false;
    camera.packet_bytes = 8192;
    camera.path_mtu_bytes = 1500;
    camera.early_leader = true;
    camera_.emplace(std::move(camera));
  }

  void expect_table(const ScanOptions& options = {.frame_limit = 10}) {
    const LiveScan scan(source_, flat_.rig, options);
    EXPECT_EQ(scan.finish().error, "");
    expect_on_table(scan.points());
  }

  const sim::Simulation flat_ = flat_table();
};

TEST_P(MakersCamera, IsOpenedSetAndScanned) {
  reopen();
  EXPECT_EQ(control().identity().vendor, GetParam().vendor);
  EXPECT_EQ(control().identity().model, GetParam().model);
  EXPECT_EQ(control().identity().serial, "SIM0001");
  CameraState state = control().state();
  EXPECT_EQ(state.settings.trigger, kTriggerOff);
  EXPECT_NEAR(state.settings.frames_per_s.value(), 100, 0.01);
  EXPECT_EQ(state.sensor_width, 160);
  EXPECT_EQ(state.reverse_y, false);
  EXPECT_EQ(state.settings.gain_raw.has_value(), GetParam().raw_gain);
  EXPECT_EQ(state.settings.gain_db.has_value(), !GetParam().raw_gain);
  // Aravis's search for the largest packet may end one step short.
  EXPECT_NEAR(std::stoi(control().feature("GevSCPSPacketSize").value), 1499.5, 0.5);
  expect_table();
  EXPECT_EQ(warnings_of(*source_), "");

  const CameraRegion band{8, 40, 144, 48};
  EXPECT_EQ(
      control().apply(
          {.exposure_us = 400, .frames_per_s = 50, .region = band, .pixel_format = GetParam().deep_format}),
      std::vector<std::string>{});
  EXPECT_NEAR(measured_rate(), 50, 0.01);
  expect_table();
  EXPECT_CONTAINS(control().apply({.frames_per_s = 200}).at(0), "reaches only 100 frames/s, not 200");
  control().apply({.binning = 2});
  EXPECT_EQ(grab_pictures(*source_, 1).front().info.region, (SensorRegion{8, 40, 2, 2}));
  expect_table();

  const auto level = [&] { return sample_at(grab_pictures(*source_, 1).front().image.view(), 30, 12); };
  control().apply({.exposure_us = 100});
  const int dim = level();
  ASSERT_GT(dim, 100);
  control().apply({.gain_db = GetParam().raw_gain ? 272 : 6});
  EXPECT_NEAR(level(), 2 * dim, 0.02 * dim);
}

TEST_P(MakersCamera, IsTriggeredAndThenRunsAsItDid) {
  reopen();
  control().apply({.trigger = kTriggerSoftware});
  source_->start(make_heap_allocator());
  const Delivery untriggered = source_->next(std::chrono::milliseconds(200));
  EXPECT_FALSE(untriggered.frame);
  EXPECT_EQ(untriggered.lost.total(), 0);
  control().software_trigger();
  EXPECT_EQ(Harvest().until(*source_, 0).offered(), 1);
  source_->stop();
  control().apply({.trigger = kTriggerOff});
  EXPECT_FALSE(control().state().limits_rate);
  EXPECT_NEAR(measured_rate(), 100, 0.01);
}

TEST_P(MakersCamera, ScansWithItsAutomaticModesOffAndIsLeftAsItWasFound) {
  reopen({.camera = {.gain_db = GetParam().raw_gain ? 140 : 0.31,
                     .frames_per_s = 29.97,
                     .region = CameraRegion{16, 32, 128, 64}},
          .sets_up_camera = true});
  for (const char* feature : {"GammaEnable", "CenterX", "GevSCPSBigEndian"}) {
    if (error_of([&] { control().feature(feature); }).empty()) control().set_feature(feature, "true");
  }
  leave_with(
      {{"Gamma", "0.7"}, {"ExposureAuto", "Continuous"}, {"GainAuto", "Continuous"}, {"ReverseY", "true"}});
  const auto found = feature_values();
  EXPECT_GT(found.size(), 40);

  reopen({.camera = {.frames_per_s = 80,
                     .region = CameraRegion{4, 40, 100, 48},
                     .pixel_format = GetParam().deep_format,
                     .features = {{"ReverseY", "false"}}}});
  grab_pictures(*source_, 1);
  EXPECT_CONTAINS(warnings_of(*source_), "left with ExposureAuto=Continuous, GainAuto=Continuous, Gamma");
  expect_table();
  control().apply({.exposure_us = 300, .gain_db = 2, .trigger = "Line1", .binning = 2});
  const auto left = feature_values();
  EXPECT_EQ(left.size(), found.size());
  for (const auto& [name, value] : found) EXPECT_EQ(left.at(name), value) << name;
}

TEST_P(MakersCamera, SendsItsCountOrSaysThatItHasNone) {
  EXPECT_CONTAINS(error_of([&] { reopen({.encoder_chunk = "EncoderValue"}); }), "EncoderValue");
  if (GetParam().count_chunk == nullptr) return;
  for (const auto& [image, info] : harvest(reopen({.encoder_chunk = GetParam().count_chunk}), 3).pictures)
    EXPECT_EQ(info.encoder_count, flat_.options.counts_per_unit * sim::step_of(flat_.rig, flat_.options) *
                                      static_cast<double>(info.index));
}

TEST_P(MakersCamera, SwitchesAnOutput) {
  const bool sync_outputs = std::string_view(GetParam().name) == "Mako";
  reopen();
  CameraOutput output(control(), sync_outputs ? "SyncOut2" : "Line2");
  const auto level = [&] {
    return control().feature(sync_outputs ? "SyncOutLevels" : "UserOutputValue").value;
  };
  output.set(true);
  EXPECT_EQ(level(), sync_outputs ? "2" : "true");
  output.set(false);
  EXPECT_EQ(level(), sync_outputs ? "0" : "false");
}

TEST_P(MakersCamera, NumbersItsPixelFormatsAsSheetlightDoes) {
  for (const std::string& name : reopen().camera()->state().pixel_formats) {
    control().apply({.pixel_format = name});
    const auto code = receivable_code(name).value();
    const WireFormat* wire = wire_format_with_code(code);
    EXPECT_EQ(grab_pictures(*source_, 1).front().image.format(),
              wire != nullptr ? wire->becomes : static_cast<PixelFormat>(code))
        << name;
  }
}

INSTANTIATE_TEST_SUITE_P(Descriptions, MakersCamera,
                         testing::Values(RealCamera{"Mako", "AVT_Mako_G234B.xml",
                                                    "Allied Vision Technologies", "Mako G-234B"},
                                         RealCamera{"Ace", "Basler-acA1300-75gm.xml", "Basler",
                                                    "acA1300-75gm", "Triggerinputcounter", true},
                                         RealCamera{"Ace2", "Basler-a2A2600-20gmBAS.xml", "Basler",
                                                    "a2A2600-20gmBAS", "CounterValue"},
                                         RealCamera{"BlackflyS", "FLIR_BFS_PGE_19S4M.xml", "FLIR",
                                                    "Blackfly S BFS-PGE-19S4M", nullptr, false, "Mono12p"}),
                         [](const auto& camera) { return camera.param.name; });

TEST_F(Loopback, RefusesAFileThatDescribesNoCamera) {
  for (const char* text : {"hello", "<html/>", "<RegisterDescription/>"}) {
    LoopbackOptions camera = numbered_camera();
    camera.description = text;
    EXPECT_CONTAINS(error_of([&] { serve(camera); }), "description");
  }
}

}  // namespace
}  // namespace sheetlight::test
