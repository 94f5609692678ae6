#include <algorithm>

#include <opencv2/core.hpp>

#include "acquisition/simulator/rigs.hpp"
#include "calibration/boards/board_stripe.hpp"
#include "core/pictures/pictures.hpp"
#include "tests/calibration/studio/studio.hpp"
#include "tests/support/files.hpp"

namespace sheetlight::calibration {
namespace {

using test::Studio;

constexpr const char* kChess = "chess:9x6:5.5";
constexpr const char* kCircles = "circles:8x6:6.5";
constexpr const char* kStaggered = "acircles:5x9:5";
constexpr const char* kCharuco = "charuco:7x5:9:6.5";

Rig small_rig(StripeDirection stripe = StripeDirection::Across) {
  return sim::linear_rig({.width = 640, .height = 512, .focal_px = 1250, .stripe = stripe});
}

/// The RMS distance from the truth, under the best of the numberings that a picture cannot tell apart.
double miss_px(const Studio& studio, const Eigen::Isometry3d& pose, const BoardView& view) {
  double least = HUGE_VAL;
  for (const std::vector<int>& ids : studio.board.symmetries()) {
    double sum = 0;
    for (std::size_t i = 0; i < view.ids.size(); ++i) {
      sum += (view.pixels[i] - studio.true_pixel(pose, ids[view.ids[i]])).squaredNorm();
    }
    least = std::min(least, std::sqrt(sum / static_cast<double>(view.ids.size())));
  }
  return least;
}

TEST(BoardSpec, SurvivesARoundTrip) {
  for (const char* spec : {kChess, kCircles, kStaggered, kCharuco, "chess:9x6:25/24.9"}) {
    EXPECT_EQ(Board::parse(spec).spec(), spec);
  }
  EXPECT_EQ(Board::parse(" Chess:9X6:25 "), Board::parse("chess:9x6:25"));
}

TEST(BoardSpec, RefusesNonsense) {
  for (const char* spec : {"", "chess", "chess:9x6", "go:9x6:25", "chess:9:25", "chess:1x6:25", "chess:9x6:0",
                           "chess:9x6:nan", "chess:9x6:1/2/3", "charuco:9x6:25", "charuco:9x6:25:30"}) {
    EXPECT_CONTAINS(test::error_of([&] { Board::parse(spec); }), "must be") << spec;
  }
}

TEST(DetectBoard, PlacesEveryKindUnderPerspective) {
  for (const char* spec : {kChess, kCircles, kStaggered, kCharuco}) {
    Studio studio(small_rig(), spec);
    for (const double spin_deg : {10, 100, 215}) {
      const auto pose = sim::board_pose(studio.card, {3, -2, 235}, 30, -25, spin_deg);
      const Detection detection = detect_board(studio.photograph(pose).view(), studio.board);
      ASSERT_TRUE(detection.found()) << spec << " at " << spin_deg << ": " << detection.reason;
      EXPECT_GE(std::ssize(detection.view.ids), studio.board.point_count() - 2) << spec;
      EXPECT_LT(miss_px(studio, pose, detection.view), 0.05) << spec << " at " << spin_deg;
    }
  }
}

TEST(DetectBoard, OnlyCharucoMayLeaveThePicture) {
  Studio charuco(small_rig(), kCharuco);
  const auto pose = sim::board_pose(charuco.card, {48, 0, 235}, 10, 10);
  const Detection part = detect_board(charuco.photograph(pose).view(), charuco.board);
  ASSERT_TRUE(part.found()) << part.reason;
  EXPECT_LT(std::ssize(part.view.ids), charuco.board.point_count());
  EXPECT_LT(miss_px(charuco, pose, part.view), 0.1);

  Studio chess(small_rig(), kChess);
  const Image picture = chess.photograph(sim::board_pose(chess.card, {48, 0, 235}, 10, 10));
  EXPECT_EQ(detect_board(picture.view(), chess.board).fault, DetectionFault::CutOff);
}

TEST(DetectBoard, MeetsAWrongSizeWithTheSizeSeen) {
  for (const auto& [real, given] : {std::pair(kChess, "chess:10x7:5.5"),
                                    {kChess, "chess:7x5:5.5"},
                                    {kCircles, "circles:7x6:6.5"},
                                    {kStaggered, "acircles:4x11:5"},
                                    {kCharuco, "charuco:6x4:9:6.5"}}) {
    Studio studio(small_rig(), real);
    const Image picture = studio.photograph(sim::board_pose(studio.card, {0, 0, 240}, 20, 10));
    const Detection detection = detect_board(picture.view(), Board::parse(given));
    EXPECT_EQ(detection.fault, DetectionFault::WrongSize) << given;
    EXPECT_CONTAINS(detection.reason, real);
  }
}

TEST(DetectBoard, NamesWhatIsWrongWithThePicture) {
  const auto fault_with = [](double ambient_level, double blur_px, double x_mm) {
    Studio studio(small_rig(), kChess);
    studio.ambient_level = ambient_level;
    studio.render.blur_px = blur_px;
    return detect_board(studio.photograph(sim::board_pose(studio.card, {x_mm, 0, 240})).view(), studio.board)
        .fault;
  };
  EXPECT_EQ(fault_with(0.3, 0.6, 0), DetectionFault::TooDark);
  EXPECT_EQ(fault_with(20000, 0.6, 0), DetectionFault::TooBright);
  EXPECT_EQ(fault_with(200, 6, 0), DetectionFault::Blurred);
  EXPECT_EQ(fault_with(200, 0.6, 500), DetectionFault::NotFound);
}

TEST(DetectBoard, AgreesWithOpenCvOnItsCircleGrids) {
  SKIP_WITHOUT_DATA("circle-grids");
  for (const auto& [name, spec] : {std::pair<std::string, std::string>("circles1", "circles:7x7:10"),
                                   {"circles2", "circles:7x7:10"},
                                   {"circles3", "circles:7x7:10"},
                                   {"acircles1", "acircles:7x13:10"},
                                   {"acircles4", "acircles:5x5:10"}}) {
    const Path stem = test::data_path("circle-grids") / name;
    const Detection detection = detect_board(read_picture(stem.string() + ".png").view(), Board::parse(spec));
    cv::Mat2f centres;
    cv::FileStorage(stem.string() + ".yml", cv::FileStorage::READ)["corners"] >> centres;
    EXPECT_EQ(detection.view.pixels.size(), centres.total()) << name << ": " << detection.reason;
    for (const Eigen::Vector2d& pixel : detection.view.pixels) {
      const auto near = [&](const cv::Vec2f& centre) {
        return (pixel - Eigen::Vector2d(centre[0], centre[1])).norm() < 1;
      };
      EXPECT_TRUE(std::any_of(centres.begin(), centres.end(), near)) << name << " at " << pixel.transpose();
    }
  }
}

struct StripeCase {
  const char* name;
  const char* board = kChess;
  double laser_level = 170;
  double ambient_level = 70;
  bool twin = false;
  std::optional<LaserColour> colour;
  StripeDirection direction = StripeDirection::Across;
  double spin_deg = 8;
  double aside_mm = 0;  // from the stripe to the board's middle
};

std::ostream& operator<<(std::ostream& stream, const StripeCase& given) { return stream << given.name; }

class StripeOnBoard : public testing::TestWithParam<StripeCase> {};

TEST_P(StripeOnBoard, LiesOnTheTrueSheet) {
  const StripeCase& given = GetParam();
  Studio studio(small_rig(given.direction), given.board, 1, 12);
  studio.render.laser_level = given.laser_level;
  studio.render.sheet_sigma_mm = 0.3;
  studio.render.laser_colour = given.colour.value_or(LaserColour::Red);
  studio.render.format = given.colour ? PixelFormat::Rgb8 : PixelFormat::Mono8;
  studio.stripe_ambient_level = given.ambient_level;
  studio.twins = given.twin;
  const auto pose = sim::board_pose(studio.card, {0, given.aside_mm, 250}, 8, 12, given.spin_deg);
  // The stripe runs on to a wall behind the board.
  studio.wall_mm = 275;
  const Observations observations = studio.observe({pose}, 0);
  ASSERT_EQ(observations.views.size(), 1) << observations.rejected[0].reason;

  const View& view = observations.views[0];
  const Laser& sheet = studio.truth.lasers[0];
  const Eigen::Vector3d normal = pose.linear().col(2);
  double sum_mm = 0;
  for (const Eigen::Vector2d& pixel : view.stripe_px) {
    const Eigen::Vector3d ray = *studio.truth.camera.unproject(pixel);
    sum_mm += sheet.normal.dot(ray) * normal.dot(pose.translation()) / normal.dot(ray) - sheet.distance_mm;
  }
  EXPECT_GT(view.stripe_px.size(), 40);
  EXPECT_LT(std::abs(sum_mm) / static_cast<double>(view.stripe_px.size()), 0.015);  // a pixel is 0.2 mm
  EXPECT_LT(miss_px(studio, pose, view.board), 0.1);
}

INSTANTIATE_TEST_SUITE_P(
    Conditions, StripeOnBoard,
    testing::Values(
        StripeCase{.name = "InTheDarkWithTwin", .ambient_level = 0, .twin = true},
        StripeCase{.name = "InDaylightWithTwin", .laser_level = 50, .ambient_level = 200, .twin = true},
        StripeCase{.name = "ThroughThePattern"}, StripeCase{.name = "Saturated", .laser_level = 2000},
        StripeCase{.name = "Dim", .laser_level = 30, .ambient_level = 150},
        StripeCase{.name = "Down", .direction = StripeDirection::Down},
        StripeCase{.name = "AlongARow", .spin_deg = 0, .aside_mm = 2.75},
        StripeCase{.name = "OnTheMargin", .spin_deg = 0, .aside_mm = 25},
        StripeCase{
            .name = "OnTheMarginWithTwin", .ambient_level = 0, .twin = true, .spin_deg = 0, .aside_mm = -25},
        StripeCase{
            .name = "RedOnCircles", .board = kCircles, .ambient_level = 150, .colour = LaserColour::Red},
        StripeCase{.name = "GreenOnStaggered", .board = kStaggered, .colour = LaserColour::Green},
        StripeCase{.name = "BlueOnCharuco", .board = kCharuco, .colour = LaserColour::Blue},
        StripeCase{.name = "SaturatedOnCharuco", .board = kCharuco, .laser_level = 1000}),
    testing::PrintToStringParamName());

TEST(BoardStripe, IsNotImaginedWhereThereIsNone) {
  for (const char* spec : {kChess, kCircles, kCharuco}) {
    for (const bool twins : {false, true}) {
      Studio studio(small_rig(), spec);
      studio.render.laser_level = 0;
      studio.stripe_ambient_level = 150;
      studio.twins = twins;
      const Observations observations = studio.observe(studio.poses(1), 0);
      ASSERT_EQ(observations.rejected.size(), 1) << spec;
      EXPECT_CONTAINS(observations.rejected[0].reason, "no stripe");
    }
  }
}

}  // namespace
}  // namespace sheetlight::calibration
