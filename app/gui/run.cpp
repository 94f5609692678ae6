#include "app/gui/run.hpp"

#include <QApplication>
#include <cstdio>

#include "jobs/scan/safekeeping.hpp"
#include "ui/inspect/inspect_panel.hpp"
#include "ui/pages/export_panel.hpp"
#include "ui/widgets/banner.hpp"
#include "ui/window/picture_file.hpp"
#include "ui/window/project_files.hpp"

namespace sheetlight::gui {
namespace {

constexpr int kTickMs = 30;
/// Long enough for the status bar, which is paced, to show the final figures.
constexpr int kCalmTicks = 9;

void print(std::FILE* stream, const QString& line) { std::fputs((line + "\n").toUtf8().constData(), stream); }

QString summary_of(const ui::Session& session) {
  const ScanStatus& status = session.status();
  return QString(
             "%1 points in %2 s on %3 (%4); frames: %5 offered, %6 processed, %7 damaged, %8 dropped, %9 missing")
      .arg(QString::number(status.points), QString::number(status.seconds, 'f', 2),
           ui::to_qt(session.backend()->name()), ui::to_qt(session.backend()->device_name()),
           QString::number(status.offered()), QString::number(status.processed),
           QString::number(status.lost.damaged), QString::number(status.lost.dropped),
           QString::number(status.lost.missing));
}

}  // namespace

Run::Run(ui::MainWindow& window, Launch launch) : window_(window), launch_(std::move(launch)) {
  ui::Session& session = window_.session();
  if (launch_.unattended()) watch_for_failures();
  scan_limit_.setSingleShot(true);
  scan_limit_.callOnTimeout(&session, &ui::Session::stop);
  QObject::connect(&session, &ui::Session::scan_began, &ticks_, [this] {
    if (launch_.seconds) scan_limit_.start(qRound(*launch_.seconds * 1000));
  });
  QObject::connect(&session, &ui::Session::scan_ended, &ticks_, [this] {
    scan_limit_.stop();
    write_cloud();
  });
  for (const QString& file : launch_.files) window_.files().open(file);
  if (!launch_.source.name.isEmpty()) window_.show_page(ui::Page::Scan);
  ticks_.callOnTimeout([this] { advance(); });
  ticks_.start(kTickMs);
}

void Run::watch_for_failures() {
  const auto failed = [this](const QString& message) { fail(message); };
  QObject::connect(&window_.session(), &ui::Session::failed, &ticks_, failed);
  QObject::connect(&window_.files().reading(), &ui::Task::failed, &ticks_, failed);
  QObject::connect(&window_.inspection(), &ui::InspectPanel::failed, &ticks_, failed);
  QObject::connect(&window_.exporter(), &ui::ExportPanel::failed, &ticks_, failed);
  QObject::connect(&window_.session(), &ui::Session::warned, &ticks_,
                   [](const QString& message) { print(stderr, "warning: " + message); });
}

void Run::fail(const QString& message) {
  if (!failure_.isEmpty()) return;
  const bool not_set_up = window_.session().backend() && message == window_.session().why_not_start();
  failure_ = not_set_up ? message + " The options for that are --rig and --step." : message;
}

void Run::interrupt() {
  interrupted_ = true;
  launch_.unattended() ? window_.session().stop() : window_.shut_down();
}

void Run::write_cloud() {
  ui::Session& session = window_.session();
  if (launch_.output.empty() || !session.live_cloud() || session.status().points == 0) return;
  // A camera that was lost is closed by now, so its name stands for it.
  const SourceInfo source{.name = session.connection().name.toStdString()};
  writer_.post([output = launch_.output, cloud = session.live_cloud(), status = session.status(),
                source] { save_scan(output, *cloud, status, source); },
               [this] {
                 if (!launch_.unattended())
                   window_.banner().show_message(
                       ui::Banner::Kind::Success,
                       QObject::tr("The scan is saved as %1.").arg(ui::path_text(launch_.output)));
               },
               [this](const QString& message) {
                 // It repeats any failure of the scan, and says where the points are.
                 if (launch_.unattended()) failure_ = message;
                 window_.banner().show_error(message);
               });
}

void Run::advance() {
  if (interrupted_) window_.session().stop();
  if (phase_ < Phase::Scanning ? window_.files().busy() || window_.inspection().busy()
                               : !window_.settled() || writer_.busy()) {
    calm_ticks_ = 0;
    return;
  }
  const bool has_source = !launch_.source.name.isEmpty();
  const ui::Session& session = window_.session();
  switch (phase_) {
    case Phase::Opening:
      if (launch_.plan) window_.inspection().open_plan(*launch_.plan);
      phase_ = Phase::Planning;
      break;
    case Phase::Planning:
      if (has_source && failure_.isEmpty()) window_.open_source(launch_.source);
      if (launch_.page && !launch_.unattended()) window_.show_page(*launch_.page);
      phase_ = launch_.unattended() ? Phase::Scanning : Phase::Done;
      break;
    case Phase::Scanning:
      if (!launch_.source.start && !launch_.output.empty() && failure_.isEmpty())
        window_.exporter().export_selected(launch_.output);
      if (launch_.page) window_.show_page(*launch_.page);
      phase_ = Phase::Showing;
      break;
    case Phase::Showing:
      if (++calm_ticks_ >= kCalmTicks && (session.backend() || !failure_.isEmpty())) conclude();
      break;
    case Phase::Done: ticks_.stop(); break;
  }
}

void Run::conclude() {
  phase_ = Phase::Done;
  try {
    if (failure_.isEmpty()) ui::write_picture(launch_.screenshot, window_.grab().toImage());
  } catch (const Error& error) {
    fail(error.what());
  }
  if (failure_.isEmpty() && launch_.source.start) print(stdout, summary_of(window_.session()));

  QApplication::exit();
}

}  // namespace sheetlight::gui
