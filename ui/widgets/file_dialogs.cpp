#include "ui/widgets/file_dialogs.hpp"

#include <QCoreApplication>
#include <QFileDialog>
#include <QSettings>

#include "ui/widgets/text.hpp"

namespace sheetlight::ui {
namespace {

struct FileDialogs {
  Q_DECLARE_TR_FUNCTIONS(FileDialogs)
};

Path ask(QFileDialog& dialog, const QString& name = {}) {
  constexpr const char* kFolderKey = "files/folder";
  if (const QString folder = QSettings().value(kFolderKey).toString(); !folder.isEmpty()) {
    dialog.setDirectory(folder);
  }
  if (!name.isEmpty()) dialog.selectFile(name);
  if (dialog.exec() != QDialog::Accepted || dialog.selectedFiles().isEmpty()) return {};
  const QString chosen = dialog.selectedFiles().constFirst();
  QSettings().setValue(kFolderKey, QFileInfo(chosen).absolutePath());
  return to_path(chosen);
}

}  // namespace

Path ask_file_to_open(QWidget* parent, const QString& title, const QString& filters) {
  QFileDialog dialog(parent, title, {}, filters);
  dialog.setFileMode(QFileDialog::ExistingFile);
  return ask(dialog);
}

Path ask_file_to_save(QWidget* parent, const QString& title, const QString& filters, const QString& name) {
  QFileDialog dialog(parent, title, {}, filters);
  dialog.setAcceptMode(QFileDialog::AcceptSave);
  const auto follow = [&dialog](const QString& filter) {
    dialog.setDefaultSuffix(filter.section("*.", 1, 1).section(')', 0, 0).trimmed());
  };
  QObject::connect(&dialog, &QFileDialog::filterSelected, follow);
  follow(dialog.selectedNameFilter());
  return ask(dialog, name);
}

Path ask_report_file(QWidget* parent, const QString& stem) {
  return ask_file_to_save(parent, FileDialogs::tr("Save the report"),
                          FileDialogs::tr("Web page (*.html);;PDF (*.pdf)"), stem);
}

Path ask_folder(QWidget* parent, const QString& title) {
  QFileDialog dialog(parent, title);
  dialog.setFileMode(QFileDialog::Directory);
  return ask(dialog);
}

Path ask_picture(QWidget* parent, const QString& title) {
  return ask_file_to_open(parent, title,
                          FileDialogs::tr("Pictures (%1);;All files (*)").arg(kPicturePatterns));
}

Path ask_recording(QWidget* parent, const QString& title) {
  return ask_file_to_open(
      parent, title, FileDialogs::tr("Recordings and videos (%1);;All files (*)").arg(kRecordingPatterns));
}

}  // namespace sheetlight::ui
