#pragma once

#include <QObject>
#include <functional>
#include <memory>

#include "jobs/inspect/plan_run.hpp"
#include "jobs/project/project.hpp"
#include "ui/inspect/inspect_panel.hpp"
#include "ui/widgets/task.hpp"

namespace sheetlight::ui {

class Document;

/// Keeps the results of the document's plan on its selected scan up to date, and makes the plan's changes.
class Inspector : public QObject {
  Q_OBJECT

 public:
  Inspector(Document& document, BriefBackend backend);

  [[nodiscard]] const BriefBackend& backend() const { return backend_; }
  /// The document's rig if it made the scan. It vouches for no other.
  [[nodiscard]] std::optional<Rig> rig_of(const Scan& scan) const;
  [[nodiscard]] Document& document() const { return document_; }
  [[nodiscard]] const Plan& plan() const { return plan_; }
  /// The newest results on the selected scan, or null. They follow the plan's last change once current().
  [[nodiscard]] const std::shared_ptr<const PlanRun>& run() const { return run_; }
  [[nodiscard]] bool current() const { return current_; }
  /// Whether a slow edit is under way, which any other change would cancel.
  [[nodiscard]] bool editing() const { return editing_; }
  [[nodiscard]] Task& task() { return task_; }

  /// Each is one step to undo, or ends in failed(). A slow one runs on another thread.
  void edit(const QString& action, const std::function<void(Plan&)>& change);
  void edit_slowly(const QString& action, PlanEdit change);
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
  BriefBackend backend_;
  Plan plan_;
  std::shared_ptr<const PlanRun> run_;
  bool current_ = false;
  bool editing_ = false;
  Task task_;
};

}  // namespace sheetlight::ui
