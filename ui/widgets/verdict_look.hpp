#pragma once

#include <QIcon>
#include <QString>

#include "ui/widgets/style/theme.hpp"

namespace sheetlight {
enum class PartVerdict;
}  // namespace sheetlight

/// How a verdict looks, wherever it is shown.
namespace sheetlight::ui {

/// "PASS", "FAIL" or "INVALID".
QString word_for(PartVerdict verdict);
Colour colour_of(PartVerdict verdict);
/// Of a shape of its own, for those who cannot tell the colours apart.
QIcon icon_of(PartVerdict verdict, Colour tint);
inline QIcon icon_of(PartVerdict verdict) { return icon_of(verdict, colour_of(verdict)); }

}  // namespace sheetlight::ui
