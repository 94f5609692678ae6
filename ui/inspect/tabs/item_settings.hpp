#pragma once

#include <QCoreApplication>
#include <QWidget>

#include "ui/inspect/workbench.hpp"

namespace sheetlight::ui {

/// What the drawing says of one measurement of the plan, such as its fit, its filter or its drawn place.
class ItemSettings : public QWidget {
  Q_DECLARE_TR_FUNCTIONS(ItemSettings)

 public:
  explicit ItemSettings(const Workbench& bench);

  /// Hidden for a kind that has no settings.
  void show_item(const PlanItem& item);

 private:
  void store();

  Workbench bench_;
  std::string name_;
  MeasureRequest request_{};  // which the controls are bound to
  Section* section_ = nullptr;
  SettingControls* controls_ = nullptr;
};

}  // namespace sheetlight::ui
