#include <QComboBox>
#include <QDirIterator>
#include <QDoubleSpinBox>
#include <QSettings>
#include <csignal>

#include "core/cloud/cloud_file.hpp"
#include "tests/gui/operator.hpp"
#include "tests/support/program.hpp"

namespace sheetlight::test {
namespace {

using ProjectGui = Operator;

Path project_fixture() { return source_path("tests/fixtures/project-v1.sheetlight"); }

qint64 bytes_under(const Path& root, const QString& pattern) {
  qint64 bytes = 0;
  for (QDirIterator file(ui::path_text(root), {pattern}, QDir::Files, QDirIterator::Subdirectories);
       file.hasNext();)
    bytes += file.nextFileInfo().size();
  return bytes;
}

TEST_F(ProjectGui, OpensAVersion1ProjectWhole) {
  open_window();
  drop({project_fixture()});
  wait_until("the project", [&] { return !window->document().scans().empty(); });
  const Project& project = window->document().project();
  EXPECT_FALSE(window->document().modified());
  EXPECT_EQ(window->page(), ui::Page::Inspect);
  EXPECT_EQ(project.rig.value().camera.fx, 2500);
  EXPECT_EQ(project.plan["name"].text(), "Fixture");
  EXPECT_EQ(window->session().settings().options.positioning.travel, 0.25);
  EXPECT_EQ(window->session().settings().travel_by, TravelBy::Frame);
  ASSERT_EQ(project.scans.size(), 2U);
  EXPECT_FALSE(project.scans[1].visible);
  EXPECT_EQ(project.scans[1].cloud->size(), 1U);

  const Scan& scan = project.scans[0];
  const PointCloud& cloud = *scan.cloud;
  EXPECT_EQ(scan.name, "Pièce 1");
  EXPECT_EQ(scan.origin["source"].text(), "demo");
  ASSERT_EQ(cloud.size(), 3U);
  EXPECT_EQ(cloud.points_mm[2], Eigen::Vector3f(0, 10, 2.5));
  EXPECT_EQ(cloud.normals.at(2), Eigen::Vector3f(0, 0, 1));
  EXPECT_EQ(cloud.colours.at(2).b, 9);
  EXPECT_EQ(cloud.intensity.at(2), 30);
  EXPECT_EQ(cloud.confidence.at(2), 0.75);
  EXPECT_EQ(cloud.deviation_mm.at(2), -0.125);
  EXPECT_EQ(std::tuple(cloud.grid.at(2).frame, cloud.grid[2].column, cloud.grid[2].laser),
            std::tuple(70'000U, 300, 1));
  EXPECT_EQ(cloud.viewpoints_mm.at(2), Eigen::Vector3f(0, -125, 216));
  EXPECT_EQ(cloud.faces, (std::vector<Triangle>{{0, 1, 2}}));

  write_project(folder / "again.sheetlight", project);
  const std::string old_bytes = read_file(project_fixture());
  constexpr std::size_t kArrayBytes = 3 * 59 + 12 + 12;
  EXPECT_TRUE(
      read_file(folder / "again.sheetlight").ends_with(old_bytes.substr(old_bytes.size() - kArrayBytes)));
}

TEST_F(ProjectGui, RefusesABrokenOrNewerProjectAndKeepsTheOpenOne) {
  const std::string whole = read_file(project_fixture());
  const Path path = folder / "bad.sheetlight";
  for (std::size_t length = 0; length < whole.size(); length += 37) {
    write_file(path, whole.substr(0, length));
    EXPECT_CONTAINS(error_of([&] { read_project(path); }), "bad.sheetlight");
  }
  std::string newer = whole;
  newer[newer.find("\"version\":1") + 10] = '7';
  write_file(path, newer);
  open_window();
  drop({project_fixture(), path});
  wait_until("the refusal", [&] { return window->banner().kind() == ui::Banner::Kind::Error; });
  EXPECT_CONTAINS(text_of("window_banner"), "version 7");
  EXPECT_EQ(window->document().scans().size(), 2U);
}

TEST_F(ProjectGui, AsksBeforeUnsavedWorkIsClosed) {
  open_window();
  const auto cloud = wavy_sheet(20);
  window->document().add_finished_scan("Part", cloud);
  window->close();
  review("question");
  click("dialog_dismiss");
  EXPECT_TRUE(window->isVisible());

  window->close();
  pick_file(folder / "job", [&] { click("dialog_answer_0"); });
  wait_until("the window to close", [&] { return !window->isVisible(); });
  EXPECT_EQ(read_project(folder / "job.sheetlight").scans.at(0).cloud->points_mm, cloud->points_mm);
}

TEST_F(ProjectGui, StaysOpenWhenTheProjectCannotBeSaved) {
  open_window();
  window->document().mark_saved(folder / "gone" / "job.sheetlight", 0);
  window->document().add_finished_scan("Part", wavy_sheet(20));
  window->close();
  click("dialog_answer_0");
  wait_until("the error", [&] { return window->banner().kind() == ui::Banner::Kind::Error; });
  EXPECT_CONTAINS(text_of("window_banner"), "job.sheetlight");
  EXPECT_TRUE(window->isVisible());
  EXPECT_TRUE(window->document().modified());
}

TEST_F(ProjectGui, RecoversTheScanOfAProgramThatWasKilled) {
  const Path state = folder / "sheetlight";
  Process crashing(program_path("sheetlight-gui"), {"demo", "--start", "--backend", "cpu"},
                   {"XDG_DATA_HOME=" + folder.path().string()});
  constexpr std::size_t kPoints = 20'000;
  wait_until("the journal", [&] { return bytes_under(state, "*.journal") > qint64{21 * kPoints}; });
  EXPECT_TRUE(ui::Recovery::abandoned(state / "recovery").empty()) << "a running program's work is its own";
  crashing.signal(SIGKILL);
  ASSERT_EQ(crashing.wait().status, 128 + SIGKILL);

  open_window({.state_folder = state});
  EXPECT_CONTAINS(text_of("window_banner"), "unsaved work");
  review("recovery");
  click("banner_offer");
  wait_until("the scan", [&] { return !window->document().scans().empty(); });
  EXPECT_GT(window->document().selected()->cloud->size(), kPoints);
  EXPECT_TRUE(window->document().modified());
  wait_until("the old journal to go", [&] { return bytes_under(state, "*.journal") == 0; });

  // Told to end, it keeps the work once more; discarded, that is gone for good.
  const std::size_t points = window->document().selected()->cloud->size();
  window->shut_down();
  open_window({.state_folder = state});
  const std::vector<Path> left = ui::Recovery::abandoned(state / "recovery");
  ASSERT_EQ(left.size(), 1U);
  EXPECT_EQ(ui::Recovery::recover(left[0]).scans.at(0).cloud->size(), points);
  click("banner_other_offer");
  wait_until("the work to go", [&] { return !std::filesystem::exists(left[0]); });
}

TEST_F(ProjectGui, OpensTheSettingsOfTheFirstRelease) {
  const QSettings released(ui::path_text(source_path("tests/fixtures/0.1.0/settings.conf")),
                           QSettings::IniFormat);
  QSettings().clear();
  for (const QString& key : released.allKeys()) QSettings().setValue(key, released.value(key));
  for (const char* pass : {"as it was stored", "as this release stores it"}) {
    SCOPED_TRACE(pass);
    open_window({.remember = true});
    window->open_source({.name = "demo"});
    settle();
    ScanSettings expected{.options = {.profile = {.threshold = 40}, .frame_limit = 7}};
    expected.set_travel(TravelBy::Frame, 0.3);
    expected.stage.travel = 100;
    EXPECT_EQ(window->session().settings().json().pretty(), expected.json().pretty());
    click("step_connect");
    choose("connect_tabs", "Stage");
    EXPECT_EQ(text_of("stage_port"), "/dev/no-stage");
    EXPECT_EQ(find<QDoubleSpinBox>("baud").value(), 250'000);
    EXPECT_EQ(find<QComboBox>("firmware").currentText(), "Marlin");
    EXPECT_EQ(find<QComboBox>("axis").currentText(), "Y");
    EXPECT_EQ(find<QDoubleSpinBox>("stage_scale").value(), -2.5);
    EXPECT_EQ(find<QDoubleSpinBox>("stage_speed").value(), 20);
    EXPECT_EQ(text_of("limits"), "0:200.5");
    EXPECT_EQ(text_of("laser_switch"), "M8/M9, M3/M5");
    click("stage_connect");
    wait_until("the refusal", [&] { return !text_of("stage_banner").empty(); });
    ASSERT_TRUE(window->close());
  }
  QSettings().clear();
}

TEST_F(ProjectGui, RemembersRecentFilesLayoutAndASourcesChoices) {
  QSettings().clear();
  write_cloud(folder / "R&D part.PLY", *wavy_sheet(20));
  open_window({.remember = true});
  drop({folder / "R&D part.PLY"});
  wait_until("the cloud", [&] { return !window->document().scans().empty(); });
  window->open_source({.name = "demo"});
  settle();
  type("threshold", "40");
  window->resize(1200, 690);
  ASSERT_TRUE(window->close()) << "a file that was only looked at is no unsaved work";

  open_window({.remember = true});
  EXPECT_EQ(window->size(), QSize(1200, 690));
  EXPECT_EQ(window->files().recent(), QStringList(ui::path_text(folder / "R&D part.PLY")));
  review("start-recent");
  window->open_source({.name = "demo"});
  settle();
  EXPECT_EQ(text_of("threshold"), "40");
}

}  // namespace
}  // namespace sheetlight::test
