#include "ui/window/step_bar.hpp"

#include <QPainter>

#include "ui/widgets/parts.hpp"

namespace sheetlight::ui {

class StepBar::Step final : public QAbstractButton {
 public:
  Step(QString icon_name, const QString& name) : icon_name_(std::move(icon_name)) {
    setObjectName("step_" + icon_name_);
    setText(name);
    setCheckable(true);
    setAttribute(Qt::WA_Hover);
    setFocusPolicy(Qt::TabFocus);
    setFixedSize(fontMetrics().horizontalAdvance('0') * 13 + 46, fontMetrics().height() * 2 + 20);
  }

  void set_note(const QString& note, Colour tint) {
    if (note == accessibleDescription() && tint == tint_) return;
    setAccessibleDescription(note);
    tint_ = tint;
    update();
  }

 protected:
  void nextCheckState() override {}

  void paintEvent(QPaintEvent* /*event*/) override {
    QPainter painter(this);
    if (!isEnabled() && !isChecked()) painter.setOpacity(0.4);
    if (isChecked() || (isEnabled() && (underMouse() || hasFocus())))
      painter.fillRect(rect(), colour(isChecked() ? Colour::Accent : Colour::Text, 20));
    if (isChecked()) painter.fillRect(0, height() - 2, width(), 2, colour(Colour::Accent));
    ui::icon(icon_name_, isChecked() ? Colour::Accent : Colour::MutedText)
        .paint(&painter, QRect(12, height() / 2 - 11, 22, 22));

    const QRect words = rect().adjusted(44, 9, -4, -9);
    painter.setPen(colour(tint_));
    painter.drawText(words, Qt::AlignBottom,
                     fontMetrics().elidedText(accessibleDescription(), Qt::ElideMiddle, words.width()));
    QFont bold = font();
    bold.setBold(true);
    painter.setFont(bold);
    painter.setPen(colour(Colour::Text));
    painter.drawText(words, Qt::AlignTop, text());
  }

 private:
  QString icon_name_;
  Colour tint_ = Colour::MutedText;
};

namespace {

class Chevron final : public QWidget {
 public:
  Chevron() { setFixedSize(14, 14); }

 protected:
  void paintEvent(QPaintEvent* /*event*/) override {
    QPainter painter(this);
    icon("next", Colour::MutedText).paint(&painter, rect(), Qt::AlignCenter, QIcon::Disabled);
  }
};

}  // namespace

StepBar::StepBar()
    : steps_{new Step("connect", tr("Connect")), new Step("calibrate", tr("Calibrate")),
             new Step("scan", tr("Scan")),       new Step("inspect", tr("Inspect")),
             new Step("export", tr("Export")),   new Step("run", tr("Run"))} {
  QBoxLayout* layout = lay_out(this, QBoxLayout::LeftToRight, 0, 3, {});
  layout->setContentsMargins(0, 0, 10, 0);
  for (int i = 0; i < std::ssize(steps_); ++i) {
    if (i > 0) layout->addWidget(new Chevron);
    layout->addWidget(steps_[i]);
    steps_[i]->setToolTip(tr("%1 (Ctrl+%2)").arg(steps_[i]->text()).arg(i + 1));
    connect(steps_[i], &Step::clicked, this, [this, i] { emit chosen(static_cast<Page>(i + 1)); });
  }
  layout->addStretch(1);
}

void StepBar::set_current(Page page) {
  for (int i = 0; i < std::ssize(steps_); ++i) steps_[i]->setChecked(static_cast<int>(page) == i + 1);
}

void StepBar::set_note(Page page, const QString& note, Colour tint) {
  steps_.at(static_cast<std::size_t>(page) - 1)->set_note(note, tint);
}

void StepBar::add_tool(QWidget* tool) { layout()->addWidget(tool); }

}  // namespace sheetlight::ui
