#pragma once

#include <functional>
#include <optional>

#include "ui/run/station.hpp"

class QWidget;

/// The Run page's dialogs. Each returns at once, and the line goes on behind it.
namespace sheetlight::ui {

/// What the window's other steps hold, from which a job is made. Each may be missing.
struct Workshop {
  std::string source;
  ScanSettings settings;
  std::optional<Rig> rig;
  Json plan;
};

/// Changes `job`, or without a file makes a new one of it. The user may take over what the workshop holds.
void ask_for_job(QWidget* parent, Station& station, const Job& job, const Workshop& workshop);

/// Locks the station, or unlocks it.
void ask_for_password(QWidget* parent, Station& station);

void ask_for_plc(QWidget* parent, Station& station);

void show_changes(QWidget* parent, const std::vector<LineEvent>& events);

/// Of the station's parts, and kept up to date.
void show_statistics(QWidget* parent, const Station& station);

}  // namespace sheetlight::ui
