#include "ui/statistics/study_tab.hpp"

#include <QHeaderView>
#include <QLineEdit>
#include <QPushButton>
#include <QRandomGenerator>
#include <QTreeWidget>
#include <algorithm>

#include "core/statistics/study_report.hpp"
#include "core/statistics/study_table.hpp"
#include "ui/statistics/check_choice.hpp"
#include "ui/widgets/banner.hpp"
#include "ui/widgets/file_dialogs.hpp"
#include "ui/widgets/parts.hpp"

namespace sheetlight::ui {
namespace {

NumberBox* make_study_count(const char* name, int lowest, int usual) {
  auto* box = named(name, new NumberBox(lowest, 200, 0));
  box->show_value(usual);
  return box;
}

}  // namespace

StudyTab::StudyTab()
    : setup_(new Section(tr("The study"))),
      kind_(named("study_kind", make_choice({tr("R&R: several parts"), tr("Type 1: one known part")}))),
      check_(named("study_check", make_choice({}))),
      operators_(named("study_operators", new QLineEdit("A, B, C"))),
      parts_(make_study_count("study_parts", 2, 10)),
      trials_(make_study_count("study_trials", 2, 3)),
      reference_(named("study_reference", new NumberBox(-1e6, 1e6, 4))),
      repeats_(make_study_count("study_repeats", 2, 50)),
      start_(named("study_start", make_button({}, {}, Role::Primary))),
      open_(named("study_open", make_button(tr("Evaluate a table…"), "file"))),
      undo_(named("study_undo", make_button(tr("Repeat the last reading"), "undo"))),
      save_readings_(named("study_save_readings", make_button(tr("Save the readings…"), "save"))),
      save_report_(named("study_save_report", make_button(tr("Save the report…"), "report"))),
      prompt_(named("study_prompt", make_label({}, Role::Title))),
      banner_(named("study_banner", new Banner)),
      lines_(named("study_lines", new QTreeWidget)) {
  setup_->add(tr("Kind"), kind_,
              tr("Type 1 shows bias and repeatability; R&R adds the operators and the parts"));
  setup_->add(tr("Check"), check_, tr("The value that is studied"));
  setup_->add(tr("Operators"), operators_, tr("Their names, with commas between them"));
  setup_->add(tr("Parts"), parts_, tr("Choose them from the whole range of production, and number them"));
  setup_->add(tr("Trials"), trials_, tr("How often each operator measures each part"));
  setup_->add(to_qt(setting::kStudyReference.label.text()), reference_,
              tr("From the part's certificate, in the check's unit"));
  setup_->add(tr("Readings"), repeats_, tr("How often the part is measured"));
  lines_->setRootIsDecorated(false);
  lines_->header()->setSectionResizeMode(QHeaderView::ResizeToContents);
  lay_out(this, QBoxLayout::LeftToRight, 0, 0,
          {with_width(column({setup_, start_, open_, nullptr}, kPanelMargin), 42), rule(Qt::Vertical),
           column({prompt_, lines_, banner_, row({undo_, nullptr, save_readings_, save_report_})},
                  kPanelMargin)});

  connect(kind_, &QComboBox::currentIndexChanged, this, &StudyTab::show_state);
  connect(start_, &QPushButton::clicked, this, &StudyTab::start_or_cancel);
  connect(open_, &QPushButton::clicked, this, &StudyTab::open_table);
  connect(undo_, &QPushButton::clicked, this, [this] {
    attempt([this] {
      guide_->undo();
      study_.reset();
    });
  });
  connect(save_readings_, &QPushButton::clicked, this, [this] {
    save(ask_file_to_save(this, tr("Save the readings"), tr("Tables (*.csv)"), tr("Readings") + ".csv"),
         [this](const Path& path) { write_readings(path, guide_ ? guide_->readings() : study_->readings); });
  });
  connect(save_report_, &QPushButton::clicked, this, [this] {
    save(ask_report_file(this, tr("Gauge study")),
         [this](const Path& path) { write_study_report(path, *study_, subject_); });
  });
  show_state();
}

void StudyTab::set_checks(std::span<const CheckSeries> checks) {
  list_checks(*check_, checks);
  limits_.clear();
  for (const CheckSeries& series : checks) limits_.push_back(series.limits);
  if (!waiting()) set_unavailable(start_, checks.empty() ? tr("Run one part first.") : QString());
}

bool StudyTab::type_one() const { return kind_->currentIndex() == 1; }

StudyOptions StudyTab::chosen_options() const {
  StudyOptions options;
  if (type_one()) options.reference = reference_->value();
  const SpecLimits limits = limits_.empty() ? SpecLimits{} : limits_[check_->currentIndex()];
  if (limits.min && limits.max && *limits.min < *limits.max) options.limits = {*limits.min, *limits.max};
  if (type_one() && !options.limits)
    throw UsageError(phrase("a type 1 study needs a check with both a lower and an upper limit"));
  return options;
}

void StudyTab::start_or_cancel() {
  attempt([this] {
    if (waiting()) return guide_.reset();
    QStringList names;
    for (const QString& name : operators_->text().split(',')) names << name.trimmed();
    names.removeAll(QString());
    names.removeDuplicates();
    std::vector<std::string> operators;
    for (const QString& name : names) operators.push_back(name.toStdString());
    if (type_one() || operators.empty()) operators = {""};
    options_ = chosen_options();
    subject_ = check_->currentText().toStdString();
    study_.reset();
    guide_.emplace(type_one() ? 1 : qRound(parts_->value()), operators,
                   qRound((type_one() ? repeats_ : trials_)->value()),
                   QRandomGenerator::global()->generate());
  });
}

bool StudyTab::take(const PartValues& part) {
  if (!waiting()) return false;
  attempt([&] {
    const auto checked = std::ranges::find(part.values, subject_, &CheckedValue::check);
    if (checked == part.values.end() || !checked->value)
      throw InputError(phrase("that scan gave no value for {}; run the same part again", subject_));
    guide_->take(*checked->value);
    if (!waiting()) study_ = study_gauge({guide_->readings().begin(), guide_->readings().end()}, options_);
  });
  return true;
}

void StudyTab::open_table() {
  const Path path = ask_file_to_open(this, tr("Evaluate a table"), tr("Tables (*.csv *.tsv *.txt)"));
  if (path.empty()) return;
  attempt([&] {
    // The table may be of any gauge, so only a type 1 study, which cannot do without, takes the check's
    // limits.
    study_ = study_gauge(read_readings(path), type_one() ? chosen_options() : StudyOptions{});
    subject_ = path.stem().string();
    guide_.reset();
  });
}

void StudyTab::save(const Path& path, const std::function<void(const Path&)>& write) {
  if (path.empty()) return;
  attempt([&] {
    write(path);
    banner_->show_message(Banner::Kind::Success, tr("Wrote %1").arg(path_text(path.filename())));
  });
}

void StudyTab::attempt(const std::function<void()>& action) {
  banner_->clear();
  try {
    action();
  } catch (const Error& error) {
    banner_->show_error(to_qt(error.what()));
  }
  if (study_ && banner_->text().isEmpty())
    banner_->show_message(Banner::Kind::Warning, lines_text(study_->warnings));
  show_state();
}

void StudyTab::show_state() {
  for (QWidget* field : std::initializer_list<QWidget*>{operators_, parts_, trials_})
    show_form_row(*setup_->form(), field, !type_one());
  for (QWidget* field : {reference_, repeats_}) show_form_row(*setup_->form(), field, type_one());
  const std::span<const GaugeReading> taken = guide_ ? guide_->readings() : std::span<const GaugeReading>();
  setup_->setEnabled(!waiting());
  open_->setEnabled(!waiting());
  start_->setText(waiting() ? tr("Abandon the study") : tr("Begin the study"));
  set_role(start_, waiting() ? Role::Plain : Role::Primary);
  set_unavailable(start_, limits_.empty() && !waiting() ? tr("Run one part first.") : QString());
  set_unavailable(undo_, taken.empty() ? tr("No reading has been taken.") : QString());
  set_unavailable(save_readings_, taken.empty() && !study_ ? tr("No reading has been taken.") : QString());
  set_unavailable(save_report_, study_ ? QString() : tr("Finish a study first."));

  lines_->clear();
  if (study_) {
    prompt_->setText(to_qt(study_conclusion(*study_)));
    lines_->setColumnCount(2);
    lines_->setHeaderLabels({tr("Figure"), tr("Value")});
    for (const StudyLine& line : study_lines(*study_))
      lines_->addTopLevelItem(new QTreeWidgetItem({to_qt(line.label), to_qt(line.value)}));
    return;
  }
  // The values stay hidden until the end, so that no operator can aim at an earlier one.
  lines_->setHeaderLabels({tr("Reading"), tr("Part"), tr("Operator")});
  for (int number = 1; const GaugeReading& reading : taken) {
    lines_->insertTopLevelItem(0, new QTreeWidgetItem({QString::number(number++), to_qt(reading.part),
                                                       to_qt(reading.operator_name)}));
  }
  if (!waiting())
    return prompt_->setText(
        tr("Start the line, and begin a study. Each part that is judged is then a reading."));
  const GaugeReading& next = *guide_->next();
  const QString step = options_.reference ? tr("Pick the part up, and run it again.")
                       : next.operator_name.empty()
                           ? tr("Run part %1.").arg(to_qt(next.part))
                           : tr("%1: run part %2.").arg(to_qt(next.operator_name), to_qt(next.part));
  prompt_->setText(step + ' ' + tr("This is reading %1 of %2.").arg(taken.size() + 1).arg(guide_->total()));
}

}  // namespace sheetlight::ui
