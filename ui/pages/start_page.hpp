#pragma once

#include <QWidget>

namespace sheetlight::ui {

/// The first screen: the demo rig or line, a camera or a file, and what was used lately.
class StartPage : public QWidget {
  Q_OBJECT

 public:
  StartPage();

  /// Sources and files, the latest first.
  void set_recent(const QStringList& names);

 signals:
  void demo_chosen();
  void line_chosen();
  void camera_chosen();
  void file_chosen();
  void recent_chosen(const QString& name);

 protected:
  void paintEvent(QPaintEvent* event) override;

 private:
  QWidget* recent_;
};

}  // namespace sheetlight::ui
