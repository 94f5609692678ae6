#include "ui/pages/scan_list.hpp"

#include <QDateTime>
#include <QLabel>
#include <QListWidget>
#include <QMouseEvent>
#include <QPainter>
#include <QShortcut>
#include <QStyledItemDelegate>
#include <QTextDocument>
#include <algorithm>

#include "core/inspect/inspection.hpp"
#include "ui/document/document.hpp"
#include "ui/widgets/parts.hpp"
#include "ui/widgets/text.hpp"
#include "ui/widgets/verdict_look.hpp"

namespace sheetlight::ui {
namespace {

enum DataRole {
  kIdRole = Qt::UserRole,
  kDetailRole,
  kPartRole,
  kVerdictRole,
  kVerdictColourRole,
  kVisibleRole
};
constexpr int kEyeWidth = 32;

ScanId id_of(const QModelIndex& index) { return index.data(kIdRole).toULongLong(); }

QString note_of(const Scan& scan, std::string_view key) {
  return scan.origin.has(key) && scan.origin[key].is_text() ? to_qt(scan.origin[key].text()) : QString();
}

/// The time of day, or the date when it is not today's.
QString short_time_text(const QDateTime& time) {
  if (!time.isValid()) return {};
  return time.date() == QDate::currentDate() ? time.toString("HH:mm:ss") : time.toString("yyyy-MM-dd HH:mm");
}

class ScanRow final : public QStyledItemDelegate {
 public:
  ScanRow(Document& document, QObject* parent) : QStyledItemDelegate(parent), document_(document) {}

  [[nodiscard]] QSize sizeHint(const QStyleOptionViewItem& option, const QModelIndex& index) const override {
    return {60, (index.data(kPartRole).toString().isEmpty() ? 2 : 3) * option.fontMetrics.height() + 14};
  }

  void paint(QPainter* painter, const QStyleOptionViewItem& option, const QModelIndex& index) const override {
    const bool visible = index.data(kVisibleRole).toBool();
    if (option.state.testFlag(QStyle::State_Selected)) {
      painter->setRenderHint(QPainter::Antialiasing);
      painter->setPen(Qt::NoPen);
      painter->setBrush(colour(Colour::Accent, 45));
      painter->drawRoundedRect(option.rect.adjusted(0, 1, 0, -1), 6, 6);
    }
    icon(visible ? "eye" : "eye-off", visible ? Colour::Text : Colour::MutedText)
        .paint(painter, QRect(option.rect.left() + 8, option.rect.center().y() - 8, 17, 17));
    QRect words = option.rect.adjusted(kEyeWidth, 6, -6, -6);
    const auto draw = [&](const QRect& room, int role, Qt::Alignment alignment, Colour tint) {
      painter->setPen(colour(tint));
      painter->drawText(
          room, static_cast<int>(alignment),
          option.fontMetrics.elidedText(index.data(role).toString(), Qt::ElideMiddle, room.width()));
    };
    draw(words, kPartRole, Qt::AlignVCenter, Colour::MutedText);
    draw(words, kDetailRole, Qt::AlignBottom, Colour::MutedText);
    if (const QString verdict = index.data(kVerdictRole).toString(); !verdict.isEmpty()) {
      QRect badge(0, words.top(), option.fontMetrics.horizontalAdvance(verdict) + 10,
                  option.fontMetrics.height());
      badge.moveRight(words.right());
      painter->setRenderHint(QPainter::Antialiasing);
      painter->setPen(Qt::NoPen);
      painter->setBrush(colour(static_cast<Colour>(index.data(kVerdictColourRole).toInt())));
      painter->drawRoundedRect(badge, 4, 4);
      draw(badge, kVerdictRole, Qt::AlignCenter, Colour::OnAccent);
      words.setRight(badge.left() - 4);
    }
    draw(words, Qt::DisplayRole, Qt::AlignTop, visible ? Colour::Text : Colour::MutedText);
  }

  void setModelData(QWidget* editor, QAbstractItemModel* /*model*/, const QModelIndex& index) const override {
    document_.rename_scan(id_of(index), editor->property("text").toString());
  }

  bool editorEvent(QEvent* event, QAbstractItemModel* /*model*/, const QStyleOptionViewItem& option,
                   const QModelIndex& index) override {
    const bool pressed =
        event->type() == QEvent::MouseButtonPress || event->type() == QEvent::MouseButtonDblClick;
    if (!pressed || static_cast<QMouseEvent*>(event)->position().x() > option.rect.left() + kEyeWidth)
      return false;
    document_.set_visible(id_of(index), !index.data(kVisibleRole).toBool());
    return true;
  }

 private:
  Document& document_;
};

}  // namespace

ScanList::ScanList(Document& document) : document_(document), list_(named("scan_list", new QListWidget)) {
  QToolButton* remove = make_tool("trash", {}, tr("Remove the selected scan (Delete)"));
  remove_ = remove;
  list_->setItemDelegate(new ScanRow(document_, list_));
  list_->setStyleSheet("QListWidget { background: transparent; border: none; }");
  list_->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
  QWidget* bar = row({make_label(tr("Scans"), Role::Heading), nullptr, remove});
  bar->layout()->setContentsMargins(kPanelMargin, 5, 6, 5);
  lay_out(this, QBoxLayout::TopToBottom, 0, 0, {bar, rule(Qt::Horizontal), column({list_}, 5)});

  const auto remove_selected = [this] {
    if (const Scan* scan = document_.selected()) document_.remove_scan(scan->id);
  };
  connect(remove, &QToolButton::clicked, this, remove_selected);
  connect(new QShortcut(QKeySequence::Delete, list_, nullptr, nullptr, Qt::WidgetShortcut),
          &QShortcut::activated, this, remove_selected);
  connect(list_, &QListWidget::currentItemChanged, this, [this](const QListWidgetItem* item) {
    if (item == nullptr) return;
    const ScanId id = item->data(kIdRole).toULongLong();
    // Stepping through parts shows one at a time. Scans that were shown together stay so.
    const ScanId before = document_.selected()->id;
    const bool replaces_it =
        !document_.find(id)->visible && std::ranges::count(document_.scans(), true, &Scan::visible) == 1;
    document_.select(id);
    if (replaces_it) document_.set_visible(before, false);
    document_.set_visible(id, true);
  });
  connect(&document_, &Document::scans_changed, this, &ScanList::follow_document);
  connect(&document_, &Document::selection_changed, this, &ScanList::follow_document);
  connect(&document_, &Document::notes_changed, this, &ScanList::follow_document);
  connect(&document_, &Document::plan_changed, this, &ScanList::follow_document);
  follow_document();
}

void ScanList::follow_document() {
  const QSignalBlocker quiet(list_);
  const std::vector<Scan>& scans = document_.scans();
  while (list_->count() > std::ssize(scans)) delete list_->takeItem(list_->count() - 1);
  for (int i = 0; i < std::ssize(scans); ++i) {
    const Scan& scan = scans[i];
    QListWidgetItem* item = i < list_->count() ? list_->item(i) : new QListWidgetItem(list_);
    const bool mesh = !scan.cloud->faces.empty();
    const auto count = static_cast<std::int64_t>(mesh ? scan.cloud->faces.size() : scan.cloud->size());
    item->setFlags(item->flags() | Qt::ItemIsEditable);
    item->setText(to_qt(scan.name));
    QStringList part{
        note_of(scan, "serial"),
        short_time_text(QDateTime::fromString(note_of(scan, "time"), Qt::ISODate).toLocalTime())};
    part.removeAll(QString());
    QString word;
    for (const PartVerdict verdict : {PartVerdict::Pass, PartVerdict::Fail, PartVerdict::Invalid}) {
      if (document_.verdict_of(scan) != name_of(verdict)) continue;
      word = word_for(verdict);
      item->setData(kVerdictColourRole, static_cast<int>(colour_of(verdict)));
    }
    item->setData(kPartRole, part.join(" · "));
    item->setData(kVerdictRole, word);
    part.prepend(item->text());
    if (!word.isEmpty()) part << word;
    item->setData(Qt::AccessibleTextRole, part.join(", "));
    item->setToolTip(Qt::convertFromPlainText(part.join('\n') + "\n" + tr("Double-click to rename")));
    item->setData(kIdRole, qulonglong{scan.id});
    item->setData(kDetailRole, (mesh ? tr("%1 faces") : tr("%1 points")).arg(count_text(count)));
    item->setData(kVisibleRole, scan.visible);
    if (&scan == document_.selected()) list_->setCurrentItem(item);
  }
  set_unavailable(remove_, scans.empty() ? tr("There is no scan to remove.") : QString());
}

}  // namespace sheetlight::ui
