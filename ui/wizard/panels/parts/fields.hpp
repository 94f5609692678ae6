#pragma once

#include <QStringList>
#include <cmath>
#include <optional>
#include <string>
#include <vector>

#include "core/geometry/rig.hpp"
#include "ui/widgets/controls.hpp"
#include "ui/widgets/text.hpp"

/// Between the library's values and the wizard's fields and labels.
namespace sheetlight::ui {

/// Nothing while the box holds 0 or shows the rig's own step. A scan then takes a recording's positions, or
/// else the rig's step with all its digits.
inline std::optional<double> entered_step(const NumberBox& box, const Motion& motion) {
  const double rounding = 0.51 * std::pow(10, -box.decimals());
  if (box.value() == 0 || std::abs(box.value() - motion.step.value_or(0)) < rounding) return std::nullopt;
  return box.value();
}

/// The library's warnings, each as a sentence on a line of its own.
inline QString sentences(const std::vector<std::string>& warnings) {
  QStringList lines;
  for (const std::string& warning : warnings) {
    const QString text = to_qt(warning);
    lines << text.left(1).toUpper() + text.mid(1) + '.';
  }
  return lines.join('\n');
}

}  // namespace sheetlight::ui
