#pragma once

#include <QImage>

#include "core/base/files.hpp"
#include "core/pictures/pictures.hpp"

namespace sheetlight::ui {

/// Writes a PNG, replacing the file atomically. Usable from any thread. Throws FileError.
inline void write_picture(const Path& path, const QImage& picture) {
  const QImage rgb = picture.convertToFormat(QImage::Format_RGB888);
  write_png(path, ImageView{{rgb.width(), rgb.height(), PixelFormat::Rgb8, 8 * rgb.bytesPerLine()},
                            rgb.constBits()});
}

}  // namespace sheetlight::ui
