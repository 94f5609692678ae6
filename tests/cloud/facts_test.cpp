#include <gtest/gtest.h>

#include "core/cloud/cloud_edit.hpp"
#include "core/cloud/cloud_facts.hpp"
#include "core/cloud/cloud_file.hpp"
#include "core/cloud/height_map.hpp"
#include "core/scan/scan_output.hpp"
#include "tests/cloud/clouds.hpp"
#include "tests/support/files.hpp"

namespace sheetlight::test {
namespace {

double farthest_apart_mm(const PointCloud& a, const PointCloud& b) {
  double worst_mm = a.size() == b.size() ? 0 : INFINITY;
  for (std::size_t i = 0; i < std::min(a.size(), b.size()); ++i)
    worst_mm = std::max(worst_mm, (a.place_mm(i) - b.place_mm(i)).norm());
  return worst_mm;
}

std::string stated(const PointCloud& cloud) { return to_json(cloud.facts, cloud.origin_mm).dump(); }

TEST(FarClouds, KeepAMicrometreAndTheirFramesInEveryFormat) {
  const PointCloud cloud = far_cloud();
  const TemporaryFolder folder;
  for (const std::string name : {"a.ply", "a.pcd", "a.xyz", "a.csv", "a.obj"}) {
    for (const bool ascii : {false, true}) {
      SCOPED_TRACE(name);
      write_cloud(folder / name, cloud, {ascii});
      const LoadedCloud loaded = load_cloud(folder / name);
      const PointCloud& back = loaded.cloud;
      EXPECT_TRUE(loaded.warnings.empty());
      EXPECT_LT(farthest_apart_mm(back, cloud), 0.001);
      EXPECT_EQ(stated(back), name == "a.xyz" || name == "a.csv" ? "{}" : stated(cloud));
      EXPECT_EQ(back.facts.table_removed, name != "a.xyz" && name != "a.csv");
      if (name == "a.xyz" || name == "a.obj") continue;
      EXPECT_EQ(back.grid.back().frame, cloud.grid.back().frame);
      EXPECT_LT((back.viewpoints_mm[0].cast<double>() + back.origin_mm - cloud.origin_mm -
                 cloud.viewpoints_mm[0].cast<double>())
                    .norm(),
                0.001);
    }
  }
}

TEST(FarClouds, AreRefusedByStlWhichCannotHoldThem) {
  PointCloud mesh = far_cloud();
  mesh.faces = {{0, 1, 2}};
  const TemporaryFolder folder;
  EXPECT_CONTAINS(error_of([&] { write_cloud(folder / "a.stl", mesh); }), "STL keeps only 8 mm");
  EXPECT_TRUE(std::filesystem::is_empty(folder.path()));
}

TEST(FarClouds, KeepTheirPlaceAndFactsInAHeightMap) {
  const PointCloud cloud = far_cloud();
  const TemporaryFolder folder;
  write_height_map(folder / "map.png", make_height_map(cloud, {.cell_mm = 0.5}));
  const PointCloud back = read_cloud(folder / "map.png");
  EXPECT_LT((true_bounds(back).min() - true_bounds(cloud).min()).norm(), 0.5);
  EXPECT_EQ(stated(back), stated(cloud));
}

TEST(FarClouds, HaveNoOriginNearZeroWhateverAStrayDoes) {
  const LoadedCloud loaded = parse_cloud("0.001 2 3\n4 5 6\n7 8 7999\n-9999999 0 0\n", "a.xyz");
  EXPECT_TRUE(loaded.cloud.origin_mm.isZero(0));
  EXPECT_EQ(loaded.cloud.points_mm[0].x(), 0.001F);
  EXPECT_CONTAINS(loaded.warnings.at(0), "measured only to 1 mm");
}

TEST(FarClouds, AreCroppedMovedScaledAndJoinedInTrueCoordinates) {
  const PointCloud cloud = far_cloud();
  const Eigen::Vector3d half_mm = Eigen::Vector3d::Constant(0.001);
  const PointCloud one = crop(cloud, {cloud.place_mm(7) - half_mm, cloud.place_mm(7) + half_mm});
  ASSERT_EQ(one.size(), 1U);
  EXPECT_EQ(one.place_mm(0), cloud.place_mm(7));
  EXPECT_EQ(stated(one), stated(cloud));

  const Eigen::Isometry3d home =
      Eigen::AngleAxisd(1, Eigen::Vector3d::UnitX()) * Eigen::Translation3d(-cloud.place_mm(0));
  PointCloud turned = cloud;
  transform(turned, home);
  EXPECT_TRUE(turned.origin_mm.isZero(0));
  EXPECT_LT((turned.place_mm(9) - home * cloud.place_mm(9)).norm(), 0.001);
  EXPECT_EQ(turned.facts.frame, CloudFrame::Unknown);
  EXPECT_TRUE(turned.facts.up.value().isApprox(home.linear().col(2)));
  EXPECT_NEAR(turned.facts.table.value().signedDistance(turned.points_mm[9].cast<double>()),
              cloud.place_mm(9).z() - 2, 0.001);

  PointCloud scaled = cloud;
  rescale(scaled, 2);
  EXPECT_LT((scaled.place_mm(9) - 2 * cloud.place_mm(9)).norm(), 0.001);
  EXPECT_NEAR(to_json(scaled.facts, scaled.origin_mm)["table"]["distance_mm"].number(), 4, 1e-6);

  PointCloud joined = cloud;
  rebase(joined, cloud.origin_mm + Eigen::Vector3d(3000, 0, 1000));
  append(joined, cloud);
  EXPECT_LT((joined.place_mm(cloud.size() + 9) - cloud.place_mm(9)).norm(), 0.001);
  EXPECT_TRUE(joined.facts.table);
}

TEST(LongScans, AreWrittenWithEveryDigitAndOpenWithAWarning) {
  ScanCloud scan;
  const std::array points{ScanPoint{0.125F, 2, 3, 0, 9, 255, {}}};
  for (const double x_mm : {0.0, 5e7, 1e8}) scan.append({.origin_mm = {x_mm, 0, 0}, .points = points});
  const TemporaryFolder folder;
  write_scan(folder / "a.xyz", scan);
  EXPECT_EQ(read_file(folder / "a.xyz"), "0.125 2 3\n50000000.125 2 3\n100000000.125 2 3\n");
  write_scan(folder / "a.ply", scan);
  const std::string bytes = read_file(folder / "a.ply");
  const double last_mm = 100000000.125;
  EXPECT_NE(bytes.find(std::string_view(reinterpret_cast<const char*>(&last_mm), sizeof last_mm)),
            std::string::npos);
  EXPECT_CONTAINS(load_cloud(folder / "a.ply").warnings.at(0), "measured only to 4 mm");
}

TEST(CloudFacts, HoldForAMergeOnlyWhereBothAgree) {
  const PointCloud cloud = far_cloud();
  PointCloud twice = cloud;
  append(twice, cloud);
  EXPECT_EQ(twice.facts.rig_hash, cloud.facts.rig_hash);
  EXPECT_EQ(twice.facts.lost_frame_count, 2 * cloud.facts.lost_frame_count);
  EXPECT_EQ(twice.facts.lost_frames.back().last - cloud.facts.lost_frames.back().last,
            twice.grid.back().frame - cloud.grid.back().frame);

  PointCloud turned_over = cloud;
  transform(turned_over, Eigen::Isometry3d(Eigen::AngleAxisd(3, Eigen::Vector3d::UnitX())));
  const CloudFacts both = merged(cloud.facts, turned_over.facts, 0);
  EXPECT_TRUE(both.frame == CloudFrame::Unknown && !both.up && !both.table);

  const auto complete = [](std::optional<bool> a, std::optional<bool> b) {
    return merged({.complete = a}, {.complete = b}, 0).complete;
  };
  EXPECT_EQ(complete(true, true), true);
  EXPECT_EQ(complete(true, {}), std::nullopt);
  EXPECT_EQ(complete({}, true), std::nullopt);
  EXPECT_EQ(complete({}, false), false);
  EXPECT_EQ(complete(false, true), false);
}

TEST(CloudFacts, CountEveryLostFrameInBoundedRoomAndShortLines) {
  PointCloud cloud = far_cloud();
  cloud.facts = {};
  for (std::uint64_t frame = 0; frame < 50'000; frame += 10)
    add_lost_frames(cloud.facts, {frame, frame + 1}, 2);
  EXPECT_EQ(cloud.facts.lost_frame_count, 10'000U);
  EXPECT_EQ(cloud.facts.lost_frames.size(), 1000U);
  EXPECT_EQ(cloud.facts.lost_frames.back().last, 49'991U);
  for (const std::string& line : fact_comments(cloud.facts, cloud.origin_mm)) EXPECT_LT(line.size(), 1000U);
  const TemporaryFolder folder;
  write_cloud(folder / "a.ply", cloud);
  EXPECT_EQ(read_cloud(folder / "a.ply").facts.lost_frames, cloud.facts.lost_frames);
}

TEST(CloudFacts, ThatAreDamagedLeaveThePointsReadable) {
  const LoadedCloud loaded = parse_cloud(
      "ply\nformat ascii 1.0\ncomment sheetlight complete true\ncomment sheetlight up [0,0,0]\nelement vertex 1\n"
      "property float x\nproperty float y\nproperty float z\nend_header\n1 2 3\n",
      "a.ply");
  EXPECT_EQ(loaded.cloud.size(), 1U);
  EXPECT_EQ(stated(loaded.cloud), "{}");
  EXPECT_CONTAINS(loaded.warnings.at(0), "damaged");
}

}  // namespace
}  // namespace sheetlight::test
