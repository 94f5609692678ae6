#pragma once

#include <QCoreApplication>
#include <QWidget>

#include "ui/inspect/workbench.hpp"

class QComboBox;

namespace sheetlight::ui {

/// One of the scans other than the selected one, chosen from a list or by a click in the view.
class ScanChoice : public QWidget {
  Q_DECLARE_TR_FUNCTIONS(ScanChoice)

 public:
  ScanChoice(const Workbench& bench, const QString& prompt);

  /// Null when there is no other. Good until the document changes.
  [[nodiscard]] const Scan* chosen() const;
  void choose(ScanId id);

 private:
  void fill();

  Workbench bench_;
  QComboBox* list_;
};

}  // namespace sheetlight::ui
