#include <random>

#include "tests/camera/loopback.hpp"

namespace sheetlight::test {
namespace {

class CameraControls : public Loopback {
 protected:
  std::string refusal_of(const CameraSettings& settings) {
    return error_of([&] { control().apply(settings); });
  }

  Image grab() { return grab_pictures(*source_, 1).front().image; }

  /// Scans the table, and checks each frame's travel along the belt against the first frame's.
  template <class Truth>
  void expect_travel(const Positioning& positioning, const Truth& travel_mm_at) {
    ScanOptions options{.positioning = positioning, .frame_limit = 120};
    options.space_time = SpaceTime::Off;  // which would place points between the frames
    const LiveScan scan(source_, table_.rig, options);
    ASSERT_EQ(scan.finish().error, "");
    const PointCloud cloud = scan.points();
    expect_on_table(cloud);
    const auto frame_of = [&](std::size_t i) { return static_cast<std::uint32_t>(cloud.grid[i].frame); };
    for (std::size_t i = 0; i < cloud.size(); ++i) {
      ASSERT_NEAR(cloud.points_mm[i].y() - cloud.points_mm[0].y(),
                  travel_mm_at(frame_of(i)) - travel_mm_at(frame_of(0)), 1e-3)
          << "frame " << cloud.grid[i].frame;
    }
  }

  [[nodiscard]] LoopbackOptions lossy_table() const {
    LoopbackOptions camera = loopback_options_for(table_);
    camera.lose = [](std::int64_t frame, int) { return frame % 7 == 3; };
    return camera;
  }

  const sim::Simulation table_ = flat_table();
};

TEST_F(CameraControls, SettingsAreReadBackAndChangeThePicture) {
  const CameraRegion region{8, 4, 32, 16};
  serve({.pictures = {even_picture(64, 32, 20)}},
        {.camera = {.exposure_us = 1000, .gain_db = 6, .frames_per_s = 200, .region = region, .binning = 2}});
  EXPECT_EQ(warnings_of(*source_), "");
  const CameraState state = control().state();
  EXPECT_EQ(state.settings.exposure_us, 1000);
  EXPECT_EQ(state.settings.gain_db, 6);
  EXPECT_EQ(state.settings.frames_per_s, 200);
  EXPECT_EQ(state.settings.region, region);
  EXPECT_EQ(state.sensor_width, 64);
  EXPECT_EQ(source_->info().camera["serial"].text(), "SIM0001");
  EXPECT_EQ(source_->info().camera["settings"]["binning"].integer(), 2);

  const Harvest frames = harvest(*source_, 3);
  const auto& [image, info] = frames.pictures.back();
  EXPECT_EQ(image.bytes(), even_picture(16, 8, 80).bytes());
  EXPECT_EQ(info.region, (SensorRegion{8, 4, 2, 2}));
}

TEST_F(CameraControls, WhatTheCameraRoundsIsReported) {
  serve({.pictures = {even_picture(64, 32, 20)}, .region_step_px = 8},
        {.camera = {.exposure_us = 333,
                    .gain_db = 99,
                    .region = CameraRegion{3, 9, 20, 10},
                    .features = {{"Width", "30"}}}});
  const std::string warnings = warnings_of(*source_);
  EXPECT_CONTAINS(warnings, "set the exposure to 330 us, not 333 us");
  EXPECT_CONTAINS(warnings, "set the gain to 24 dB, not 99 dB");
  EXPECT_CONTAINS(warnings, "set the region to 0,8,24,16, not 3,9,20,10");
  EXPECT_CONTAINS(warnings, "set Width to 24, not 30");
  EXPECT_CONTAINS(control().apply({.exposure_us = 50'000}).at(0), "slows gige:127.0.0.1 to 20 frames/s");
}

TEST_F(CameraControls, WhatTheCameraCannotTakeIsRefusedByNameAndTheStreamGoesOn) {
  Harvest frames = harvest(serve(numbered_camera()), 2);
  EXPECT_CONTAINS(refusal_of({.exposure_us = -1}), "exposure cannot be -1");
  EXPECT_CONTAINS(refusal_of({.trigger = "Line7"}), "choose from off, Software, Line1");
  EXPECT_CONTAINS(refusal_of({.region = CameraRegion{60, 0, 10, 4}}), "does not lie on the 64x16 sensor");
  EXPECT_CONTAINS(refusal_of({.pixel_format = "YUV411_8_UYYVYY"}),
                  "cannot read the pixel format YUV411_8_UYYVYY");
  EXPECT_CONTAINS(refusal_of({.features = {{"Colour", "1"}}}), "has no feature \"Colour\"");
  EXPECT_CONTAINS(refusal_of({.features = {{"Gain", "much"}}}), "must be a number");
  EXPECT_CONTAINS(refusal_of({.features = {{"Gain", "25"}}}), "from 0 to 24");
  EXPECT_CONTAINS(refusal_of({.features = {{"SensorWidth", "1"}}}), "can only be read");
  const Clock::time_point now = Clock::now();
  while (frames.pictures.back().info.arrival < now) frames.until(*source_, frames.offered());
  EXPECT_EQ(frames.pictures.back().image.width(), 64);
}

TEST_F(CameraControls, AnyFeatureIsSetByName) {
  serve(numbered_camera());
  EXPECT_EQ(control().set_feature("DeviceUserID", "cell 4").value, "cell 4");
  EXPECT_EQ(control().set_feature("GevHeartbeatTimeout", "0x1388").value, "5000");
  EXPECT_EQ(control().set_feature("ChunkModeActive", "on").value, "true");
  EXPECT_EQ(control().set_feature("TriggerSource", "line1").value, "Line1");
  EXPECT_EQ(control().set_feature("ExposureTime", "1234").value, "1230");

  const std::vector<CameraFeature> tree = control().features();
  const auto analog = std::ranges::find(tree, "AnalogControl", &CameraFeature::name);
  ASSERT_NE(analog, tree.end());
  const CameraFeature& gain = analog->children.at(0);
  EXPECT_EQ(gain.unit, "dB");
  EXPECT_TRUE(gain.writable);
  EXPECT_EQ(gain.range.value().highest, 24);
}

TEST_F(CameraControls, ATriggeredCameraTakesOneFrameATriggerAndMayWait) {
  FrameSource& source = serve(
      numbered_camera(), {.camera = {.frames_per_s = 100, .trigger = "software"}, .sets_up_camera = true});
  source.start(make_heap_allocator());
  // Longer than the silence after which the camera is asked whether it is still there.
  EXPECT_FALSE(source.next(std::chrono::milliseconds(600)).frame);
  Harvest frames;
  for (int i = 0; i < 3; ++i) control().software_trigger();
  wait_until([&] { return frames.take(source), frames.offered() == 3; });
  EXPECT_FALSE(source.next(std::chrono::milliseconds(50)).frame);
  EXPECT_EQ(warnings_of(source), "");

  control().apply({.trigger = "Line1"});
  camera_->pulse();
  wait_until([&] { return frames.take(source), frames.offered() == 4; });
  EXPECT_CONTAINS(warnings_of(source), "nothing tells how many frames passed");

  source_.reset();
  source_ = open_source(kLoopbackSource);
  source_->start(make_heap_allocator());
  EXPECT_CONTAINS(warnings_of(*source_), "was left waiting for its trigger Line1");
  control().apply({.trigger = "off"});
  expect_in_place(Harvest().until(*source_, 5));
}

TEST_F(CameraControls, EveryPixelFormatArrivesIntactAtAnOddWidthWithAndWithoutPadding) {
  Image scene(61, 9, PixelFormat::Mono16);
  std::mt19937 random(1);
  for (std::size_t i = 0; i < scene.bytes().size(); ++i) scene.data()[i] = random() & 0xFF;
  for (const int padding_bytes : {0, 3}) {
    serve({.pictures = {scene}, .row_padding_bytes = padding_bytes});
    for (const PixelFormat format : kPixelFormats) {
      SCOPED_TRACE(name_of(format));
      EXPECT_TRUE(control().apply({.pixel_format = std::string(name_of(format))}).empty());
      const Image image = grab();
      ASSERT_TRUE(image.layout() == ImageLayout::of(61, 9, format, padding_bytes));
      for (int y = 0; y < 9; ++y) {
        for (int x = 0; x < 61; ++x) {
          const bool triple = is_colour(format) && !is_bayer(format);
          ASSERT_EQ(triple ? colour_at(image.view(), x, y).g : sample_at(image.view(), x, y),
                    sample_at(scene.view(), x, y) >> (16 - bit_depth(format)));
        }
      }
    }
  }
}

TEST_F(CameraControls, EveryPixelFormatScansTheTable) {
  LoopbackOptions camera = loopback_options_for(table_);
  camera.row_padding_bytes = 5;
  serve(camera, {.camera = {.region = CameraRegion{3, 41, 149, 47}}});
  for (const PixelFormat format : kPixelFormats) {
    SCOPED_TRACE(name_of(format));
    control().apply({.pixel_format = std::string(name_of(format))});
    LiveScan scan(source_, table_.rig, {});
    scan.await_frames(2);
    scan.scanner.stop();
    const ScanStatus status = scan.finish();
    EXPECT_EQ(status.points, 149 * status.processed) << status.error;
    expect_on_table(scan.points());
  }
}

TEST_F(CameraControls, ACameraLeftInAnUnknownFormatIsRefusedByName) {
  serve(numbered_camera(), {.camera = {.features = {{"PixelFormat", "YUV411_8_UYYVYY"}}}});
  EXPECT_CONTAINS(error_of([&] { grab(); }),
                  "sends the pixel format YUV411_8_UYYVYY, which Sheetlight cannot read");
}

TEST_F(CameraControls, FramesLieInTheAllocatorsMemoryAndOutliveTheSource) {
  struct Watched final : FrameAllocator {
    std::shared_ptr<std::uint8_t> allocate(std::size_t bytes) override {
      std::shared_ptr<std::uint8_t> memory = make_heap_allocator()->allocate(bytes);
      blocks.emplace_back(memory.get(), bytes);
      return memory;
    }
    std::vector<std::span<const std::uint8_t>> blocks;
  };
  const auto allocator = std::make_shared<Watched>();
  serve(numbered_camera()).start(allocator);
  Harvest frames;
  std::optional<Frame> frame;
  wait_until([&] { return frames.until(*source_, 20), (frame = frames.take(*source_)).has_value(); });
  source_.reset();
  ASSERT_EQ(allocator->blocks.size(), 1);
  EXPECT_TRUE(frame->from_allocator);
  EXPECT_GE(frame->image.data, allocator->blocks[0].data());
  EXPECT_LT(frame->image.data, &allocator->blocks[0].back());
  EXPECT_EQ(frame->image.data[0], frame->info.index % kNumberedPictures);
}

TEST_F(CameraControls, AFittedRegionHoldsTheStripeAndKeepsTheCalibration) {
  LoopbackOptions camera = loopback_options_for(table_);
  camera.region_step_px = 4;
  serve(camera, {.camera = {.region = CameraRegion{0, 0, 160, 8}}});
  EXPECT_TRUE(fit_region(*source_, 10).empty());
  const CameraRegion region = *control().state().settings.region;
  EXPECT_EQ(region.width_px, 160);
  EXPECT_NEAR(region.height_px, 36, 8);
  EXPECT_NEAR(region.y_px + region.height_px / 2.0, table_.rig.camera.cy, 3);
  expect_travel({.travel = 0.5}, [](double frame) { return 0.5 * frame; });
}

TEST_F(CameraControls, AutoExposureFindsTheStripeFromDarkAndFromBright) {
  for (const double exposure_us : {10, 200, 40'000}) {
    SCOPED_TRACE(exposure_us);
    serve(loopback_options_for(table_), {.camera = {.exposure_us = exposure_us}});
    EXPECT_TRUE(auto_expose(*source_).empty());
    EXPECT_NEAR(std::ranges::max(grab().bytes()), 0.8 * 255, 0.11 * 255);
    EXPECT_LT(*control().state().settings.exposure_us, 2000);
  }
}

TEST_F(CameraControls, BothTuningsTogetherKeepTheRate) {
  serve(loopback_options_for(table_),
        {.camera = {.frames_per_s = 4000}, .auto_exposure = true, .fit_region = true, .fit_margin_px = 8});
  EXPECT_EQ(warnings_of(*source_), "");
  const CameraSettings settings = control().state().settings;
  EXPECT_EQ(settings.frames_per_s, 4000);
  EXPECT_LT(*settings.exposure_us, 250);
  EXPECT_LT(settings.region->height_px, 40);
}

TEST_F(CameraControls, TuningWithoutAStripeLeavesTheCameraAsItWas) {
  const CameraRegion region{0, 8, 64, 16};
  serve({.pictures = {even_picture(64, 32, 0)}}, {.camera = {.region = region}});
  EXPECT_CONTAINS(error_of([&] { auto_expose(*source_); }), "sees no stripe");
  EXPECT_CONTAINS(error_of([&] { fit_region(*source_); }), "sees no stripe");
  const CameraSettings settings = control().state().settings;
  EXPECT_EQ(settings.exposure_us, 500);
  EXPECT_EQ(settings.gain_db, 0);
  EXPECT_EQ(settings.region, region);
}

TEST_F(CameraControls, AutoExposureWithoutPicturesLeavesTheCameraAsItWas) {
  serve(numbered_camera(),
        {.camera = {.exposure_us = 40'000, .features = {{"PixelFormat", "YUV411_8_UYYVYY"}}}});
  EXPECT_CONTAINS(error_of([&] { auto_expose(*source_); }), "cannot read");
  const CameraSettings settings = control().state().settings;
  EXPECT_EQ(settings.exposure_us, 40'000);
  EXPECT_EQ(settings.gain_db, 0);
}

TEST_F(CameraControls, AStreamThatCannotRestartForLackOfMemoryFailsItsConsumer) {
  struct Once final : FrameAllocator {
    std::shared_ptr<std::uint8_t> allocate(std::size_t bytes) override {
      if (std::exchange(used, true)) throw std::bad_alloc();
      return make_heap_allocator()->allocate(bytes);
    }
    bool used = false;
  };
  serve(numbered_camera(), {.camera = {.trigger = "Line1"}}).start(std::make_shared<Once>());
  EXPECT_THROW(control().apply({.binning = 2}), std::bad_alloc);
  EXPECT_THROW(source_->next({}), std::bad_alloc);
}

TEST(FocusMeter, FollowsTheBlurAndNotTheExposure) {
  const auto read = [](double sigma_px, double level) {
    Image picture(96, 96, PixelFormat::Mono8);
    for (int y = 0; y < 96; ++y) {
      const double value = 5 + level * std::exp(-0.5 * std::pow((y - 40.3) / sigma_px, 2));
      std::fill_n(picture.row(y), 96, static_cast<std::uint8_t>(std::lround(value)));
    }
    return measure_focus(picture.view(), find_stripe(picture.view()));
  };
  EXPECT_NEAR(read(2, 200).stripe_width_px, 2.355 * 2, 0.4);
  EXPECT_NEAR(read(4, 200).stripe_width_px, 2.355 * 4, 0.8);
  EXPECT_GT(read(2, 200).sharpness, 1.5 * read(4, 200).sharpness);
  EXPECT_NEAR(read(2, 80).sharpness, read(2, 200).sharpness, 0.02);
  EXPECT_EQ(read(2, 0).stripe_width_px, 0);
}

TEST_F(CameraControls, PositionComesFromTheIdOrTheClockAcrossLostFrames) {
  serve(lossy_table());
  expect_travel({.travel = 0.25}, [](double frame) { return 0.25 * frame; });
  expect_travel({.by = Positioning::By::Clock, .travel = -40},
                [](double frame) { return -40 * frame / 500; });
}

TEST_F(CameraControls, PositionComesFromAnEncoderThatWrapsAndReverses) {
  const auto count_at = [](std::int64_t frame) { return 50 * (frame < 40 ? frame : 80 - frame); };
  for (const int bits : {16, 32}) {
    LoopbackOptions camera = lossy_table();
    camera.encoder = [=](std::int64_t frame) {
      return static_cast<std::uint32_t>((count_at(frame) - 1000) & ((std::int64_t{1} << bits) - 1));
    };
    serve(camera, {.encoder_chunk = "EncoderValue", .encoder_bits = bits});
    expect_travel({.by = Positioning::By::Encoder, .travel = 0.01},
                  [&](std::int64_t frame) { return 0.01 * static_cast<double>(count_at(frame)); });
  }
}

TEST_F(CameraControls, AMissingClockOrEncoderIsNeverMadeUp) {
  LoopbackOptions camera = lossy_table();
  camera.has_clock = false;
  EXPECT_CONTAINS(error_of([&] { serve(camera, {.encoder_chunk = "Odometer"}); }),
                  "choose from EncoderValue");
  serve(camera);
  const auto error_by = [&](Positioning::By by) {
    return LiveScan(source_, table_.rig, {.positioning = {.by = by, .travel = 1}}).finish().error;
  };
  EXPECT_CONTAINS(error_by(Positioning::By::Clock), "has no clock");
  EXPECT_CONTAINS(error_by(Positioning::By::Encoder), "sends no encoder count");
  expect_travel({.travel = 0.25}, [](double frame) { return 0.25 * frame; });
}

}  // namespace
}  // namespace sheetlight::test
