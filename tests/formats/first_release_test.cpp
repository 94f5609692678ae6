// Opens what release 0.1.0 wrote, and checks all that each file holds. The fixtures are never rewritten.

#include <numeric>

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "calibration/wizard/session.hpp"
#include "core/cloud/height_map.hpp"
#include "core/geometry/evidence.hpp"
#include "core/geometry/rig_file.hpp"
#include "core/inspect/records/results_csv.hpp"
#include "core/scan/scan_output.hpp"
#include "jobs/project/project.hpp"
#include "jobs/project/scan_journal.hpp"
#include "jobs/scan/recorded_options.hpp"
#include "tests/recording/take.hpp"
#include "tests/support/files.hpp"

namespace sheetlight::test {
namespace {

using calibration::Session;
using calibration::Step;
using calibration::StepState;
using Points = std::vector<Eigen::Vector3f>;
using Triples = std::vector<std::array<std::int64_t, 3>>;

constexpr std::string_view kRigHash = "34176c35bed31670";
constexpr std::string_view kAccuracyDate = "2026-12-26T12:00:50+01:00";

Path fixture(const Path& name) { return source_path("tests/fixtures/0.1.0") / name; }

/// The same keys and values, in any order.
void expect_content(const Json& found, const Path& file) {
  EXPECT_EQ(nlohmann::json::parse(found.dump()), nlohmann::json::parse(read_file(file))) << file;
}

Triples colours_of(const PointCloud& cloud) {
  Triples colours;
  for (const Rgb& colour : cloud.colours) colours.push_back({colour.r, colour.g, colour.b});
  return colours;
}

Triples grid_of(const PointCloud& cloud) {
  Triples grid;
  for (const GridIndex& at : cloud.grid)
    grid.push_back({static_cast<std::int64_t>(at.frame), at.column, at.laser});
  return grid;
}

TEST(FirstRelease, EveryRigSurvivesARewriteAndKeepsItsHash) {
  for (const char* name : {"rig-wizard-passed.json", "rig-wizard-failed.json", "rig-accuracy.json"}) {
    const Rig rig = read_rig(fixture(name));
    expect_content(to_json(rig), fixture(name));
    EXPECT_EQ(rig_hash(rig), kRigHash);
    EXPECT_EQ(rig.extra.keys(), std::vector<std::string>{"site"});
    EXPECT_EQ(rig.camera_extra.keys(), std::vector<std::string>{"lens"});
    EXPECT_EQ(rig.lasers.at(0).extra.keys(), std::vector<std::string>{"wavelength_nm"});
    EXPECT_EQ(rig.motion.value().extra.keys(), std::vector<std::string>{"gear"});
  }
}

TEST(FirstRelease, ARigsEvidenceIsReadWhole) {
  const Path file = source_path("tests/fixtures/rig-v1-calibrated.json");
  const Rig rig = read_rig(file);
  expect_content(to_json(rig), file);
  EXPECT_EQ(rig_hash(rig), "98159a371a5a17e5");
  for (const SharedEvidence& part :
       {rig.camera_evidence, rig.lasers.at(0).evidence, rig.motion.value().evidence})
    EXPECT_EQ(part->extra.size(), 0U) << part->damage;
  EXPECT_EQ(rig.camera_evidence->covariance(0, 0), 4.608215291329391);
  EXPECT_EQ(rig.lasers[0].evidence->camera_sensitivity(1, 0), 2.2080604444322457e-05);
  EXPECT_EQ(rig.lasers[0].evidence->depth_mm.value()[1], 294.53065922252824);
  EXPECT_EQ(rig.motion->evidence->measured_step, 8.009940731858473);
}

TEST(FirstRelease, TheWizardsPassCountsEverywhere) {
  const Rig rig = read_rig(fixture("rig-wizard-passed.json"));
  EXPECT_EQ(rig.camera_serial, "21734410");
  EXPECT_EQ(rig.camera_model, "acA1300-75gm");
  EXPECT_EQ(rig.stale_parts(), (std::vector<std::string>{"laser 0", "motion"}));
  EXPECT_EQ(rig.motion.value().refined.value().after_mm, 0.14);
  const Verification found = current_verification(rig).value();
  EXPECT_EQ(found.artefact, Artefact::Ball);
  EXPECT_EQ(std::tie(found.nominal_mm, found.measured_mm, found.tolerance_mm, found.rms_mm, found.laser),
            std::tuple(25.4, 25.412, 0.1, 0.018, 1));
  EXPECT_EQ(Session(rig).state(Step::Verify), StepState::Done);
  EXPECT_EQ(trace_now(&rig).rig_verified, "2025-03-01T13:05:09Z");
}

TEST(FirstRelease, TheWizardsFailureIsNoPassAnywhere) {
  const Rig rig = read_rig(fixture("rig-wizard-failed.json"));
  EXPECT_EQ(rig.verification.value().artefact, Artefact::GaugeBlock);
  EXPECT_EQ(Session(rig).state(Step::Verify), StepState::Failed);
  EXPECT_EQ(trace_now(&rig).rig_verified, "never");
}

TEST(FirstRelease, TheAccuracyTestsStampCountsEverywhere) {
  const Rig rig = read_rig(fixture("rig-accuracy.json"));
  const Verification found = current_verification(rig).value();
  EXPECT_EQ(found.artefact, Artefact::BallBar);
  EXPECT_NEAR(found.error_mm(), 0.01, 1e-6);
  EXPECT_EQ(found.errors.size(), 4U);
  EXPECT_EQ(Session(rig).state(Step::Verify), StepState::Done);
  EXPECT_EQ(trace_now(&rig).rig_verified, kAccuracyDate);
}

TEST(FirstRelease, AnUnfinishedCalibrationOpensWhole) {
  const Path file = fixture("calibration-session.json");
  const Session session = Session::from_json(Json::read(file));
  expect_content(session.to_json(), file);
  EXPECT_EQ(session.step(), Step::Laser);
  EXPECT_EQ(session.views().observations.views.at(0).stripe_px.at(1), Eigen::Vector2d(111, 120.5));
}

TEST(FirstRelease, APlanOpensWholeAndKeepsItsHash) {
  const Plan plan = read_plan(fixture("plan.json"));
  expect_content(to_json(plan, fixture("plan.json").parent_path()), fixture("plan.json"));
  EXPECT_EQ(plan_hash(plan), "04d323a1d23f8b84");
}

TEST(FirstRelease, AProjectOpensWhole) {
  const Project project = read_project(fixture("project.sheetlight"));
  expect_content(to_json(project.rig.value()), fixture("rig-accuracy.json"));
  expect_content(project.plan, fixture("plan.json"));
  EXPECT_EQ(project.settings.dump(), R"({"options":{"travel":0.25},"travel_by":"frame"})");
  ASSERT_EQ(project.scans.size(), 2U);
  const Scan& scan = project.scans[0];
  EXPECT_EQ(scan.name, "Pièce 1");
  EXPECT_TRUE(scan.visible);
  EXPECT_EQ(scan.origin, Json::object({{"source", "demo"}, {"rig_hash", kRigHash}, {"frames", 3}}));
  const PointCloud& cloud = *scan.cloud;
  EXPECT_EQ(cloud.points_mm, (Points{{0, 0, 0}, {10, 0, 0}, {0, 10, 2.5}}));
  EXPECT_EQ(cloud.normals, Points(3, {0, 0, 1}));
  EXPECT_EQ(colours_of(cloud), (Triples{{1, 2, 3}, {4, 5, 6}, {7, 8, 9}}));
  EXPECT_EQ(cloud.intensity, (std::vector<float>{10, 20, 30}));
  EXPECT_EQ(cloud.confidence, (std::vector<float>{0.25, 0.5, 0.75}));
  EXPECT_EQ(cloud.deviation_mm, (std::vector<float>{0, 0.125, -0.125}));
  EXPECT_EQ(grid_of(cloud), (Triples{{0, 0, 0}, {0, 1, 0}, {70'000, 300, 1}}));
  EXPECT_EQ(cloud.viewpoints_mm, Points(3, {0, -125, 216}));
  EXPECT_EQ(cloud.faces, (std::vector<Triangle>{{0, 1, 2}}));
  EXPECT_EQ(project.scans[1].name, "Hidden");
  EXPECT_FALSE(project.scans[1].visible);
  EXPECT_EQ(project.scans[1].cloud->points_mm, Points(1, {1, 2, 3}));
}

TEST(FirstRelease, AScanJournalOpensWhole) {
  const PointCloud cloud = to_point_cloud(*read_journal(fixture("scan.journal")));
  EXPECT_EQ(cloud.points_mm, (Points{{1, 2, 3}, {1.5, 2, 3.25}, {-4, 3, 0.5}}));
  EXPECT_EQ(grid_of(cloud), (Triples{{7, 10, 0}, {7, 11, 0}, {70'000, 1279, 1}}));
  EXPECT_EQ(cloud.intensity, (std::vector<float>{200, 4000, 90}));
  EXPECT_EQ(cloud.confidence, (std::vector<float>{1, 0.2F, 0.4F}));
  EXPECT_EQ(colours_of(cloud), (Triples{{9, 8, 7}, {1, 2, 3}, {4, 5, 6}}));
  EXPECT_EQ(cloud.viewpoints_mm, (Points{{0, -125, 216}, {0, -125, 216}, {0, -124, 216}}));
}

TEST(FirstRelease, AHeightMapOpensWhole) {
  const HeightMap map = read_height_map(fixture("height-map.png"));
  ASSERT_EQ(std::pair(map.width, map.height), std::pair(3, 2));
  EXPECT_EQ(map.position_mm(2, 1), Eigen::Vector2d(11, 20.5));
  EXPECT_TRUE((map.map_from_cloud * Eigen::Vector3d(10, 20, 30)).isApprox(Eigen::Vector3d(-19, 12, 33)));
  EXPECT_FALSE(map.seen(0, 1));
  for (const auto& [cell, height_mm] : {std::pair{0, 1.0}, {1, 2}, {2, 3}, {4, -1.5}, {5, 4}})
    EXPECT_NEAR(map.heights_mm.at(cell), height_mm, 1e-4);
}

TEST(FirstRelease, ARecordingOpensWhole) {
  const auto recording = open_recording(fixture("recording.slrec"));
  const SourceInfo info = recording->info();
  expect_content(info.rig, fixture("rig-accuracy.json"));
  EXPECT_EQ(info.camera, Json::object({{"vendor", "Basler"}, {"serial", "21734410"}}));
  EXPECT_EQ(std::tie(info.sensor_width, info.sensor_height, info.knows_region, info.knows_position),
            std::tuple(1280, 1024, true, true));
  const ScanOptions options = recorded_options(info.scan);
  EXPECT_EQ(std::tie(options.laser, options.positioning.travel, options.positioning.start_at,
                     options.crop.min_z_mm, options.crop.radius_mm, options.profile.max_width_px),
            std::tuple(1, 0.25, 24.0, 1.0, 60.0, 64.0));
  EXPECT_EQ(options.background->bytes(), (std::vector<std::uint8_t>{200, 201, 202, 203, 204, 205, 206, 207}));

  Take expected;
  for (int i = 0; i < 3; ++i) {
    Image image(4, 2, i == 2 ? PixelFormat::Mono16 : PixelFormat::Mono8);
    std::iota(image.data(), image.data() + image.layout().size_bytes(), static_cast<std::uint8_t>(16 * i));
    expected.frames.push_back({.lost = {int{i == 1}, int{i == 2}, 0}, .image = image});
    FrameInfo& frame = expected.frames.back().info;
    frame.index = 2LL * i;
    frame.region = {624, 584, 2, 2};
    if (i == 1) {
      frame.lighting = Lighting::LaserOff;
      continue;
    }
    frame.time_ns = 1'700'000'000'000'000'001 + i;
    frame.encoder_count = -200 * i;
    frame.position = 0.25 * i;
    frame.laser = i / 2;
  }
  const Take take = Take::of(*recording);
  EXPECT_EQ(take.warnings, "");
  EXPECT_TRUE(take.frames == expected.frames);
  EXPECT_EQ(take.lost_at_end, (FrameLosses{0, 0, 2}));
}

TEST(FirstRelease, ALogKeepsEveryByteWhenARowIsAdded) {
  const TemporaryFolder folder;
  const std::string before = read_file(fixture("log.csv"));
  write_file(folder / "log.csv", before);
  const Rig rig = read_rig(fixture("rig-accuracy.json"));
  Traceability trace = trace_now(&rig);
  trace.serial = "A-003";
  Inspection inspection;
  inspection.plan_name = "Bracket";
  append_result(folder / "log.csv", inspection, trace);
  const std::string after = read_file(folder / "log.csv");
  ASSERT_EQ(after.substr(0, before.size()), before);
  const std::string row = after.substr(before.size());
  EXPECT_TRUE(row.starts_with(trace.date + ",A-003,,")) << row;
  EXPECT_TRUE(row.ends_with(fmt::format(",Bracket,,{},{},\r\n", kRigHash, kAccuracyDate))) << row;
}

}  // namespace
}  // namespace sheetlight::test
