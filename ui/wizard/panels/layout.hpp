#pragma once

#include <QFormLayout>
#include <QWidget>

namespace sheetlight::ui {

/// Shows or hides a field with its label.
inline void show_form_row(const QFormLayout& form, QWidget* field, bool shown) {
  field->setVisible(shown);
  if (QWidget* label = form.labelForField(field)) label->setVisible(shown);
}

/// Lets a plot shrink to its least height before its panel begins to scroll.
inline void shrink_before_scrolling(QWidget& plot) {
  plot.setMinimumHeight(plot.minimumSizeHint().height());
  plot.setSizePolicy(QSizePolicy::Preferred, QSizePolicy::Ignored);
}

}  // namespace sheetlight::ui
