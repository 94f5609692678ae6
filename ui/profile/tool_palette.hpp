#pragma once

#include <QWidget>

#include "core/profile_tools/tool.hpp"

namespace sheetlight::ui {

/// A button for each profile tool, which can be clicked or dragged onto a ProfilePlot.
class ToolPalette : public QWidget {
  Q_OBJECT

 public:
  ToolPalette();

 signals:
  void chosen(sheetlight::ProfileShape shape);
};

}  // namespace sheetlight::ui
