#pragma once

#include <QSize>
#include <QString>

class QWidget;

namespace sheetlight::ui {

/// Shows `body` in a window that is not modal, so that work goes on beside it. It replaces an earlier one of
/// that name.
void show_side_window(QWidget* parent, const char* name, const QString& title, QSize size, QWidget* body);

}  // namespace sheetlight::ui
