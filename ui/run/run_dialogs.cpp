#include "ui/run/run_dialogs.hpp"

#include <QHeaderView>
#include <QLineEdit>
#include <QPointer>
#include <QTreeWidget>

#include "ui/run/recent_parts.hpp"
#include "ui/run/run_form.hpp"
#include "ui/statistics/statistics_panel.hpp"
#include "ui/widgets/parts.hpp"
#include "ui/widgets/side_window.hpp"

namespace sheetlight::ui {

void ask_for_password(QWidget* parent, Station& station) {
  const bool locking = !station.locked();
  auto* form = new RunForm(parent, locking ? RunForm::tr("Lock for the operator") : RunForm::tr("Unlock"));
  auto* fields = new Section(RunForm::tr("Supervisor"));
  const auto field = [&](const char* name, const QString& label, QLineEdit::EchoMode echo) {
    auto* line = named(name, new QLineEdit);
    line->setEchoMode(echo);
    fields->add(label, line);
    return line;
  };
  QLineEdit* name = field("lock_name", RunForm::tr("Your name"), QLineEdit::Normal);
  QLineEdit* password = field("lock_password", RunForm::tr("Password"), QLineEdit::Password);
  QLineEdit* again = locking ? field("lock_again", RunForm::tr("Repeat it"), QLineEdit::Password) : password;
  QLabel* meaning = make_label(
      RunForm::tr("While it is locked, the line can be started and stopped, but its job, plan and rig "
                  "cannot be changed from this window. Your name goes into the log."),
      Role::Muted);
  form->present(column({meaning, fields}), 56, locking ? RunForm::tr("Lock") : RunForm::tr("Unlock"),
                [=, &station] {
                  if (password->text() != again->text()) throw UsageError(phrase("the two passwords differ"));
                  const QPointer<RunForm> open(form);
                  station.set_locked(
                      locking, name->text().trimmed(), password->text(),
                      [open] {
                        if (open) open->accept();
                      },
                      [open](const QString& message) {
                        if (open) open->refuse(message);
                      });
                });
}

void ask_for_plc(QWidget* parent, Station& station) {
  auto* form = new RunForm(parent, RunForm::tr("Connect a PLC"));
  const auto options = std::make_shared<PlcOptions>(station.plc());
  auto* fields = new Section(RunForm::tr("Listen at"));
  form->controls.add(*fields, bind_settings(*options));
  QLabel* meaning = make_label(
      RunForm::tr(
          "Give this computer's address and a port, such as 192.168.0.5:1502. Neither protocol has a password: whoever "
          "can connect can start and stop the line and load any job in this job's folder, also while it is locked."),
      Role::Muted);
  form->present(column({meaning, fields}), 64, RunForm::tr("Apply"), [=, &station] {
    station.set_plc(*options);
    form->accept();
  });
}

void show_changes(QWidget* parent, const std::vector<LineEvent>& events) {
  auto* rows = named("run_change_list", new QTreeWidget);
  rows->setHeaderLabels({RunForm::tr("When"), RunForm::tr("Who"), RunForm::tr("What")});
  rows->setRootIsDecorated(false);
  rows->header()->setSectionResizeMode(QHeaderView::ResizeToContents);
  for (const LineEvent& event : events)
    rows->insertTopLevelItem(0, new QTreeWidgetItem({to_qt(event.date).left(19).replace('T', ' '),
                                                     to_qt(event.by), to_qt(event.what)}));
  show_side_window(parent, "run_changes_dialog", RunForm::tr("Changes and faults"), {900, 420}, rows);
}

void show_statistics(QWidget* parent, const Station& station) {
  constexpr const char* kName = "run_statistics_dialog";
  if (auto* open = parent->findChild<QDialog*>(kName)) return open->raise();
  auto* panel = new StatisticsPanel;
  const auto fill = [panel, &station] {
    std::vector<PartValues> parts;
    for (const SharedPart& part : station.parts()) parts.push_back(values_of(*part));
    panel->set_parts(std::move(parts));
  };
  fill();
  QObject::connect(&station, &Station::job_changed, panel, fill);
  QObject::connect(&station, &Station::part_judged, panel,
                   [panel](const SharedPart& part) { panel->add_part(values_of(*part)); });
  show_side_window(parent, kName, RunForm::tr("Statistics"), {1100, 680}, panel);
}

}  // namespace sheetlight::ui
