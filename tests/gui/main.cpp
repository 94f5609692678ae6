#include <QApplication>
#include <QSettings>
#include <clocale>

#include "acquisition/camera/loopback/loopback_camera.hpp"
#include "tests/support/files.hpp"
#include "ui/view/cloud_view.hpp"
#include "ui/widgets/text.hpp"
#include "ui/window/phrases.hpp"

int main(int argc, char** argv) {
  using namespace sheetlight;
  testing::InitGoogleTest(&argc, argv);
  if (const std::string filter = GTEST_FLAG_GET(filter); filter == "*" || filter.starts_with("Camera"))
    reserve_loopback_camera();

  // Neither these tests nor the programs that they start may touch the user's settings.
  const test::TemporaryFolder home;
  qputenv("XDG_CONFIG_HOME", (home / "config").c_str());
  qputenv("XDG_DATA_HOME", (home / "data").c_str());
  ui::CloudView::prepare_application();
  QApplication::setAttribute(Qt::AA_DontUseNativeDialogs);
  const QApplication application(argc, argv);
  std::setlocale(LC_NUMERIC, "C");
  QLocale::setDefault(QLocale::English);
  QApplication::setOrganizationName("Sheetlight");
  QApplication::setApplicationName("Sheetlight");
  ui::translate_phrases();
  ui::apply_theme(ui::Theme::Dark);
  return RUN_ALL_TESTS();
}
