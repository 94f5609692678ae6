#include "ui/statistics/statistics_panel.hpp"

#include <algorithm>

#include "ui/statistics/failures_tab.hpp"
#include "ui/statistics/process_tab.hpp"
#include "ui/statistics/study_tab.hpp"

namespace sheetlight::ui {
namespace {

/// A fast line gives several parts in this time, and they are drawn together.
constexpr int kRedrawDelayMs = 250;

}  // namespace

StatisticsPanel::StatisticsPanel(QWidget* parent)
    : QTabWidget(parent), process_(new ProcessTab), failures_(new FailuresTab), study_(new StudyTab) {
  setObjectName("statistics");
  addTab(process_, tr("Process"));
  addTab(failures_, tr("Failures"));
  addTab(study_, tr("Gauge study"));
  redraw_.setSingleShot(true);
  redraw_.callOnTimeout(this, &StatisticsPanel::show_parts);
  show_parts();
}

void StatisticsPanel::set_parts(std::vector<PartValues> parts) {
  parts_ = std::move(parts);
  show_parts();
}

void StatisticsPanel::add_part(const PartValues& part) {
  // A study measures the same parts again and again, which says nothing about the process.
  if (study_->take(part)) return;
  parts_.push_back(part);
  if (!redraw_.isActive()) redraw_.start(kRedrawDelayMs);
}

void StatisticsPanel::show_parts() {
  parts_.erase(parts_.begin(),
               parts_.end() - static_cast<std::ptrdiff_t>(std::min(parts_.size(), kMostParts)));
  std::vector<CheckSeries> series = series_by_check(parts_);
  study_->set_checks(series);
  process_->set_series(std::move(series));
  failures_->set_parts(parts_);
}

}  // namespace sheetlight::ui
