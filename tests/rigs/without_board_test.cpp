#include "acquisition/filters/visual_motion.hpp"
#include "core/base/quantile.hpp"
#include "tests/recording/take.hpp"
#include "tests/rigs/scanning.hpp"

namespace sheetlight::test {
namespace {

using calibration::Result;

std::vector<BlockPicture> block_pictures(const TemporaryFolder& folder, const Rig& rig,
                                         const std::vector<double>& heights_mm) {
  std::vector<BlockPicture> pictures;
  for (const double height_mm : heights_mm) {
    pictures.push_back({height_mm, folder / (std::to_string(height_mm) + ".png")});
    write_png(pictures.back().path, block_picture(rig, height_mm).view());
  }
  return pictures;
}

TEST(Still, NeedsNoMotionAndNeitherDoesOnePicture) {
  const TemporaryFolder folder;
  Rig rig = small_slide_rig();
  const Path pictures = write_pictures(folder / "block", 2, [&](int) { return block_picture(rig, 10); });
  const Eigen::Isometry3d table_from_camera = rig.motion->table_from_camera();
  rig.motion.reset();
  EXPECT_CONTAINS(error_of([&] { scan_files(pictures, rig); }), "no motion");
  const PointCloud one = scan_files(pictures / "0.png", rig);
  EXPECT_NEAR((table_from_camera * one.place_mm(one.size() * 3 / 5)).z(), 10, 0.2);
  EXPECT_EQ(scan_files(pictures, rig, {.options = {.still = true}}).size(), 2 * one.size());
}

TEST(StatedDirection, IsSquareToTheSheetOrAsGiven) {
  Rig rig = small_slide_rig();
  const Eigen::Vector3d truth = rig.motion->direction;
  rig.motion.reset();
  EXPECT_NEAR(std::abs(calibration::state_direction({}, rig).rig.motion.value().direction.dot(truth)), 1,
              1e-9);
  const Result along_stripe = calibration::state_direction(Eigen::Vector3d(2, 0, 0), rig);
  EXPECT_EQ(along_stripe.rig.motion.value().direction, Eigen::Vector3d::UnitX());
  EXPECT_CONTAINS(all_warnings(along_stripe), "lies in the laser's sheet");
  EXPECT_FALSE(calibration::state_direction(Eigen::Vector3d::Zero(), rig).solved());
}

TEST(Heights, GiveARigThatMeasuresABall) {
  const TemporaryFolder folder;
  const Rig truth = sim::accuracy_rig();
  const std::vector<BlockPicture> blocks = block_pictures(folder, truth, {5, 15, 30});
  const Result result = calibrate_heights(blocks, {.camera = truth.camera}, {});
  EXPECT_EQ(all_warnings(result), "");
  EXPECT_LT(result.report.held_out_mm.value(), 0.05);
  EXPECT_GT(result.rig.motion->up->dot(*truth.motion->up), std::cos(to_radians(1)));
  ScanSettings settings;
  settings.set_travel(TravelBy::Frame, kBallStepMm);
  const Path pictures = ball_pictures(folder / "ball", truth);
  const double true_scale = table_scale(truth);
  for (const Rig& rig : {result.rig, calibrate_heights(blocks, {}, true_scale).rig,
                         calibrate_heights(blocks, {.camera = truth.camera}, true_scale).rig}) {
    const SphereFit ball = fit_sphere(scan_files(pictures, rig, settings).points_mm);
    EXPECT_NEAR(ball.diameter_mm, 25.4, 0.1);
    EXPECT_NEAR(ball.centre_mm.z(), 12.7, 0.1);
  }
}

TEST(Heights, NameWhatIsWrong) {
  const TemporaryFolder folder;
  const Rig truth = small_slide_rig();
  std::vector<BlockPicture> blocks = block_pictures(folder, truth, {5, 10, 20, 30});
  EXPECT_CONTAINS(calibrate_heights({blocks[0]}, truth, {}).failure, "two or more different heights");
  EXPECT_CONTAINS(all_warnings(calibrate_heights({blocks[0], blocks[3]}, truth, {})), "add a third");
  EXPECT_CONTAINS(calibrate_heights({blocks[0], block_pictures(folder, truth, {0.01})[0]}, truth, {}).failure,
                  "shows no step");
  blocks[1].height_mm = 14;
  EXPECT_CONTAINS(all_warnings(calibrate_heights(blocks, {}, 0.2)), "check each picture's height");
}

TEST(Heights, TwoRealBlocksPredictTheOthers) {
  SKIP_WITHOUT_DATA("height-blocks");
  const auto block = [](const std::string& name) {
    return BlockPicture{std::stod(name), data_path("height-blocks") / (name + "mm.png")};
  };
  const Rig rig = require_solved(calibrate_heights({block("3.68"), block("14")}, {}, 0.0941)).rig;
  for (const BlockPicture& other : {block("1.48"), block("8.94")}) {
    const PointCloud cloud = scan_files(other.path, rig);
    std::vector<double> top_mm;
    std::vector<double> bed_mm;
    for (std::size_t i = 0; i < cloud.size(); ++i) {
      const double z_mm = cloud.place_mm(i).z();
      (z_mm > other.height_mm / 3 ? top_mm : bed_mm).push_back(z_mm);
    }
    // The bed lies up to 0.7 mm apart in these pictures, so a block is its step above it.
    EXPECT_NEAR(median(top_mm) - median(bed_mm), other.height_mm, 0.35);
  }
}

TEST(Markers, GiveTheAxisTheStepAndEachFramesAngle) {
  const TemporaryFolder folder;
  const Rig truth = small_marker_rig();
  const Path pictures = write_pictures(folder / "turn", 12, [&](int i) {
    return i == 5 ? Image(640, 512, PixelFormat::Mono8) : marker_picture(truth, -30.0 * i);
  });
  const Result result =
      calibrate_markers({pictures}, kMarkerSideMm, {.camera = truth.camera, .lasers = truth.lasers});
  EXPECT_EQ(all_warnings(result), "");
  EXPECT_EQ(result.report.rejected.size(), 1U);
  EXPECT_NEAR(result.report.step.value(), -30, 0.02);
  EXPECT_GT(result.rig.motion->direction.dot(truth.motion->direction), std::cos(to_radians(0.1)));
  EXPECT_LT((*result.rig.motion->origin_mm - *truth.motion->origin_mm).norm(), 1);

  const ScanSetup setup =
      prepare_scan({open_source(pictures), result.rig}, {.travel_by = TravelBy::Sight}, make_cpu_backend());
  const Take take = Take::of(*setup.passes.at(0).source);
  ASSERT_EQ(take.frames.size(), 12U);
  EXPECT_TRUE(std::isnan(take.frames[5].info.position.value()));
  EXPECT_CONTAINS(take.warnings, "lost track in 1 frames");
  for (const int i : {0, 4, 6, 11}) EXPECT_NEAR(take.frames[i].info.position.value(), -30 * i, 0.2);
  EXPECT_CONTAINS(calibrate_markers({pictures / "0.png", pictures / "0.png"}, kMarkerSideMm, truth).failure,
                  "give no axis");
}

TEST(Markers, FindARealTable) {
  SKIP_WITHOUT_DATA("marker-table");
  const Result result =
      calibrate_markers({data_path("marker-table/scan")}, 30, read_rig(data_path("marker-table/rig.json")));
  ASSERT_TRUE(result.solved()) << result.failure;
  EXPECT_NEAR(std::abs(result.report.step.value()), 5.625, 0.02);
  EXPECT_GT(result.rig.motion->direction.dot(Eigen::Vector3d(0.038, -0.924, -0.381).normalized()),
            std::cos(to_radians(1)));
  EXPECT_LT((*result.rig.motion->origin_mm - Eigen::Vector3d(13.1, 56.6, 420.3)).norm(), 10);

  // Without reading the markers, the four of them look alike a quarter turn apart.
  const Take take = Take::of(
      *track_visual_motion(open_source(data_path("marker-table/scan")), make_cpu_vision(), result.rig));
  for (const Take::Entry& frame : take.frames) {
    const double angle_deg = frame.info.position.value();
    if (std::isnan(angle_deg)) {
      EXPECT_CONTAINS(take.warnings, "lost track");
    } else {
      EXPECT_NEAR(angle_deg, 5.625 * static_cast<double>(frame.info.index), 3);
    }
  }
}

}  // namespace
}  // namespace sheetlight::test
