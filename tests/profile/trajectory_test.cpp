#include "core/scan/placing/trajectory.hpp"

#include <future>

#include "core/geometry/rig_file.hpp"
#include "core/scan/scan_output.hpp"
#include "core/scan/scanner.hpp"
#include "tests/stripes/synthetic_stripe.hpp"
#include "tests/support/on_each_backend.hpp"
#include "tests/support/scripted_source.hpp"

namespace sheetlight {
namespace {

constexpr double kBeltMm = 1e8;

/// Scans of one picture, whose true points are those of a scan that stands at position 0.
class Trajectories : public test::OnEachBackend {
 protected:
  using Change = std::function<void(Delivery&)>;

  Trajectories() {
    test::StripePicture picture{.layout = ImageLayout::of(320, 120, PixelFormat::Mono8)};
    picture.add_wave();
    image_ = picture.render();
  }

  ScanSetup setup(std::int64_t count, ScanOptions options, const Change& change = {}, bool live = false) {
    const auto deliver = [this, count, change](std::int64_t index) {
      Delivery delivery{.ended = index >= count};
      if (delivery.ended) return delivery;
      delivery.frame = Frame{.image = image_.view(), .info = {.index = index}};
      if (change) change(delivery);
      return delivery;
    };
    // One picture shows no passage through the sheet.
    options.space_time = SpaceTime::Off;
    const auto source =
        std::make_shared<test::ScriptedSource>(deliver, SourceInfo{.name = "script", .live = live});
    return {backend_, {{source, std::move(options)}}, rig_, std::make_shared<ScanCloud>()};
  }

  std::shared_ptr<ScanCloud> scan(std::int64_t count, ScanOptions options, const Change& change = {}) {
    const ScanSetup made = setup(count, std::move(options), change);
    status_ = Scanner(made).wait();
    return made.cloud;
  }

  /// The largest distance of a point from where `cloud_from_camera` puts it.
  double worst_error_mm(const ScanCloud& cloud,
                        const std::function<Eigen::Isometry3d(std::uint64_t frame)>& cloud_from_camera) {
    const ScanStatus status = status_;
    const PointCloud seen = to_point_cloud(*scan(1, {}));
    status_ = status;
    double worst_mm = cloud.point_count() > 0 ? 0 : INFINITY;
    cloud.visit(0, [&](const Profile& profile) {
      for (const ScanPoint& point : profile.points) {
        const Eigen::Vector3d right =
            cloud_from_camera(profile.frame) * seen.points_mm[point.column].cast<double>();
        worst_mm = std::max(worst_mm, (profile.place_mm(point) - right).norm());
      }
    });
    return worst_mm;
  }

  [[nodiscard]] Eigen::Isometry3d slid(double position_mm) const {
    return Eigen::Isometry3d(Eigen::Translation3d(-position_mm * rig_.motion->direction));
  }

  Image image_;
  Rig rig_ = test::plain_rig(320, 120, StripeDirection::Across);
  ScanStatus status_;
};

TEST_P(Trajectories, KeepAMicrometreAlongAHundredKilometresOfBelt) {
  constexpr double kStepMm = kBeltMm / 49 + 0.0137;
  const auto cloud = scan(50, {.positioning = {.travel = kStepMm}});
  EXPECT_EQ(cloud->point_count(), 50U * 320);
  EXPECT_LT(
      worst_error_mm(*cloud, [&](std::uint64_t frame) { return slid(kStepMm * static_cast<double>(frame)); }),
      0.001);
  EXPECT_CONTAINS(status_.warnings.at(0), "measured only to");
}

TEST_P(Trajectories, CarryFrameNumbersBeyond32BitsWithTheirTimeAndExposure) {
  constexpr std::int64_t kFirst = 5'000'000'000;
  const auto cloud = scan(3, {.positioning = {.travel = 0.02}}, [](Delivery& delivery) {
    FrameInfo& info = delivery.frame->info;
    info = {.index = kFirst + info.index, .time_ns = 77, .exposure_us = 250};
  });
  EXPECT_TRUE(status_.warnings.empty());
  EXPECT_LT(
      worst_error_mm(*cloud, [&](std::uint64_t frame) { return slid(0.02 * static_cast<double>(frame)); }),
      0.001);
  cloud->visit(0, [](const Profile& profile) {
    EXPECT_EQ(profile.time_ns, 77);
    EXPECT_EQ(profile.exposure_us, 250);
  });
  EXPECT_EQ(to_point_cloud(*cloud).grid.back().frame, std::uint64_t{kFirst + 2});
}

TEST_P(Trajectories, AreCroppedInTrueCoordinates) {
  // The origin changes several times within the scan.
  const Positioning belt{.travel = 400, .start_at = kBeltMm};
  const auto whole = scan(20, {.positioning = belt});
  const Eigen::Vector3d cut_mm = slid(kBeltMm + 4000) * Eigen::Vector3d(0.01, 0, 250);
  const auto count_kept = [&](const auto& inside) {
    std::size_t count = 0;
    whole->visit(0, [&](const Profile& profile) {
      for (const ScanPoint& point : profile.points) count += inside(profile.place_mm(point)) ? 1 : 0;
    });
    EXPECT_TRUE(count > 320 && count < 19 * 320);
    return count;
  };
  EXPECT_EQ(
      scan(20, {.positioning = belt, .crop = {.box_mm = {{cut_mm.x(), cut_mm.y(), -1e9, 1e9, 1e9, 1e9}}}})
          ->point_count(),
      count_kept([&](const Eigen::Vector3d& p) { return p.x() >= cut_mm.x() && p.y() >= cut_mm.y(); }));
  const double radius_mm = cut_mm.head<2>().norm() + 170;
  EXPECT_EQ(scan(20, {.positioning = belt, .crop = {.radius_mm = radius_mm}})->point_count(),
            count_kept([&](const Eigen::Vector3d& p) { return p.head<2>().norm() <= radius_mm; }));
}

Eigen::Isometry3d flange_at(double time_s) {
  return Eigen::Translation3d(500 + 30 * time_s, -20 * time_s, 400) *
         Eigen::AngleAxisd(0.2 + 0.3 * time_s, Eigen::Vector3d(1, 2, 3).normalized());
}

TEST_P(Trajectories, FollowATableWithARowForEachFrame) {
  const Eigen::Isometry3d mount =
      Eigen::Translation3d(0, 50, 80) * Eigen::AngleAxisd(1, Eigen::Vector3d::UnitX());
  const auto cloud = scan(5, {.poses = std::make_shared<PoseTable>(
                                  PoseTable{{flange_at(0), flange_at(1), flange_at(2)}, {}, mount})});
  EXPECT_LT(worst_error_mm(
                *cloud, [&](std::uint64_t frame) { return flange_at(static_cast<double>(frame)) * mount; }),
            0.001);
  const CloudFacts facts = cloud->facts();
  EXPECT_EQ(facts.frame, CloudFrame::RobotBase);
  EXPECT_EQ(facts.lost_frames, (std::vector<FrameRange>{{3, 4}}));
  EXPECT_CONTAINS(status_.warnings.at(0), "2 frames");
}

TEST_P(Trajectories, InterpolateATableByTheCamerasClock) {
  const ScanOptions options{
      .poses = std::make_shared<PoseTable>(PoseTable{{flange_at(0), flange_at(1), flange_at(3)}, {0, 1, 3}})};
  const auto cloud = scan(15, options, [](Delivery& delivery) {
    delivery.frame->info.time_ns = 1'700'000'000'000'000'000 + 250'000'000 * delivery.frame->info.index;
  });
  EXPECT_EQ(cloud->profile_count(), 13U);
  EXPECT_LT(worst_error_mm(*cloud,
                           [](std::uint64_t frame) { return flange_at(0.25 * static_cast<double>(frame)); }),
            0.001);
  scan(1, options);
  EXPECT_CONTAINS(status_.error, "no clock");
}

TEST_P(Trajectories, StandStillWhateverTheFramesSay) {
  rig_.motion.reset();
  const auto cloud =
      scan(4, {.still = true}, [](Delivery& delivery) { delivery.frame->info.position = NAN; });
  EXPECT_EQ(cloud->profile_count(), 4U);
  EXPECT_EQ(worst_error_mm(*cloud, [](std::uint64_t) { return Eigen::Isometry3d::Identity(); }), 0);
  EXPECT_EQ(cloud->facts().frame, CloudFrame::Camera);
}

TEST_P(Trajectories, GiveTheCloudItsTableItsRigAndItsLostFrames) {
  rig_.motion->origin_mm = Eigen::Vector3d(0, 0, 260);
  rig_.motion->up = -Eigen::Vector3d::UnitZ();
  const CloudFacts facts = scan(10, {}, [](Delivery& delivery) {
                             std::int64_t& index = delivery.frame->info.index;
                             if (index == 4) delivery.lost = {.damaged = 1, .missing = 2};
                             if (index >= 4) index += 3;
                           })->facts();
  EXPECT_EQ(facts.frame, CloudFrame::Table);
  EXPECT_EQ(facts.up, Eigen::Vector3d(0, 0, 1));
  EXPECT_EQ(facts.table.value().signedDistance(Eigen::Vector3d(5, 6, 7)), 7);
  EXPECT_EQ(facts.rig_hash, rig_hash(rig_));
  EXPECT_EQ(facts.complete, true);
  EXPECT_EQ(facts.lost_frame_count, 3U);
  EXPECT_EQ(facts.lost_frames, (std::vector<FrameRange>{{4, 6}}));
}

TEST_P(Trajectories, AreIncompleteAfterAFailureOrAnEarlyStop) {
  const auto fail = [](Delivery& delivery) {
    if (delivery.frame->info.index == 3) throw DeviceError("the camera vanished");
  };
  EXPECT_EQ(scan(10, {}, fail)->facts().complete, false);

  const auto stopped = [&](bool live, std::optional<std::int64_t> limit) {
    std::promise<void> seen;
    const auto tell = [&](Delivery& delivery) {
      if (delivery.frame->info.index == 0) seen.set_value();
    };
    const ScanSetup made = setup(INT64_MAX, {.crop = {.max_z_mm = 0}, .frame_limit = limit}, tell, live);
    Scanner scanner(made);
    seen.get_future().wait();
    scanner.stop();
    scanner.wait();
    return made.cloud->facts().complete;
  };
  EXPECT_EQ(stopped(false, {}), false);
  EXPECT_EQ(stopped(true, INT32_MAX), false);
  EXPECT_EQ(stopped(true, {}), true);
}

TEST_P(Trajectories, LeaveOutTheSameWallsInThePreview) {
  test::StripePicture picture{.layout = image_.layout()};
  picture.add_wave();
  picture.stripes[0].centre_px = [](double line) { return line < 160 ? 100.0 : 20.0; };
  image_ = picture.render();
  for (int y = 0; y < 60; ++y) {
    for (int x = 0; x < 320; ++x) image_.row(y)[x] /= 3;
  }
  // An axis along which the faint piece lies far above the table.
  rig_.motion = Motion{MotionType::Turntable, Eigen::Vector3d::UnitZ(), Eigen::Vector3d(0, 0, 160)};
  for (const auto& [walls, points] : {std::pair(Walls::Keep, 320U), std::pair(Walls::Auto, 160U)}) {
    Scanner scanner(setup(1, {.walls = walls}));
    EXPECT_EQ(scanner.wait().points, points);
    EXPECT_EQ(scanner.preview()->points.size(), points);
  }
}

INSTANTIATE_ON_EACH_BACKEND(Trajectories);

}  // namespace
}  // namespace sheetlight
