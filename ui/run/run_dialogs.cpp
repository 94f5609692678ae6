#include "ui/run/run_dialogs.hpp"

#include <QCheckBox>
#include <QCoreApplication>
#include <QDialog>
#include <QHeaderView>
#include <QLineEdit>
#include <QPointer>
#include <QPushButton>
#include <QTreeWidget>
#include <algorithm>

#include "core/geometry/rig_file.hpp"
#include "ui/run/recent_parts.hpp"
#include "ui/statistics/statistics_panel.hpp"
#include "ui/widgets/banner.hpp"
#include "ui/widgets/file_dialogs.hpp"
#include "ui/widgets/parts.hpp"
#include "ui/widgets/setting_controls.hpp"

namespace sheetlight::ui {
namespace {

/// A form that stays open, and says why, while what it holds is refused.
class RunForm : public QDialog {
  Q_DECLARE_TR_FUNCTIONS(RunDialogs)

 public:
  RunForm(QWidget* parent, const QString& title) : QDialog(parent) {
    setObjectName("run_dialog");
    setAttribute(Qt::WA_DeleteOnClose);
    setWindowTitle(title);
    connect(&controls, &SettingControls::refused, banner, &Banner::show_error);
  }

  /// `confirm` may throw Error, and closes the dialog itself.
  void present(QWidget* body, int width_digits, const QString& answer, const std::function<void()>& confirm) {
    QPushButton* cancel = make_button(tr("Cancel"));
    QPushButton* ok = named("run_dialog_ok", make_button(answer, {}, Role::Primary));
    connect(cancel, &QPushButton::clicked, this, &QDialog::reject);
    connect(ok, &QPushButton::clicked, this, [this, confirm] {
      try {
        confirm();
      } catch (const Error& error) {
        banner->show_error(to_qt(error.what()));
      }
    });
    QLayout* layout =
        lay_out(this, QBoxLayout::TopToBottom, 20, 12,
                {make_label(windowTitle(), Role::Title), body, banner, row({nullptr, cancel, ok}, 0, 8)});
    ok->setDefault(true);
    const int wide = fontMetrics().horizontalAdvance('0') * width_digits;
    resize(wide, layout->totalHeightForWidth(wide));
    open();
  }

  SettingControls controls;
  Banner* banner = named("run_dialog_banner", new Banner);
};

class JobForm final : public RunForm {
 public:
  JobForm(QWidget* parent, Station& station, const Job& job, Workshop workshop)
      : RunForm(parent, job.file.empty() ? tr("New job") : tr("Change the job")),
        station_(station),
        before_(job),
        job_(job),
        workshop_(std::move(workshop)),
        name_(named("job_name", new QLineEdit(to_qt(job.name)))) {
    auto* product = new Section(tr("Product"));
    product->add(tr("Name"), name_);
    controls.add(*product, Binding{setting::kNextSerial, job_.next_serial});
    product->add(tr("Source"), source_ = make_label({}));
    product->add(tr("Rig"), rig_ = make_label({}));
    product->add(tr("Plan"), plan_ = make_label({}));
    product->add(take_scanner_ = offer("job_take_scanner", tr("Take the source, settings and rig from Scan"),
                                       !workshop_.source.empty() && workshop_.source != job.source,
                                       !workshop_.source.empty()));
    product->add(take_plan_ = offer("job_take_plan", tr("Take the plan from Inspect"), true,
                                    !workshop_.plan.is_null()));
    auto* reject = new Section(tr("Reject output"));
    controls.add(*reject, bind_settings(job_.reject));
    auto* parts = new Section(tr("Finding the parts"));
    controls.add(*parts, bind_settings(job_.parts));
    describe();
    present(row({column({product, reject, nullptr}), column({parts, nullptr})}, 0, 24), 104, tr("Save"),
            [this] { save(); });
  }

 private:
  QCheckBox* offer(const char* name, const QString& text, bool for_new_job, bool available) {
    auto* box = named(name, new QCheckBox(text));
    box->setEnabled(available);
    box->setChecked(available && for_new_job && job_.file.empty());
    connect(box, &QCheckBox::toggled, this, [this] { describe(); });
    return box;
  }

  [[nodiscard]] Job chosen() const {
    Job job = job_;
    job.name = name_->text().trimmed().toStdString();
    if (take_scanner_->isChecked()) {
      job.source = workshop_.source;
      job.settings = workshop_.settings;
      job.rig = workshop_.rig;
    }
    if (take_plan_->isChecked()) job.plan = plan_from_json(workshop_.plan);
    return job;
  }

  void describe() {
    const Job job = chosen();
    source_->setText(job.source.empty() ? tr("None; choose one under Connect") : to_qt(job.source));
    rig_->setText(job.rig ? to_qt(rig_hash(*job.rig)) : tr("The source's own"));
    plan_->setText(job.plan.items.empty()
                       ? tr("None; make one under Inspect")
                       : tr("%1 (%2 measurements)").arg(to_qt(job.plan.name)).arg(job.plan.items.size()));
  }

  void save() {
    Job job = chosen();
    if (job.name.empty()) throw UsageError(phrase("give the job a name"));
    if (job.source.empty()) throw UsageError(phrase("a job needs a source; choose one under Connect"));
    job.validate();
    const bool is_new = job.file.empty();
    if (is_new)
      job.file = ask_file_to_save(this, tr("Save the job"), tr("Jobs (*.job)"),
                                  to_qt(job.name + kJobExtension).replace('/', '-'));
    if (job.file.empty()) return;
    station_.save(job, !is_new && job.next_serial == before_.next_serial);
    accept();
  }

  Station& station_;
  Job before_;
  Job job_;
  Workshop workshop_;
  QLineEdit* name_;
  QLabel* source_;
  QLabel* rig_;
  QLabel* plan_;
  QCheckBox* take_scanner_;
  QCheckBox* take_plan_;
};

void show_aside(QWidget* parent, const char* name, const QString& title, QWidget* body, QSize size) {
  auto* dialog = named(name, new QDialog(parent));
  dialog->setAttribute(Qt::WA_DeleteOnClose);
  dialog->setWindowTitle(title);
  lay_out(dialog, QBoxLayout::TopToBottom, kPanelMargin, 0, {body});
  dialog->resize(size);
  dialog->show();
}

}  // namespace

void ask_for_job(QWidget* parent, Station& station, const Job& job, const Workshop& workshop) {
  new JobForm(parent, station, job, workshop);
}

void ask_for_password(QWidget* parent, Station& station) {
  const bool locking = !station.locked();
  auto* form = new RunForm(parent, locking ? RunForm::tr("Lock for the operator") : RunForm::tr("Unlock"));
  auto* fields = new Section(RunForm::tr("Recorded in the history"));
  const auto field = [&](const char* name, const QString& label, QLineEdit::EchoMode echo) {
    auto* line = named(name, new QLineEdit);
    line->setEchoMode(echo);
    fields->add(label, line);
    return line;
  };
  QLineEdit* name = field("lock_name", RunForm::tr("Your name"), QLineEdit::Normal);
  QLineEdit* password = field("lock_password", RunForm::tr("Password"), QLineEdit::Password);
  QLineEdit* again = locking ? field("lock_again", RunForm::tr("Once more"), QLineEdit::Password) : password;
  QLabel* meaning = make_label(
      RunForm::tr("While it is locked, the line can be started and stopped, but its job, plan and rig "
                  "cannot be changed from this window."),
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
                        if (open) open->banner->show_error(message);
                      });
                });
  name->setFocus();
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
  show_aside(parent, "run_changes_dialog", RunForm::tr("Changes and faults"), rows, {900, 420});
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
  show_aside(parent, kName, RunForm::tr("Statistics"), panel, {1100, 640});
}

}  // namespace sheetlight::ui
