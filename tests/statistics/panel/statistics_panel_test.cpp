#include "ui/statistics/statistics_panel.hpp"

#include <QLabel>
#include <QPushButton>
#include <QRegularExpression>
#include <QSettings>
#include <QTreeWidget>
#include <random>

#include "tests/support/files.hpp"
#include "tests/support/hands.hpp"
#include "ui/widgets/banner.hpp"
#include "ui/widgets/controls.hpp"

namespace sheetlight::test {
namespace {

PartValues bore_of(std::optional<double> diameter_mm) {
  PartValues part{.values = {{"Bore: Diameter, mm", diameter_mm, {7.9, 8.1}}}};
  if (diameter_mm > 8.1) part.failures = {"Bore"};
  if (!diameter_mm) part.failures = {"Cut off"};
  return part;
}

TEST(StatisticsPanel, ChartsARunAndLeadsThroughAStudy) {
  const TemporaryFolder folder;
  QSettings::setPath(QSettings::NativeFormat, QSettings::UserScope, folder.path().c_str());
  QLocale::setDefault(QLocale::c());
  QApplication::setAttribute(Qt::AA_DontUseNativeDialogs);
  qputenv("QT_QPA_PLATFORM", "offscreen");
  int count = 1;
  std::string name = "statistics_panel_tests";
  char* argument = name.data();
  const QApplication application(count, &argument);
  ui::StatisticsPanel panel;
  panel.resize(1100, 640);
  panel.show();
  const auto text_of = [&](const char* label) {
    return panel.findChild<QLabel*>(label)->text().toStdString();
  };
  const auto press = [&](const char* button) {
    QTest::mouseClick(panel.findChild<QPushButton*>(button), Qt::LeftButton);
  };

  std::mt19937 random(1);
  std::normal_distribution<double> noise_mm(0, 0.01);
  std::vector<PartValues> parts;
  for (int i = 0; i < 120; ++i) parts.push_back(bore_of(i % 50 == 49 ? 8.13 : 8 + noise_mm(random)));
  parts.push_back(bore_of(std::nullopt));
  panel.set_parts(parts);
  EXPECT_CONTAINS(text_of("statistics_indices"), "Cpk 2.");
  EXPECT_CONTAINS(text_of("statistics_notes"), "no value: 1.");
  EXPECT_CONTAINS(text_of("statistics_notes"), "2 beyond the control limits");
  save_screenshots(panel, "statistics-process");
  panel.setCurrentIndex(1);
  EXPECT_EQ(panel.findChild<QTreeWidget*>("statistics_causes")->topLevelItem(0)->text(0), "Bore");
  save_screenshots(panel, "statistics-failures");

  panel.setCurrentIndex(2);
  panel.findChild<ui::NumberBox*>("study_parts")->setValue(4);
  press("study_start");
  panel.add_part(bore_of(std::nullopt));
  EXPECT_CONTAINS(panel.findChild<ui::Banner*>("study_banner")->text().toStdString(),
                  "run the same part again");
  for (int i = 0; i < 4 * 3 * 3; ++i) {
    const auto asked = QRegularExpression("run part (\\d)").match(ui::to_qt(text_of("study_prompt")));
    ASSERT_TRUE(asked.hasMatch()) << text_of("study_prompt");
    panel.add_part(bore_of(7.95 + 0.02 * asked.captured(1).toInt() + 0.1 * noise_mm(random)));
    if (i == 6) save_screenshots(panel, "statistics-guide");
  }
  EXPECT_CONTAINS(text_of("study_prompt"), "The gauge is acceptable");
  save_screenshots(panel, "statistics-study");
  ASSERT_TRUE(answer_file_dialogs({folder / "study.html"}, [&] { press("study_save_report"); }));
  EXPECT_CONTAINS(read_file(folder / "study.html"), "Bore: Diameter, mm");
}

}  // namespace
}  // namespace sheetlight::test
