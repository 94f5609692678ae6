#pragma once

#include "ui/inspect/workbench.hpp"

class QAbstractButton;

namespace sheetlight::ui {

/// Lets the button open the profile tools on the selected scan's sections, which then follow the selection.
void open_profiles_with(QAbstractButton* button, const Workbench& bench);

}  // namespace sheetlight::ui
