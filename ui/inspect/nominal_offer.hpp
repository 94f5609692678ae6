#pragma once

#include <QCoreApplication>
#include <QObject>

#include "ui/inspect/workbench.hpp"

namespace sheetlight::ui {

/// When a round feature is measured on a part that lies on a STEP model, offers its drawn size as the
/// nominal. The model is one of the open scans, or the reference of one of the plan's comparisons.
class NominalOffer : public QObject {
  Q_DECLARE_TR_FUNCTIONS(NominalOffer)

 public:
  NominalOffer(const Workbench& bench, QObject* parent);

 private:
  void look_up(const std::string& name);

  Workbench bench_;
  Task task_;
};

}  // namespace sheetlight::ui
