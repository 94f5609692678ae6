#pragma once

#include <QObject>
#include <QTimer>
#include <memory>
#include <vector>

#include "jobs/project/scan_journal.hpp"
#include "ui/document/document.hpp"
#include "ui/widgets/task.hpp"

class QLockFile;

namespace sheetlight::ui {

/// Keeps unsaved work on disk, in a locked folder of its own under `root`: the running scan as a journal,
/// and the project soon after each change. An orderly exit removes the folder; a crash leaves it.
class Recovery : public QObject {
  Q_OBJECT

 public:
  Recovery(Document& document, const Path& root, QObject* parent = nullptr);
  ~Recovery() override;

  void begin_scan(std::shared_ptr<const ScanCloud> cloud);
  /// Call once the scan is in the document. Its journal stays until the project has been kept.
  void end_scan();
  /// Keeps the project now, as the program is told to end, and leaves the folder for the next start.
  void leave_behind();

  /// The folders with work in them whose program no longer runs, the newest first.
  static std::vector<Path> abandoned(const Path& root);
  /// Such a folder's project, with each journal as one more scan. Slow. Throws Error.
  static Project recover(const Path& folder, const Progress& progress = {});
  /// Removes an abandoned folder once its work, now in the document, has been kept afresh.
  void supersede(const Path& folder);

 signals:
  /// Work is not being kept.
  void failed(const QString& message);

 private:
  class Store;

  void keep_project();

  Document& document_;
  Path folder_;
  std::unique_ptr<QLockFile> lock_;
  std::shared_ptr<Store> store_;
  std::unique_ptr<ScanJournal> journal_;
  int journal_count_ = 0;
  std::vector<Path> superseded_;
  QTimer delay_;
  std::unique_ptr<Task> task_;
  bool left_behind_ = false;
};

}  // namespace sheetlight::ui
