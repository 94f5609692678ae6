#include "ui/inspect/tabs/plan_tab.hpp"

#include <QCheckBox>
#include <QComboBox>
#include <QDir>
#include <QFileDialog>
#include <QLabel>
#include <QLineEdit>
#include <QPushButton>
#include <QSettings>

#include "ui/widgets/file_dialogs.hpp"
#include "ui/widgets/parts.hpp"
#include "ui/widgets/text.hpp"

namespace sheetlight::ui {
namespace {

QLineEdit* remembered_line(const char* name, const QString& placeholder) {
  const QString key = QString("inspect/") + name;
  auto* edit = named(name, new QLineEdit(QSettings().value(key).toString()));
  edit->setPlaceholderText(placeholder);
  QObject::connect(edit, &QLineEdit::textChanged, edit,
                   [key](const QString& text) { QSettings().setValue(key, text); });
  return edit;
}

Path typed_path(const QLineEdit& edit) {
  const QString text = edit.text().trimmed();
  return to_path(text.startsWith("~/") ? QDir::homePath() + text.mid(1) : text);
}

}  // namespace

PlanTab::PlanTab(const Workbench& bench, Recorder& recorder)
    : bench_(bench),
      recorder_(recorder),
      serial_(named("record_serial", new QLineEdit)),
      count_up_(named("record_count_up", new QCheckBox(tr("Increment")))),
      operator_(remembered_line("record_operator", {})),
      log_(remembered_line("record_log", tr("None"))),
      reports_(remembered_line("record_reports", tr("None"))),
      logo_(remembered_line("record_logo", tr("None"))) {
  lay_out(this, QBoxLayout::TopToBottom, kPanelMargin, 0, {make_plan(), make_records(), nullptr});
  connect(&bench_.document, &Document::scan_finished, this, &PlanTab::finish_part);
  bench_.follow(this, [this] {
    const Scan* scan = bench_.document.selected();
    if (scan == nullptr || serials_.empty() || scan->id != serials_.rbegin()->first ||
        !bench_.inspector.current())
      return;
    last_invalid_ = bench_.inspector.run()->inspection.verdict() == PartVerdict::Invalid;
  });
}

QLineEdit* PlanTab::make_plan_line(const char* name, const std::function<std::string&(Plan&)>& text_of) {
  auto* line = named(name, new QLineEdit);
  connect(line, &QLineEdit::editingFinished, this, [=, this] {
    if (!line->isModified()) return;
    line->setModified(false);
    bench_.inspector.edit(tr("Rename plan"),
                          [&](Plan& plan) { text_of(plan) = line->text().trimmed().toStdString(); });
  });
  bench_.follow(this, [=, this] {
    Plan names{.name = bench_.inspector.plan().name, .drawing = bench_.inspector.plan().drawing};
    if (!line->isModified()) line->setText(to_qt(text_of(names)));
  });
  return line;
}

QWidget* PlanTab::make_plan() {
  QLineEdit* name = make_plan_line("plan_name", &Plan::name);
  QLineEdit* part_number =
      make_plan_line("plan_part_number", [](Plan& plan) -> std::string& { return plan.drawing.part_number; });
  QLineEdit* revision =
      make_plan_line("plan_revision", [](Plan& plan) -> std::string& { return plan.drawing.revision; });
  QComboBox* anchor =
      named("plan_anchor",
            make_choice({tr("None (fixtured part)"), tr("The part on a table"), tr("All that was scanned")}));
  QLabel* placement = make_label({}, Role::Muted);
  QPushButton* open = make_button(tr("Open…"), "folder");
  QPushButton* save = named("plan_save", make_button(tr("Save…"), "save"));
  QPushButton* fresh = named("plan_new", make_button(tr("New"), "plus"));
  QPushButton* demo = named("plan_demo", make_button(tr("Use the demo part's plan"), "demo"));
  save->setToolTip(tr(
      "The plan is kept in the project. As a file it also serves other projects, and the inspect command."));
  fresh->setToolTip(tr("Removes every measurement. Undo brings them back."));
  auto* section = new Section(tr("Plan"));
  section->add(tr("Name"), name, tr("In the log and the report"));
  section->add(tr("Part number"), row({part_number, make_caption(tr("Rev.")), with_width(revision, 6)}),
               tr("The part's number and revision, as on its drawing. They head the report."));
  section->add(
      tr("Anchor"), anchor,
      tr("An anchored plan finds the part wherever it lies. Choosing here learns it from the selected scan."));
  // One row, since a form with hidden rows and wrapping text misjudges its height.
  section->add(column({placement, row({fresh, open, save}), demo}, 0, 6));

  Inspector& inspector = bench_.inspector;
  connect(anchor, &QComboBox::activated, this, [&inspector](int choice) {
    if (choice > 0) return inspector.anchor(choice == 2);
    inspector.edit(tr("Remove the anchor"), [](Plan& plan) { plan.anchor.reset(); });
  });
  connect(fresh, &QPushButton::clicked, this, [this] { bench_.document.set_plan({}, tr("New plan")); });
  connect(demo, &QPushButton::clicked, &recorder_, &Recorder::open_demo_plan);
  connect(open, &QPushButton::clicked, this, [this] {
    const Path path = ask_file_to_open(this, tr("Open a plan"), tr("Plans (*.json);;All files (*)"));
    if (!path.empty()) recorder_.open_plan(path);
  });
  connect(save, &QPushButton::clicked, this, [this] {
    const Path path = ask_file_to_save(this, tr("Save the plan"), tr("Plans (*.json)"), tr("plan.json"));
    if (!path.empty()) recorder_.save_plan(path);
  });
  bench_.follow(this, [=, this, &inspector] {
    const Plan& plan = inspector.plan();
    const QString empty = plan.items.empty() ? tr("Measure something first.") : QString();
    if (!inspector.editing()) anchor->setCurrentIndex(plan.anchor ? std::max(anchor->currentIndex(), 1) : 0);
    set_unavailable(anchor, empty.isEmpty() ? bench_.obstacle() : empty);
    set_unavailable(save, empty);
    set_unavailable(fresh, empty);
    demo->setVisible(plan.items.empty());
    const std::optional<PartPose> pose = inspector.run() ? inspector.run()->inspection.pose : std::nullopt;
    placement->setVisible(pose && pose->found);
    if (!pose) return;
    placement->setText(tr("This part lies %1 mm and %2° from the plan's.")
                           .arg(number_text(pose->shift_mm, 1), number_text(pose->turn_deg, 1)));
  });
  return section;
}

QWidget* PlanTab::make_records() {
  count_up_->setToolTip(tr(
      "Raise the number at the end of the serial as each scan starts. A part whose scan was invalid keeps its serial."));
  QPushButton* report = named("record_report", make_button(tr("Save report…"), "report"));
  QPushButton* again = named("record_row", make_button(tr("Add to log"), "plus"));
  report->setToolTip(tr("One PDF or HTML file about the selected scan, with pictures"));
  again->setToolTip(tr("A row for the selected scan, such as one that was opened from a file"));
  const auto ask_log = [this] {
    return to_path(QFileDialog::getSaveFileName(
        this, tr("Choose the log"), log_->text().isEmpty() ? tr("results.csv") : log_->text(),
        tr("Table (*.csv)"), nullptr, QFileDialog::DontConfirmOverwrite));
  };
  auto* section = new Section(tr("Records of each scan"));
  section->add(tr("Serial"), row({serial_, count_up_}),
               tr("The part's serial number. Enter it before the scan ends."));
  section->add(tr("Operator"), operator_, tr("Who is measuring"));
  section->add(tr("Log"), make_place(log_, ask_log), tr("A CSV table that gets a row for each scanned part"));
  section->add(tr("Reports"),
               make_place(reports_, [this] { return ask_folder(this, tr("Choose the folder for reports")); }),
               tr("A folder that gets a report for each scanned part"));
  constexpr const char* kFormatKey = "inspect/record_format";
  format_ = named("record_format", make_choice({"HTML", "PDF"}));
  format_->setCurrentText(QSettings().value(kFormatKey).toString());
  connect(format_, &QComboBox::currentTextChanged, this,
          [=](const QString& text) { QSettings().setValue(kFormatKey, text); });
  section->add(tr("Format"), format_, tr("Of the reports in that folder"));
  section->add(tr("Logo"), make_place(logo_, [this] { return ask_picture(this, tr("Choose the logo")); }),
               tr("A picture for the head of each report"));
  section->add(row({again, report}));

  connect(again, &QPushButton::clicked, this, [this] { record({.log = typed_path(*log_)}); });
  connect(report, &QPushButton::clicked, this, [this] {
    const QString serial = serial_->text().trimmed().replace('/', '-').replace('.', '-');
    const Path path = ask_report_file(this, serial.isEmpty() ? tr("Report") : serial);
    if (!path.empty()) record({.report = path});
  });
  const auto update = [=, this] {
    const QString unmeasured = bench_.inspector.run() ? QString() : tr("Measure something first.");
    set_unavailable(report, unmeasured);
    set_unavailable(again, log_->text().trimmed().isEmpty()        ? tr("Choose a log first.")
                           : !bench_.inspector.plan().has_checks() ? tr("Give a measurement limits first.")
                                                                   : unmeasured);
  };
  connect(log_, &QLineEdit::textChanged, this, update);
  bench_.follow(this, update);
  return section;
}

QWidget* PlanTab::make_place(QLineEdit* edit, const std::function<Path()>& ask) {
  QToolButton* browse = make_tool("folder", {}, tr("Choose…"));
  connect(browse, &QToolButton::clicked, this, [edit, ask] {
    if (const Path path = ask(); !path.empty()) edit->setText(path_text(path));
  });
  return row({edit, browse}, 0, 4);
}

void PlanTab::begin_part() {
  if (const Path folder = typed_path(*reports_); !folder.empty() && bench_.inspector.plan().has_checks())
    recorder_.prepare_reports(folder);
  if (count_up_->isChecked() && !last_invalid_ && !serials_.empty() &&
      serials_.rbegin()->second == serial_->text()) {
    serial_->setText(to_qt(next_serial(serial_->text().toStdString())));
  }
}

void PlanTab::finish_part(ScanId id) {
  serials_[id] = serial_->text();
  bench_.document.note_on(id, "serial", serial_->text().trimmed().toStdString());
  last_invalid_ = bench_.document.find(id)->cloud->facts.complete == false;
  const RecordRequest places{.log = typed_path(*log_), .report_folder = typed_path(*reports_)};
  if (bench_.inspector.plan().has_checks() && !(places.log.empty() && places.report_folder.empty()))
    record(places);
}

void PlanTab::record(RecordRequest request) {
  const Scan* scan = bench_.document.selected();
  if (scan == nullptr) return;
  // The field belongs to the newest part.
  const bool newest = !serials_.empty() && scan->id == serials_.rbegin()->first;
  const bool noted = scan->origin.has("serial") && scan->origin["serial"].is_text();
  request.serial = noted && !newest ? scan->origin["serial"].text() : serial_->text().trimmed().toStdString();
  if (newest) bench_.document.note_on(scan->id, "serial", request.serial);
  request.rig_name = rig_name_.toStdString();
  request.logo = typed_path(*logo_);
  request.pdf = format_->currentText() == "PDF";
  request.operator_name = operator_->text().trimmed().toStdString();
  recorder_.record(*scan, std::move(request));
}

}  // namespace sheetlight::ui
