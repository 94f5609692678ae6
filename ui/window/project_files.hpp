#pragma once

#include <QObject>
#include <QStringList>
#include <deque>
#include <functional>
#include <memory>

#include "ui/document/recovery.hpp"
#include "ui/session/session.hpp"

namespace sheetlight::ui {

class Banner;
struct CloudReading;

/// Opening and saving: whatever is named or dropped, the project, the recent files, and work that a crash
/// left behind. Files are read and written off the GUI thread, and what happens is told in the banner.
class ProjectFiles : public QObject {
  Q_OBJECT

 public:
  /// Unsaved work is kept under `recovery_root`, unless that is empty. With `remember`, the recent files are
  /// kept in the user's settings.
  ProjectFiles(QWidget& window, Document& document, Session& session, Banner& banner,
               const Path& recovery_root, bool remember);

  /// Whether open() would take `name` for a source of pictures.
  static bool names_source(const QString& name);
  /// A project, cloud, height map, rig, plan, job or source. Several are opened in turn.
  void open(const QString& name);
  void ask_and_open();
  /// Asks for a cloud, and then for its unit and, of a text table, its columns.
  void ask_and_import_cloud();
  /// Adds a button to the banner, for a picture that was taken for a camera's.
  void offer_as_heights(const Path& picture);
  void ask_and_open_rig();
  /// Keeps the rig and the scan settings.
  void start_afresh();

  /// Each asks for a file when it needs one, and calls `then` only once the project is saved.
  void save(const std::function<void()>& then = {});
  void save_as(const std::function<void()>& then = {});
  void save_to(const Path& path, const std::function<void()>& then = {});
  /// Calls `then` unless there is unsaved work that the user wants to go on with.
  void confirm_discard(const std::function<void()>& then);

  void offer_recovery();
  /// Keeps unsaved work for the next start, when there is no time to ask.
  void leave_behind();

  /// The latest first.
  [[nodiscard]] const QStringList& recent() const { return recent_; }
  void add_recent(const QString& name);
  void clear_recent();

  [[nodiscard]] Task& reading() { return reading_; }
  [[nodiscard]] Task& writing() { return writing_; }
  [[nodiscard]] bool busy() const { return reading_.busy() || writing_.busy() || !waiting_.empty(); }

 signals:
  void source_named(const QString& name);
  void plan_named(const sheetlight::Path& path);
  void job_named(const sheetlight::Path& path);
  /// A project or a cloud has put scans in the list.
  void scans_opened();
  void recent_changed();

 private:
  void open_next();
  void open_project(const Path& path);
  void import_cloud(const Path& path);
  void open_cloud(const Path& path, const CloudReading& reading);
  void open_json(const Path& path);
  void recover(const Path& folder);
  void replace_project(Project project, const Path& path, bool modified);
  bool refuse_while_scanning();
  void set_recent(const QStringList& names);

  QWidget& window_;
  Document& document_;
  Session& session_;
  Banner& banner_;
  Path recovery_root_;
  bool remember_;
  QStringList recent_;
  std::deque<QString> waiting_;
  Path table_being_read_;
  int project_number_ = 0;  // tells a save of an earlier project from one of this
  std::unique_ptr<Recovery> recovery_;
  Task reading_;
  Task writing_;
};

}  // namespace sheetlight::ui
