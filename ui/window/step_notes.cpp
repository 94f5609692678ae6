// The word under each of MainWindow's steps, which says how that step stands.

#include <QDir>

#include "ui/inspect/inspect_panel.hpp"
#include "ui/window/calibrate_page.hpp"
#include "ui/window/main_window.hpp"

namespace sheetlight::ui {

void MainWindow::note_source_and_rig() {
  const QString source = session_.connection().name;
  const bool demo = names_demo(source.toStdString());
  steps_->set_note(Page::Connect,
                   !session_.source() ? tr("No source") : (demo ? tr("Demo rig") : QDir(source).dirName()));
  const std::optional<Rig>& rig = document_.rig();
  if (calibrate_page_->has_unsaved_work()) {
    steps_->set_note(Page::Calibrate, tr("Not saved yet"), Colour::Warning);
  } else if (!rig || rig->lasers.empty() || !(rig->motion || rig->robot)) {
    steps_->set_note(Page::Calibrate, rig ? tr("Incomplete") : tr("No rig"),
                     session_.source() ? Colour::Warning : Colour::MutedText);
  } else {
    steps_->set_note(Page::Calibrate, session_.rig_path().empty()
                                          ? (demo ? tr("Built-in rig") : tr("Stored rig"))
                                          : path_text(session_.rig_path().filename()));
  }
}

void MainWindow::note_scan_and_verdict() {
  const Scan* scan = document_.selected();
  if (session_.scanning()) {
    steps_->set_note(Page::Scan, session_.state() == Session::State::Paused ? tr("Paused") : tr("Scanning…"),
                     Colour::Accent);
  } else {
    steps_->set_note(Page::Scan,
                     scan != nullptr
                         ? tr("%1 points").arg(short_count_text(static_cast<double>(scan->cloud->size())))
                         : tr("No scan"));
  }

  const Verdict verdict = inspection_->verdict();
  if (verdict == Verdict::None) {
    steps_->set_note(Page::Inspect, document_.plan().is_null() ? tr("No plan") : tr("No verdict"));
  } else if (verdict == Verdict::Invalid) {
    steps_->set_note(Page::Inspect, tr("Invalid"), Colour::Warning);
  } else {
    steps_->set_note(Page::Inspect, verdict == Verdict::Pass ? tr("Pass") : tr("Fail"),
                     verdict == Verdict::Pass ? Colour::Pass : Colour::Fail);
  }
  steps_->set_note(Page::Export, exported_revision_ == document_.revision()
                                     ? tr("Exported")
                                     : (scan != nullptr ? tr("Not exported") : tr("Nothing yet")));
}

}  // namespace sheetlight::ui
