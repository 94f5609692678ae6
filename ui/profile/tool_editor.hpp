#pragma once

#include <QWidget>

#include "core/inspect/plan.hpp"

class QComboBox;
class QLineEdit;

namespace sheetlight::ui {

class Section;
class SettingControls;

/// One profile tool's settings, and the limits on the quantity that is traced.
class ToolEditor : public QWidget {
  Q_OBJECT

 public:
  ToolEditor();

  /// Null hides it.
  void show_item(const PlanItem* item);
  /// The key of the one that is chosen.
  [[nodiscard]] std::string quantity() const;

 signals:
  void request_edited(const sheetlight::MeasureRequest& request);
  void limits_edited(const sheetlight::Tolerance& check);
  void quantity_chosen();
  void refused(const QString& message);

 private:
  void make_settings();
  void show_limits();
  void store_limits();

  PlanItem item_{};
  QComboBox* quantities_;
  std::array<QLineEdit*, 2> limits_{};
  Section* settings_ = nullptr;
  SettingControls* controls_ = nullptr;
};

}  // namespace sheetlight::ui
