#pragma once

#include <QObject>
#include <functional>
#include <memory>

#include "core/inspect/inspection.hpp"
#include "ui/widgets/task.hpp"

namespace sheetlight::ui {

class Document;

/// A plan's results on one cloud.
struct PlanRun {
  std::shared_ptr<const PointCloud> cloud;
  Json anchor;  ///< The plan's, or null.
  Inspection inspection;
};

/// Runs the plan, and reuses from `earlier`, which may be null, whatever still holds. Slow; for any thread.
std::shared_ptr<const PlanRun> run_plan(std::shared_ptr<const PointCloud> cloud, const Plan& plan,
                                        const PlanRun* earlier, const Progress& progress);

/// Keeps the results of the document's plan on its selected scan up to date, and makes the plan's changes.
class Inspector : public QObject {
  Q_OBJECT

 public:
  /// Runs on another thread, with the plan's results so far. It returns the name of the measurement that it
  /// added, if any; when that cannot be measured, the change is dropped.
  using SlowEdit = std::function<std::string(Plan&, const PlanRun&, const Progress&)>;

  explicit Inspector(Document& document);

  [[nodiscard]] Document& document() const { return document_; }
  [[nodiscard]] const Plan& plan() const { return plan_; }
  /// The newest results on the selected scan, or null. They follow the plan's last change once current().
  [[nodiscard]] const std::shared_ptr<const PlanRun>& run() const { return run_; }
  [[nodiscard]] bool current() const { return current_; }
  /// Whether a slow edit is under way, which any other change would cancel.
  [[nodiscard]] bool editing() const { return editing_; }
  [[nodiscard]] Task& task() { return task_; }

  /// Each is one step to undo, or ends in failed().
  void edit(const QString& action, const std::function<void(Plan&)>& change);
  void edit_slowly(const QString& action, SlowEdit change);
  /// A plan that gets its first limits is anchored to the selected scan's part too.
  void set_limits(const std::string& name, const Tolerance& check);
  void anchor(bool keep_base);
  void refresh();

 signals:
  void changed();
  void added(const std::string& name);
  void failed(const QString& message);

 private:
  void follow_plan();

  Document& document_;
  Plan plan_;
  std::shared_ptr<const PlanRun> run_;
  bool current_ = false;
  bool editing_ = false;
  Task task_;
};

}  // namespace sheetlight::ui
