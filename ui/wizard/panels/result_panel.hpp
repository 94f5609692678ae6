#pragma once

#include <QWidget>

#include "calibration/wizard/session.hpp"

class QLabel;

namespace sheetlight::ui {

class Plot;

/// A step's figures, warnings and residuals.
class ResultPanel : public QWidget {
  Q_OBJECT

 public:
  ResultPanel();

  void show_result(const calibration::Session& session);

 private:
  QLabel* figure_;
  QLabel* meaning_;
  QLabel* details_;
  QLabel* warnings_;
  Plot* per_view_;
  Plot* scatter_;
};

}  // namespace sheetlight::ui
