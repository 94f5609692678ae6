#pragma once

#include <QWidget>
#include <functional>
#include <vector>

#include "ui/session/session.hpp"
#include "ui/widgets/task.hpp"

class QLabel;
class QLineEdit;
class QListWidget;

namespace sheetlight::ui {

class Banner;
class NumberBox;

/// Looks for cameras, on another thread, when the user asks.
using CameraSearch = std::function<std::vector<CameraIdentity>()>;

/// Choosing a source, and setting up its camera and stage beside the live picture.
class ConnectPage : public QWidget {
  Q_OBJECT

 public:
  ConnectPage(Session& session, CameraSearch search, bool remember);

  /// Cameras that were used before, which are listed without a search.
  void add_known_cameras(const QStringList& names);

 signals:
  void source_chosen(const sheetlight::ui::Connection& connection);

 private:
  QWidget* make_sources();
  QWidget* make_other_sources();
  QWidget* make_present_source();
  void add_camera(const QString& name, const QString& description);
  void search_cameras();
  void connect_camera();
  void follow_session();

  Session& session_;
  CameraSearch search_;
  QWidget* choosers_ = nullptr;
  QListWidget* cameras_ = nullptr;
  QLineEdit* address_ = nullptr;
  QLineEdit* encoder_ = nullptr;
  NumberBox* encoder_bits_ = nullptr;
  Banner* banner_ = nullptr;
  QLabel* present_ = nullptr;
  QWidget* disconnect_ = nullptr;
  Task task_;
};

}  // namespace sheetlight::ui
