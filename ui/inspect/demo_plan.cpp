#include "ui/inspect/demo_plan.hpp"

#include <QFile>

/// A static library's resources must be asked for, from outside any namespace.
static void link_plans() { Q_INIT_RESOURCE(plans); }

namespace sheetlight::ui {

Plan demo_plan() {
  link_plans();
  QFile file(":/plans/demo-part.json");
  file.open(QIODevice::ReadOnly);
  return plan_from_json(Json::parse(file.readAll().toStdString(), "the demo plan"));
}

}  // namespace sheetlight::ui
