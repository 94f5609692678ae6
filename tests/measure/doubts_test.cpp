#include <algorithm>

#include "core/cloud/cloud_edit.hpp"
#include "core/measure/kinds/kinds.hpp"
#include "core/measure/shapes.hpp"
#include "core/measure/volume.hpp"
#include "core/surface/clean.hpp"
#include "core/vision/vision.hpp"
#include "tests/measure/surfaces.hpp"
#include "tests/support/files.hpp"
#include "tests/surface/shapes.hpp"

namespace sheetlight::test {
namespace {

Measurement measure_as(const MeasureKind& kind, const PointCloud& cloud,
                       std::vector<Eigen::Vector3d> at_mm = {}) {
  MeasureRequest request;
  request.kind = &kind;
  request.at_mm = std::move(at_mm);
  return measure(cloud, request, *make_cpu_vision());
}

/// Closed, 20 mm across its corners and 30 mm high.
PointCloud prism(std::uint32_t sides) {
  PointCloud mesh;
  for (std::uint32_t i = 0; i < sides; ++i) {
    const double turn = 2 * std::numbers::pi * i / sides;
    for (const double z : {0.0, 30.0})
      mesh.points_mm.emplace_back(Eigen::Vector3d(10 * std::cos(turn), 10 * std::sin(turn), z).cast<float>());
    const std::uint32_t a = 2 * i;
    const std::uint32_t b = 2 * ((i + 1) % sides);
    mesh.faces.insert(mesh.faces.end(), {{a, b, b + 1}, {a, b + 1, a + 1}});
    if (i > 0 && b > 0) mesh.faces.insert(mesh.faces.end(), {{0, b, a}, {1, a + 1, b + 1}});
  }
  return mesh;
}

TEST(DesignedMesh, IsMeasuredByItsFacesAndNotOnlyItsCorners) {
  EXPECT_NEAR(measure_as(kinds::cylinder(), prism(48)).quantity("diameter_mm").value_or(0), 20, 0.001);
  EXPECT_FALSE(measure_as(kinds::sphere(), prism(48)).ok());
  const PointCloud box = box_mesh({Eigen::Vector3f::Zero(), Eigen::Vector3f(40, 25, 10)});
  EXPECT_FALSE(measure_as(kinds::sphere(), box).ok());
  EXPECT_FALSE(measure_as(kinds::cylinder(), box).ok());
  EXPECT_FALSE(measure_as(kinds::cylinder(), prism(6)).ok());
}

TEST(OneProfile, IsSaidToBeTooLittleForABallOrACylinder) {
  for (const double noise_mm : {0.0, 0.01}) {
    const std::vector<Eigen::Vector3f> arc = Surfaces(noise_mm).cylinder(20, 0, 120, 400).points;
    EXPECT_CONTAINS(fit_cylinder(arc).failure, "one profile, on a circle 20");
    EXPECT_CONTAINS(fit_sphere(arc).failure, "one profile");
  }
}

TEST(Volume, OfARingWithoutItsTableLeavesOutTheOpening) {
  const auto ring = [](double x, double y) {
    return std::hypot(x, y) < 15 && std::hypot(x, y) > 10 ? 5.0 : 0.0;
  };
  for (const CleanOptions& options : {CleanOptions{.remove_table = true}, CleanOptions{.min_z_mm = 1}}) {
    PointCloud cloud{.points_mm = Surfaces().relief(40, 40, 0.15, ring).points};
    cloud.facts.table.emplace(Eigen::Vector3d::UnitZ(), 0);
    clean(cloud, options);
    EXPECT_TRUE(cloud.facts.table_removed);
    const VolumeResult volume = measure_volume(cloud);
    EXPECT_NEAR(volume.volume_mm3, 1963, 60);
    EXPECT_EQ(volume.doubt, "");
    EXPECT_CONTAINS(measure_volume({.points_mm = cloud.points_mm}).doubt, "above z = 0");
  }
}

TEST(Holes, ADomeOnARampIsNone) {
  const auto part = [](double x, double y) {
    return std::max(x - 5, 0.0) * 0.4 + std::sqrt(std::max(36 - std::pow(x - 18, 2) - y * y, 0.0));
  };
  const PointCloud cloud{.points_mm = Surfaces().relief(60, 30, 0.2, part).points};
  EXPECT_EQ(measure_as(kinds::holes(), cloud).quantity("count"), 0);
}

/// `radius_mm(angle)` outlines a through hole.
Measurement hole_shaped(const std::function<double(double)>& radius_mm, double plate_mm = 20) {
  const auto plate = [&](double x, double y) {
    return std::hypot(x - 0.03, y + 0.02) < radius_mm(std::atan2(y + 0.02, x - 0.03)) ? NAN : 0;
  };
  const PointCloud cloud{.points_mm =
                             Surfaces(0.01).relief(plate_mm, plate_mm, plate_mm / 200, plate).points};
  return measure_as(kinds::hole(), cloud, {{0, 0, 0}});
}

TEST(Holes, HaveANarrowestAndAWidest) {
  const Measurement round = hole_shaped([](double) { return 2.5; });
  EXPECT_NEAR(round.quantity("narrowest_mm").value_or(0), 5, 0.04);
  EXPECT_NEAR(round.quantity("widest_mm").value_or(0), 5, 0.04);
  for (const double turn : {0.0, 0.6, 1.57}) {
    for (const double half_mm : {0.075, 0.15}) {
      const Measurement oval =
          hole_shaped([=](double a) { return 2.5 + half_mm * std::cos(2 * (a - turn)); });
      EXPECT_NEAR(oval.quantity("narrowest_mm").value_or(0), 5 - 2 * half_mm, 0.05) << oval.failure;
      EXPECT_NEAR(oval.quantity("widest_mm").value_or(0), 5 + 2 * half_mm, 0.05);
    }
  }
  const Measurement burred = hole_shaped([](double a) { return std::abs(a) < 0.15 ? 2 : 2.5; });
  EXPECT_NEAR(burred.quantity("narrowest_mm").value_or(0), 4.5, 0.1);
}

TEST(Holes, ALargeOneIsFoundFromItsMiddle) {
  EXPECT_NEAR(hole_shaped([](double) { return 30; }, 110).quantity("diameter_mm").value_or(0), 60, 0.1);
}

TEST(Fits, DoNotDependOnOrderOrRepeats) {
  const auto dented = [](double x, double y) { return -0.3 * std::exp(-(x * x + y * y) / 3); };
  PointCloud cloud{.points_mm = Surfaces().relief(40, 40, 0.11, dented).strays().points};
  const Measurement first = measure_as(kinds::plane(), cloud, {{10, 10, 0}});
  std::mt19937 random(5);
  for (int round = 0; round < 2; ++round) {
    std::ranges::shuffle(cloud.points_mm, random);
    const Measurement again = measure_as(kinds::plane(), cloud, {{10, 10, 0}});
    EXPECT_NEAR(again.quantity("flatness_mm").value_or(0), first.quantity("flatness_mm").value_or(1), 1e-4);
    const std::vector<Eigen::Vector3f> some(cloud.points_mm.begin(), cloud.points_mm.begin() + 500);
    for (int copy = 0; copy < 30; ++copy)
      cloud.points_mm.insert(cloud.points_mm.end(), some.begin(), some.end());
  }
}

}  // namespace
}  // namespace sheetlight::test
