#include "core/scan/scanner.hpp"

#include <atomic>
#include <cmath>
#include <cstring>
#include <future>
#include <thread>

#include "acquisition/simulator/demo.hpp"
#include "core/measure/shapes.hpp"
#include "core/profile/profiler.hpp"
#include "core/scan/scan_output.hpp"
#include "tests/stripes/synthetic_stripe.hpp"
#include "tests/support/on_each_backend.hpp"
#include "tests/support/scripted_source.hpp"

namespace {
/// Counts this thread's allocations, for the test that a scan makes none for each frame.
thread_local std::int64_t allocations = 0;
}  // namespace

#if !defined(__SANITIZE_ADDRESS__) && !defined(__SANITIZE_THREAD__)
[[gnu::noinline]] void* operator new(std::size_t bytes) {
  ++allocations;
  if (void* memory = std::malloc(bytes)) return memory;
  throw std::bad_alloc();
}
[[gnu::noinline]] void operator delete(void* memory) noexcept { std::free(memory); }
[[gnu::noinline]] void operator delete(void* memory, std::size_t /*bytes*/) noexcept { std::free(memory); }
#endif

namespace sheetlight {
namespace {

using test::ScriptedSource;

struct Scanned {
  ScanStatus status;
  PointCloud cloud;
};

Scanned scan(std::shared_ptr<Backend> backend, std::vector<ScanPass> passes, const Rig& rig) {
  const auto cloud = std::make_shared<ScanCloud>();
  const ScanStatus status = Scanner({std::move(backend), std::move(passes), rig, cloud}).wait();
  return {status, to_point_cloud(*cloud)};
}

std::vector<Eigen::Vector3f> near(const PointCloud& cloud, const Eigen::Vector3f& centre_mm,
                                  float radius_mm) {
  std::vector<Eigen::Vector3f> points;
  std::ranges::copy_if(cloud.points_mm, std::back_inserter(points),
                       [&](const Eigen::Vector3f& p) { return (p - centre_mm).norm() < radius_mm; });
  return points;
}

class Scans : public test::OnEachBackend {
 protected:
  Scans() {
    picture_.add_wave();
    image_ = picture_.render();
  }

  /// The same picture `count` times, a millimetre apart unless `options` say otherwise.
  ScanPass repeated(std::int64_t count, const std::function<void(Delivery&)>& change = {},
                    ScanOptions options = {.positioning = {.travel = 1}}, bool live = false) {
    const auto deliver = [this, count, change](std::int64_t index) {
      Delivery delivery{.ended = index >= count};
      if (delivery.ended) return delivery;
      delivery.frame = Frame{.image = image_.view(), .info = {.index = index}};
      if (change) change(delivery);
      return delivery;
    };
    return {std::make_shared<ScriptedSource>(deliver, SourceInfo{.name = "script", .live = live}),
            std::move(options)};
  }

  Scanned run(ScanPass pass) { return scan(backend_, {std::move(pass)}, rig_); }

  Scanned run(const sim::Simulation& simulation, const ScanOptions& options) {
    Scanned result = scan(backend_, {{simulation.source(), options}}, simulation.rig);
    EXPECT_EQ(result.status.error, "");
    if (GetParam() == BackendChoice::Cuda) {
      EXPECT_TRUE(result.cloud.points_mm ==
                  scan(make_cpu_backend(), {{simulation.source(), options}}, simulation.rig).cloud.points_mm);
    }
    return result;
  }

  /// The largest distance of a point from where double precision puts the true stripe, at its frame's
  /// position.
  double worst_error_mm(const PointCloud& cloud, const std::function<double(std::uint32_t frame)>& position,
                        const SensorRegion& region = {}) const {
    double worst = 0;
    for (std::size_t i = 0; i < cloud.size(); ++i) {
      const int column = cloud.grid[i].column;
      const Eigen::Vector2d pixel(region.sensor_x(column),
                                  region.sensor_y(picture_.stripes[0].centre_px(column)));
      const Eigen::Vector3d seen = *rig_.lasers[0].intersect(*rig_.camera.unproject(pixel));
      const Eigen::Vector3d expected =
          seen - position(static_cast<std::uint32_t>(cloud.grid[i].frame)) * rig_.motion->direction;
      worst = std::max(worst, (cloud.points_mm[i].cast<double>() - expected).norm());
    }
    return worst;
  }

  test::StripePicture picture_{.layout = ImageLayout::of(320, 120, PixelFormat::Mono12)};
  Image image_;
  Rig rig_ = test::plain_rig(320, 120, StripeDirection::Across);
};

TEST_P(Scans, MeasureTwoBallsUnderSpeckle) {
  const sim::Simulation balls = sim::accuracy_simulation();
  const PointCloud cloud = run(balls, {.positioning = {.travel = *balls.rig.motion->step}}).cloud;
  std::vector<Eigen::Vector3d> centres;
  for (const float x_mm : {-30.0F, 30.0F}) {
    const auto points = near(cloud, {x_mm, 0, 12.7F}, 25);
    const SphereFit ball = fit_sphere(points);
    double squares = 0;
    for (const Eigen::Vector3f& point : points)
      squares += std::pow((point.cast<double>() - ball.centre_mm).norm() - ball.diameter_mm / 2, 2);
    const double untrimmed_rms_mm = std::sqrt(squares / static_cast<double>(points.size()));
    EXPECT_GT(points.size(), 40'000U);
    EXPECT_NEAR(ball.diameter_mm, 25.4, 0.025);
    EXPECT_LT(untrimmed_rms_mm, 0.025);
    EXPECT_LT((ball.centre_mm - Eigen::Vector3d(x_mm, 0, 12.7)).norm(), 0.03);
    RecordProperty(x_mm < 0 ? "left" : "right", "diameter " + std::to_string(ball.diameter_mm) + ", rms " +
                                                    std::to_string(untrimmed_rms_mm));
    centres.push_back(ball.centre_mm);
  }
  EXPECT_NEAR((centres[0] - centres[1]).norm(), 60, 0.005);
  RecordProperty("spacing", std::to_string((centres[0] - centres[1]).norm()));
}

TEST_P(Scans, PutATurningPartInTheTableFrameWithEitherLaser) {
  for (const int laser : {0, 1}) {
    sim::Simulation turning = sim::turntable_simulation();
    turning.options.laser = laser;
    turning.options.step = -6;
    turning.options.frame_count = 60;
    const PointCloud cloud = run(turning, {.positioning = {.travel = -6}, .laser = laser}).cloud;
    const SphereFit ball = fit_sphere(near(cloud, {18, 0, 12.7F}, 16));
    EXPECT_LT((ball.centre_mm - Eigen::Vector3d(18, 0, 12.7)).norm(), 0.05);
    EXPECT_NEAR(ball.diameter_mm, 25.4, 0.05);
    EXPECT_EQ(cloud.grid[0].laser, laser);
  }
}

TEST_P(Scans, LeaveGapsForLostFramesAndAccountForEach) {
  const auto lose_some = [](Delivery& delivery) {
    delivery.frame->info.index = 4 * delivery.frame->info.index + 3;
    delivery.lost = {1, 1, 1};
  };
  // Space-time analysis would slide the points along the surface, off their frames' own positions.
  const Scanned all = run(repeated(
      700, lose_some, {.positioning = {.travel = 0.1, .start_at = 5}, .space_time = SpaceTime::Off}));
  EXPECT_EQ(all.status.processed, 700);
  EXPECT_EQ(all.status.lost, (FrameLosses{700, 700, 700}));
  EXPECT_EQ(all.cloud.size(), 700U * 320);
  EXPECT_TRUE(std::ranges::is_sorted(all.cloud.grid, {}, &GridIndex::frame));
  EXPECT_LT(worst_error_mm(all.cloud, [](std::uint32_t frame) { return 5 + 0.1 * frame; }), 0.01);

  const ScanStatus limited = run(repeated(700, lose_some, {.frame_limit = 10})).status;
  EXPECT_EQ(limited.offered(), 10);
  EXPECT_EQ(limited.processed, 2);
}

TEST_P(Scans, TakePositionsFromTheClockTheEncoderOrTheSource) {
  const auto stamp = [](Delivery& delivery) {
    FrameInfo& info = delivery.frame->info;
    info.time_ns = 1'700'000'000'000'000'000 + info.index * info.index * 1'000'000;
    info.encoder_count = 500 - std::abs(info.index - 5) * 100;
  };
  const auto by = [&](Positioning::By kind, double travel) {
    return run(repeated(10, stamp, {.positioning = {kind, travel}, .space_time = SpaceTime::Off})).cloud;
  };
  EXPECT_LT(worst_error_mm(by(Positioning::By::Clock, 50), [](std::uint32_t i) { return 0.05 * i * i; }),
            0.01);
  EXPECT_LT(worst_error_mm(by(Positioning::By::Encoder, 0.01),
                           [](std::uint32_t i) { return 5 - std::abs(i - 5.0); }),
            0.01);
  EXPECT_CONTAINS(run(repeated(10, {}, {.positioning = {Positioning::By::Clock, 1}})).status.error,
                  "script has no clock");

  const PointCloud own = run(repeated(10, [](Delivery& d) {
                           d.frame->info.position = d.frame->info.index == 3 ? NAN : 7;
                         })).cloud;
  EXPECT_EQ(own.size(), 9U * 320);
  EXPECT_LT(worst_error_mm(own, [](std::uint32_t) { return 7; }), 0.01);
}

TEST_P(Scans, KeepTheFullSensorsCalibrationInABinnedRegion) {
  rig_ = test::plain_rig(1000, 600, StripeDirection::Across);
  const SensorRegion region{200, 130, 2, 2};
  const Scanned scanned = run(repeated(2, {}, {.region = region}));
  ASSERT_EQ(scanned.cloud.size(), 640U);
  EXPECT_LT(worst_error_mm(scanned.cloud, [](std::uint32_t) { return 0; }, region), 0.01);
  EXPECT_CONTAINS(run(repeated(2)).status.error,
                  "pictures of 320x120, but the rig is calibrated for 1000x600");
  EXPECT_CONTAINS(run(repeated(2, {}, {.region = SensorRegion{900, 0}})).status.error, "do not fit");
}

TEST_P(Scans, Crop) {
  const PointCloud whole = run(repeated(20)).cloud;
  const PointCloud kept =
      run(repeated(20, {},
                   {.positioning = {.travel = 1},
                    .crop = {.min_z_mm = 240, .radius_mm = 40, .box_mm = {{60, 50, 255, -20, -50, 0}}}}))
          .cloud;
  const auto inside = [](const Eigen::Vector3f& p) {
    return p.z() >= 240 && p.z() <= 255 && p.x() >= -20 && p.head<2>().norm() <= 40;
  };
  EXPECT_TRUE(std::ranges::all_of(kept.points_mm, inside));
  EXPECT_EQ(std::ssize(kept.points_mm), std::ranges::count_if(whole.points_mm, inside));
  EXPECT_GT(kept.size(), 100U);
}

TEST_P(Scans, SubtractAndTakeColourFromEachFramesOwnLaserOffPicture) {
  picture_.layout = ImageLayout::of(320, 120, PixelFormat::Rgb8);
  std::vector<Image> lit;
  std::vector<Image> unlit;
  for (const int at_line : {10, 105}) {
    picture_.ambient = [at_line](int, int at) {
      return std::abs(at - at_line) < 2 ? 250.0 : std::floor(at_line / 2.0);
    };
    picture_.stripes[0].tint = {0.4, 0.4, 0.4};
    lit.push_back(picture_.render());
    test::StripePicture dark = picture_;
    dark.stripes.clear();
    unlit.push_back(dark.render());
  }
  const auto alternate = [&](Delivery& delivery) {
    const auto index = static_cast<std::size_t>(delivery.frame->info.index);
    delivery.frame->image = (index % 2 == 0 ? unlit : lit)[index / 2 % 2].view();
    delivery.frame->info.lighting = index % 2 == 0 ? Lighting::LaserOff : Lighting::Laser;
  };
  const Scanned scanned = run(repeated(300, alternate, {.colour_from_laser_off = true}));
  EXPECT_EQ(scanned.status.processed, 300);
  ASSERT_EQ(scanned.cloud.colours.size(), 150U * 320);
  EXPECT_LT(worst_error_mm(scanned.cloud, [](std::uint32_t) { return 0; }), 0.1);
  for (std::size_t i = 0; i < scanned.cloud.size(); i += 97) {
    ASSERT_EQ(scanned.cloud.colours[i].g, scanned.cloud.grid[i].frame / 2 % 2 == 0 ? 5 : 52);
  }
}

TEST_P(Scans, HoldEachLeaseUntilItsFrameIsRead) {
  // Buffers are overwritten the moment that they come back.
  const auto pool = std::make_shared<FramePool>(*backend_->allocator(), image_.bytes().size(), 7);
  std::int64_t index = 0;
  const auto deliver = [&](std::int64_t) {
    Delivery delivery{.ended = index == 500};
    if (auto buffer = delivery.ended ? std::nullopt : pool->take()) {
      std::memcpy(buffer->data, image_.view().data, image_.bytes().size());
      if (index % 2 == 1) std::memset(buffer->data, 0, image_.bytes().size());
      delivery.frame =
          Frame{{image_.layout(), buffer->data}, {.index = index++}, std::move(buffer->lease), true};
    }
    return delivery;
  };
  const PointCloud cloud = run({std::make_shared<ScriptedSource>(deliver), {}}).cloud;
  EXPECT_EQ(cloud.size(), 250U * 320);
  EXPECT_TRUE(std::ranges::all_of(cloud.grid, [](const GridIndex& at) { return at.frame % 2 == 0; }));
}

TEST_P(Scans, AllocateNothingForEachFrame) {
  std::int64_t when_warm = 0;
  std::int64_t at_end = 0;
  const auto count = [&](Delivery& delivery) {
    (delivery.frame->info.index <= 1500 ? when_warm : at_end) = allocations;
  };
  const auto ignore = [](const Profile&) {};
  EXPECT_EQ(Scanner({backend_, {repeated(3000, count)}, rig_, nullptr, ignore}).wait().points, 3000 * 320);
  if (when_warm == 0) GTEST_SKIP() << "a sanitizer has the allocator";
  EXPECT_EQ(at_end, when_warm);
}

TEST_P(Scans, KeepTheCloudWhenTheSourceFails) {
  const Scanned scanned = run(repeated(100, [](Delivery& delivery) {
    if (delivery.frame->info.index == 40) throw DeviceError("the camera vanished");
  }));
  EXPECT_EQ(scanned.status.error, "the camera vanished");
  EXPECT_EQ(scanned.cloud.size(), 40U * 320);
}

TEST_P(Scans, HandOnNoFrameTwiceWhenMemoryRunsOut) {
  std::vector<std::uint64_t> received;
  const auto receive = [&](const Profile& profile) {
    if (profile.frame == 2) throw std::bad_alloc();
    received.push_back(profile.frame);
  };
  const ScanStatus status = Scanner({backend_, {repeated(10)}, rig_, nullptr, receive}).wait();
  EXPECT_EQ(received, (std::vector<std::uint64_t>{0, 1}));
  EXPECT_EQ(status.processed, 2);
  EXPECT_EQ(status.points, 2 * 320);
  EXPECT_CONTAINS(status.error, "out of memory");
}

/// A back end whose third batch fails, as after a CUDA error.
class FailingBackend final : public Backend,
                             public Profiler,
                             public std::enable_shared_from_this<FailingBackend> {
 public:
  explicit FailingBackend(std::shared_ptr<Backend> real)
      : real_(std::move(real)), profiler_(real_->make_profiler()) {}
  [[nodiscard]] std::string name() const override { return real_->name(); }
  [[nodiscard]] std::string device_name() const override { return real_->device_name(); }
  std::shared_ptr<FrameAllocator> allocator() override { return real_->allocator(); }
  std::shared_ptr<Profiler> make_profiler() override { return shared_from_this(); }
  std::shared_ptr<Vision> make_vision() override { return real_->make_vision(); }

  void configure(const ProfileJob& job, std::shared_ptr<const Image> ignored) override {
    profiler_->configure(job, std::move(ignored));
  }
  [[nodiscard]] std::size_t lane_count() const override { return profiler_->lane_count(); }
  [[nodiscard]] std::size_t batch_capacity() const override { return 4; }
  void submit(std::size_t lane, const ProfileBatch& batch) override { profiler_->submit(lane, batch); }
  bool done(std::size_t lane) override { return profiler_->done(lane); }
  ProfileResults finish(std::size_t lane) override {
    if (++finished_ >= 3) throw DeviceError("the GPU failed");
    return profiler_->finish(lane);
  }

 private:
  std::shared_ptr<Backend> real_;
  std::shared_ptr<Profiler> profiler_;
  int finished_ = 0;
};

TEST_P(Scans, KeepTheCloudWhenTheBackEndFails) {
  const Scanned scanned = scan(std::make_shared<FailingBackend>(backend_),
                               {repeated(100, {}, {.space_time = SpaceTime::Off})}, rig_);
  EXPECT_EQ(scanned.status.error, "the GPU failed");
  EXPECT_GT(scanned.status.processed, 0);
  EXPECT_GT(scanned.status.lost.dropped, 0);
  EXPECT_EQ(std::ssize(scanned.cloud.points_mm), 320 * scanned.status.processed);
}

TEST_P(Scans, PreviewPauseChangeAndStopWhileLive) {
  const auto cloud = std::make_shared<ScanCloud>();
  const auto slowly = [](Delivery&) { std::this_thread::sleep_for(std::chrono::microseconds(200)); };
  Scanner scanner({backend_, {repeated(INT64_MAX, slowly, {}, true)}, rig_, cloud});
  const auto wait_until = [&](const auto& holds) {
    while (!holds()) ASSERT_FALSE(scanner.wait_for(std::chrono::milliseconds(1))) << scanner.status().error;
  };
  /// Waits for a stretch of frames that adds no point.
  const auto wait_for_quiet = [&] {
    ScanStatus mark = scanner.status();
    wait_until([&] {
      const ScanStatus now = scanner.status();
      if (now.points != mark.points) mark = now;
      return now.processed > mark.processed + 1100;
    });
  };
  wait_until([&] { return scanner.preview() != nullptr && cloud->point_count() > 0; });
  EXPECT_EQ(scanner.preview()->points.size(), 320U);
  EXPECT_EQ(scanner.preview()->profile_mm.size(), 320U);

  scanner.set_paused(true);
  wait_for_quiet();
  const std::size_t paused_at = cloud->point_count();
  scanner.set_paused(false);
  wait_until([&] { return cloud->point_count() > paused_at; });
  scanner.set_profile_options({.threshold = 4000});
  wait_for_quiet();
  wait_until([&] { return scanner.preview()->points.empty(); });
  scanner.stop();
  EXPECT_EQ(scanner.wait().points, static_cast<std::int64_t>(cloud->point_count()));
}

TEST_P(Scans, GoOnWhenGivenAThresholdBeyondThePicturesDepth) {
  std::promise<Scanner*> started;
  const auto mistype = [running = started.get_future().share()](Delivery& delivery) {
    const auto index = static_cast<int>(delivery.frame->info.index);
    if (index >= 5) running.get()->set_profile_options({.threshold = 5000 + index});
  };
  Scanner scanner({backend_, {repeated(1000, mistype)}, rig_, std::make_shared<ScanCloud>()});
  started.set_value(&scanner);
  const ScanStatus status = scanner.wait();
  EXPECT_EQ(status.error, "");
  EXPECT_EQ(status.points, 1000 * 320);
  ASSERT_EQ(status.warnings.size(), 1U);
  EXPECT_CONTAINS(status.warnings[0], "5005 is beyond 4095");
}

INSTANTIATE_ON_EACH_BACKEND(Scans);

}  // namespace
}  // namespace sheetlight
