#pragma once

#include <QObject>
#include <deque>

#include "jobs/inspect/record.hpp"
#include "ui/inspect/inspector.hpp"

namespace sheetlight::ui {

/// Reads and writes plans, log rows and reports, in the order asked, so that none displaces another.
class Recorder : public QObject {
  Q_OBJECT

 public:
  explicit Recorder(Inspector& inspector);

  /// Judges the scan by the plan as it is now. The request gets its rig here.
  void record(const Scan& scan, RecordRequest request);
  /// So that a folder which cannot be made shows before the part is scanned.
  void prepare_reports(const Path& folder);
  void open_plan(const Path& path);
  void open_demo_plan();
  void save_plan(const Path& path);

  [[nodiscard]] bool busy() const { return task_.busy() || !waiting_.empty(); }

 signals:
  void saved(const QString& message);
  void failed(const QString& message);

 private:
  /// Runs on another thread with the inspector's newest results, and returns what to do on this one.
  using Job = std::function<std::function<void()>(const PlanRun*)>;

  void enqueue(Job job);
  void start_next();
  std::function<void()> announcing(const Path& path);

  Inspector& inspector_;
  std::deque<Job> waiting_;
  Task task_;
};

}  // namespace sheetlight::ui
