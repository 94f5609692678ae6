#include <algorithm>
#include <cmath>

#include <opencv2/core.hpp>

#include "core/pictures/pictures.hpp"
#include "tests/support/files.hpp"
#include "tests/vision/backends.hpp"
#include "tests/vision/scenes/scenes.hpp"

namespace sheetlight::test {
namespace {

double distance(const Circle& circle, double x, double y) {
  return std::hypot(circle.x_px - x, circle.y_px - y);
}

Circle nearest(const FoundCircles& found, double x, double y) {
  if (found.circles.empty()) return {.x_px = -1000};
  return std::ranges::min(found.circles, {}, [&](const Circle& circle) { return distance(circle, x, y); });
}

/// The worst error of a centre.
double expect_dots(const FoundCircles& found, const std::vector<Dot>& dots) {
  EXPECT_EQ(found.circles.size(), dots.size());
  double worst_px = 0;
  for (const Dot& dot : dots) {
    const Circle circle = nearest(found, dot.x_px, dot.y_px);
    const double error_px = distance(circle, dot.x_px, dot.y_px);
    worst_px = std::max(worst_px, error_px);
    if (error_px > 1) continue;
    EXPECT_NEAR(circle.semi_major_px, dot.semi_major_px, 0.2);
    EXPECT_NEAR(circle.semi_minor_px, dot.semi_major_px * dot.axis_ratio, 0.2);
    if (dot.axis_ratio < 0.8) {
      EXPECT_NEAR(std::remainder(circle.angle_deg - dot.angle_deg, 180), 0, 4);
    }
  }
  return worst_px;
}

using Circles = OnEachVision;
INSTANTIATE_ON_EACH_BACKEND(Circles);

TEST_P(Circles, CentresDiscsOfEverySizeWithinATwentiethOfAPixel) {
  double worst_px = 0;
  for (const double radius : {2.6, 3.3, 4.0, 5.5, 7.9, 8.1, 12.0, 16.0, 23.0, 31.0, 47.0, 80.0}) {
    SCOPED_TRACE(radius);
    const int side = static_cast<int>(8 * radius) + 41;
    const std::vector<Dot> dots = dot_grid(side, side, radius);
    const Image picture = with_noise(draw_dots(side, side, dots), 1.5, 1);
    const FoundCircles found =
        vision->find_circles(picture.view(), {.min_radius_px = 2, .max_radius_px = 90});
    worst_px = std::max(worst_px, expect_dots(found, dots));
  }
  EXPECT_LT(worst_px, 0.05);
  RecordProperty("worst_px", std::to_string(worst_px));
}

TEST_P(Circles, FitsDotsSeenAtUpTo55Degrees) {
  for (const double ratio : {0.85, 0.707, 0.574}) {
    for (const double semi_major : {5.0, 7.0, 9.5, 13.0, 18.0, 24.0, 30.0}) {
      SCOPED_TRACE(testing::Message() << ratio << " x " << semi_major);
      const int side = static_cast<int>(11 * semi_major) + 31;
      const std::vector<Dot> dots = dot_grid(side, side, semi_major, ratio);
      const Image picture = with_noise(draw_dots(side, side, dots), 1.5, 2);
      EXPECT_LT(expect_dots(vision->find_circles(picture.view(), {}), dots), ratio > 0.7 ? 0.05 : 0.08);
    }
  }
}

TEST_P(Circles, FindsFaintDotsInNoise) {
  const std::vector<Dot> dots = dot_grid(320, 240, 14, 1, 160);
  const FoundCircles found = vision->find_circles(with_noise(draw_dots(320, 240, dots), 6, 3).view(), {});
  EXPECT_EQ(found.circles.size(), dots.size());
  for (const Dot& dot : dots)
    EXPECT_LT(distance(nearest(found, dot.x_px, dot.y_px), dot.x_px, dot.y_px), 0.3);
}

TEST_P(Circles, KeepsToThePolarityAndTheRadii) {
  const Image picture = draw_dots(260, 120,
                                  {{.x_px = 40, .y_px = 60, .semi_major_px = 12, .level = 20},
                                   {.x_px = 90, .y_px = 60, .semi_major_px = 12, .level = 230},
                                   {.x_px = 180, .y_px = 60, .semi_major_px = 36, .level = 20}},
                                  120);
  EXPECT_EQ(vision->find_circles(picture.view(), {}).circles.size(), 2U);
  for (const Polarity polarity : {Polarity::Dark, Polarity::Bright}) {
    const FoundCircles found = vision->find_circles(picture.view(), {.polarity = polarity});
    ASSERT_EQ(found.circles.size(), 1U);
    EXPECT_EQ(found.circles[0].dark, polarity == Polarity::Dark);
    EXPECT_NEAR(found.circles[0].x_px, polarity == Polarity::Dark ? 40 : 90, 0.05);
  }
  const FoundCircles large = vision->find_circles(picture.view(), {.min_radius_px = 14, .max_radius_px = 40});
  ASSERT_EQ(large.circles.size(), 1U);
  EXPECT_NEAR(large.circles[0].radius_px, 36, 0.1);
}

TEST_P(Circles, FindsDotsThatArePartlyHiddenOrCutByTheEdge) {
  const std::vector<Dot> dots{{.x_px = 50.3, .y_px = 50.6, .semi_major_px = 22, .level = 90},
                              {.x_px = 81.2, .y_px = 56.1, .semi_major_px = 20, .level = 10},
                              {.x_px = 183.5, .y_px = 50.2, .semi_major_px = 20}};
  const FoundCircles found = vision->find_circles(draw_dots(200, 100, dots).view(), {});
  EXPECT_LT(expect_dots(found, dots), 0.15);
  EXPECT_LT(nearest(found, 50, 50).coverage, 0.85);
}

TEST_P(Circles, GivesAThinRingOnceAndAWasherTwice) {
  const Image picture = draw_dots(200, 100,
                                  {{.x_px = 50, .y_px = 50, .semi_major_px = 26},
                                   {.x_px = 50, .y_px = 50, .semi_major_px = 24, .level = 200},
                                   {.x_px = 150, .y_px = 50, .semi_major_px = 28},
                                   {.x_px = 150, .y_px = 50, .semi_major_px = 13, .level = 200}});
  const FoundCircles found = vision->find_circles(picture.view(), {});
  const auto count_at = [&](double x) {
    return std::ranges::count_if(found.circles,
                                 [&](const Circle& circle) { return distance(circle, x, 50) < 0.1; });
  };
  EXPECT_EQ(count_at(50), 1);
  EXPECT_EQ(count_at(150), 2);
}

TEST_P(Circles, TakesNeitherSquaresNorNoiseForCircles) {
  for (const int side : {9, 13, 20, 33, 48}) {
    Image squares = draw_dots(300, 200, {});
    for (int y = 0; y < 200; ++y) {
      for (int x = 0; x < 300; ++x) squares.row(y)[x] = x / side % 2 == 1 && y / side % 2 == 1 ? 40 : 200;
    }
    const Image turned = warped(squares, change_of_view(squares.layout(), side, 1, 0));
    EXPECT_EQ(vision->find_circles(squares.view(), {}).circles.size(), 0U) << side;
    EXPECT_EQ(vision->find_circles(turned.view(), {}).circles.size(), 0U) << side;
  }
  const Image noise = random_picture(ImageLayout::of(320, 240, PixelFormat::Mono8), 4);
  EXPECT_EQ(vision->find_circles(noise.view(), {}).circles.size(), 0U);
}

TEST_P(Circles, ReadsEveryFormatAndPadding) {
  const std::vector<Dot> dots = dot_grid(101, 67, 9);
  const Image grey = draw_dots(101, 67, dots);
  for (const PixelFormat format : kPixelFormats) {
    SCOPED_TRACE(name_of(format));
    Image picture(ImageLayout::of(101, 67, format, 3));
    convert(grey.view(), picture.layout(), picture.data());
    const FoundCircles found = vision->find_circles(picture.view(), {});
    EXPECT_EQ(found.circles.size(), dots.size());
    EXPECT_LT(distance(nearest(found, dots[0].x_px, dots[0].y_px), dots[0].x_px, dots[0].y_px), 0.05);
  }
}

TEST_P(Circles, FindsNoneInBlankAndTinyPictures) {
  for (const int width : {0, 1, 2, 5, 6, 7, 33, 257}) {
    for (const int height : {1, 6, 13, 65}) {
      const CircleOptions options{.min_radius_px = 0, .max_radius_px = 5000};
      EXPECT_TRUE(vision->find_circles(draw_dots(width, height, {}).view(), options).circles.empty());
      const Image noise = random_picture(ImageLayout::of(width, height, PixelFormat::Mono8), 5);
      EXPECT_FALSE(vision->find_circles(noise.view(), options).capped);
    }
  }
}

TEST_P(Circles, SaysWhenThereAreMoreThanWereAskedFor) {
  const std::vector<Dot> dots = dot_grid(1000, 900, 4);
  const Image picture = draw_dots(1000, 900, dots);
  const FoundCircles capped = vision->find_circles(picture.view(), {});
  EXPECT_TRUE(capped.capped);
  EXPECT_EQ(capped.circles.size(), 4096U);
  const FoundCircles all = vision->find_circles(picture.view(), {.max_circles = 10000});
  EXPECT_FALSE(all.capped);
  EXPECT_EQ(all.circles.size(), dots.size());
}

TEST_P(Circles, RefusesRadiiInTheWrongOrder) {
  const Image picture = draw_dots(20, 20, {});
  EXPECT_CONTAINS(
      error_of([&] { vision->find_circles(picture.view(), {.min_radius_px = 9, .max_radius_px = 5}); }),
      "the largest radius is 5");
}

TEST_P(Circles, FindsTheDotsOfRealGrids) {
  SKIP_WITHOUT_DATA("circle-grids");
  for (const std::string name : {"circles1", "circles2", "circles3", "acircles1", "acircles4"}) {
    cv::Mat truth;
    cv::FileStorage(data_path("circle-grids/" + name + ".yml").string(), cv::FileStorage::READ)["corners"] >>
        truth;
    const FoundCircles found =
        vision->find_circles(read_picture(data_path("circle-grids/" + name + ".png")).view(), {});
    std::size_t hits = 0;
    for (const cv::Vec2f& centre : cv::Mat_<cv::Vec2f>(truth)) {
      hits += distance(nearest(found, centre[0], centre[1]), centre[0], centre[1]) < 1.5 ? 1 : 0;
    }
    EXPECT_EQ(hits, truth.total()) << name;
    EXPECT_LE(found.circles.size() - hits, 3U) << name;
    RecordProperty(name, std::to_string(hits) + " of " + std::to_string(found.circles.size()));
  }
}

TEST_P(Circles, FindsTheWholeSweets) {
  SKIP_WITHOUT_DATA("circle-grids");
  const Image picture = read_picture(data_path("circle-grids/smarties.png"));
  const FoundCircles found = vision->find_circles(picture.view(), {.min_radius_px = 15, .max_radius_px = 40});
  EXPECT_GE(found.circles.size(), 12U);
  EXPECT_LE(found.circles.size(), 14U);
  for (const Circle& circle : found.circles) EXPECT_NEAR(circle.radius_px, 27, 3);
}

using CircleTwins = OnBothBackends;

TEST_F(CircleTwins, FindTheSameEllipses) {
  const Image leaves = with_noise(draw_leaves(643, 481, 6), 3, 6);
  const Image dots = with_noise(draw_dots(643, 481, dot_grid(643, 481, 21, 0.7)), 5, 7);
  const CircleOptions lax{.min_radius_px = 2, .max_radius_px = 70, .min_coverage = 0.45};
  for (const Image* picture : {&leaves, &dots}) {
    const std::vector<Circle> expected = cpu->find_circles(picture->view(), lax).circles;
    const std::vector<Circle> found = cuda->find_circles(picture->view(), lax).circles;
    ASSERT_GT(expected.size(), 20U);
    ASSERT_EQ(found.size(), expected.size());
    for (std::size_t i = 0; i < found.size(); ++i) {
      EXPECT_LT(distance(found[i], expected[i].x_px, expected[i].y_px), 0.001);
      EXPECT_NEAR(found[i].radius_px, expected[i].radius_px, 0.001);
    }
  }
}

}  // namespace
}  // namespace sheetlight::test
