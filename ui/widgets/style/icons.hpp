#pragma once

#include <QIcon>
#include <QString>

#include "ui/widgets/style/theme.hpp"

namespace sheetlight::ui {

/// resources/icons/NAME.svg, sharp at any size and drawn in the current theme's `tint`.
QIcon icon(const QString& name, Colour tint = Colour::Text);

/// resources/sheetlight.svg, in its own colours.
QIcon application_icon();

}  // namespace sheetlight::ui
