#pragma once

#include <QTimer>

#include "app/gui/launch.hpp"
#include "ui/window/main_window.hpp"

namespace sheetlight::gui {

/// Does in the window what the command line asked for, and ends an unattended run.
class Run {
 public:
  Run(ui::MainWindow& window, Launch launch);

  /// Ctrl-C: an unattended run keeps what was scanned and ends as usual; otherwise the window closes.
  void interrupt();
  /// The first failure of an unattended run; empty when there was none.
  [[nodiscard]] const QString& failure() const { return failure_; }

 private:
  enum class Phase { Opening, Planning, Scanning, Showing, Done };

  void watch_for_failures();
  void advance();
  void write_cloud();
  void conclude();
  void fail(const QString& message);

  ui::MainWindow& window_;
  Launch launch_;
  Phase phase_ = Phase::Opening;
  int calm_ticks_ = 0;
  bool interrupted_ = false;
  QString failure_;
  ui::Worker writer_;
  QTimer ticks_;
  QTimer scan_limit_;
};

}  // namespace sheetlight::gui
