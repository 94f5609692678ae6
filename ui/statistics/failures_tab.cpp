#include "ui/statistics/failures_tab.hpp"

#include <QHeaderView>
#include <QProgressBar>
#include <QTreeWidget>
#include <algorithm>

#include "ui/widgets/parts.hpp"
#include "ui/widgets/text.hpp"

namespace sheetlight::ui {
namespace {

constexpr int kBarColumn = 2;

}  // namespace

FailuresTab::FailuresTab()
    : summary_(make_label({}, Role::Heading)), causes_(named("statistics_causes", new QTreeWidget)) {
  causes_->setHeaderLabels({tr("Cause"), tr("Parts"), QString(), tr("Cumulative share")});
  causes_->setRootIsDecorated(false);
  causes_->header()->setSectionResizeMode(QHeaderView::ResizeToContents);
  causes_->header()->setSectionResizeMode(kBarColumn, QHeaderView::Stretch);
  causes_->header()->setStretchLastSection(false);
  lay_out(this, QBoxLayout::TopToBottom, kPanelMargin, 8, {summary_, causes_});
}

void FailuresTab::set_parts(std::span<const PartValues> parts) {
  const auto rejected =
      std::ranges::count_if(parts, [](const PartValues& part) { return !part.failures.empty(); });
  summary_->setText(
      tr("%1 of the latest %2 parts did not pass.").arg(count_text(rejected), count_text(std::ssize(parts))));
  causes_->clear();
  const std::vector<FailureCount> causes = pareto(parts);
  for (const FailureCount& cause : causes) {
    auto* line = new QTreeWidgetItem(causes_, {to_qt(cause.cause), QString::number(cause.parts), QString(),
                                               number_text(100 * cause.cumulative_share, 0) + "%"});
    auto* bar = new QProgressBar;
    bar->setRange(0, static_cast<int>(causes.front().parts));
    bar->setValue(static_cast<int>(cause.parts));
    bar->setTextVisible(false);
    bar->setStyleSheet("QProgressBar { background: transparent; min-height: 20px; max-height: 20px; }");
    causes_->setItemWidget(line, kBarColumn, row({bar}, 6));
  }
}

}  // namespace sheetlight::ui
