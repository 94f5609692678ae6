#pragma once

#include <QString>

#include "core/inspect/plan.hpp"
#include "core/profile_tools/trace.hpp"
#include "ui/widgets/plot.hpp"

class QLabel;

/// How a profile tool's readings are shown.
namespace sheetlight::ui {

/// "Depth 3.012 mm". An empty key means the main quantity.
QString reading_text(const ProfileReading& reading, ProfileShape shape, const std::string& key);
/// By the item's limits.
Colour reading_tint(const PlanItem& item, const ProfileReading& reading);

struct ShownTrace {
  const ProfileTrace& trace;
  const PlanItem* item;  ///< Null when no tool is selected.
  std::string key;
  std::optional<double> position;  ///< Of the profile that is shown.
  bool live = false;               ///< Positions are then frames.
};

/// Plots one quantity along the travel with its limits, and says in `outcome` where the tool fails.
void show_trace(Plot& plot, QLabel& outcome, const ShownTrace& shown);

}  // namespace sheetlight::ui
