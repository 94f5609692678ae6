#pragma once

#include <QBoxLayout>
#include <QFrame>
#include <QLabel>
#include <QToolButton>

#include "ui/widgets/controls.hpp"
#include "ui/widgets/style/icons.hpp"

/// The few shapes from which the pages are put together.
namespace sheetlight::ui {

inline constexpr int kPanelMargin = 12;

/// A null item is a stretch.
inline QBoxLayout* lay_out(QWidget* owner, QBoxLayout::Direction direction, int margin, int spacing,
                           std::initializer_list<QWidget*> items) {
  auto* layout = new QBoxLayout(direction, owner);
  layout->setContentsMargins(margin, margin, margin, margin);
  layout->setSpacing(spacing);
  for (QWidget* item : items) {
    if (item != nullptr) {
      layout->addWidget(item);
    } else {
      layout->addStretch(1);
    }
  }
  return layout;
}

inline QWidget* row(std::initializer_list<QWidget*> items, int margin = 0, int spacing = 6) {
  auto* widget = new QWidget;
  lay_out(widget, QBoxLayout::LeftToRight, margin, spacing, items);
  return widget;
}

inline QWidget* column(std::initializer_list<QWidget*> items, int margin = 0, int spacing = 8) {
  auto* widget = new QWidget;
  lay_out(widget, QBoxLayout::TopToBottom, margin, spacing, items);
  return widget;
}

/// Quiet text on one line.
inline QLabel* make_caption(const QString& text) {
  QLabel* label = make_label(text, Role::Muted);
  label->setWordWrap(false);
  return label;
}

/// A hairline between panels.
inline QWidget* rule(Qt::Orientation orientation) {
  auto* line = new QWidget;
  line->setAutoFillBackground(true);
  line->setBackgroundRole(QPalette::Mid);
  if (orientation == Qt::Vertical) {
    line->setFixedWidth(1);
  } else {
    line->setFixedHeight(1);
  }
  return line;
}

/// A width in digits of the user's font, so that panels grow with the text.
inline QWidget* with_width(QWidget* widget, int digits) {
  widget->setFixedWidth(widget->fontMetrics().horizontalAdvance(QString(digits, '0')));
  return widget;
}

/// Keeps a widget's place in its layout while it is hidden, so that its neighbours stand still.
template <class Widget>
Widget* keeping_room(Widget* widget) {
  QSizePolicy policy = widget->sizePolicy();
  policy.setRetainSizeWhenHidden(true);
  widget->setSizePolicy(policy);
  return widget;
}

/// Gives a control the name by which tests and scripts find it.
template <class Object>
Object* named(const char* name, Object* object) {
  object->setObjectName(name);
  return object;
}

inline QToolButton* make_tool(const QString& icon_name, const QString& text, const QString& tooltip) {
  auto* button = new QToolButton;
  if (!icon_name.isEmpty()) button->setIcon(icon(icon_name));
  button->setIconSize({18, 18});
  button->setText(text);
  button->setToolTip(tooltip);
  button->setAccessibleName(text.isEmpty() ? tooltip : text);
  button->setFocusPolicy(Qt::TabFocus);
  if (!text.isEmpty() && !icon_name.isEmpty()) button->setToolButtonStyle(Qt::ToolButtonTextBesideIcon);
  return button;
}

}  // namespace sheetlight::ui
