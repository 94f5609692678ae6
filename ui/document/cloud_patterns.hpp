#pragma once

#include <QStringList>

#include "core/cloud/cloud_file.hpp"
#include "ui/widgets/text.hpp"

namespace sheetlight::ui {

/// For a file dialog's filter: every cloud, mesh and height map that is read.
inline QString cloud_patterns() {
  QStringList patterns;
  for (const std::string& extension : cloud_extensions()) patterns << "*" + to_qt(extension);
  return patterns.join(' ') + " *.png *.tif *.tiff";
}

}  // namespace sheetlight::ui
