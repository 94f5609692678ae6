#include "ui/widgets/banner.hpp"

#include <QHBoxLayout>
#include <QLabel>
#include <QPainter>
#include <QProgressBar>
#include <QPushButton>
#include <QToolButton>

#include "ui/widgets/controls.hpp"
#include "ui/widgets/style/icons.hpp"
#include "ui/widgets/task.hpp"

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

QString as_sentence(QString text) {
  const QString first_word = text.section(' ', 0, 0);
  const bool is_word = std::ranges::all_of(first_word, [](QChar letter) { return letter.isLetter(); });
  if (is_word && !text.isEmpty()) text[0] = text[0].toUpper();
  return text;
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

void Banner::show_message(Kind kind, const QString& text) {
  kind_ = kind;
  for (Offer& offer : offers_) offer.make({}, {});
  label_->setText(as_sentence(text));
  setVisible(!text.isEmpty());
  update();
}

void Banner::Offer::make(const QString& label, std::function<void()> offered) {
  action = std::move(offered);
  button->setText(label);
  button->setVisible(action != nullptr);
}

void Banner::offer(const QString& label, std::function<void()> action) {
  offers_[0].make(label, std::move(action));
}

void Banner::offer_also(const QString& label, std::function<void()> action) {
  offers_[1].make(label, std::move(action));
}

void Banner::clear() { show_message(Kind::Information, {}); }

QString Banner::text() const { return label_->text(); }

void Banner::paintEvent(QPaintEvent* /*event*/) {
  const auto [symbol, tint] = look_of(kind_);
  QPainter painter(this);
  painter.setRenderHint(QPainter::Antialiasing);
  painter.setPen(colour(tint, 110));
  painter.setBrush(colour(tint, 28));
  painter.drawRoundedRect(QRectF(rect()).adjusted(0.5, 0.5, -0.5, -0.5), 6, 6);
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
