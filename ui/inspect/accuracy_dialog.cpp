#include "ui/inspect/accuracy_dialog.hpp"

#include <QComboBox>
#include <QHeaderView>
#include <QPushButton>
#include <QTreeWidget>

#include "jobs/inspect/record.hpp"
#include "ui/inspect/wording.hpp"
#include "ui/widgets/banner.hpp"
#include "ui/widgets/file_dialogs.hpp"
#include "ui/widgets/parts.hpp"
#include "ui/widgets/setting_controls.hpp"
#include "ui/widgets/text.hpp"

namespace sheetlight::ui {
namespace {

enum ScanRole { kUnused, kBalls, kFlat };

}  // namespace

AccuracyDialog::AccuracyDialog(Project project, QWidget* parent)
    : QDialog(parent),
      project_(std::move(project)),
      verdict_(named("accuracy_verdict", make_label({}, Role::PassBadge))),
      results_(named("accuracy_results", new QTreeWidget)),
      banner_(named("accuracy_banner", new Banner)),
      report_(named("accuracy_report", make_button(tr("Save the report…"), "report"))),
      stamp_(named("accuracy_stamp", make_button(tr("Save the rig as verified…"), "calibrate"))) {
  setWindowTitle(tr("Test the accuracy"));
  results_->setHeaderLabels({tr("Artefact"), tr("Quantity"), tr("Measured"), tr("Limits"), tr("Result")});
  results_->setRootIsDecorated(false);
  results_->header()->setSectionResizeMode(QHeaderView::ResizeToContents);
  QPushButton* start = named("accuracy_test", make_button(tr("Test"), "check", Role::Primary));
  auto* controls = new SettingControls(this);
  auto* artefact = new Section(tr("From the certificate"));
  auto* limits = new Section(tr("Largest errors"));
  for (const Binding& binding : bind_settings(options_)) {
    // What has no usual value comes from the certificate.
    controls->add(binding.optional() ? *artefact : *limits, binding)
        ->setObjectName("accuracy_" + to_qt(binding.setting().key()));
  }
  QWidget* settings = column(
      {make_label(
           tr("Scan a ball or a ball bar, and a flat, in several places. They are judged in the style of VDI/VDE 2634."),
           Role::Muted),
       artefact, limits, make_scans(), nullptr},
      kPanelMargin, 8);
  lay_out(this, QBoxLayout::LeftToRight, 0, 0,
          {with_width(column({make_scrolling(settings), row({start}, kPanelMargin)}, 0, 0), 40),
           rule(Qt::Vertical),
           column({verdict_, banner_, results_, new TaskBar(task_), row({nullptr, report_, stamp_})},
                  kPanelMargin)});
  for (QPushButton* button : findChildren<QPushButton*>()) button->setAutoDefault(false);
  resize(1040, 600);
  findChild<QWidget*>("accuracy_diameter")->setFocus();

  connect(start, &QPushButton::clicked, this, &AccuracyDialog::test);
  connect(report_, &QPushButton::clicked, this, &AccuracyDialog::save_report);
  connect(stamp_, &QPushButton::clicked, this, &AccuracyDialog::save_rig);
  connect(&task_, &Task::failed, banner_, &Banner::show_error);
  // A verdict must not stand beside settings that did not give it.
  const auto forget = [this] {
    task_.cancel();
    show_outcome(nullptr);
  };
  connect(controls, &SettingControls::edited, this, forget);
  connect(controls, &SettingControls::refused, banner_, &Banner::show_error);
  for (const QComboBox* box : roles_) connect(box, &QComboBox::currentIndexChanged, this, forget);
  show_outcome(nullptr);
}

Section* AccuracyDialog::make_scans() {
  auto* section = new Section(tr("Scans"));
  for (const Scan& scan : project_.scans) {
    QComboBox* role = make_choice({tr("Not used"), tr("Balls"), tr("Flat")});
    role->setObjectName(QString("accuracy_scan_%1").arg(roles_.size()));
    role->setCurrentIndex(kBalls);
    roles_.push_back(role);
    const QString name =
        fontMetrics().elidedText(to_qt(scan.name), Qt::ElideMiddle, fontMetrics().height() * 8);
    section->add(QString(name).replace("&", "&&"), role, tr("What this scan shows"));
  }
  return section;
}

void AccuracyDialog::test() {
  show_outcome(nullptr);
  AccuracyRequest request{.options = options_};
  for (std::size_t i = 0; i < roles_.size(); ++i) {
    if (const int role = roles_[i]->currentIndex(); role != kUnused)
      (role == kBalls ? request.balls : request.flats).push_back(project_.scans[i]);
  }
  task_.run(
      tr("Measuring"),
      [request](const Progress& progress) {
        return std::make_shared<const AccuracyRun>(run_accuracy_test(request, progress));
      },
      [this](std::shared_ptr<const AccuracyRun> outcome) { show_outcome(std::move(outcome)); });
}

void AccuracyDialog::show_outcome(std::shared_ptr<const AccuracyRun> outcome) {
  outcome_ = std::move(outcome);
  results_->clear();
  verdict_->setVisible(outcome_ != nullptr);
  set_unavailable(report_, outcome_ ? QString() : tr("Press Test first."));
  set_unavailable(stamp_, why_not_stamp());
  banner_->show_message(Banner::Kind::Warning, outcome_ ? lines_text(outcome_->test.warnings()) : QString());
  if (!outcome_) return;
  const Inspection& inspection = outcome_->test.inspection();
  set_role(verdict_, inspection.passed() ? Role::PassBadge : Role::FailBadge);
  verdict_->setText(inspection.passed() ? tr("PASS") : tr("FAIL"));
  for (const ItemResult& result : inspection.items) {
    for (const CheckResult& check : result.checks) {
      const std::string& quantity = check.check.quantity;
      auto* line =
          new QTreeWidgetItem(results_, {to_qt(result.item.name), Wording::quantity(result.item, quantity),
                                         Wording::value(result, quantity), Wording::limits(check.check),
                                         check.passed() ? tr("Pass") : tr("Fail")});
      line->setIcon(4, check.passed() ? icon("check", Colour::Pass) : icon("error", Colour::Fail));
    }
  }
}

bool AccuracyDialog::by_this_rig() const { return project_.rig && outcome_->made_by(*project_.rig); }

QString AccuracyDialog::why_not_stamp() const {
  if (!outcome_) return tr("Press Test first.");
  if (!outcome_->test.inspection().passed() || !outcome_->test.summary().has("probing_size_mm"))
    return tr("Only a test with balls that passes verifies a rig.");
  return by_this_rig() ? QString() : tr("Not all of these scans were made with the rig that is open.");
}

void AccuracyDialog::save_report() {
  const Path path = ask_report_file(this, tr("Accuracy"));
  if (path.empty()) return;
  const RecordRequest request{.report = path, .rig = by_this_rig() ? project_.rig : std::nullopt};
  const auto work = [request, outcome = outcome_](const Progress&) {
    record_verdict(outcome->test.inspection(), outcome->pictured, request);
  };
  task_.run(tr("Saving"), work, [this, path] {
    banner_->show_message(Banner::Kind::Success, tr("Wrote %1").arg(path_text(path.filename())));
  });
}

void AccuracyDialog::save_rig() {
  const Path path = ask_file_to_save(this, tr("Save the rig"), tr("Rigs (*.json)"), "rig.json");
  if (path.empty()) return;
  const auto work = [path, outcome = outcome_, rig = *project_.rig](const Progress&) {
    return outcome->write_verified(rig, path);
  };
  task_.run(tr("Saving"), work, [this, path](const Rig& rig) {
    banner_->show_message(Banner::Kind::Success, tr("Wrote %1").arg(path_text(path.filename())));
    emit rig_saved(rig, path);
  });
}

}  // namespace sheetlight::ui
