#include "ui/inspect/tabs/scan_choice.hpp"

#include <QComboBox>

#include "ui/widgets/parts.hpp"
#include "ui/widgets/text.hpp"

namespace sheetlight::ui {

ScanChoice::ScanChoice(const Workbench& bench, const QString& prompt)
    : bench_(bench), list_(make_choice({})) {
  QToolButton* point = make_tool("pick", {}, tr("Point at it in the view"));
  point->setCheckable(true);
  list_->setPlaceholderText(tr("No other scan"));
  lay_out(this, QBoxLayout::LeftToRight, 0, 4, {list_, point});
  connect(point, &QToolButton::clicked, this, [this, point, prompt] {
    bench_.pointer.ask(point, {prompt}, [this](const std::vector<Pick>& picks) {
      choose(picks[0].id);
      if (chosen() == nullptr || chosen()->id != picks[0].id) {
        bench_.banner.show_error(tr("That is the selected scan itself. Click another one."));
      }
    });
  });
  connect(&bench_.document, &Document::scans_changed, this, &ScanChoice::fill);
  connect(&bench_.document, &Document::selection_changed, this, &ScanChoice::fill);
  fill();
}

const Scan* ScanChoice::chosen() const { return bench_.document.find(list_->currentData().toULongLong()); }

void ScanChoice::choose(ScanId id) { list_->setCurrentIndex(std::max(list_->findData(qulonglong{id}), 0)); }

void ScanChoice::fill() {
  const ScanId before = list_->currentData().toULongLong();
  list_->clear();
  for (const Scan& scan : bench_.document.scans()) {
    if (&scan != bench_.document.selected()) list_->addItem(to_qt(scan.name), qulonglong{scan.id});
  }
  choose(before);
  setEnabled(list_->count() > 0);
}

}  // namespace sheetlight::ui
