#pragma once

#include <QCoreApplication>
#include <QWidget>

#include "ui/inspect/workbench.hpp"

class QLabel;

namespace sheetlight::ui {

class Plot;
class ScanChoice;

/// Colours the selected scan by its deviation from a reference, and gives the histogram.
class CompareTab : public QWidget {
  Q_DECLARE_TR_FUNCTIONS(CompareTab)

 public:
  explicit CompareTab(const Workbench& bench);

 private:
  void open_reference();
  void compare();
  void show_result(const Comparison& comparison);
  void add_to_plan();
  /// Asks where to save the reference when `file` is empty. Throws Error.
  void add_with_file(const Scan& reference, const Path& file);

  Workbench bench_;
  ScanChoice* reference_;
  CompareOptions options_;
  QLabel* share_;
  QLabel* figures_;
  Plot* histogram_;
  QWidget* result_;
  std::weak_ptr<const PointCloud> compared_;
};

}  // namespace sheetlight::ui
