#include <rapidcheck/gtest.h>

#include "core/geometry/rig_file.hpp"
#include "tests/support/files.hpp"

namespace sheetlight {
namespace {

using Eigen::Vector3d;

double any_between(double lowest, double highest) {
  return lowest + (highest - lowest) * *rc::gen::resize(rc::kNominalSize, rc::gen::inRange(0, 100'001)) / 1e5;
}

Vector3d any_direction() {
  return Vector3d(any_between(-1, 1), any_between(-1, 1), any_between(0.1, 1)).normalized();
}

Camera any_camera() {
  const double focal_px = any_between(1200, 5000);
  return {.width = 1280,
          .height = 1024,
          .fx = focal_px,
          .fy = focal_px * any_between(0.98, 1.02),
          .cx = any_between(600, 680),
          .cy = any_between(470, 550),
          .distortion = {any_between(-0.2, 0.3), any_between(-0.05, 0.2), any_between(-0.01, 0.01),
                         any_between(-0.01, 0.01), any_between(0, 0.1), any_between(-0.02, 0.02), 0, 0}};
}

Json fixture_rig() { return Json::read(test::source_path("tests/fixtures/rig-v1.json")); }

RC_GTEST_PROP(Lens, UnprojectsWhatItProjects, ()) {
  const Camera camera = any_camera();
  const Eigen::Vector2d pixel(any_between(0, 1279), any_between(0, 1023));
  const std::optional<Vector3d> ray = camera.unproject(pixel);
  RC_ASSERT(ray.has_value());
  RC_ASSERT((camera.project(*ray * any_between(50, 900)) - pixel).norm() < 1e-7);
}

TEST(Lens, HasNoRayWhereTheModelFoldsOver) {
  const Camera camera{
      .width = 1000, .height = 1000, .fx = 400, .fy = 400, .cx = 500, .cy = 500, .distortion = {-0.5}};
  EXPECT_TRUE(camera.unproject({600, 500}));
  EXPECT_FALSE(camera.unproject({999, 999}));
}

TEST(Motion, UndoesATurnInTheTableFrame) {
  const Motion table{
      .type = MotionType::Turntable, .direction = {0, -1, 0}, .origin_mm = Vector3d(0, 40, 250)};
  // z is up and x is the camera's, so y points away from the camera. A quarter turn takes x to y.
  EXPECT_LT((table.cloud_from_camera(0) * Vector3d(10, 35, 250) - Vector3d(10, 0, 5)).norm(), 1e-9);
  EXPECT_LT((table.cloud_from_camera(90) * Vector3d(0, 35, 260) - Vector3d(10, 0, 5)).norm(), 1e-9);
}

TEST(Motion, UndoesTravelInTheCameraFrame) {
  const Motion belt{.direction = {0, 0.6, 0.8}};
  EXPECT_LT((belt.cloud_from_camera(10) * Vector3d(1, 6, 108) - Vector3d(1, 0, 100)).norm(), 1e-9);
}

TEST(RigFile, OpensVersionOneWhole) {
  const Rig rig = rig_from_json(fixture_rig());
  EXPECT_EQ(rig.camera.fy, 2498.25);
  EXPECT_EQ(rig.camera.distortion[7], 0.004);
  ASSERT_EQ(rig.lasers.size(), 2U);
  EXPECT_EQ(rig.lasers[0].stripe_direction(), StripeDirection::Down);
  EXPECT_EQ(rig.lasers[1].stripe_direction(), StripeDirection::Across);
  EXPECT_EQ(rig.motion->step, -0.45);
  EXPECT_EQ(to_json(rig).pretty(), fixture_rig().pretty());
}

RC_GTEST_PROP(RigFile, SurvivesARewriteToTheLastDigit, ()) {
  Rig rig{.camera = any_camera(), .motion = Motion{.direction = any_direction()}};
  rig.lasers.push_back({.normal = any_direction(), .distance_mm = any_between(1, 500)});
  if (*rc::gen::arbitrary<bool>()) rig.motion->type = MotionType::Turntable;
  if (rig.motion->type == MotionType::Turntable) rig.motion->origin_mm = 200 * any_direction();
  const Rig again = rig_from_json(Json::parse(to_json(rig).pretty(), "rig"));
  RC_ASSERT(again.camera == rig.camera);
  RC_ASSERT(again.lasers[0].normal == rig.lasers[0].normal);
  RC_ASSERT(again.motion->direction == rig.motion->direction);
  RC_ASSERT(rig_hash(again) == rig_hash(rig));
}

TEST(RigFile, NormalisesAPlane) {
  const Json laser = Json::object({{"normal", Json::array({0, 8, -6})}, {"distance_mm", -1000}});
  const Rig rig = rig_from_json(fixture_rig().set("lasers", Json::array({laser})));
  EXPECT_LT((rig.lasers[0].normal - Vector3d(0, -0.8, 0.6)).norm(), 1e-12);
  EXPECT_DOUBLE_EQ(rig.lasers[0].distance_mm, 100);
}

TEST(RigFile, HashFollowsOnlyTheGeometry) {
  Rig rig = rig_from_json(fixture_rig());
  const std::string hash = rig_hash(rig);
  rig.extra.set("note", "moved to hall 3");
  EXPECT_EQ(rig_hash(rig), hash);
  rig.lasers[1].distance_mm += 0.001;
  EXPECT_NE(rig_hash(rig), hash);
}

TEST(Json, AcceptsAByteOrderMarkAndRefusesDeepNesting) {
  EXPECT_EQ(Json::parse("\xEF\xBB\xBF{\r\n\"a\": 2}\r\n", "x")["a"].number(), 2);
  EXPECT_CONTAINS(test::error_of([] { Json::parse(std::string(100'000, '['), "deep.json"); }), "64");
}

}  // namespace
}  // namespace sheetlight
