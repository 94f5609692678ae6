#pragma once

#include <QWidget>
#include <span>

#include "core/statistics/process.hpp"

class QLabel;
class QTreeWidget;

namespace sheetlight::ui {

/// A Pareto chart of why parts did not pass.
class FailuresTab : public QWidget {
  Q_OBJECT

 public:
  FailuresTab();

  void set_parts(std::span<const PartValues> parts);

 private:
  QLabel* summary_;
  QTreeWidget* causes_;
};

}  // namespace sheetlight::ui
