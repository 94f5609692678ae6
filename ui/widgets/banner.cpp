#include "ui/widgets/banner.hpp"

#include <QEvent>
#include <QHBoxLayout>
#include <QLabel>
#include <QPainter>
#include <QProgressBar>
#include <QPushButton>
#include <QToolButton>
#include <algorithm>
#include <vector>

#include "ui/widgets/controls.hpp"
#include "ui/widgets/style/icons.hpp"
#include "ui/widgets/task.hpp"
#include "ui/widgets/text.hpp"

namespace sheetlight::ui {
namespace {

std::pair<const char*, Colour> look_of(Banner::Kind kind) {
  switch (kind) {
    case Banner::Kind::Success: return {"check", Colour::Pass};
    case Banner::Kind::Warning: return {"warning", Colour::Warning};
    case Banner::Kind::Error: return {"error", Colour::Fail};
    default: return {"info", Colour::Accent};
  }
}

}  // namespace

Banner::Banner(QWidget* parent) : QFrame(parent), label_(make_label({})) {
  label_->setTextInteractionFlags(Qt::TextSelectableByMouse);
  label_->setMinimumWidth(60);  // so that a long path cannot widen the window
  auto* dismiss = new QToolButton;
  dismiss->setIcon(icon("close", Colour::MutedText));
  dismiss->setToolTip(tr("Dismiss"));
  dismiss->setFocusPolicy(Qt::TabFocus);

  auto* row = new QHBoxLayout(this);
  row->setContentsMargins(36, 6, 5, 6);
  row->addWidget(label_, 1);
  for (Offer& offer : offers_) {
    row->addWidget(offer.button = make_button({}));
    connect(offer.button, &QPushButton::clicked, this, [this, &offer] {
      const std::function<void()> action = std::move(offer.action);
      clear();
      if (action) action();
    });
  }
  offers_[0].button->setObjectName("banner_offer");
  offers_[1].button->setObjectName("banner_other_offer");
  row->addWidget(dismiss);

  connect(dismiss, &QToolButton::clicked, this, &Banner::clear);
  clear();
}

void Banner::float_over(QWidget& host) {
  if (floats_) parentWidget()->removeEventFilter(this);
  floats_ = true;
  setParent(&host);
  host.installEventFilter(this);
  setVisible(!text().isEmpty());
  take_place();
}

bool Banner::eventFilter(QObject* /*watched*/, QEvent* event) {
  if (event->type() == QEvent::Resize || event->type() == QEvent::Show) take_place();
  return false;
}

void Banner::take_place() {
  constexpr int kGapPx = 10;
  constexpr int kWidestDigits = 80;  // a longer line is hard to read, and would cover the side panels
  if (!floats_) return;
  std::vector<QRect> taken;  // in the window, so that two messages stack and neither hides the other
  for (Banner* banner : window()->findChildren<Banner*>()) {
    const QWidget* host = banner->parentWidget();
    if (!banner->floats_ || banner->window() != window() || !banner->isVisibleTo(window())) continue;
    const int width_px =
        std::min(host->width() - 2 * kGapPx, fontMetrics().horizontalAdvance('0') * kWidestDigits);
    banner->layout()->invalidate();
    const int height_px =
        std::min(host->height() - 2 * kGapPx, banner->layout()->totalHeightForWidth(width_px));
    const QPoint corner = host->mapTo(window(), QPoint());
    QRect place(corner + QPoint((host->width() - width_px) / 2, host->height() - kGapPx - height_px),
                QSize(width_px, height_px));
    for (const QRect& other : taken) {
      if (place.intersects(other)) place.moveBottom(other.top() - kGapPx);
    }
    taken.push_back(place);
    banner->setGeometry(place.translated(-corner));
    banner->raise();
  }
}

void Banner::show_message(Kind kind, const QString& text) {
  kind_ = kind;
  for (Offer& offer : offers_) offer.make({}, {});
  label_->setText(as_sentence(text));
  setVisible(!text.isEmpty());
  take_place();
  update();
}

void Banner::Offer::make(const QString& label, std::function<void()> offered) {
  action = std::move(offered);
  button->setText(label);
  button->setVisible(action != nullptr);
}

void Banner::offer(const QString& label, std::function<void()> action) {
  offers_[0].make(label, std::move(action));
  take_place();
}

void Banner::offer_also(const QString& label, std::function<void()> action) {
  offers_[1].make(label, std::move(action));
  take_place();
}

void Banner::clear() { show_message(Kind::Information, {}); }

QString Banner::text() const { return label_->text(); }

void Banner::paintEvent(QPaintEvent* /*event*/) {
  const auto [symbol, tint] = look_of(kind_);
  QPainter painter(this);
  painter.setRenderHint(QPainter::Antialiasing);
  painter.setPen(colour(tint, 110));
  for (const QColor& ground : {colour(Colour::Panel), colour(tint, 28)}) {
    painter.setBrush(ground);
    painter.drawRoundedRect(QRectF(rect()).adjusted(0.5, 0.5, -0.5, -0.5), 6, 6);
  }
  icon(symbol, tint).paint(&painter, QRect(10, height() / 2 - 9, 18, 18));
}

TaskBar::TaskBar(Task& task, QWidget* parent) : QFrame(parent) {
  constexpr int kSteps = 1000;
  auto* label = make_label({});
  label->setWordWrap(false);
  label->setMinimumWidth(60);
  auto* bar = new QProgressBar;
  bar->setTextVisible(false);
  bar->setMinimumWidth(60);
  auto* cancel = new QToolButton;
  cancel->setText(tr("Cancel"));

  auto* row = new QHBoxLayout(this);
  row->setContentsMargins(0, 0, 0, 0);
  row->addWidget(label);
  row->addWidget(bar, 1);
  row->addWidget(cancel);

  connect(cancel, &QToolButton::clicked, &task, &Task::cancel);
  connect(&task, &Task::busy_changed, this, [=, this, &task](bool busy) {
    label->setText(task.label());
    bar->setRange(0, 0);
    setVisible(busy);
  });
  connect(&task, &Task::progressed, this, [=](const QString& stage, double fraction) {
    if (!stage.isEmpty()) label->setText(as_sentence(stage));
    bar->setRange(0, fraction < 0 ? 0 : kSteps);
    bar->setValue(qRound(fraction * kSteps));
  });
  hide();
}

}  // namespace sheetlight::ui
