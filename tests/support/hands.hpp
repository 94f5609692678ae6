#pragma once

#include <QApplication>
#include <QDir>
#include <QFileDialog>
#include <QLineEdit>
#include <QTest>
#include <QTimer>
#include <functional>

#include "ui/widgets/style/theme.hpp"
#include "ui/widgets/text.hpp"

/// What the tests of the window, the Inspect panel and the wizard all do.
namespace sheetlight::test {

/// Gives the file dialogs that `opener` opens these paths in turn. Returns whether all were asked for.
[[nodiscard]] inline bool answer_file_dialogs(const std::vector<Path>& paths,
                                              const std::function<void()>& opener) {
  std::size_t given = 0;
  QTimer hand;
  hand.callOnTimeout([&] {
    auto* dialog = qobject_cast<QFileDialog*>(QApplication::activeModalWidget());
    if (dialog == nullptr || given == paths.size()) return;
    dialog->findChild<QLineEdit*>("fileNameEdit")->setText(ui::path_text(paths[given++]));
    static_cast<QDialog*>(dialog)->accept();
  });
  hand.start(10);
  opener();
  return given == paths.size();
}

/// Replaces the field's text, and presses nothing more.
inline void fill_in(QWidget& field, const QString& text) {
  // What Enter does in a dialog depends on the focus, and no window manager is there to give it.
  field.activateWindow();
  field.setFocus();
  if (!QTest::qWaitFor([&] { return field.hasFocus(); }, 60'000))
    throw std::runtime_error(field.objectName().toStdString() + " does not take the focus");
  QTest::keyClick(&field, Qt::Key_A, Qt::ControlModifier);
  QTest::keyClick(&field, Qt::Key_Backspace);
  QTest::keyClicks(&field, text);
}

/// Replaces the field's text, and presses Enter.
inline void type_into(QWidget& field, const QString& text) {
  fill_in(field, text);
  QTest::keyClick(&field, Qt::Key_Return);
}

/// With SHEETLIGHT_SCREENSHOTS set to a folder, saves `window` there in both themes, or the dialog above it.
inline void save_screenshots(QWidget& window, const QString& name) {
  const QString folder = qEnvironmentVariable("SHEETLIGHT_SCREENSHOTS");
  if (folder.isEmpty()) return;
  for (const ui::Theme theme : {ui::Theme::Light, ui::Theme::Dark}) {
    ui::apply_theme(theme);
    QTest::qWait(900);
    QWidget* dialog = QApplication::activeModalWidget();
    (dialog != nullptr ? *dialog : window)
        .grab()
        .save(QDir(folder).filePath(name + (theme == ui::Theme::Light ? "-light.png" : "-dark.png")));
  }
}

}  // namespace sheetlight::test
