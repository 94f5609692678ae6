#include "acquisition/filters/exposure_cycle.hpp"

#include "acquisition/recording/recorder.hpp"
#include "acquisition/recording/recording.hpp"
#include "tests/camera/loopback.hpp"
#include "tests/recording/take.hpp"

namespace sheetlight::test {
namespace {

using ExposureCycles = Loopback;

TEST_F(ExposureCycles, SwitchACameraWithoutASequencerAndPutItBack) {
  LoopbackOptions camera = numbered_camera();
  camera.pictures = {even_picture(64, 16, 100)};
  serve(std::move(camera));
  const CameraSettings before = control().state().settings;
  const double usual_us = before.exposure_us.value();
  const auto cycling = cycle_exposures(source_, {usual_us / 5, usual_us, 2 * usual_us});
  const std::vector<GrabbedPicture> pictures = grab_pictures(*cycling, 7);
  for (const auto& [image, info] : pictures) {
    EXPECT_EQ(info.exposure_us, (std::array{usual_us / 5, usual_us, 2 * usual_us}[info.index % 3]));
    EXPECT_NEAR(image.bytes()[0], 100 * info.exposure_us.value() / usual_us, 2) << info.index;
  }
  EXPECT_CONTAINS(cycling->take_warnings().at(0), "has no sequencer");
  EXPECT_EQ(control().state().settings, before);
}

TEST_F(ExposureCycles, AreRefusedForACameraThatWaitsForAnInputAndHasNoSequencer) {
  serve(numbered_camera(), {.camera = {.trigger = "Line1"}});
  EXPECT_CONTAINS(error_of([&] { cycle_exposures(source_, {100, 200})->start(make_heap_allocator()); }),
                  "has no sequencer");
}

/// A sequencer as GenICam's naming convention describes it. Each frame's time is the exposure that it had.
class SequencedCamera final : public FrameSource, public CameraControl {
 public:
  [[nodiscard]] SourceInfo info() const override { return {.name = "sequenced"}; }
  void start(const std::shared_ptr<FrameAllocator>& /*allocator*/) override {
    set_ = values["SequencerSetStart"];
  }
  Delivery next(Clock::duration /*timeout*/) override {
    const auto [exposure_us, following] = sets_.at(set_);
    set_ = following;
    return {.frame = Frame{.info = {.index = index_++, .time_ns = std::llround(1000 * exposure_us)}}};
  }
  void stop() override {}
  CameraControl* camera() override { return this; }

  [[nodiscard]] CameraIdentity identity() const override { return {}; }
  CameraState state() override { return {.settings = {.exposure_us = exposure_us_}}; }
  std::vector<std::string> apply(const CameraSettings& settings) override {
    exposure_us_ = settings.exposure_us.value_or(exposure_us_);
    return {};
  }
  void software_trigger() override {}
  std::vector<CameraFeature> features() override { return {}; }
  CameraFeature feature(const std::string& /*name*/) override { return {}; }
  CameraFeature set_feature(const std::string& name, const std::string& value) override {
    values[name] = value;
    if (name == "SequencerSetSave" && values["SequencerConfigurationMode"] == "On")
      sets_[values["SequencerSetSelector"]] = {exposure_us_, values["SequencerSetNext"]};
    return {};
  }

  std::map<std::string, std::string> values;

 private:
  std::map<std::string, std::pair<double, std::string>> sets_;
  std::string set_;
  double exposure_us_ = 500;
  std::int64_t index_ = 0;
};

TEST(Sequencers, RunThroughTheExposuresAndAreSwitchedOffAfterwards) {
  const auto camera = std::make_shared<SequencedCamera>();
  const auto cycling = cycle_exposures(camera, {100, 400, 1600});
  cycling->start(make_heap_allocator());
  EXPECT_EQ(camera->values["SequencerMode"], "On");
  for (const double exposure_us : {100, 400, 1600, 100, 400}) {
    const FrameInfo frame = cycling->next({}).frame.value().info;
    EXPECT_EQ(frame.exposure_us, exposure_us);
    EXPECT_EQ(frame.time_ns, 1000 * exposure_us);
  }
  cycling->stop();
  EXPECT_EQ(camera->values["SequencerMode"], "Off");
  EXPECT_EQ(camera->state().settings.exposure_us, 500);
  EXPECT_EQ(cycling->take_warnings(), std::vector<std::string>{});
}

TEST(Sequencers, AreSetByNamesThatARealCameraHas) {
  const Path file = "camera-descriptions/FLIR_BFS_PGE_19S4M.xml";
  SKIP_WITHOUT_DATA(file);
  const auto camera = std::make_shared<SequencedCamera>();
  cycle_exposures(camera, {100, 400})->start(make_heap_allocator());
  const std::string description = read_file(data_path(file));
  EXPECT_GE(camera->values.size(), 7U);
  for (const auto& feature : camera->values)
    EXPECT_NE(description.find("Name=\"" + feature.first + '"'), std::string::npos) << feature.first;
}

TEST(Recordings, KeepEachFramesExposureAndTheSettingsThatWereChanged) {
  const TemporaryFolder folder;
  Take take = plain_take(4, 16);
  for (Take::Entry& frame : take.frames) frame.info.exposure_us = frame.info.index % 2 == 0 ? 100.5 : 1600;
  const ProfileOptions changed{.selection = PeakSelection::Last, .threshold = 33};
  const auto recorder = record(take.source(), folder / "two.slrec", {});
  recorder->start(make_heap_allocator());
  Take scanned;
  while (scanned.frames.size() < 2) scanned.add(recorder->next(std::chrono::seconds(1)));
  recorder->note_options(changed);
  scanned.finish(*recorder);

  const Take replayed = Take::of(*open_recording(folder / "two.slrec"));
  ASSERT_EQ(replayed.frames.size(), 4U);
  for (std::size_t i = 0; i < 4; ++i) {
    const FrameInfo& frame = replayed.frames[i].info;
    EXPECT_EQ(frame.exposure_us, take.frames[i].info.exposure_us);
    EXPECT_TRUE(i < 2 ? !frame.changed_options : frame.changed_options && *frame.changed_options == changed)
        << i;
  }
}

}  // namespace
}  // namespace sheetlight::test
