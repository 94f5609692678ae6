#include <algorithm>
#include <cmath>

#include "acquisition/simulator/demo.hpp"
#include "core/image/pixel_access.hpp"
#include "tests/support/files.hpp"

namespace sheetlight::sim {
namespace {

using Eigen::Vector3d;

RenderOptions exact(RenderOptions options = {}) {
  options.format = PixelFormat::Mono16;
  options.black_level = 0;
  return options.noiseless();
}

/// The centroid of each lit line, triangulated with the product's geometry and not the simulator's.
std::vector<Vector3d> profile(const Scene& scene, const Rig& rig, const RenderOptions& options,
                              double position, int laser = 0) {
  const Image image = Renderer(rig, options).render(scene, {.position = position, .lasers = 1U << laser});
  const bool across = rig.lasers[laser].stripe_direction() == StripeDirection::Across;
  const Eigen::Isometry3d cloud_from_camera = rig.motion->cloud_from_camera(position);
  std::vector<Vector3d> points;
  for (int line = 0; line < (across ? image.width() : image.height()); ++line) {
    double sum = 0;
    double moment = 0;
    for (int at = 0; at < (across ? image.height() : image.width()); ++at) {
      const double value = sample_at(image.view(), across ? line : at, across ? at : line);
      sum += value;
      moment += value * at;
    }
    if (sum < 20000) continue;
    const Eigen::Vector2d pixel(options.region.sensor_x(across ? line : moment / sum),
                                options.region.sensor_y(across ? moment / sum : line));
    points.push_back(cloud_from_camera * *rig.lasers[laser].intersect(*rig.camera.unproject(pixel)));
  }
  return points;
}

double median_distance_from_ball(const std::vector<Vector3d>& points, const Vector3d& centre_mm) {
  std::vector<double> distances;
  for (const Vector3d& point : points) distances.push_back(std::abs((point - centre_mm).norm() - 12.7));
  std::ranges::sort(distances);
  return distances.at(distances.size() / 2);
}

TEST(SimulatedStripe, LiesWithinAHundredthOfAPixelOfTheTruth) {
  const Scene scene = Scene().add(table()).placed(Eigen::Isometry3d(Eigen::Translation3d(0, 0, 7.31)));
  const RenderOptions whole = exact();
  const RenderOptions binned = exact({.region = {101, 63, 2, 2}, .width = 501, .height = 403});
  for (const StripeDirection stripe : {StripeDirection::Across, StripeDirection::Down}) {
    for (const RenderOptions& options : {whole, binned}) {
      const std::vector<Vector3d> points = profile(scene, linear_rig({.stripe = stripe}), options, 5);
      ASSERT_GE(points.size(), options.width == 0 ? 1024 : 403);
      for (const Vector3d& point : points) {
        ASSERT_NEAR(point.z(), 7.31, 0.002);  // a pixel is 0.2 mm of height
        ASSERT_NEAR(stripe == StripeDirection::Across ? point.y() : point.x(), 5 - 16, 1e-6);
      }
    }
  }
}

TEST(SimulatedStripe, FollowsABallAlongTheBelt) {
  Simulation balls = accuracy_simulation();
  // On a curved surface a thick sheet's centroid is truly off its middle, by the square of the thickness.
  balls.options.render.sheet_sigma_mm = 0.1;
  balls.options.render.laser_level = 250;
  const Scene right = Scene().add(balls.scene.solids[1]);
  for (const double position : {10.0, 16.0, 21.0}) {
    const std::vector<Vector3d> points = profile(right, balls.rig, exact(balls.options.render), position);
    EXPECT_GT(points.size(), 180);
    EXPECT_LT(median_distance_from_ball(points, {30, 0, 12.7}), 0.003) << position;
  }
}

TEST(SimulatedStripe, FollowsABallRoundTheTurntableWithEitherLaser) {
  const Simulation turning = turntable_simulation();
  const Scene ball = Scene().add(turning.scene.solids[0]);
  for (const auto& [laser, position_deg] : {std::pair(0, -45.0), std::pair(1, -135.0)}) {
    const std::vector<Vector3d> points = profile(ball, turning.rig, exact(), position_deg, laser);
    EXPECT_GT(points.size(), 120);
    EXPECT_LT(median_distance_from_ball(points, {18, 0, 12.7}), 0.008) << laser;
  }
}

TEST(SimulatedStripe, ABlockShadowsTheTableFromTheEmitter) {
  const Rig rig = accuracy_rig();
  const Scene scene = gauge_block(20).add(table());
  const auto lit_beside_block = [&](double emitter_x_mm) {
    const RenderOptions options =
        exact({.emitters_mm = {camera_from_scene(rig, 16) * Vector3d(emitter_x_mm, 0, 120)}});
    return std::ranges::count_if(profile(scene, rig, options, 16), [](const Vector3d& point) {
      return point.x() > 22 && point.x() < 30 && point.z() < 1;
    });
  };
  EXPECT_GT(lit_beside_block(20), 70);
  EXPECT_EQ(lit_beside_block(-60), 0);  // the shadow reaches to x = 33
}

TEST(SimulatedStripe, AHoleIsAsWideAsAskedFor) {
  const auto gap_mm = [](double diameter_mm) {
    DemoPart part;
    part.holes[0].diameter_mm = diameter_mm;
    const Simulation demo = demo_simulation(part);
    double left = -100;
    double right = 100;
    for (const Vector3d& point : profile(demo.scene, demo.rig, exact(demo.options.render), 32 + 11)) {
      if (std::abs(point.z() - part.plate_height_mm) > 0.05) continue;
      if (point.x() < 27) left = std::max(left, point.x());
      if (point.x() > 27) right = std::min(right, point.x());
    }
    return right - left;
  };
  EXPECT_NEAR(gap_mm(8), 8.1, 0.12);
  EXPECT_NEAR(gap_mm(9), 9.1, 0.12);
}

TEST(SimulatedStripe, ACountersinkIsACone) {
  const Simulation demo = demo_simulation();
  int on_cone = 0;
  for (const Vector3d& point : profile(demo.scene, demo.rig, exact(demo.options.render), 32 - 13)) {
    const double radius_mm = std::abs(point.x() + 28);
    if (radius_mm < 3.8 || radius_mm > 4.7) continue;
    EXPECT_NEAR(point.z(), 14 - (5 - radius_mm), 0.03);
    ++on_cone;
  }
  EXPECT_GE(on_cone, 16);
}

TEST(SimulatedStripe, SpeckleHasTheContrastAskedForAndKeepsTheMean) {
  const Scene scene = Scene().add(table());
  RenderOptions options = exact();
  const Image smooth = Renderer(accuracy_rig(), options).render(scene);
  options.speckle = 0.2;
  const Image speckled = Renderer(accuracy_rig(), options).render(scene);
  double count = 0;
  double sum = 0;
  double squares = 0;
  for (int y = 560; y < 640; ++y) {
    for (int x = 0; x < smooth.width(); ++x) {
      const double mean = sample_at(smooth.view(), x, y);
      if (mean < 2000) continue;
      const double excess = sample_at(speckled.view(), x, y) / mean - 1;
      ++count;
      sum += excess;
      squares += excess * excess;
    }
  }
  EXPECT_NEAR(sum / count, 0, 0.01);
  EXPECT_NEAR(std::sqrt(squares / count), 0.2, 0.01);
}

TEST(SimulatedStripe, AReflectionIsABrighterCopyOverPartOfTheStripe) {
  const Image image =
      Renderer(accuracy_rig(), exact({.reflection = Reflection{}})).render(Scene().add(table()));
  const auto copy_over_stripe = [&](int x) {
    int y = 0;
    while (sample_at(image.view(), x, y) < 10000) ++y;
    return sample_at(image.view(), x, y + 25) / static_cast<double>(sample_at(image.view(), x, y));
  };
  EXPECT_NEAR(copy_over_stripe(640), 1.3, 0.001);
  EXPECT_EQ(copy_over_stripe(560), 0);
}

TEST(SimulatedSensor, EveryFormatShowsTheSamePicture) {
  const Scene scene = gauge_block().add(table());
  for (const double ambient_level : {0.0, 60.0}) {
    RenderOptions options = RenderOptions{.region = {.x_px = 440, .y_px = 540},
                                          .width = 61,
                                          .height = 71,
                                          .laser_colour = LaserColour::White,
                                          .ambient_level = ambient_level}
                                .noiseless();
    const Image grey = Renderer(accuracy_rig(), options).render(scene, {.position = 16});
    ASSERT_GT(*std::ranges::max_element(grey.bytes()), 120);
    for (const PixelFormat format : kPixelFormats) {
      options.format = format;
      const Image image = Renderer(accuracy_rig(), options).render(scene, {.position = 16});
      for (int y = 0; y < grey.height(); ++y) {
        for (int x = 0; x < grey.width(); ++x) {
          const int level =
              is_bayer(format) ? sample_at(image.view(), x, y) : colour_at(image.view(), x, y).g;
          ASSERT_NEAR(level, sample_at(grey.view(), x, y), 1) << name_of(format) << ' ' << x << ',' << y;
        }
      }
    }
  }
}

TEST(SimulatedSensor, AStrongLaserSaturatesInItsOwnColour) {
  for (const PixelFormat format : {PixelFormat::Bgr8, PixelFormat::BayerGR8}) {
    const RenderOptions options{
        .format = format, .laser_level = 900, .laser_colour = LaserColour::Blue, .saturation_level = 240};
    const Image image = Renderer(accuracy_rig(), options).render(Scene().add(table()));
    Rgb brightest;
    for (int y = 0; y < image.height(); ++y) {
      const Rgb colour = colour_at(image.view(), 600, y);
      if (colour.b > brightest.b) brightest = colour;
    }
    EXPECT_EQ(brightest.b, 240);
    EXPECT_LT(brightest.r, 60);
  }
}

TEST(SimulatedSensor, ARegionOffTheSensorIsRefused) {
  EXPECT_CONTAINS(
      test::error_of([] { return Renderer(accuracy_rig(), {.region = {.y_px = 900}, .height = 200}); }),
      "1280x200 at 0,900");
}

}  // namespace
}  // namespace sheetlight::sim
