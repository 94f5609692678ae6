#include <QAction>
#include <QLabel>
#include <QTest>
#include <QTranslator>

#include "acquisition/simulator/rigs.hpp"
#include "core/geometry/rig_file.hpp"
#include "core/pictures/pictures.hpp"
#include "tests/gui/operator.hpp"
#include "tests/measure/surfaces.hpp"
#include "ui/widgets/controls.hpp"

namespace sheetlight::test {
namespace {

using WindowGui = Operator;

class Bracketing final : public QTranslator {
 public:
  [[nodiscard]] bool isEmpty() const override { return false; }
  QString translate(const char* /*context*/, const char* english, const char* /*hint*/,
                    int /*count*/) const override {
    return "«" + QString::fromUtf8(english) + "»";
  }
};

TEST_F(WindowGui, SaysWhyAnActionIsNotPossibleYet) {
  open_window();
  press(Qt::Key_F5);
  EXPECT_CONTAINS(text_of("window_banner"), "Connect a camera");
  window->banner().clear();
  EXPECT_CONTAINS(find("scan_start").toolTip().toStdString(), "Connect a camera");
  review("scan-empty");
  click("step_inspect");
  EXPECT_CONTAINS(find("crop_tool").toolTip().toStdString(), "no scan");
  review("inspect-empty");
  click("step_export");
  EXPECT_CONTAINS(find("export_cloud").toolTip().toStdString(), "nothing to export");
  window->document().add_finished_scan("Sheet", wavy_sheet(10));
  choose("export_format", "STL mesh");
  EXPECT_FALSE(find("export_cloud").isEnabled());
  EXPECT_CONTAINS(find("export_cloud").toolTip().toStdString(), "Mesh the scan");
}

TEST_F(WindowGui, TranslatesItsOwnWordsAndThoseOfTheLibrary) {
  Bracketing translator;
  QCoreApplication::installTranslator(&translator);
  write_file(folder / "job.sheetlight", "something else");
  open_window();
  drop({folder / "job.sheetlight"});
  wait_until("the refusal", [&] { return !text_of("window_banner").empty(); });
  EXPECT_CONTAINS(text_of("window_banner"), "job.sheetlight: «is not a Sheetlight project");
  EXPECT_EQ(text_of("scan_start"), "«Start scan»");
}

TEST_F(WindowGui, NamesItsControlsWhereTheLibraryWouldNameOptions) {
  std::filesystem::create_directory(folder / "--roi");
  write_png(folder / "--roi" / "0.png", Image(64, 48, PixelFormat::Mono8).view());
  write_rig(folder / "rig.json", sim::demo_rig());
  open_window();
  window->open_source({.name = ui::path_text(folder / "--roi"), .rig = folder / "rig.json", .start = true});
  wait_until("the refusal", [&] { return window->banner().kind() == ui::Banner::Kind::Error; });
  EXPECT_CONTAINS(text_of("window_banner"), "/--roi has pictures of 64x48");
  EXPECT_CONTAINS(text_of("window_banner"), "give “Corner” or “Binning”");
}

TEST_F(WindowGui, TestsTheAccuracyAndStampsOnlyTheRigThatScanned) {
  open_window();
  ui::Document& document = window->document();
  document.adopt_rig(sim::demo_rig());
  auto bar = std::make_shared<PointCloud>();
  bar->points_mm = Surfaces(0.005).cap({-30, 0, 0}, 25.4, 70, 3000).cap({30, 0, 0}, 25.4, 70, 3000).points;
  document.add_finished_scan("Bar", bar, Json::object({{"rig_hash", rig_hash(sim::demo_rig())}}));
  document.add_scan("R&D's bar", bar, "Add");
  window->findChild<QAction*>("test_accuracy")->trigger();
  const auto verdict = [&] {
    click("accuracy_test");
    wait_until("the verdict", [&] { return find("accuracy_verdict").isVisible(); });
    return text_of("accuracy_verdict");
  };
  type("accuracy_diameter", "25,4");
  type("accuracy_spacing", "60.1");
  EXPECT_EQ(verdict(), "FAIL");
  review("accuracy");
  type("accuracy_spacing", "60");
  EXPECT_FALSE(find("accuracy_verdict").isVisible());
  EXPECT_EQ(verdict(), "PASS");
  EXPECT_CONTAINS(find("accuracy_stamp").toolTip().toStdString(), "Not all of these scans");

  choose("accuracy_scan_1", "Not used");
  EXPECT_EQ(verdict(), "PASS");
  pick_file(folder / "rig", [&] { click("accuracy_stamp"); });
  wait_until("the rig", [&] { return window->session().rig_path() == folder / "rig.json"; });
  EXPECT_NEAR(read_rig(folder / "rig.json").verification.value().measured_mm, 60, 0.005);
  pick_file(folder / "report", [&] { click("accuracy_report"); });
  wait_until("the report", [&] { return std::filesystem::exists(folder / "report.html"); });
  EXPECT_CONTAINS(read_file(folder / "report.html"), "Bar, spacing");
}

TEST_F(WindowGui, ChecksTheComputer) {
  open_window();
  window->findChild<QAction*>("check_computer")->trigger();
  wait_until("the findings", [&] { return window->findChild<QWidget*>("dialog") != nullptr; });
  EXPECT_TRUE(std::ranges::any_of(find("dialog").findChildren<QLabel*>(),
                                  [](const QLabel* label) { return label->text().contains("OpenGL"); }));
  review("check-computer");
}

TEST(NumberBoxGui, TakesADecimalCommaOrPointInAnyLocale) {
  for (const QLocale::Language language : {QLocale::English, QLocale::German}) {
    for (const char* typed : {"-1,25", "-1.25"}) {
      ui::NumberBox box(-2000, 2000, 2, "mm");
      box.setLocale(language);
      box.selectAll();
      QTest::keyClicks(&box, typed);
      QTest::keyClick(&box, Qt::Key_Return);
      EXPECT_EQ(box.value(), -1.25) << typed;
    }
  }
}

TEST(NumberBoxGui, KeepsWhatIsBeingTypedWhenItsOldValueIsShownAgain) {
  ui::NumberBox box(0, 2000, 1);
  box.show_value(7);
  box.selectAll();
  QTest::keyClicks(&box, "12");
  box.show_value(7);
  QTest::keyClicks(&box, "5");
  QTest::keyClick(&box, Qt::Key_Return);
  EXPECT_EQ(box.value(), 125);
}

}  // namespace
}  // namespace sheetlight::test
