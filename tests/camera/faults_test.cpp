#include <set>

#include "core/measure/shapes.hpp"
#include "core/profile/profiler.hpp"
#include "tests/camera/loopback.hpp"

namespace sheetlight::test {
namespace {

class CameraFaults : public Loopback {};

/// Frames of a leader, six payload packets and a trailer.
LoopbackOptions camera_of_eight_packets() {
  LoopbackOptions camera = numbered_camera(128, 64);
  camera.path_mtu_bytes = 1500;
  return camera;
}

TEST_F(CameraFaults, ALostPacketIsSentAgain) {
  LoopbackOptions camera = camera_of_eight_packets();
  camera.lose = [seen = std::set<std::int64_t>()](std::int64_t frame, int packet) mutable {
    return frame % 10 == 5 && packet == frame / 10 % 8 && seen.insert(frame).second;
  };
  const Harvest frames = harvest(serve(camera), 400);
  expect_in_place(frames);
  int mended = 0;
  for (int frame = 5; frame < 400; frame += 10) mended += frames.has(frame) ? 1 : 0;
  EXPECT_GE(mended, 10);
}

TEST_F(CameraFaults, LostPacketsAndFramesLeaveGaps) {
  LoopbackOptions camera = camera_of_eight_packets();
  camera.resends = false;
  camera.lose = [](std::int64_t frame, int packet) {
    return ((frame == 0 || frame == 10) && packet == 0) || (frame == 20 && packet == 3) ||
           (frame == 21 && packet == 7) || frame == 30 || frame == 31;
  };
  const Harvest frames = harvest(serve(camera), 60);
  expect_in_place(frames);
  for (const int frame : {0, 10, 20, 21, 30, 31}) EXPECT_FALSE(frames.has(frame)) << frame;
  EXPECT_GE(frames.lost.damaged, 1);
  EXPECT_GE(frames.lost.missing, 2);
  EXPECT_EQ(frames.lost.dropped, 0);
}

TEST_F(CameraFaults, IdsWrapAroundWhileFramesAreLost) {
  for (const bool long_ids : {false, true}) {
    for (const bool has_clock : {false, true}) {
      LoopbackOptions camera = numbered_camera();
      camera.first_id = 65535 - 20;
      camera.long_ids = long_ids;
      camera.has_clock = has_clock;
      camera.lose = [](std::int64_t frame, int) { return frame >= 19 && frame <= 22; };
      const Harvest frames = harvest(serve(camera), 50);
      expect_in_place(frames);
      EXPECT_GE(frames.lost.missing, 4);
    }
  }
}

TEST_F(CameraFaults, IdsThatRestartAreBridgedByTheClock) {
  // After a restart from a low id Aravis discards frames as late, until their ids have caught up.
  for (const std::uint64_t first_id : {1, 5000}) {
    LoopbackOptions camera = numbered_camera();
    camera.first_id = first_id;
    camera.restart_ids_at = 40;
    camera.lose = [](std::int64_t frame, int) { return frame == 40; };
    expect_in_place(harvest(serve(camera), 120));
    EXPECT_EQ(warnings_of(*source_), "");
  }
}

TEST_F(CameraFaults, IdsThatRestartWithoutAClockAreReported) {
  for (const std::uint64_t first_id : {1, 5000}) {
    LoopbackOptions camera = numbered_camera();
    camera.first_id = first_id;
    camera.restart_ids_at = 20;
    camera.has_clock = false;
    harvest(serve(camera), 40);
    EXPECT_CONTAINS(warnings_of(*source_), "frame ids of gige:127.0.0.1 started again");
  }
}

TEST_F(CameraFaults, AStalledConsumerDropsFramesAndRecovers) {
  LoopbackOptions camera = numbered_camera();
  camera.frames_per_s = 2000;
  FrameSource& source = serve(camera);
  source.start(make_heap_allocator());
  Harvest frames;
  std::vector<Frame> held;
  for (const auto deadline = Clock::now() + kLongEnough;
       frames.lost.dropped < 50 && Clock::now() < deadline;) {
    if (std::optional<Frame> frame = frames.take(source)) held.push_back(std::move(*frame));
  }
  ASSERT_GE(frames.lost.dropped, 50);
  for (const Frame& frame : held) ASSERT_EQ(frame.image.data[0], frame.info.index % kNumberedPictures);
  held.clear();
  expect_in_place(frames.until(source, frames.offered() + 50));
}

TEST_F(CameraFaults, ACameraThatVanishesKeepsTheCloudAndConnectsAgain) {
  const sim::Simulation table = flat_table();
  const CameraRegion band{0, 40, 160, 48};
  serve(loopback_options_for(table),
        {.camera = {.exposure_us = 400, .region = band, .features = {{"DeviceUserID", "left"}}}});
  LiveScan scan(source_, table.rig, {});
  scan.await_frames(20);
  camera_->set_plugged(false);
  const std::int64_t requests = camera_->requests_received();
  const ScanStatus status = scan.finish();
  EXPECT_CONTAINS(status.error, "gige:127.0.0.1 stopped answering");
  EXPECT_LT(camera_->requests_received() - requests, 100);
  EXPECT_GE(status.processed, 20);
  EXPECT_EQ(scan.points().size(), 160 * status.processed);

  camera_->set_plugged(true);
  const LiveScan again(source_, table.rig, {.frame_limit = 50});
  EXPECT_EQ(again.finish().error, "");
  expect_on_table(again.points());
  EXPECT_EQ(control().state().settings.region, band);
  EXPECT_EQ(control().state().settings.exposure_us, 400);
  EXPECT_EQ(control().feature("DeviceUserID").value, "left");
}

TEST_F(CameraFaults, ACameraThatIsUnpluggedIsNamed) {
  camera_.emplace(numbered_camera());
  camera_->set_plugged(false);
  EXPECT_CONTAINS(error_of([] { open_source(kLoopbackSource); }), "no camera answers at gige:127.0.0.1");
}

TEST_F(CameraFaults, PicturesThatNeverArriveAreNotWaitedForForEver) {
  LoopbackOptions camera = numbered_camera();
  camera.lose = [](std::int64_t, int) { return true; };
  EXPECT_CONTAINS(error_of([&] { harvest(serve(camera)); }), "answers, but its pictures do not arrive");
}

TEST_F(CameraFaults, ACameraHeldByAnotherProgramIsLeftAlone) {
  LoopbackOptions camera = numbered_camera();
  camera.frames_per_s = 50;
  Harvest frames = harvest(serve(camera), 2);
  EXPECT_CONTAINS(error_of([] { open_source(kLoopbackSource); }), "is held by another program");
  expect_in_place(frames.until(*source_, camera_->frames_sent() + 2));
  source_.reset();
  EXPECT_EQ(error_of([] { open_source(kLoopbackSource); }), "");
}

TEST_F(CameraFaults, ARegionChangedWhileStreamingKeepsPointsAndTheirPlaces) {
  const sim::Simulation table = flat_table();
  serve(loopback_options_for(table));
  LiveScan scan(source_, table.rig, {});
  scan.await_frames(10);
  control().apply({.region = CameraRegion{16, 30, 100, 60}});
  wait_until([&] { return scan.cloud->point_count() % 160 != 0; });
  control().set_feature("OffsetY", "40");
  scan.await_frames(10);
  control().apply({.binning = 2});
  scan.await_frames(10);
  scan.scanner.stop();
  EXPECT_EQ(scan.finish().error, "");
  expect_on_table(scan.points());

  Harvest frames = harvest(*source_, 10);
  control().apply({.region = CameraRegion{}});
  while (frames.pictures.back().image.width() != 80) frames.until(*source_, frames.offered());
  const FrameInfo& first = frames.pictures.front().info;
  const FrameInfo& last = frames.pictures.back().info;
  EXPECT_NEAR(static_cast<double>(last.index - first.index),
              static_cast<double>(*last.time_ns - *first.time_ns) / 2e6, 0.501);
}

TEST_F(CameraFaults, AChangeOfRateIsNotTakenForLostFrames) {
  Harvest frames = harvest(serve(numbered_camera()), 20);
  for (const double rate : {250, 125, 500}) {
    control().apply({.frames_per_s = rate});
    frames.until(*source_, camera_->frames_sent() + 10);
  }
  expect_in_place(frames);
}

/// The CPU back end, until its kernels fail as a GPU's do.
class FailingBackend final : public Backend,
                             public Profiler,
                             public std::enable_shared_from_this<FailingBackend> {
 public:
  [[nodiscard]] std::string name() const override { return "cuda"; }
  [[nodiscard]] std::string device_name() const override { return "failing"; }
  std::shared_ptr<FrameAllocator> allocator() override { return make_heap_allocator(); }
  std::shared_ptr<Profiler> make_profiler() override { return shared_from_this(); }
  std::shared_ptr<Vision> make_vision() override { return nullptr; }

  void configure(const ProfileJob& job, std::shared_ptr<const Image> ignored_pixels) override {
    cpu_->configure(job, std::move(ignored_pixels));
  }
  [[nodiscard]] std::size_t lane_count() const override { return cpu_->lane_count(); }
  [[nodiscard]] std::size_t batch_capacity() const override { return cpu_->batch_capacity(); }
  void submit(std::size_t lane, const ProfileBatch& batch) override { cpu_->submit(lane, batch); }
  [[nodiscard]] bool done(std::size_t lane) override { return cpu_->done(lane); }
  ProfileResults finish(std::size_t lane) override {
    if (++batches_ > 10) throw DeviceError("the GPU failed");
    return cpu_->finish(lane);
  }

 private:
  std::shared_ptr<Profiler> cpu_ = make_cpu_profiler();
  int batches_ = 0;
};

TEST_F(CameraFaults, AGpuErrorEndsTheScanWithTheCloudKeptAndTheCameraUsable) {
  const sim::Simulation table = flat_table();
  serve(loopback_options_for(table));
  const LiveScan scan(source_, table.rig, {}, std::make_shared<FailingBackend>());
  const ScanStatus status = scan.finish();
  EXPECT_EQ(status.error, "the GPU failed");
  EXPECT_GE(status.processed, 10);
  EXPECT_GE(status.lost.dropped, 1);
  EXPECT_EQ(scan.points().size(), 160 * status.processed);
  EXPECT_EQ(LiveScan(source_, table.rig, {.frame_limit = 10}).finish().error, "");
}

struct BallPair {
  SphereFit left;
  SphereFit right;

  explicit BallPair(const PointCloud& cloud) {
    std::vector<Eigen::Vector3f> points = cloud.points_mm;
    const auto rest = std::ranges::partition(points, [](const auto& point) { return point.x() < 0; });
    left = fit_sphere({points.begin(), rest.begin()});
    right = fit_sphere({rest.begin(), rest.end()});
  }

  [[nodiscard]] double spacing_mm() const { return (right.centre_mm - left.centre_mm).norm(); }
};

TEST_F(CameraFaults, WithOnePacketInAThousandLostTheBallsMeasureTheSame) {
  const sim::Simulation balls = sim::accuracy_simulation();
  LoopbackOptions camera = loopback_options_for(balls);
  camera.path_mtu_bytes = 1500;
  ScanStatus status;
  const auto measure = [&] {
    serve(camera);
    ScanOptions options{.positioning = {.travel = 0.1}, .frame_limit = 320};
    options.space_time = SpaceTime::Off;  // which averages fewer frames beside a gap
    const LiveScan scan(source_, balls.rig, options);
    status = scan.finish();
    EXPECT_EQ(status.offered(), 320) << status.error;
    return BallPair(scan.points());
  };
  const BallPair whole = measure();
  camera.packet_loss = 0.001;
  camera.resends = false;
  const BallPair lossy = measure();

  // A frame has 177 packets, so about one in six is hit.
  EXPECT_GE(status.lost.total(), 30);
  for (const SphereFit BallPair::* ball : {&BallPair::left, &BallPair::right}) {
    EXPECT_NEAR((lossy.*ball).diameter_mm, 25.4, 0.025);
    EXPECT_NEAR((lossy.*ball).diameter_mm, (whole.*ball).diameter_mm, 0.005);
    EXPECT_LT(((lossy.*ball).centre_mm - (whole.*ball).centre_mm).norm(), 0.005);
    EXPECT_NEAR((lossy.*ball).rms_mm, (whole.*ball).rms_mm, 0.002);
  }
  EXPECT_NEAR(lossy.spacing_mm(), 60, 0.005);
  EXPECT_NEAR(lossy.spacing_mm(), whole.spacing_mm(), 0.003);
  RecordProperty("lost_frames", static_cast<int>(status.lost.total()));
  RecordProperty("diameters_mm",
                 testing::PrintToString(std::vector{whole.left.diameter_mm, lossy.left.diameter_mm,
                                                    whole.right.diameter_mm, lossy.right.diameter_mm}));
  RecordProperty("spacings_mm", testing::PrintToString(std::vector{whole.spacing_mm(), lossy.spacing_mm()}));
}

}  // namespace
}  // namespace sheetlight::test
