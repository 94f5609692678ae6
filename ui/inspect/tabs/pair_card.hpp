#pragma once

#include <QCoreApplication>
#include <QWidget>

#include "jobs/inspect/guided_alignment.hpp"
#include "ui/inspect/workbench.hpp"

class QAbstractButton;
class QCheckBox;
class QComboBox;
class QSpinBox;

namespace sheetlight::ui {

class ScanChoice;

/// Aligns the selected scan by places or datums that are clicked first on it, and then on the other scan.
class PairCard : public QWidget {
  Q_DECLARE_TR_FUNCTIONS(PairCard)

 public:
  explicit PairCard(const Workbench& bench);

 private:
  struct Clicking;

  void begin(QAbstractButton* button, bool merge);
  void ask_on(const std::shared_ptr<Clicking>& clicking, bool on_moving);
  void show_hidden_again();
  void align(const Clicking& clicking);

  Workbench bench_;
  ScanChoice* fixed_;
  QComboBox* method_;
  QSpinBox* count_;
  QCheckBox* turned_over_;
  std::vector<ScanId> hidden_;  // while the other scan is clicked
};

}  // namespace sheetlight::ui
