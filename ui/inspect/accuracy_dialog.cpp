#include "ui/inspect/accuracy_dialog.hpp"

#include <QComboBox>
#include <QHeaderView>
#include <QPushButton>
#include <QTreeWidget>

#include "core/geometry/rig_file.hpp"
#include "core/inspect/accuracy.hpp"
#include "core/inspect/records/records.hpp"
#include "ui/inspect/wording.hpp"
#include "ui/widgets/banner.hpp"
#include "ui/widgets/file_dialogs.hpp"
#include "ui/widgets/parts.hpp"
#include "ui/widgets/text.hpp"

namespace sheetlight::ui {
namespace {

enum ScanRole { kUnused, kBalls, kFlat };

}  // namespace

struct AccuracyDialog::Outcome {
  AccuracyTest test;
  Scan pictured;            ///< The one that the report shows.
  bool by_this_rig = true;  ///< Whether the project's rig made every scan.
};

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
  QWidget* settings = column(
      {make_label(
           tr("Scan a ball or a ball bar, and a flat, in several places. They are judged in the style of VDI/VDE 2634."),
           Role::Muted),
       make_artefact(), make_limits(), make_scans(), nullptr},
      kPanelMargin, 8);
  lay_out(this, QBoxLayout::LeftToRight, 0, 0,
          {with_width(column({make_scrolling(settings), row({start}, kPanelMargin)}, 0, 0), 40),
           rule(Qt::Vertical),
           column({verdict_, banner_, results_, new TaskBar(task_), row({nullptr, report_, stamp_})},
                  kPanelMargin)});
  for (QPushButton* button : findChildren<QPushButton*>()) button->setAutoDefault(false);
  resize(1040, 600);
  diameter_->setFocus();

  connect(start, &QPushButton::clicked, this, &AccuracyDialog::test);
  connect(report_, &QPushButton::clicked, this, &AccuracyDialog::save_report);
  connect(stamp_, &QPushButton::clicked, this, &AccuracyDialog::save_rig);
  connect(&task_, &Task::failed, banner_, &Banner::show_error);
  // A verdict must not stand beside settings that did not give it.
  const auto forget = [this] {
    task_.cancel();
    show_outcome(nullptr);
  };
  for (const NumberBox* box : findChildren<NumberBox*>())
    connect(box, &NumberBox::valueChanged, this, forget);
  for (const QComboBox* box : roles_) connect(box, &QComboBox::currentIndexChanged, this, forget);
  show_outcome(nullptr);
}

Section* AccuracyDialog::make_artefact() {
  diameter_ = named("accuracy_diameter", new NumberBox(0, 1000, 4, tr("mm")));
  spacing_ = named("accuracy_spacing", new NumberBox(0, 10'000, 4, tr("mm")));
  spacing_->setSpecialValueText(tr("One ball"));
  auto* section = new Section(tr("From the certificate"));
  section->add(tr("Diameter"), diameter_, tr("Of the balls, in mm"));
  section->add(tr("Spacing"), spacing_, tr("Between the centres of a ball bar, in mm; 0 for a single ball"));
  return section;
}

Section* AccuracyDialog::make_limits() {
  const AccuracyOptions usual;
  const std::array names{tr("Form"), tr("Size"), tr("Spacing"), tr("Flatness")};
  const std::array values_mm{usual.max_form_mm, usual.max_size_mm, usual.max_spacing_mm,
                             usual.max_flatness_mm};
  auto* section = new Section(tr("Largest errors"));
  for (std::size_t i = 0; i < limits_.size(); ++i) {
    limits_[i] = new NumberBox(0.001, 100, 3, tr("mm"));
    limits_[i]->setValue(values_mm[i]);
    section->add(names[i], limits_[i], tr("The largest error that passes, in mm"));
  }
  return section;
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
  std::vector<std::pair<Scan, int>> chosen;
  for (std::size_t i = 0; i < roles_.size(); ++i) {
    if (roles_[i]->currentIndex() != kUnused)
      chosen.emplace_back(project_.scans[i], roles_[i]->currentIndex());
  }
  if (chosen.empty()) {
    banner_->show_error(tr("Say under Scans which of them show balls or a flat."));
    return;
  }
  const AccuracyOptions options{
      .diameter_mm = diameter_->value(),
      .spacing_mm = spacing_->value() > 0 ? std::optional(spacing_->value()) : std::nullopt,
      .max_form_mm = limits_[0]->value(),
      .max_size_mm = limits_[1]->value(),
      .max_spacing_mm = limits_[2]->value(),
      .max_flatness_mm = limits_[3]->value()};
  const auto work = [chosen, options, rig = project_.rig](const Progress& progress) {
    Outcome outcome{AccuracyTest(options), chosen.back().first};
    for (const auto& [scan, role] : chosen) {
      progress.throw_if_cancelled();
      role == kBalls ? outcome.test.add_balls(scan.name, *scan.cloud)
                     : outcome.test.add_flat(scan.name, *scan.cloud);
      outcome.by_this_rig = outcome.by_this_rig && rig && scan.origin.has("rig_hash") &&
                            scan.origin["rig_hash"] == Json(rig_hash(*rig));
    }
    return std::make_shared<const Outcome>(std::move(outcome));
  };
  task_.run(tr("Measuring"), work,
            [this](std::shared_ptr<const Outcome> outcome) { show_outcome(std::move(outcome)); });
}

void AccuracyDialog::show_outcome(std::shared_ptr<const Outcome> outcome) {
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
      auto* line = new QTreeWidgetItem(
          results_,
          {to_qt(result.item.name), Wording::quantity(quantity), Wording::value(result.measurement, quantity),
           Wording::limits(check.check), check.passed() ? tr("Pass") : tr("Fail")});
      line->setIcon(4, check.passed() ? icon("check", Colour::Pass) : icon("error", Colour::Fail));
    }
  }
}

QString AccuracyDialog::why_not_stamp() const {
  if (!outcome_) return tr("Press Test first.");
  if (!outcome_->test.inspection().passed() || !outcome_->test.summary().has("probing_size_mm"))
    return tr("Only a test with balls that passes verifies a rig.");
  return outcome_->by_this_rig ? QString()
                               : tr("Not all of these scans were made with the rig that is open.");
}

void AccuracyDialog::save_report() {
  const Path path =
      ask_file_to_save(this, tr("Save the report"), tr("Reports (*.html)"), tr("Accuracy") + ".html");
  if (path.empty()) return;
  const auto work = [path, outcome = outcome_, rig = project_.rig](const Progress&) {
    Traceability trace = trace_now(outcome->by_this_rig ? &*rig : nullptr);
    trace.source = outcome->pictured.name;
    keep_records(outcome->test.inspection(), trace, *outcome->pictured.cloud, {}, path);
  };
  task_.run(tr("Saving"), work, [this, path] {
    banner_->show_message(Banner::Kind::Success, tr("Wrote %1").arg(path_text(path.filename())));
  });
}

void AccuracyDialog::save_rig() {
  const Path path = ask_file_to_save(this, tr("Save the rig"), tr("Rigs (*.json)"), "rig.json");
  if (path.empty()) return;
  auto work = [path, outcome = outcome_, rig = *project_.rig](const Progress&) mutable {
    outcome->test.stamp(rig);
    write_rig(path, rig);
    return rig;
  };
  task_.run(tr("Saving"), work, [this, path](const Rig& rig) {
    banner_->show_message(Banner::Kind::Success, tr("Wrote %1").arg(path_text(path.filename())));
    emit rig_saved(rig, path);
  });
}

}  // namespace sheetlight::ui
