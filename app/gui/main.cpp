#include <QApplication>
#include <QLibraryInfo>
#include <QSettings>
#include <QStandardPaths>
#include <QTranslator>
#include <clocale>
#include <csignal>
#include <cstdio>
#include <cstdlib>

#include "app/cli/interruption.hpp"
#include "app/gui/run.hpp"
#include "jobs/backends/gpu_facts.hpp"
#include "jobs/scan/safekeeping.hpp"
#include "ui/view/cloud_view.hpp"
#include "ui/window/phrases.hpp"

namespace sheetlight::gui {
namespace {

int report(int status, QString message) {
  std::fprintf(stderr, "sheetlight-gui: %s\n", qUtf8Printable(message.replace('\n', ' ')));
  return status;
}

/// Without a display Qt would print several lines and abort.
void explain_missing_display(QtMsgType type, const QMessageLogContext& /*context*/,
                             const QString& /*message*/) {
  if (type != QtFatalMsg) return;
  std::_Exit(report(
      1,
      QString(
          "cannot open a window (DISPLAY is \"%1\"); run it on a desktop or under xvfb-run, or use `sheetlight scan`")
          .arg(qEnvironmentVariable("DISPLAY"))));
}

void install_translation(const QString& name, const QString& folder) {
  auto* translator = new QTranslator(qApp);
  if (translator->load(QLocale(), name, "_", folder)) QApplication::installTranslator(translator);
}

int run_window(const Launch& launch, char** argv) {
  if (!launch.output.empty()) check_room(launch.output, {});
  if (launch.unattended()) require_writable(launch.screenshot);

  ui::CloudView::prepare_application();
  const QtMessageHandler usual_handler = qInstallMessageHandler(explain_missing_display);
  int program_name_only = 1;
  const QApplication application(program_name_only, argv);
  qInstallMessageHandler(usual_handler);
  std::setlocale(LC_NUMERIC, "C");  // Qt has set the user's, which libraries would write into files
  QApplication::setOrganizationName("Sheetlight");
  QApplication::setApplicationName("Sheetlight");
  QApplication::setApplicationVersion(SHEETLIGHT_VERSION);
  install_translation("qtbase", QLibraryInfo::path(QLibraryInfo::TranslationsPath));
  install_translation("sheetlight", QApplication::applicationDirPath() + "/../share/sheetlight/translations");
  if (!launch.unattended()) ui::translate_phrases();
  const bool light = !launch.unattended() && QSettings().value(ui::kLightThemeKey).toBool();
  ui::apply_theme(launch.theme.value_or(light ? ui::Theme::Light : ui::Theme::Dark));

  const Path state_folder =
      ui::to_path(QStandardPaths::writableLocation(QStandardPaths::GenericDataLocation)) / "sheetlight";
  // The back end is chosen on another thread, while the window is still being made.
  ui::Session* session = nullptr;
  const auto warn = [&session](const std::string& line) {
    QMetaObject::invokeMethod(
        qApp, [&session, line] { emit session->warned(ui::to_qt(line)); }, Qt::QueuedConnection);
  };
  ui::MainWindow window(
      {.make_backend = [choice = launch.backend,
                        warn] { return choose_backend(choice, Workload::Sustained, warn); },
       .make_brief_backend = [choice = launch.backend] { return choose_backend(choice, Workload::Brief); },
       .search_cameras = list_cameras,
       .find_gpu_facts = find_gpu_facts,
       .state_folder = launch.unattended() ? Path() : state_folder,
       .remember = !launch.unattended()});
  session = &window.session();
  if (launch.size) {
    window.setWindowState(Qt::WindowNoState);
    window.resize(*launch.size);
  }
  Run run(window, launch);
  const std::stop_callback on_interruption(cli::watch_for_interruption(), [&] {
    QMetaObject::invokeMethod(&window, [&run] { run.interrupt(); }, Qt::QueuedConnection);
  });
  window.show();
  QApplication::exec();
  return run.failure().isEmpty() ? 0 : report(1, run.failure());
}

}  // namespace
}  // namespace sheetlight::gui

int main(int argc, char** argv) {
  using namespace sheetlight;
  // A closed pipe or a file size limit then fails the write, which is reported like any other.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  name_settings_by(SettingNames::Flags);
  try {
    const std::optional<gui::Launch> launch = gui::parse_launch(argc, argv);
    return launch ? gui::run_window(*launch, argv) : 0;
  } catch (const UsageError& error) {
    return gui::report(2, error.what());
  } catch (const std::exception& error) {
    return gui::report(1, error.what());
  }
}
