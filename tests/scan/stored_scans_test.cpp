#include <gtest/gtest.h>

#include "core/cloud/cloud_facts.hpp"
#include "core/scan/scan_output.hpp"
#include "jobs/project/project.hpp"
#include "jobs/project/scan_journal.hpp"
#include "tests/cloud/clouds.hpp"
#include "tests/support/eventually.hpp"
#include "tests/support/files.hpp"

namespace sheetlight::test {
namespace {

TEST(Projects, KeepOriginFactsAndFramesAndAreVersion2OnlyWhenTheyMust) {
  const TemporaryFolder folder;
  const Path path = folder / "a.sheetlight";
  const auto far = std::make_shared<const PointCloud>(far_cloud());
  write_project(path, {.scans = {{.cloud = far}}});
  EXPECT_CONTAINS(read_file(path).substr(24), "\"version\":2");
  const auto back = read_project(path).scans.at(0).cloud;
  EXPECT_EQ(back->origin_mm, far->origin_mm);
  EXPECT_EQ(back->points_mm, far->points_mm);
  EXPECT_EQ(back->grid.back().frame, far->grid.back().frame);
  EXPECT_EQ(to_json(back->facts, back->origin_mm), to_json(far->facts, far->origin_mm));

  const auto near =
      std::make_shared<const PointCloud>(PointCloud{.points_mm = far->points_mm, .facts = far->facts});
  write_project(path, {.scans = {{.cloud = near}}});
  EXPECT_CONTAINS(read_file(path).substr(24), "\"version\":1");
  EXPECT_EQ(read_project(path).scans.at(0).cloud->facts.lost_frames, far->facts.lost_frames);
}

TEST(Projects, WithoutFactsTakeTheRigAndCompletenessFromTheScansOrigin) {
  const TemporaryFolder folder;
  const Path path = folder / "a.sheetlight";
  write_project(path, {.scans = {{.cloud = std::make_shared<const PointCloud>(arbitrary_cloud(3, 1)),
                                  .origin = Json::object({{"rig_hash", "abc"}, {"complete", false}})}}});
  EXPECT_EQ(read_project(path).scans.at(0).cloud->facts.rig_hash, "");
  std::string bytes = read_file(path);
  write_file(path, bytes.replace(bytes.find("\"facts\""), 7, "\"other\""));
  const CloudFacts facts = read_project(path).scans.at(0).cloud->facts;
  EXPECT_EQ(facts.rig_hash, "abc");
  EXPECT_EQ(facts.complete, false);
}

TEST(Journals, KeepWholeProfilesAndTheFactsWhereverTheyAreCut) {
  const auto scan = std::make_shared<ScanCloud>();
  scan->set_facts({.frame = CloudFrame::Table, .rig_hash = "abc", .complete = true});
  const std::array points{ScanPoint{0.125F, 2, 3, 4, 9, 255, {}}};
  const Profile first{
      .frame = 5'000'000'000,
      .time_ns = -7,
      .exposure_us = 250,
      .pose = {Eigen::Translation3d(1e8, 2, 3) * Eigen::AngleAxisd(1, Eigen::Vector3d::UnitX()), 1e8},
      .laser = 1,
      .origin_mm = {1e8, 0, 0},
      .points = points};
  scan->append(first);
  scan->append(first);
  const TemporaryFolder folder;
  const Path path = folder / "scan.journal";
  {
    const ScanJournal journal(path, scan, [](const std::string& reason) { ADD_FAILURE() << reason; });
    ASSERT_TRUE(
        eventually([&] { return std::filesystem::exists(path) && read_journal(path)->point_count() == 2; }));
  }
  const auto back = read_journal(path);
  back->visit(0, [&](const Profile& profile) {
    EXPECT_EQ(
        std::tie(profile.frame, profile.time_ns, profile.exposure_us, profile.laser, profile.pose.position),
        std::tie(first.frame, first.time_ns, first.exposure_us, first.laser, first.pose.position));
    EXPECT_EQ(profile.pose.cloud_from_camera.matrix(), first.pose.cloud_from_camera.matrix());
  });
  const PointCloud cloud = to_point_cloud(*back);
  EXPECT_EQ(cloud.place_mm(1).x(), 100000000.125);
  EXPECT_EQ(cloud.facts.rig_hash, "abc");
  EXPECT_EQ(cloud.facts.complete, false);

  const std::string bytes = read_file(path);
  for (std::size_t size = bytes.size() % 7; size < bytes.size(); size += 7) {
    write_file(path, bytes.substr(0, size));
    ASSERT_EQ(read_journal(path)->point_count(), size + 188 >= bytes.size() ? 1U : 0U) << size;
  }
}

}  // namespace
}  // namespace sheetlight::test
