#include "ui/run/run_page.hpp"

#include <QKeyEvent>
#include <QLineEdit>
#include <QPushButton>
#include <QSettings>
#include <QTemporaryDir>
#include <algorithm>

#include "core/cloud/cloud_file.hpp"
#include "jobs/line/history/reject_clouds.hpp"
#include "ui/inspect/demo_plan.hpp"
#include "ui/run/boards.hpp"
#include "ui/run/part_picture.hpp"
#include "ui/run/recent_parts.hpp"
#include "ui/widgets/file_dialogs.hpp"
#include "ui/widgets/parts.hpp"

namespace sheetlight::ui {
namespace {

constexpr const char* kLockedJobKey = "run/locked_job";
constexpr std::int64_t kListedChanges = 500;
/// Whoever looked at an earlier part may walk away, and its verdict must not pass for the line's.
constexpr int kEarlierPartMs = 60'000;

/// A click leaves the focus in the serial's field, so that a barcode reader's Enter presses nothing.
QPushButton* unfocused(const char* name, QPushButton* button) {
  button->setFocusPolicy(Qt::TabFocus);
  return named(name, button);
}

}  // namespace

RunPage::RunPage(RunPageOptions options)
    : options_(std::move(options)),
      station_(options_.make_backend),
      start_(unfocused("run_start", make_button(tr("Start"), "play", Role::Primary))),
      state_(named("run_state", make_caption({}))),
      board_(named("run_verdict", new VerdictBoard)),
      tiles_{named("run_seen", new CountTile(tr("Seen"), Colour::Text)),
             named("run_passed", new CountTile(tr("Passed"), Colour::Pass)),
             named("run_failed", new CountTile(tr("Failed"), Colour::Fail)),
             named("run_invalid", new CountTile(tr("Invalid"), Colour::Warning)),
             named("run_yield", new CountTile(tr("Yield"), Colour::Text))},
      picture_(named("run_picture", new PartPicture)),
      list_(new PartList(station_)),
      trend_(new CheckTrend(station_)),
      serial_(named("run_serial", new QLineEdit)),
      live_(unfocused("run_live", make_button(tr("Back to the latest"), "back", Role::Primary))),
      inspect_(unfocused("run_inspect", make_button(tr("Open in Inspect"), "inspect"))) {
  QWidget* counts = row({}, 0, 8);
  for (CountTile* tile : tiles_) static_cast<QBoxLayout*>(counts->layout())->addWidget(tile, 1);
  QWidget* below = row({make_part_column(), list_, trend_}, 0, 12);
  QBoxLayout* layout = lay_out(this, QBoxLayout::TopToBottom, 10, 8, {make_tools(), board_, counts, below});
  for (const auto& [place, share] : {std::pair(1, 4), {2, 2}, {3, 7}}) layout->setStretch(place, share);
  for (const auto& [place, share] : {std::pair(0, 5), {1, 5}, {2, 4}})
    static_cast<QBoxLayout*>(below->layout())->setStretch(place, share);

  connect(start_, &QPushButton::clicked, this, [this] {
    const LineStatus& status = station_.status();
    status.state == LineState::Running || status.resumes ? station_.stop() : station_.start();
  });
  connect(list_, &PartList::chosen, this, &RunPage::show_earlier);
  connect(&station_, &Station::job_changed, this, &RunPage::follow_job);
  connect(&station_, &Station::polled, this, &RunPage::follow_status);
  connect(&station_, &Station::part_judged, this, [this] {
    if (!shows_earlier_ || since_chosen_.hasExpired(kEarlierPartMs)) show_latest();
  });
  connect(&station_, &Station::warned, this, &RunPage::warned);
  connect(&station_, &Station::failed, this, &RunPage::failed);
  connect(&task_, &Task::failed, this, &RunPage::failed);
  follow_job();
  if (const QString job = options_.remember ? QSettings().value(kLockedJobKey).toString() : QString();
      !job.isEmpty())
    station_.open(to_path(job), Station::Then::Resume);
}

RunPage::~RunPage() { station_.disconnect(); }

QWidget* RunPage::make_tools() {
  enum Needs { kNothing = 0, kJob = 1, kPassword = 2 };
  const auto tool = [this](const char* name, const QString& icon_name, const QString& text,
                           const QString& tip, int needs, const std::function<void()>& action) {
    QToolButton* button = named(name, make_tool(icon_name, text, tip));
    connect(button, &QToolButton::clicked, this, action);
    if ((needs & kJob) != kNothing) need_a_job_.push_back(button);
    if ((needs & kPassword) != kNothing) need_the_password_.push_back(button);
    return button;
  };
  state_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
  QWidget* tools = row(
      {with_width(start_, 13), state_,
       tool("run_new", "plus", tr("New job"), tr("Make a job of the source, rig and plan that are in use"),
            kPassword, [this] { ask_for_new_job(); }),
       tool("run_open", "folder", tr("Open"), tr("Open a job"), kPassword,
            [this] {
              const Path file = ask_file_to_open(this, tr("Open a job"), tr("Jobs (*.job);;All files (*)"));
              if (!file.empty()) station_.open(file);
            }),
       tool("run_change", "sliders", tr("Edit"), tr("Change this job, which stops the line"),
            kJob | kPassword, [this] { ask_to_change_job(); }),
       tool("run_close", "close", tr("Close"), tr("Close this job, and let go of its camera"),
            kJob | kPassword, [this] { station_.close(); }),
       tool("run_plc", "connect", tr("PLC"), tr("Serve Modbus TCP or the text protocol"), kJob | kPassword,
            [this] { ask_for_plc(this, station_); }),
       tool("run_statistics", "section", tr("Statistics"),
            tr("Control charts, capability, failures and gauge studies"), kJob,
            [this] { show_statistics(this, station_); }),
       tool("run_export", "export", tr("Export"), tr("Write the whole history as CSV"), kJob,
            [this] { export_history(); }),
       tool("run_changes", "report", tr("Log"), tr("Who changed what, and the faults"), kJob,
            [this] {
              task_.run(
                  tr("Reading"),
                  [history = station_.history()](const Progress&) { return history->events(kListedChanges); },
                  [this](const std::vector<LineEvent>& events) { show_changes(this, events); });
            }),
       tool("run_reset", "refresh", tr("Reset"), tr("Count from zero; the history stays"), kJob,
            [this] { station_.reset_counts(); }),
       lock_ = tool("run_lock", "lock", tr("Lock"), tr("Operator mode, in which changes need a password"),
                    kJob, [this] { ask_for_password(this, station_); })},
      0, 4);
  static_cast<QBoxLayout*>(tools->layout())->setStretch(1, 1);
  state_->setContentsMargins(8, 0, 8, 0);
  return tools;
}

QWidget* RunPage::make_part_column() {
  serial_->setAccessibleName(tr("The next part's serial"));
  connect(serial_, &QLineEdit::returnPressed, this, [this] {
    if (const QString serial = serial_->text().trimmed(); !serial.isEmpty()) station_.give_serial(serial);
    serial_->clear();
  });
  connect(live_, &QPushButton::clicked, this, &RunPage::show_latest);
  connect(inspect_, &QPushButton::clicked, this, [this] {
    emit cloud_chosen(tr("Part %1").arg(shown_->number), picture_->cloud(), to_json(station_.job()->plan));
  });
  connect(picture_, &PartPicture::drawn, this, &RunPage::follow_status);
  QWidget* part = column({picture_, row({serial_, live_, inspect_})}, 0, 6);
  static_cast<QBoxLayout*>(part->layout())->setStretch(0, 1);
  part->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Ignored);
  return part;
}

void RunPage::run_demo() {
  if (!demo_folder_) demo_folder_ = std::make_unique<QTemporaryDir>();
  if (!demo_folder_->isValid()) return emit failed(demo_folder_->errorString());
  station_.save({.name = tr("Demo line").toStdString(),
                 .source = "demo:belt",
                 .plan = demo_plan(),
                 .next_serial = "DEMO-0001",
                 .file = to_path(demo_folder_->filePath("demo.job"))},
                true, Station::Then::Start);
}

void RunPage::ask_for_new_job() {
  Job job = station_.job() ? *station_.job() : Job();
  job.file.clear();
  job.name.clear();
  job.next_serial.clear();
  ask_for_job(this, station_, job, options_.workshop());
}

void RunPage::ask_to_change_job() {
  task_.run(
      tr("Reading"), [file = station_.job()->file](const Progress&) { return read_job(file); },
      [this](const Job& job) { ask_for_job(this, station_, job, options_.workshop()); });
}

void RunPage::export_history() {
  const Path history = station_.history()->path();
  const Path csv = ask_file_to_save(this, tr("Export the history"), tr("Tables (*.csv)"), "history.csv");
  if (csv.empty()) return;
  task_.run(
      tr("Writing"), [=](const Progress& progress) { return History(history).export_csv(csv, progress); },
      [this, csv](std::int64_t rows) {
        emit saved(tr("Wrote %1 parts to %2.").arg(count_text(rows), path_text(csv.filename())));
      });
}

void RunPage::follow_job() {
  if (station_.job() && (names_camera(station_.job()->source) || station_.job()->reject.on_stage()))
    emit camera_wanted();
  show_latest();
}

void RunPage::follow_lock() {
  const bool locked = station_.locked();
  if (locked == std::exchange(was_locked_, locked)) return;
  lock_->setText(locked ? tr("Unlock") : tr("Lock"));
  if (options_.remember) {
    const bool lasts =
        locked && !(demo_folder_ && path_text(station_.job()->file).startsWith(demo_folder_->path()));
    QSettings().setValue(kLockedJobKey, lasts ? path_text(station_.job()->file) : QString());
  }
  emit locked_changed(locked);
}

void RunPage::follow_status() {
  const LineStatus& status = station_.status();
  const bool has_job = station_.job() != nullptr;
  follow_lock();
  const QString no_job = has_job ? QString() : tr("Open a job, or make one");
  const QString locked = station_.locked() ? tr("The line is locked") : QString();
  for (QToolButton* button : need_a_job_) {
    if (std::ranges::count(need_the_password_, button) == 0) set_unavailable(button, no_job);
  }
  for (QToolButton* button : need_the_password_)
    set_unavailable(button, !has_job && std::ranges::count(need_a_job_, button) > 0 ? no_job : locked);
  set_unavailable(start_, no_job);
  if (const bool runs = status.state == LineState::Running || status.resumes;
      start_->text() != (runs ? tr("Stop") : tr("Start"))) {
    start_->setText(runs ? tr("Stop") : tr("Start"));
    start_->setIcon(icon(runs ? "stop" : "play", Colour::OnAccent));
  }
  serial_->setEnabled(has_job);
  serial_->setPlaceholderText(status.serials_waiting > 0
                                  ? tr("Serials waiting: %1").arg(status.serials_waiting)
                                  : tr("Scan the next serial"));
  live_->setVisible(shows_earlier_);
  inspect_->setVisible(shown_ && picture_->cloud() && !station_.locked());

  const QString state = !has_job                             ? tr("No job")
                        : status.state == LineState::Running ? tr("Running")
                        : status.state == LineState::Stopped ? tr("Stopped")
                                                             : tr("Fault");
  QStringList facts{has_job ? to_qt(station_.job()->name) : state};
  if (status.lost.total() > 0) facts << tr("%1 frames lost").arg(count_text(status.lost.total()));
  if (status.specks > 0) facts << tr("%1 specks").arg(count_text(status.specks));
  if (!station_.plc_places().isEmpty()) facts << station_.plc_places();
  state_->setText(facts.join("  ·  "));
  emit note_changed(state, status.state == LineState::Fault     ? Colour::Fail
                           : status.state == LineState::Running ? Colour::Pass
                                                                : Colour::MutedText);

  const PartCounts& counts = station_.counts();
  const std::array figures{counts.seen(), counts.passed, counts.failed, counts.invalid};
  for (std::size_t i = 0; i < figures.size(); ++i) tiles_[i]->set_text(count_text(figures[i]));
  // Rounded down, so that 100% means every part.
  const std::int64_t per_mille = 1000 * counts.passed / std::max<std::int64_t>(counts.seen(), 1);
  tiles_.back()->set_text(
      counts.seen() == 0 ? "–" : tr("%1%").arg(number_text(static_cast<double>(per_mille) / 10, 1)));
  show_board();
}

void RunPage::show_board() {
  const LineStatus& status = station_.status();
  if (status.state == LineState::Fault) {
    return board_->show_words(Colour::Fail, tr("FAULT"), to_qt(status.fault),
                              status.resumes ? tr("The line goes on by itself once this is mended.")
                                             : tr("Mend this, and press Start."));
  }
  const bool runs = status.state == LineState::Running;
  if (!station_.job()) {
    return board_->show_words(
        Colour::Panel, tr("NO JOB"), {},
        tr("Scan a good part, make its plan under Inspect, and press New job. Or open a job."));
  }
  if (!shown_) {
    return board_->show_words(Colour::Panel, runs ? tr("WAITING") : tr("STOPPED"), {},
                              runs ? tr("No part has left the sheet yet.") : tr("Press Start."));
  }
  // From afar, the last part's PASS would look like a line that runs well.
  if (!status.busy() && !shows_earlier_) {
    return board_->show_words(
        Colour::Panel, tr("STOPPED"), {},
        tr("The last part, %1: %2. Press Start.").arg(count_text(shown_->number), word_for(shown_->verdict)));
  }
  QStringList whose{(shows_earlier_ ? tr("Earlier part %1") : tr("Part %1")).arg(count_text(shown_->number))};
  if (!shown_->trace.serial.empty()) whose << to_qt(shown_->trace.serial);
  if (shown_->replay) whose << (names_demo(station_.job()->source) ? tr("simulated") : tr("replay"));
  if (!runs) whose << tr("the line is stopped");
  board_->show_words(colour_of(shown_->verdict), word_for(shown_->verdict), why_of(*shown_),
                     whose.join("  ·  "));
}

void RunPage::show_latest() {
  shows_earlier_ = false;
  list_->clear_choice();
  const ShownPart latest = station_.latest();
  const SharedPart part =
      latest.result && latest.result->job == station_.job()->name ? latest.result : nullptr;
  if (std::exchange(shown_, part) != part || !part) {
    part ? picture_->show_part(*part, [cloud = latest.cloud] { return cloud; })
         : picture_->show_none(tr("No part yet"));
    if (part) trend_->show_failure_of(*part);
  }
  follow_status();
}

void RunPage::show_earlier(const SharedPart& part) {
  const ShownPart latest = station_.latest();
  const Path file = reject_cloud_path(station_.history()->path(), part->number);
  shows_earlier_ = true;
  since_chosen_.start();
  shown_ = part;
  trend_->show_failure_of(*part);
  picture_->show_part(
      *part, [file, cloud = latest.result && latest.result->number == part->number ? latest.cloud : nullptr] {
        return cloud || !std::filesystem::exists(file) ? cloud
                                                       : std::make_shared<const PointCloud>(read_cloud(file));
      });
  follow_status();
}

void RunPage::showEvent(QShowEvent* /*event*/) { serial_->isEnabled() ? serial_->setFocus() : setFocus(); }

void RunPage::keyPressEvent(QKeyEvent* event) {
  const QString typed = event->text();
  if (typed.isEmpty() || !typed.front().isPrint() || !serial_->isEnabled())
    return QWidget::keyPressEvent(event);
  serial_->setFocus();
  serial_->insert(typed);
}

}  // namespace sheetlight::ui
