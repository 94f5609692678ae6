#pragma once

#include <QCoreApplication>
#include <QWidget>
#include <map>

#include "ui/inspect/recorder.hpp"
#include "ui/inspect/workbench.hpp"

class QCheckBox;
class QComboBox;
class QLineEdit;

namespace sheetlight::ui {

/// The plan as a whole, and the records that are kept of each scanned part.
class PlanTab : public QWidget {
  Q_DECLARE_TR_FUNCTIONS(PlanTab)

 public:
  PlanTab(const Workbench& bench, Recorder& recorder);

  /// Counts the serial up, if that is wanted and the last part has used it.
  void begin_part();
  /// Of the selected scan, under the serial and the operator that are shown.
  void record(RecordRequest request);
  /// What the records call the document's rig.
  void set_rig_name(const QString& name) { rig_name_ = name; }

 private:
  QWidget* make_plan();
  QLineEdit* make_plan_line(const char* name, const std::function<std::string&(Plan&)>& text_of);
  QWidget* make_records();
  QWidget* make_place(QLineEdit* edit, const std::function<Path()>& ask);
  void finish_part(ScanId id);

  Workbench bench_;
  Recorder& recorder_;
  QLineEdit* serial_;
  QCheckBox* count_up_;
  QLineEdit* operator_;
  QLineEdit* log_;
  QLineEdit* reports_;
  QLineEdit* logo_;
  QComboBox* format_ = nullptr;
  QString rig_name_;
  std::map<ScanId, QString> serials_;  // of the parts as they were scanned
  bool last_invalid_ = false;          // so the next scan is of the same part
};

}  // namespace sheetlight::ui
