#include "core/geometry/rig_file.hpp"
#include "jobs/inspect/record.hpp"
#include "jobs/prepare/open_cloud.hpp"
#include "tests/inspect/scanned.hpp"
#include "tests/measure/surfaces.hpp"
#include "tests/support/program.hpp"

namespace sheetlight::test {
namespace {

Scan ball_scan(const std::string& name, double diameter_mm) {
  return {.name = name,
          .cloud = std::make_shared<const PointCloud>(
              PointCloud{.points_mm = Surfaces().cap({0, 0, 0}, diameter_mm, 90, 2000).points})};
}

TEST(ProjectScans, AreNamedByNameOrNumberWhereverACloudIsRead) {
  const TemporaryFolder folder;
  const std::string project = folder / "Pièce #1.sheetlight";
  write_project(project, {.scans = {ball_scan("Top / left", 10), ball_scan("1", 12), ball_scan("Twin", 14),
                                    ball_scan("Twin", 16)}});
  for (const auto& [scan, diameter_mm] : {std::pair("#Top / left", 10), {"#1", 12}, {"#4", 16}}) {
    EXPECT_NEAR(
        run_sheetlight({"measure", "sphere", project + scan, "--json"}).json()["diameter_mm"].number(),
        diameter_mm, 0.02)
        << scan;
  }
  for (const char* unclear : {"", "#Twin", "#5", "#"}) {
    const ProgramRun run = run_sheetlight({"clean", project + unclear, "-o", folder / "out.ply"});
    EXPECT_EQ(run.status, 2) << unclear;
    EXPECT_CONTAINS(run.err, R"(1 "Top / left", 2 "1", 3 "Twin", 4 "Twin")");
  }
  const Json listed = run_sheetlight({"info", project, "--json"}).json()["scans"];
  ASSERT_EQ(listed.size(), 4U);
  EXPECT_EQ(listed.at(0)["name"].text(), "Top / left");
  EXPECT_EQ(run_sheetlight({"info", project + "#3", "--json"}).json()["points"].integer(), 2000);
  EXPECT_EQ(run_sheetlight({"clean", project + "#3", "-o", project}).status, 2)
      << "a project is never overwritten";
}

TEST(ProjectScans, TheOnlyOneNeedsNoName) {
  const TemporaryFolder folder;
  write_project(folder / "one.sheetlight", {.scans = {ball_scan("Ball", 10)}});
  EXPECT_EQ(open_cloud(folder / "one.sheetlight").title, "Ball");
  write_project(folder / "none.sheetlight", {});
  EXPECT_CONTAINS(error_of([&] { open_cloud(folder / "none.sheetlight"); }), "holds no scans");
}

TEST(Records, ARigVouchesForNoScanThatNamesAnother) {
  const TemporaryFolder folder;
  const RecordRequest request{
      .report_folder = folder.path(), .serial = "Ä/../7", .rig = sim::demo_simulation().rig};
  Scan scan = ball_scan("Ball", 10);
  EXPECT_EQ(record_verdict({}, scan, request).rig_hash, rig_hash(*request.rig));
  scan.origin.set("rig_hash", "f00d");
  const Traceability trace = record_verdict({}, scan, request);
  EXPECT_EQ(trace.rig_hash, "f00d");
  EXPECT_EQ(trace.rig_verified, "unknown");
  int reports = 0;
  for (const auto& entry : std::filesystem::directory_iterator(folder.path()))
    reports += entry.path().filename().string().starts_with("Ä____7 ") ? 1 : 0;
  EXPECT_EQ(reports, 2);
}

TEST(Records, AMissingReportsFolderIsMadeOrNamed) {
  const TemporaryFolder folder;
  make_report_folder(folder / "week/day");
  EXPECT_TRUE(is_directory(folder / "week/day"));
  record_verdict({}, ball_scan("Ball", 10), {.report_folder = folder / "other/day"});
  EXPECT_FALSE(is_empty(folder / "other/day"));
  write_file(folder / "file", "");
  EXPECT_CONTAINS(error_of([&] { make_report_folder(folder / "file/day"); }),
                  "cannot make the reports' folder");
}

TEST(Records, SerialsCountUp) {
  for (const auto& [serial, next] : {std::pair("A-0099", "A-0100"), {"99", "100"}, {"7b", "7b"}, {"", ""}})
    EXPECT_EQ(next_serial(serial), next);
}

}  // namespace
}  // namespace sheetlight::test
