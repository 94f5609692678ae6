#include "core/surface/clean.hpp"

#include <algorithm>
#include <array>
#include <set>

#include "core/cloud/cloud_edit.hpp"
#include "core/surface/normals.hpp"
#include "tests/support/files.hpp"
#include "tests/surface/shapes.hpp"

namespace sheetlight::test {
namespace {

/// Numbers the points through their intensity, so that they are known again after cleaning.
PointCloud numbered(PointCloud cloud) {
  for (std::size_t i = 0; i < cloud.size(); ++i) cloud.intensity.push_back(static_cast<float>(i));
  return cloud;
}

double share_within(const std::vector<Eigen::Vector3f>& normals, const std::vector<Eigen::Vector3f>& truth,
                    float cosine) {
  double good = 0;
  for (std::size_t i = 0; i < truth.size(); ++i) good += normals[i].dot(truth[i]) > cosine ? 1 : 0;
  return good / static_cast<double>(truth.size());
}

TEST(Neighbours, AgreeWithLookingAtEveryPoint) {
  const PointCloud cloud = roughened(figure(1, 3000, 1), 1, 100, 1);
  const NeighbourIndex index(cloud.points_mm);
  for (const Eigen::Vector3f& place : ball(45, 30, 2).points_mm) {
    std::vector<float> all;
    for (const Eigen::Vector3f& point : cloud.points_mm) all.push_back((point - place).squaredNorm());
    std::ranges::sort(all);
    std::array<Neighbour, 7> room;
    ASSERT_EQ(index.nearest(place, room).size(), room.size());
    for (std::size_t i = 0; i < room.size(); ++i) {
      EXPECT_FLOAT_EQ((cloud.points_mm[room[i].index] - place).squaredNorm(), all[i]);
    }
    EXPECT_EQ(index.nearest(place, 4.F).has_value(), all[0] <= 16);
  }
  EXPECT_FALSE(NeighbourIndex({}).nearest({0, 0, 0}));
}

TEST(Neighbours, SpacingStandsForTheAreaOfAPoint) {
  const PointCloud scan = linear_scan(600, 100, 0.1F, 0.9F, [](float, float) { return 0.F; });
  EXPECT_NEAR(NeighbourIndex(scan.points_mm).spacing_mm(), 0.3, 0.04);
}

TEST(Normals, PointOutOfAShapeThatHasNoCameras) {
  for (const PointCloud& truth :
       {figure(2, 20'000, 1), machined_part(2, 40'000, 1),
        part_where(figure(3, 20'000, 1), [](const auto& p) { return p.y() < 0; })}) {
    PointCloud cloud = roughened(truth, 0.05F, 0, 1);
    estimate_normals(cloud);
    EXPECT_GT(share_within(cloud.normals, truth.normals, 0), 0.99);
    EXPECT_GT(share_within(cloud.normals, truth.normals, 0.95F), 0.8);
  }
}

TEST(Normals, FaceTheCameraWhereProfilesLieFarApart) {
  // Seen from above, a bowl is open towards the camera, which its shape alone would not say.
  const auto bowl = [](float x, float y) { return (x - 20) * (x - 20) / 80 + (y - 30) * (y - 30) / 200; };
  PointCloud cloud = roughened(linear_scan(800, 40, 0.05F, 1.5F, bowl), 0.03F, 0, 1);
  std::vector<Eigen::Vector3f> truth;
  for (const auto& p : cloud.points_mm)
    truth.push_back(Eigen::Vector3f((20 - p.x()) / 40, (30 - p.y()) / 100, 1).normalized());
  estimate_normals(cloud);
  EXPECT_GT(share_within(cloud.normals, truth, 0.995F), 0.99);
}

TEST(Normals, SurviveNoiseAboveTheSpacing) {
  const PointCloud truth = ball(5, 40'000, 1);
  PointCloud cloud = roughened(truth, 0.1F, 0, 2);
  estimate_normals(cloud);
  EXPECT_GT(share_within(cloud.normals, truth.normals, 0.95F), 0.98);
}

TEST(Normals, OfADenseCloudAreWithinADegree) {
  const PointCloud truth = ball(30, 310'000, 1);
  PointCloud cloud = truth;
  estimate_normals(cloud);
  EXPECT_GT(share_within(cloud.normals, truth.normals, 0.99985F), 0.99);
}

TEST(Clean, RemovesStraysAndSparesThePart) {
  constexpr std::size_t kStrays = 2000;
  for (const PointCloud& truth : {figure(4, 40'000, 1), machined_part(4, 60'000, 1)}) {
    PointCloud cloud = roughened(truth, 0.03F, kStrays, 2);
    for (const Eigen::Vector3f& point : ball(0.5F, 30, 3).points_mm)
      cloud.points_mm.emplace_back(point + Eigen::Vector3f(0, 90, 0));
    cloud = numbered(cloud);
    const std::size_t before = cloud.size();
    const CleanReport report = clean(cloud);
    EXPECT_EQ(report.outliers, before - cloud.size());
    EXPECT_EQ(cloud.normals.size(), cloud.size());

    const NeighbourIndex surface(truth.points_mm);
    std::size_t kept = 0;
    std::size_t far = 0;
    for (std::size_t i = 0; i < cloud.size(); ++i) {
      kept += cloud.intensity[i] < static_cast<float>(truth.size()) ? 1 : 0;
      far += surface.nearest(cloud.points_mm[i], 3.F) ? 0 : 1;
    }
    EXPECT_GT(kept, truth.size() * 998 / 1000);
    EXPECT_LT(far, kStrays / 100);
  }
}

TEST(Clean, SparesTheSparseSideOfAScan) {
  PointCloud cloud = part_where(ball(30, 60'000, 1), [](const auto& p) { return p.z() > 0; });
  append(cloud, part_where(ball(30, 3000, 2), [](const auto& p) { return p.z() <= 0; }));
  EXPECT_LT(clean(cloud).outliers, 30U);
}

TEST(Clean, ThinsToMeasuredPointsWithAllTheirAttributes) {
  const PointCloud scan = numbered(linear_scan(200, 100, 0.1F, 0.2F, [](float x, float) { return x / 4; }));
  PointCloud cloud = scan;
  clean(cloud, {.voxel_mm = 1});
  std::set<std::array<float, 3>> voxels;
  for (std::size_t i = 0; i < cloud.size(); ++i) {
    const auto was = static_cast<std::size_t>(cloud.intensity[i]);
    const Eigen::Vector3f& point = cloud.points_mm[i];
    EXPECT_EQ(point, scan.points_mm[was]);
    EXPECT_EQ(cloud.viewpoints_mm[i], scan.viewpoints_mm[was]);
    EXPECT_EQ(cloud.grid[i].column, scan.grid[was].column);
    voxels.insert({std::floor(point.x()), std::floor(point.y()), std::floor(point.z())});
  }
  EXPECT_EQ(voxels.size(), cloud.size());
  EXPECT_EQ(cloud.size(), 400U);
}

TEST(Clean, RemovesATableThatIsSmallerThanThePartsTop) {
  const auto block = [](float x, float y) {
    return std::abs(x - 30) < 25 && std::abs(y - 30) < 25 ? 8.F : 0.F;
  };
  for (const bool cameras : {true, false}) {
    PointCloud cloud = roughened(linear_scan(150, 150, 0.4F, 0.4F, block), 0.02F, 0, 1);
    if (!cameras) cloud.viewpoints_mm.clear();
    const auto on_top = std::ranges::count_if(cloud.points_mm, [](const auto& p) { return p.z() > 4; });
    const Eigen::Isometry3d pose = random_pose(1);
    transform(cloud, pose);
    const CleanReport report = clean(cloud, {.remove_table = true, .remove_outliers = false});
    ASSERT_TRUE(report.table_plane);
    EXPECT_GT(report.table_plane->normal().dot(pose.linear().col(2)), 0.99999);
    EXPECT_EQ(std::ssize(cloud.points_mm), on_top);
  }
}

TEST(Clean, DoesNotTakeAFaceOfThePartForATable) {
  PointCloud cloud = roughened(machined_part(5, 20'000, 1), 0.02F, 0, 1);
  const CleanReport report = clean(cloud, {.remove_table = true});
  EXPECT_FALSE(report.table_plane);
  EXPECT_EQ(report.table, 0U);
}

TEST(Clean, CropsAndChecksItsOptions) {
  PointCloud cloud = linear_scan(11, 1, 1, 1, [](float x, float) { return x; });
  EXPECT_EQ(clean(cloud, {.radius_mm = 8, .min_z_mm = 2}).cropped, 4U);
  EXPECT_EQ(bounds(cloud).min().x(), 2);
  EXPECT_CONTAINS(error_of([&] { clean(cloud, {.voxel_mm = -1}); }), "voxel size is -1");
  EXPECT_CONTAINS(error_of([&] { clean(cloud, {.min_confidence = 0.5}); }), "no confidence");
}

TEST(Clean, CopesWithCloudsThatAreNoSurface) {
  for (const std::size_t count : {0, 1, 2, 5000}) {
    PointCloud cloud{.points_mm = {count, Eigen::Vector3f(1, 2, 3)}};
    clean(cloud, {.remove_table = true});
    ASSERT_EQ(cloud.normals.size(), count);
    for (const Eigen::Vector3f& normal : cloud.normals) ASSERT_NEAR(normal.norm(), 1, 1e-5);
  }
}

TEST(Clean, CanBeCancelled) {
  PointCloud cloud = ball(10, 1000, 1);
  std::stop_source stop;
  const Progress progress([&](std::string_view, double) { stop.request_stop(); }, stop.get_token());
  EXPECT_THROW(clean(cloud, {}, progress), Cancelled);
}

}  // namespace
}  // namespace sheetlight::test
