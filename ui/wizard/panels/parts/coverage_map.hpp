#pragma once

#include <QPainter>
#include <QWidget>

#include "calibration/wizard/coverage.hpp"
#include "ui/widgets/style/theme.hpp"

namespace sheetlight::ui {

/// The picture as a grid, greener where more views reach.
class CoverageMap final : public QWidget {
 public:
  CoverageMap() {
    setFixedSize(calibration::Coverage::kColumns * kCellPx, calibration::Coverage::kRows * kCellPx);
  }

  void set_coverage(const calibration::Coverage& coverage) {
    coverage_ = coverage;
    update();
  }

 protected:
  void paintEvent(QPaintEvent* /*event*/) override {
    QPainter painter(this);
    QRect cell(0, 0, kCellPx - 1, kCellPx - 1);
    for (const auto& row : coverage_.views) {
      for (const int views : row) {
        painter.fillRect(
            cell, views == 0 ? colour(Colour::Border) : colour(Colour::Pass, std::min(255, 65 + 48 * views)));
        cell.translate(kCellPx, 0);
      }
      cell.moveTo(0, cell.y() + kCellPx);
    }
  }

 private:
  static constexpr int kCellPx = 13;
  calibration::Coverage coverage_;
};

}  // namespace sheetlight::ui
