#include "core/pictures/pictures.hpp"

#include <algorithm>
#include <cmath>

#include "acquisition/simulator/demo.hpp"
#include "core/cloud/cloud_file.hpp"
#include "core/geometry/rig_file.hpp"
#include "core/image/pixel_access.hpp"
#include "tests/support/program.hpp"

namespace sheetlight::sim {
namespace {

using namespace std::chrono_literals;
using Eigen::Vector2d;
using Eigen::Vector3d;

Rig small_rig() { return linear_rig({.width = 480, .height = 384, .focal_px = 940}); }

/// How far the centre of the darkness within `reach` of `pixel` lies from it.
Vector2d dark_offset(const Image& image, const Vector2d& pixel, int reach) {
  const int left = static_cast<int>(std::lround(pixel.x())) - reach;
  const int top = static_cast<int>(std::lround(pixel.y())) - reach;
  const int paper = sample_at(image.view(), left, top);
  Vector2d moment = Vector2d::Zero();
  double sum = 0;
  for (int y = top; y <= top + 2 * reach; ++y) {
    for (int x = left; x <= left + 2 * reach; ++x) {
      const double darkness = paper - sample_at(image.view(), x, y);
      moment += darkness * Vector2d(x, y);
      sum += darkness;
    }
  }
  return moment / sum - pixel;
}

TEST(SimulatedBoard, DotsAppearWhereTheCameraProjectsThem) {
  const Rig rig = small_rig();
  const Renderer renderer(rig, RenderOptions{.format = PixelFormat::Mono16}.noiseless());
  for (const Board& board : {circle_board(5, 4, 8), asymmetric_circle_board(3, 5, 6)}) {
    const Eigen::Isometry3d pose = board_pose(board, {20, -15, 250}, 15, -10, 8);
    const Image image = renderer.render(board, pose);
    for (const Vector3d& point : board.points_mm) {
      // Perspective itself moves a dot's centroid by up to 0.03 px here.
      EXPECT_LT(dark_offset(image, rig.camera.project(pose * point), 12).norm(), 0.04);
    }
  }
}

TEST(SimulatedBoard, ABitmapOfAChessboardLooksLikeTheChessboard) {
  Image bitmap(50, 40, PixelFormat::Mono8);
  for (int y = 0; y < 40; ++y) {
    for (int x = 0; x < 50; ++x) bitmap.row(y)[x] = (x / 10 + y / 10) % 2 == 0 ? 0 : 255;
  }
  const Board chess = chess_board(4, 3, 10);
  const Board print = bitmap_board(bitmap.view(), 1);
  const Renderer renderer(small_rig(), RenderOptions{}.noiseless());
  const Eigen::Isometry3d pose = board_pose(chess, {0, 0, 240}, 20, 15, 10);
  const Image drawn = renderer.render(chess, pose);
  const Image printed = renderer.render(print, board_pose(print, {0, 0, 240}, 20, 15, 10));
  for (std::size_t i = 0; i < drawn.bytes().size(); ++i)
    ASSERT_NEAR(drawn.bytes()[i], printed.bytes()[i], 14);
  const Vector2d first_square = small_rig().camera.project(pose * Vector3d(-5, -5, 0));
  EXPECT_LT(sample_at(drawn.view(), static_cast<int>(first_square.x()), static_cast<int>(first_square.y())),
            40);
}

TEST(SimulatedBoard, CalibrationPosesShowTheWholeBoardAndTheStripe) {
  const Board board = chess_board(9, 6, 5.5);
  for (const Rig& rig : {demo_rig(), turntable_rig()}) {
    const Renderer renderer(rig);
    for (const Eigen::Isometry3d& pose : calibration_poses(rig, board, 12)) {
      for (const Vector3d& point : board.points_mm) {
        const Vector2d pixel = rig.camera.project(pose * point);
        ASSERT_TRUE(pixel.minCoeff() > 0 && pixel.x() < 1280 && pixel.y() < 1024);
      }
      const Image stripe = renderer.render(board, pose, {});
      EXPECT_GT(std::ranges::count_if(stripe.bytes(), [](int level) { return level > 40; }), 500);
    }
  }
  EXPECT_CONTAINS(test::error_of([] { calibration_poses(demo_rig(), chess_board(9, 6, 40), 1); }), "smaller");
}

TEST(SimulatedBelt, ItsTextureTravelsWithTheScene) {
  const Rig rig = small_rig();
  const Scene scene = Scene().add(belt(3, 4));
  const Renderer renderer(rig, RenderOptions{.ambient_level = 200}.noiseless());
  const auto greys = [&](double position, double read_at) {
    const Image image = renderer.render(scene, {.position = position, .lasers = 0});
    Eigen::VectorXd values(80);
    for (int i = 0; i < values.size(); ++i) {
      const Vector3d point = rig.motion->cloud_from_camera(read_at).inverse() * Vector3d(i - 40.0, 0, 0);
      const Vector2d pixel = rig.camera.project(point).array().round();
      values[i] = sample_at(image.view(), static_cast<int>(pixel.x()), static_cast<int>(pixel.y()));
    }
    return values;
  };
  EXPECT_LT((greys(0, 0) - greys(12, 12)).cwiseAbs().mean(), 5);
  EXPECT_GT((greys(0, 0) - greys(12, 0)).cwiseAbs().mean(), 20);
}

Frame next_frame(FrameSource& source) {
  while (true) {
    Delivery delivery = source.next(1s);
    if (delivery.ended) throw Error("ended early");
    if (delivery.frame) return std::move(*delivery.frame);
  }
}

TEST(SimulatedSource, DeliversTheRenderersFramesInOrderAndBeginsAgain) {
  const Rig rig = small_rig();
  const Scene scene = two_balls();
  const SourceOptions options{.render = {.region = {.y_px = 150}, .height = 80}, .frame_count = 150};
  const Renderer renderer(rig, options.render);
  const auto source = make_simulated_source(scene, rig, options);
  EXPECT_EQ(rig_hash(rig_from_json(source->info().rig)), rig_hash(rig_from_json(to_json(rig))));
  for (const int count : {3, 150}) {
    source->start(make_heap_allocator());
    std::vector<std::uint8_t> previous;
    for (int i = 0; i < count; ++i) {
      const Frame frame = next_frame(*source);
      ASSERT_EQ(frame.info.index, i);
      EXPECT_EQ(frame.info.time_ns, i * 10'000'000LL);
      EXPECT_EQ(frame.info.encoder_count, i * 100);
      EXPECT_EQ(frame.info.region.y_px, 150);
      const Image image(frame.image);
      ASSERT_TRUE(image.bytes() == renderer.render(scene, {.position = i * 0.1, .frame = i}).bytes());
      ASSERT_TRUE(image.bytes() != previous);
      previous = image.bytes();
    }
    EXPECT_EQ(source->next(0s).ended, count == 150);
    source->stop();
  }
}

TEST(SimulatedSource, APacedEndlessOneNeverRunsAheadOfItsClock) {
  const auto source = make_simulated_source(
      two_balls(), small_rig(),
      {.render = {.height = 8}, .frame_count = 5, .frames_per_s = 200, .paced = true, .endless = true});
  EXPECT_FALSE(source->info().frame_count);
  const Clock::time_point began = Clock::now();
  source->start(make_heap_allocator());
  for (int i = 0; i < 20; ++i) {
    EXPECT_EQ(next_frame(*source).info.encoder_count, i * 100);
    EXPECT_GE(Clock::now() - began, i * 5ms);
  }
}

TEST(SimulatePictures, ScanWithTheirOwnRigOntoTheScene) {
  const test::TemporaryFolder folder;
  const Path pictures = folder / "two balls";
  const std::vector<std::string> simulate{"simulate",    "pictures", "--scene=balls",
                                          "--frames=10", "-o",       pictures};
  ASSERT_EQ(test::run_sheetlight(simulate).status, 0);
  const test::ProgramRun run =
      test::run_sheetlight({"scan", pictures / "laser0", "--rig", pictures / "rig.json", "-o",
                            folder / "balls.ply", "--backend=cpu"});
  ASSERT_EQ(run.status, 0) << run.err;
  const PointCloud cloud = read_cloud(folder / "balls.ply");
  const auto on_a_ball = [](const Eigen::Vector3f& point) {
    return std::abs(std::hypot(std::abs(point.x()) - 30, point.y(), point.z() - 12.7) - 12.7) < 0.1;
  };
  EXPECT_GT(cloud.size(), 2000);
  EXPECT_GT(std::ranges::count_if(cloud.points_mm, on_a_ball), 0.95 * static_cast<double>(cloud.size()));
  EXPECT_CONTAINS(test::run_sheetlight(simulate).err, "new or empty folder");
}

TEST(SimulatePictures, ShowABoardInRoomLightAndItsStripeInTheDark) {
  const test::TemporaryFolder folder;
  EXPECT_EQ(
      test::run_sheetlight({"simulate", "pictures", "--board=chess:9x6:40", "-o", folder / "large"}).status,
      2);
  EXPECT_FALSE(std::filesystem::exists(folder / "large"));
  ASSERT_EQ(test::run_sheetlight(
                {"simulate", "pictures", "--board=chess:9x6:5.5", "--frames=1", "-o", folder.path()})
                .status,
            0);
  const auto bright_pixels = [&](const char* series) {
    const Image picture = read_picture(folder / series / "0000.png");
    return std::ranges::count_if(picture.bytes(), [](int level) { return level > 90; });
  };
  EXPECT_GT(bright_pixels("boards0"), 100'000);
  EXPECT_GT(bright_pixels("motion"), 100'000);
  EXPECT_GT(bright_pixels("laser0"), 500);
  EXPECT_LT(bright_pixels("laser0"), 10'000);
}

}  // namespace
}  // namespace sheetlight::sim
