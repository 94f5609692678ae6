#pragma once

#include <QString>

#include "core/base/files.hpp"

class QWidget;

/// File dialogs that start in the folder used last. Each returns an empty path when it is dismissed.
namespace sheetlight::ui {

inline constexpr const char* kPicturePatterns = "*.png *.jpg *.jpeg *.tif *.tiff *.bmp *.pgm";
inline constexpr const char* kRecordingPatterns = "*.slrec *.mp4 *.avi *.mkv *.mov";

/// `filters` is as for QFileDialog; a name typed without an extension gets the chosen filter's.
Path ask_file_to_open(QWidget* parent, const QString& title, const QString& filters);
Path ask_file_to_save(QWidget* parent, const QString& title, const QString& filters, const QString& name);
/// As HTML or as PDF. `stem` is the name that is offered.
Path ask_report_file(QWidget* parent, const QString& stem);
Path ask_folder(QWidget* parent, const QString& title);
Path ask_picture(QWidget* parent, const QString& title);
/// Or a video.
Path ask_recording(QWidget* parent, const QString& title);

}  // namespace sheetlight::ui
