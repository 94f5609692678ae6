#pragma once

#include <QFormLayout>
#include <QMenu>
#include <QPushButton>
#include <QWidget>

#include "ui/widgets/style/icons.hpp"
#include "ui/widgets/style/theme.hpp"

namespace sheetlight::ui {

/// Dresses a button as the one that leads on, or as any other.
inline void lead_with(QPushButton& button, const QString& icon_name, bool leads) {
  set_role(&button, leads ? Role::Primary : Role::Plain);
  button.setIcon(icon(icon_name, leads ? Colour::OnAccent : Colour::Text));
}

/// In place of QPushButton::setMenu(), whose arrow the theme leaves no room for.
inline void pop_up_under(const QWidget& button, QMenu& menu) {
  menu.popup(button.mapToGlobal(button.rect().bottomLeft()));
}

/// Lets a plot shrink to its least height before its panel begins to scroll.
inline void shrink_before_scrolling(QWidget& plot) {
  plot.setMinimumHeight(plot.minimumSizeHint().height());
  plot.setSizePolicy(QSizePolicy::Preferred, QSizePolicy::Ignored);
}

}  // namespace sheetlight::ui
