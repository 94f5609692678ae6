#pragma once

#include <QComboBox>
#include <QSignalBlocker>
#include <span>

#include "core/statistics/process.hpp"
#include "ui/widgets/text.hpp"

namespace sheetlight::ui {

/// Lists the checks without a signal, and keeps the choice while it is among them.
inline void list_checks(QComboBox& choice, std::span<const CheckSeries> all) {
  QStringList names;
  for (const CheckSeries& series : all) names << to_qt(series.check);
  QStringList listed;
  for (int i = 0; i < choice.count(); ++i) listed << choice.itemText(i);
  if (names == listed) return;
  const QSignalBlocker quiet(choice);
  const QString chosen = choice.currentText();
  choice.clear();
  choice.addItems(names);
  choice.setCurrentText(chosen);
}

}  // namespace sheetlight::ui
