#include "ui/run/recent_parts.hpp"

#include <QCheckBox>
#include <QComboBox>
#include <QHeaderView>
#include <QTextDocument>
#include <QTreeWidget>
#include <algorithm>

#include "ui/run/boards.hpp"
#include "ui/widgets/parts.hpp"
#include "ui/widgets/plot.hpp"

namespace sheetlight::ui {
namespace {

constexpr int kListedParts = 200;
constexpr std::size_t kTrendParts = 100;

/// "Bore: Diameter, mm".
std::string check_title(const std::string& name, const std::string& quantity) {
  const std::string unit(quantity_unit(quantity));
  return name + ": " + label_from_key(quantity) + (unit.empty() ? "" : ", " + unit);
}

}  // namespace

PartValues values_of(const PartResult& part) {
  PartValues values{.serial = part.trace.serial};
  for (const CheckRecord& check : part.checks) {
    const std::string title = check_title(check.name, check.limits.quantity);
    values.values.push_back({title,
                             check.verdict == PartVerdict::Invalid ? std::nullopt : check.value,
                             {check.limits.min, check.limits.max}});
    if (check.verdict == PartVerdict::Fail) values.failures.push_back(title);
  }
  if (values.failures.empty() && part.verdict != PartVerdict::Pass)
    values.failures.push_back(part.verdict == PartVerdict::Fail ? phrase("Whole part")
                                                                : phrase("Invalid scan"));
  return values;
}

PartList::PartList(const Station& station)
    : station_(station),
      tiles_(named("run_tiles", new VerdictRow)),
      rows_(named("run_parts", new QTreeWidget)),
      rejects_only_(named("run_rejects_only", new QCheckBox(tr("Rejects only")))) {
  rows_->setHeaderLabels({tr("Part"), tr("Time"), tr("Verdict"), tr("Serial"), tr("Why")});
  rows_->setRootIsDecorated(false);
  rows_->setUniformRowHeights(true);
  rows_->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
  rows_->header()->setSectionResizeMode(QHeaderView::ResizeToContents);
  rows_->setFocusPolicy(Qt::TabFocus);
  rejects_only_->setFocusPolicy(Qt::TabFocus);
  QLabel* heading = make_label(tr("Last parts"), Role::Heading);
  heading->setWordWrap(false);
  lay_out(this, QBoxLayout::TopToBottom, 0, 4, {row({heading, nullptr, rejects_only_}), tiles_, rows_});

  connect(rejects_only_, &QCheckBox::toggled, this, &PartList::refill);
  connect(&station, &Station::job_changed, this, &PartList::refill);
  connect(&station, &Station::part_judged, this, [this](const SharedPart& part) {
    add_row(*part);
    show_tiles();
  });
  const auto choose = [this](const QTreeWidgetItem* item) {
    const auto found =
        std::ranges::find(station_.parts(), item->data(0, Qt::UserRole).toLongLong(),
                          [](const SharedPart& part) { return static_cast<qlonglong>(part->number); });
    if (found != station_.parts().end()) emit chosen(*found);
  };
  connect(rows_, &QTreeWidget::itemClicked, this, choose);
  connect(rows_, &QTreeWidget::itemActivated, this, choose);
}

void PartList::clear_choice() {
  rows_->clearSelection();
  rows_->scrollToTop();
}

void PartList::show_tiles() {
  std::vector<PartVerdict> verdicts;
  const auto& parts = station_.parts();
  for (auto part = parts.rbegin(); part != parts.rend() && verdicts.size() < VerdictRow::kVerdicts; ++part)
    verdicts.push_back((*part)->verdict);
  tiles_->set_verdicts(std::move(verdicts));
}

void PartList::refill() {
  show_tiles();
  rows_->clear();
  const auto& parts = station_.parts();
  const std::ptrdiff_t skipped =
      rejects_only_->isChecked() ? 0 : std::max<std::ptrdiff_t>(0, std::ssize(parts) - kListedParts);
  std::for_each(parts.begin() + skipped, parts.end(), [this](const SharedPart& part) { add_row(*part); });
}

void PartList::add_row(const PartResult& part) {
  if (rejects_only_->isChecked() && part.verdict == PartVerdict::Pass) return;
  if (const QTreeWidgetItem* newest = rows_->topLevelItem(0);
      newest != nullptr && newest->data(0, Qt::UserRole).toLongLong() >= part.number)
    return;
  auto* item = new QTreeWidgetItem({count_text(part.number), to_qt(part.trace.date).section('T', 1).left(8),
                                    word_for(part.verdict), to_qt(part.trace.serial),
                                    why_of(part).replace("\n", "; ")});
  item->setData(0, Qt::UserRole, static_cast<qlonglong>(part.number));
  item->setIcon(2, icon_of(part.verdict));
  item->setToolTip(4, Qt::convertFromPlainText(why_of(part)));
  rows_->insertTopLevelItem(0, item);
  if (rows_->topLevelItemCount() > kListedParts) delete rows_->takeTopLevelItem(kListedParts);
}

CheckTrend::CheckTrend(const Station& station)
    : station_(station),
      check_(named("run_trend_check", make_choice({}))),
      plot_(named("run_trend", new Plot)) {
  check_->setFocusPolicy(Qt::TabFocus);
  check_->setAccessibleName(tr("The check whose trend is shown"));
  plot_->set_placeholder(tr("No parts yet"));
  lay_out(this, QBoxLayout::TopToBottom, 0, 4, {check_, plot_})->setStretch(1, 1);
  connect(check_, &QComboBox::activated, this, [this] {
    chosen_by_hand_ = true;
    redraw();
  });
  connect(&station, &Station::job_changed, this, &CheckTrend::list_checks);
  connect(&station, &Station::part_judged, this, &CheckTrend::redraw);
}

void CheckTrend::show_failure_of(const PartResult& part) {
  const auto failed = std::ranges::find(part.checks, PartVerdict::Fail, &CheckRecord::verdict);
  if (chosen_by_hand_ || part.verdict != PartVerdict::Fail || failed == part.checks.end()) return;
  check_->setCurrentText(to_qt(check_title(failed->name, failed->limits.quantity)));
  redraw();
}

void CheckTrend::list_checks() {
  const QString chosen = check_->currentText();
  check_->clear();
  if (const auto& job = station_.job()) {
    for (const PlanItem& item : job->plan.items) {
      for (const Tolerance& check : item.checks)
        check_->addItem(to_qt(check_title(item.name, check.quantity)));
    }
  }
  check_->setCurrentIndex(std::max(0, check_->findText(chosen)));
  redraw();
}

void CheckTrend::redraw() {
  const std::string title = check_->currentText().toStdString();
  const auto& parts = station_.parts();
  Series all{.weight = 2};
  Series good{.style = Series::Style::Dots, .weight = 1.5};
  Series bad{.style = Series::Style::Dots, .tint = Colour::Fail, .weight = 3};
  std::vector<PlotMark> limits;
  for (std::size_t i = parts.size() - std::min(parts.size(), kTrendParts); i < parts.size(); ++i) {
    for (const CheckRecord& check : parts[i]->checks) {
      if (!check.value || check.verdict == PartVerdict::Invalid ||
          check_title(check.name, check.limits.quantity) != title)
        continue;
      all.points.emplace_back(static_cast<double>(parts[i]->number), *check.value);
      (check.verdict == PartVerdict::Pass ? good : bad).points.push_back(all.points.back());
      limits.clear();
      for (const std::optional<double>& limit : {check.limits.min, check.limits.max}) {
        if (limit) limits.push_back({Qt::Horizontal, *limit, Colour::Fail, {}});
      }
    }
  }
  plot_->set_axis_titles(tr("Part"), {});
  plot_->set_marks(limits);
  plot_->set_series({all, good, bad});
}

}  // namespace sheetlight::ui
