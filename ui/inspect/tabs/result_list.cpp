#include "ui/inspect/tabs/result_list.hpp"

#include <QAction>
#include <QHeaderView>
#include <QLabel>
#include <QTimer>
#include <QTreeWidget>

#include "core/inspect/editing.hpp"
#include "ui/inspect/tabs/limits_editor.hpp"
#include "ui/inspect/wording.hpp"
#include "ui/widgets/parts.hpp"
#include "ui/widgets/text.hpp"
#include "ui/widgets/verdict_look.hpp"

namespace sheetlight::ui {
namespace {

/// A line under the row for each check, after one with its value when the row shows another's.
void show_checks(QTreeWidgetItem& row, const ItemResult* result) {
  QStringList lines;
  for (const CheckResult& judged : result != nullptr ? result->checks : std::vector<CheckResult>()) {
    const std::string& key = judged.check.quantity;
    if (key == Wording::leading_quantity(*result)) {
      lines.prepend(Wording::against_drawing(judged));
      continue;
    }
    lines << ResultList::tr("%1 %2%3", "a quantity, its value and its uncertainty")
                 .arg(Wording::quantity(result->item, key), Wording::value(*result, key),
                      Wording::uncertainty(*result, key))
          << Wording::against_drawing(judged);
  }
  while (row.childCount() > lines.size()) delete row.takeChild(row.childCount() - 1);
  QFont font = row.treeWidget()->font();
  constexpr double kSmaller = 0.88;
  if (font.pointSizeF() > 0) font.setPointSizeF(kSmaller * font.pointSizeF());
  for (int i = 0; i < lines.size(); ++i) {
    QTreeWidgetItem& line = *(i < row.childCount() ? row.child(i) : new QTreeWidgetItem(&row));
    line.setFlags(Qt::ItemIsEnabled);
    line.setFirstColumnSpanned(true);
    line.setForeground(0, colour(Colour::MutedText));
    line.setFont(0, font);
    // The room is below the last line, so that the lines are seen to belong to the row above them.
    constexpr int kRoomBelowPx = 12;
    line.setTextAlignment(0, Qt::AlignLeft | Qt::AlignTop);
    line.setSizeHint(0, {0, QFontMetrics(font).height() + (i + 1 < lines.size() ? 2 : kRoomBelowPx)});
    line.setText(0, lines[i]);
    line.setToolTip(0, lines[i]);
  }
  row.setExpanded(true);
}

/// `part` is null until the plan has run.
void show_in_row(QTreeWidgetItem& row, const PlanItem& item, const Inspection* part) {
  const ItemResult* result = part != nullptr ? part->find(item.name) : nullptr;
  const Colour tint = result != nullptr ? Wording::tint(*part, *result) : Colour::MutedText;
  const bool judged_row = result != nullptr && tint != Colour::Accent;
  row.setText(0, to_qt(item.name));
  row.setIcon(0, judged_row ? icon_of(Wording::verdict(*part, *result)) : icon("measure", tint));
  row.setData(0, Qt::AccessibleDescriptionRole,
              judged_row ? word_for(Wording::verdict(*part, *result)) : QString());
  row.setText(1, result != nullptr ? Wording::headline(*result) +
                                         Wording::uncertainty(*result, Wording::leading_quantity(*result))
                                   : QString());
  row.setTextAlignment(1, Qt::AlignRight | Qt::AlignVCenter);
  QFont font = row.font(0);
  font.setBold(tint == Colour::Fail);
  row.setFont(0, font);
  row.setFont(1, font);
  QStringList lines;
  for (const CheckResult& judged : result != nullptr ? result->checks : std::vector<CheckResult>()) {
    lines << ResultList::tr("%1: %2, and must be %3")
                 .arg(Wording::quantity(result->item, judged.check.quantity),
                      Wording::value(*result, judged.check.quantity), Wording::limits(judged.check));
  }
  const ValueUncertainty* known =
      result != nullptr ? result->measurement.uncertainty(Wording::leading_quantity(*result)) : nullptr;
  if (known != nullptr) {
    lines << (known->calibration
                  ? ResultList::tr("± is the uncertainty at 95%, with the rig's calibration.")
                  : ResultList::tr("± is the uncertainty at 95%, without the rig's calibration."));
  }
  row.setToolTip(1, lines.join('\n'));
  show_checks(row, result);
}

}  // namespace

ResultList::ResultList(const Workbench& bench)
    : bench_(bench),
      list_(named("results", new QTreeWidget)),
      hint_(make_label(
          tr("Choose a tool, then click the part. Each result is labelled in the view, and joins the plan that runs after every scan."),
          Role::Muted)) {
  list_->setColumnCount(2);
  list_->setHeaderHidden(true);
  list_->setRootIsDecorated(false);
  list_->setItemsExpandable(false);
  list_->setVerticalScrollMode(QAbstractItemView::ScrollPerPixel);
  list_->setSelectionMode(QAbstractItemView::ExtendedSelection);
  list_->setAccessibleName(tr("Measurements"));
  list_->setMinimumHeight(80);
  list_->setSizePolicy(QSizePolicy::Preferred, QSizePolicy::Ignored);
  list_->header()->setStretchLastSection(false);
  list_->header()->setSectionResizeMode(0, QHeaderView::Stretch);
  list_->header()->setSectionResizeMode(1, QHeaderView::ResizeToContents);
  list_->setContextMenuPolicy(Qt::ActionsContextMenu);

  auto* remove = named("remove_measurement", new QAction(icon("trash"), tr("Remove"), this));
  remove->setToolTip(tr("Remove this measurement, and whatever is taken from it"));
  remove->setShortcut(QKeySequence::Delete);
  remove->setShortcutContext(Qt::WidgetShortcut);
  list_->addAction(remove);
  editor_ = new LimitsEditor(bench, remove);
  static_cast<QLabel*>(hint_)->setAlignment(Qt::AlignTop);
  lay_out(this, QBoxLayout::TopToBottom, 0, 8, {hint_, list_, editor_})->setStretchFactor(list_, 1);

  connect(remove, &QAction::triggered, this, &ResultList::remove_selected);
  connect(list_, &QTreeWidget::itemSelectionChanged, this, [this] {
    follow_selection();
    // The editor takes its room from the list, which has shrunk by then.
    QTimer::singleShot(0, this, [this] {
      if (list_->currentItem() != nullptr && list_->currentItem()->isSelected())
        reveal(*list_->currentItem());
    });
  });
  connect(list_, &QTreeWidget::itemPressed, this, [this](const QTreeWidgetItem* line) {
    if (line->parent() != nullptr) list_->setCurrentItem(line->parent());
  });
  connect(&bench_.inspector, &Inspector::added, this, [this] {
    list_->setCurrentItem(list_->topLevelItem(list_->topLevelItemCount() - 1), 0,
                          QItemSelectionModel::ClearAndSelect | QItemSelectionModel::Rows);
  });
  bench_.follow(this, [this] { fill(); });
}

std::vector<std::string> ResultList::selected_names() const {
  std::vector<std::string> names;
  for (int i = 0; i < list_->topLevelItemCount(); ++i) {
    if (list_->topLevelItem(i)->isSelected()) names.push_back(list_->topLevelItem(i)->text(0).toStdString());
  }
  return names;
}

void ResultList::fill() {
  const std::vector<PlanItem>& items = bench_.inspector.plan().items;
  const std::shared_ptr<const PlanRun> run = bench_.inspector.run();
  {
    // Rows are kept, so that the selection and the scroll position outlast a change.
    const QSignalBlocker quiet(list_);
    while (list_->topLevelItemCount() > std::ssize(items))
      delete list_->takeTopLevelItem(list_->topLevelItemCount() - 1);
    while (list_->topLevelItemCount() < std::ssize(items)) list_->addTopLevelItem(new QTreeWidgetItem);
    for (int i = 0; const PlanItem& item : items)
      show_in_row(*list_->topLevelItem(i++), item, run ? &run->inspection : nullptr);
  }
  hint_->setVisible(items.empty());
  list_->setVisible(!items.empty());
  follow_selection();
  if (!run || std::exchange(shown_cloud_, run->cloud.get()) == run->cloud.get()) return;
  // What failed on a new part must not lie below the list's edge.
  const std::vector<std::string> failed = run->inspection.failed_names();
  if (failed.empty() || !list_->selectedItems().isEmpty()) return;
  if (QTreeWidgetItem* row = list_->findItems(to_qt(failed[0]), Qt::MatchExactly).value(0)) reveal(*row);
}

void ResultList::reveal(const QTreeWidgetItem& row) {
  if (row.childCount() > 0) list_->scrollToItem(row.child(row.childCount() - 1));
  list_->scrollToItem(&row);
}

void ResultList::follow_selection() {
  const std::vector<std::string> names = selected_names();
  editor_->show_item(names.size() == 1 ? names[0] : std::string());
}

void ResultList::remove_selected() {
  const std::vector<std::string> names = selected_names();
  list_->clearSelection();
  if (names.empty()) return;
  bench_.inspector.edit(tr("Remove measurement"), [&](Plan& plan) {
    for (const std::string& name : names) remove_item(plan, name);
  });
}

}  // namespace sheetlight::ui
