#include <QAction>
#include <QLabel>
#include <QTest>
#include <QTranslator>

#include "acquisition/simulator/rigs.hpp"
#include "core/geometry/rig_file.hpp"
#include "core/pictures/pictures.hpp"
#include "tests/gui/operator.hpp"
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

}  // namespace
}  // namespace sheetlight::test
