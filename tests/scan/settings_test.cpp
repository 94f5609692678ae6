#include <set>

#include <gtest/gtest.h>

#include "core/cloud/cloud_file.hpp"
#include "jobs/scan/scan_settings.hpp"
#include "tests/support/program.hpp"

namespace sheetlight {
namespace {

using test::error_of;

ScanSettings far_from_the_defaults() {
  ScanSettings settings{.options = {.profile = {.detector = Detector::GaussianFit, .threshold = 40},
                                    .crop = {.min_z_mm = 1, .box_mm = {{0, 1, 2, 3, 4, 5}}},
                                    .laser = 1,
                                    .frame_limit = std::int64_t{1} << 40},
                        .further_sources = {{"right", 0, 180}},
                        .source = {.camera = {.exposure_us = 250, .region = CameraRegion{0, 8, 640, 200}}},
                        .roi_px = {{4, 8}},
                        .background = "dark, \"old\".png"};
  settings.set_travel(TravelBy::Count, -0.002);
  settings.source.camera.features = {{"Gamma", "1"}, {"UserSetLoad", ""}};
  settings.stage = {
      .settings = {.port = "/dev/ttyUSB1", .axis = 'A', .max_position = 200, .lasers = {{"M8", "M9"}}},
      .mode = StageMode::Continuous,
      .travel = 360,
      .lasers = {0, 1}};
  return settings;
}

TEST(ScanSettings, ComeBackFromTheirFile) {
  const ScanSettings saved = far_from_the_defaults();
  const ScanSettings read = ScanSettings::from_json(Json::parse(saved.json().dump(), "settings"));
  EXPECT_EQ(read.json(), saved.json());
  EXPECT_EQ(read.stage, saved.stage);
  EXPECT_EQ(read.travel_by, TravelBy::Count);
  EXPECT_EQ(read.options.positioning.travel, -0.002);
  EXPECT_EQ(read.options.frame_limit, std::int64_t{1} << 40);
  EXPECT_EQ(read.options.crop.box_mm, saved.options.crop.box_mm);
  EXPECT_EQ(read.source.camera.features, saved.source.camera.features);
  EXPECT_EQ(read.source.camera.region, saved.source.camera.region);
  EXPECT_EQ(read.further_sources.at(0).start_at, 180);
  EXPECT_EQ(read.background, saved.background);
}

TEST(ScanSettings, HaveAKeyEach) {
  ScanSettings settings;
  std::set<std::string> keys{"format", "version", "further_sources", "laser", "start_at", "stage_port"};
  for (const Binding& binding : bind_travel(settings) + bind_limits(settings) + bind_pictures(settings) +
                                    bind_stage(settings) + bind_settings(settings.options.profile) +
                                    bind_settings(settings.source) + bind_settings(settings.stage.settings)) {
    EXPECT_TRUE(keys.insert(binding.setting().key()).second) << binding.setting().name;
  }
}

TEST(ScanSettings, NameTheFileAndTheKeyOfAWrongValue) {
  const auto refusal = [](const std::string& entry) {
    return error_of([&] {
      ScanSettings::from_json(
          Json::parse(R"({"format": "sheetlight-scan-settings", "version": 2, )" + entry + "}", "a.json"));
    });
  };
  EXPECT_CONTAINS(refusal(R"("threshold": 0)"), "a.json: threshold is 0, but must be 1 or more");
  EXPECT_CONTAINS(refusal(R"("laser": 1.5)"), "a whole number");
  EXPECT_CONTAINS(refusal(R"("select": "best")"), "brightest|first");
  EXPECT_CONTAINS(refusal(R"("box_mm": [1, 2])"), "6 numbers");
  EXPECT_CONTAINS(refusal(R"("limits": "wide")"),
                  "a.json: limits is \"wide\", but must be written as MIN:MAX");
  EXPECT_CONTAINS(refusal(R"("step": 1, "speed": 2)"), "exclude each other");
}

TEST(ScanSettings, AnErrorKnowsItsCauseAndItsSettingAndEachFrontWordsIt) {
  const auto error_named_by = [](SettingNames names) {
    name_settings_by(names);
    try {
      ScanSettings{.options = {.crop = {.min_z_mm = 5, .max_z_mm = 1}}}.validate();
    } catch (const UsageError& error) {
      return error;
    }
    return UsageError("none");
  };
  EXPECT_CONTAINS(error_named_by(SettingNames::Keys).what(), "; put `min_z_mm` below `max_z_mm`");
  EXPECT_CONTAINS(error_named_by(SettingNames::Controls).what(), "; put “Lowest” below “Highest”");
  const UsageError error = error_named_by(SettingNames::Flags);
  EXPECT_CONTAINS(error.what(), "; put --min-z below --max-z");
  EXPECT_EQ(error.cause(), "the heights 5 to 1 leave nothing");
  EXPECT_EQ(error.setting(), &setting::kMinZ);
}

TEST(ScanSettings, RepeatAScanAndGiveWayToFlags) {
  const test::TemporaryFolder folder;
  const auto scan = [&](std::vector<std::string> flags) {
    flags.insert(flags.begin(), {"scan", "demo", "-o", folder / "a.ply"});
    const test::ProgramRun run = test::run_sheetlight(flags);
    EXPECT_EQ(run.status, 0) << run.err;
    return read_cloud(folder / "a.ply");
  };
  const PointCloud first =
      scan({"--step=-3", "--frames=4", "--detector=gaussian", "--save-settings", folder / "s.json"});
  EXPECT_EQ(scan({"--settings", folder / "s.json"}).points_mm, first.points_mm);
  const PointCloud other = scan({"--settings", folder / "s.json", "--step=2"});
  EXPECT_NEAR(other.viewpoints_mm.back().y() - other.viewpoints_mm.front().y(),
              -2.0 / 3 * (first.viewpoints_mm.back().y() - first.viewpoints_mm.front().y()), 1e-3);
}

}  // namespace
}  // namespace sheetlight
