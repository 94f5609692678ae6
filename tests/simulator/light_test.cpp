#include <atomic>
#include <cmath>
#include <set>

#include <gtest/gtest.h>

#include "acquisition/simulator/demo.hpp"
#include "core/image/pixel_access.hpp"

namespace sheetlight::sim {
namespace {

RenderOptions quiet_strip(int x_px = 600) {
  return RenderOptions{
      .format = PixelFormat::Mono16, .region = {x_px, 380}, .width = 80, .height = 260, .black_level = 0}
      .noiseless();
}

/// The light in one column of a picture, between two rows.
struct ColumnLight {
  ColumnLight(const Image& image, int x, int first_y = 0, int end_y = 260) {
    double squares = 0;
    for (int y = first_y; y < end_y; ++y) {
      const double level = sample_at(image.view(), x, y);
      sum += level;
      centre_px += level * y;
      squares += level * y * y;
    }
    centre_px /= sum;
    sigma_px = std::sqrt(squares / sum - centre_px * centre_px);
  }

  double sum = 0;
  double centre_px = 0;
  double sigma_px = 0;
};

Scene plane_at(double z_mm) { return Scene().add({.shape = HalfSpace{{0, 0, z_mm}}}); }

TEST(SimulatedLight, ASheetWidensBeyondItsFocusAndKeepsItsPower) {
  RenderOptions options = quiet_strip();
  const Renderer even(accuracy_rig(), options);
  options.sheet_divergence = 0.0115;
  const Renderer widening(accuracy_rig(), options);
  const double focus_mm = LinearRigDesign{}.aim_height_mm;
  for (const auto& [z_mm, gain] : {std::pair(focus_mm, 1.0), std::pair(focus_mm - 20, std::sqrt(2))}) {
    const ColumnLight before(even.render(plane_at(z_mm)), 40);
    const ColumnLight after(widening.render(plane_at(z_mm)), 40);
    EXPECT_NEAR(after.sigma_px / before.sigma_px, gain, 0.03);
    EXPECT_NEAR(after.sum / before.sum, 1, 0.01);
  }
}

TEST(SimulatedLight, AColumnGathersTheShareOfItsWidthThatAnEdgeLeaves) {
  RenderOptions options = quiet_strip();
  options.edge_samples = options.with_real_optics().edge_samples;
  const Renderer renderer(accuracy_rig(), options);
  // In columns of 0.1 mm.
  const auto lit_columns = [&](double edge_mm) {
    const Image image = renderer.render(Scene().add({.shape = Box{{-50, -50, 0}, {edge_mm, 50, 7}}}));
    double sum = 0;
    for (int x = 0; x < image.width(); ++x) sum += ColumnLight(image, x).sum;
    return sum / ColumnLight(image, 20).sum;
  };
  for (const double edge_mm : {0.025, 0.05, 0.075})
    EXPECT_NEAR(lit_columns(edge_mm) - lit_columns(0), edge_mm / 0.1, 0.13);
}

TEST(SimulatedLight, ABentSheetMeetsAPlaneWhereItsRigSays) {
  Rig rig = accuracy_rig();
  rig.lasers[0].bow = {0.04, 0.01, -0.02};
  const RenderOptions options = quiet_strip(1180);
  const ColumnLight light(Renderer(rig, options).render(plane_at(7)), 40);
  const Eigen::Vector3d ray = rig.camera.unproject({1220, 380 + light.centre_px}).value();
  const auto height_mm = [&](const Rig& assumed) {
    return (rig.motion->cloud_from_camera(0) * assumed.lasers[0].intersect(ray).value()).z();
  };
  EXPECT_NEAR(height_mm(rig), 7, 0.003);
  EXPECT_GT(std::abs(height_mm(accuracy_rig()) - 7), 0.5);
}

TEST(SimulatedLight, EntersAPlasticAndComesBackFromBelowItsSurface) {
  const Renderer renderer(accuracy_rig(), quiet_strip());
  Scene plastic = plane_at(7);
  plastic.solids[0].surface.translucency_mm = 0.4F;
  const Image picture = renderer.render(plastic);
  double sum = 0;
  double centre_px = 0;
  for (int x = 30; x < 50; ++x) {
    sum += ColumnLight(picture, x).sum / 20;
    centre_px += ColumnLight(picture, x).centre_px / 20;
  }
  // Half of it comes from 0.4 mm down.
  const ColumnLight lower(renderer.render(plane_at(6.8)), 40);
  EXPECT_NEAR(centre_px, lower.centre_px, 0.1);
  EXPECT_NEAR(sum / lower.sum, 1, 0.03);
}

TEST(SimulatedLight, BouncesBetweenAGlossyFloorAndAWall) {
  // The floor rises by 10 degrees away from the wall, so it throws the sheet onto it at 20 degrees.
  const Eigen::Vector3d up(0, -std::sin(to_radians(10)), std::cos(to_radians(10)));
  Scene corner = Scene().add({.shape = HalfSpace{{0, 0, 0}, {0, -up.y(), up.z()}}});
  corner.add({.shape = HalfSpace{{0, 4, 0}, {0, -1, 0}}});
  const Renderer renderer(accuracy_rig(), quiet_strip());
  const Image matt = renderer.render(corner, {.position = 16});
  corner.solids[0].surface.gloss = 0.5F;
  const Image glossy = renderer.render(corner, {.position = 16});
  const ColumnLight stripe(matt, 40);
  const int beside = static_cast<int>(stripe.centre_px) - 20;
  EXPECT_NEAR(ColumnLight(glossy, 40, beside).sum / stripe.sum, 0.5, 0.01);

  const Eigen::Vector3d on_wall_mm(0, 4, 4 / std::tan(to_radians(20)));
  const Rig rig = accuracy_rig();
  const ColumnLight ghost(glossy, 43, 0, beside);
  EXPECT_EQ(ColumnLight(matt, 43, 0, beside).sum, 0);
  EXPECT_NEAR(380 + ghost.centre_px, rig.camera.project(camera_from_scene(rig, 16) * on_wall_mm).y(), 0.5);
}

TEST(SimulatedLight, AGlossyWallShowsTheStripeAgain) {
  Scene corner = plane_at(5).add({.shape = HalfSpace{{0, 3, 0}, {0, -1, 0}}, .surface = {.gloss = 0.4F}});
  const Rig rig = accuracy_rig();
  const Image picture = Renderer(rig, quiet_strip()).render(corner, {.position = 16});
  const auto row_of = [&](double y_mm) {
    return rig.camera.project(camera_from_scene(rig, 16) * Eigen::Vector3d(0, y_mm, 5)).y() - 380;
  };
  const ColumnLight ghost(picture, 43, 0, static_cast<int>(row_of(3)));
  EXPECT_NEAR(ghost.centre_px, row_of(6), 0.05);
  EXPECT_NEAR(ghost.sum / ColumnLight(picture, 43, static_cast<int>(row_of(3))).sum, 0.4, 0.02);
}

TEST(DemoBelt, BringsTheNextPartAfterEachWholePass) {
  Simulation belt = demo_belt();
  belt.options.render.width = belt.options.render.height = 8;
  belt.options.frame_count = 3;
  belt.options.endless = false;
  std::atomic<std::int64_t> pass = -1;
  belt.options.scene_of_pass = [&](std::int64_t number) {
    pass = number;
    return Scene();
  };
  const auto source = belt.source();
  for (const auto& [frames, expected] : {std::pair(1, 0), std::pair(3, 0), std::pair(3, 1)}) {
    source->start(make_heap_allocator());
    for (int i = 0; i < frames; ++i) ASSERT_TRUE(source->next(std::chrono::seconds(20)).frame);
    source->stop();
    EXPECT_EQ(pass, expected);
  }
}

TEST(DemoBelt, HasPartsThatDifferALittleAndBadOnesThatDifferMore) {
  const auto ball_mm = [](const Scene& part) { return std::get<Ball>(part.solids[3].shape).diameter_mm; };
  std::set<double> sizes_mm;
  for (int number = 0; number < 4; ++number)
    sizes_mm.insert(ball_mm(demo_belt().options.scene_of_pass(number)));
  EXPECT_EQ(sizes_mm.size(), 4U);
  EXPECT_LT(*sizes_mm.rbegin() - *sizes_mm.begin(), 0.02);
  EXPECT_EQ(ball_mm(made_demo_part(0)), DemoPart{}.ball_diameter_mm);
  EXPECT_NEAR(ball_mm(demo_belt().options.scene_of_pass(14)), 15.8, 0.01);
}

}  // namespace
}  // namespace sheetlight::sim
