#pragma once

#include <QObject>
#include <QString>
#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "jobs/project/project.hpp"

class QUndoStack;

namespace sheetlight::ui {

/// The open project. Each change can be undone; its `action` names it in the Edit menu ("Remove outliers").
/// Clouds are never changed in place, so a worker may keep reading one through its shared_ptr.
class Document : public QObject {
  Q_OBJECT

 public:
  explicit Document(QObject* parent = nullptr);
  ~Document() override;

  [[nodiscard]] const Project& project() const { return project_; }
  [[nodiscard]] const std::vector<Scan>& scans() const { return project_.scans; }
  /// Null when there is none. Good until the next change.
  [[nodiscard]] const Scan* find(ScanId id) const;
  /// The scan that tools work on. Null only while the list is empty.
  [[nodiscard]] const Scan* selected() const { return find(selected_); }
  void select(ScanId id);

  /// Selects it. A name that is taken gets a number.
  ScanId add_scan(const QString& name, std::shared_ptr<const PointCloud> cloud, const QString& action,
                  Json origin = {});
  /// Adds what the scanner made, hides the others, and then emits scan_finished().
  ScanId add_finished_scan(const QString& name, std::shared_ptr<const PointCloud> cloud, Json origin = {});
  /// These four do nothing when the scan is gone.
  void replace_cloud(ScanId id, std::shared_ptr<const PointCloud> cloud, const QString& action);
  void remove_scan(ScanId id);
  void rename_scan(ScanId id, const QString& name);
  /// Is saved, but is no step to undo.
  void set_visible(ScanId id, bool visible);
  /// Puts a fact about the part, such as its "serial", into the scan's origin. Likewise no step to undo.
  void note_on(ScanId id, std::string_view key, const std::string& text);
  /// Keeps "pass", "fail" or "invalid" with the scan, for as long as its cloud and the plan stay as they are.
  void note_verdict(ScanId id, const std::string& verdict);
  /// Empty when the present plan has not judged it.
  [[nodiscard]] std::string verdict_of(const Scan& scan) const;

  [[nodiscard]] const std::optional<Rig>& rig() const { return project_.rig; }
  void set_rig(std::optional<Rig> rig, const QString& action);
  /// For the rig that a source or the command line brings: no step to undo, and nothing to save.
  void adopt_rig(std::optional<Rig> rig);

  /// Null when there is none.
  [[nodiscard]] const Json& plan() const { return project_.plan; }
  void set_plan(Json plan, const QString& action);

  /// Is saved, but is no step to undo.
  void set_settings(Json settings);

  /// Several changes become one step between its beginMacro() and endMacro().
  [[nodiscard]] QUndoStack& undo_stack() { return *undo_; }

  /// Rises with every change that is worth saving.
  [[nodiscard]] std::uint64_t revision() const { return revision_; }
  [[nodiscard]] bool modified() const { return modified_; }
  /// Empty until it has been saved.
  [[nodiscard]] const Path& path() const { return path_; }
  /// The project as it was at `revision` is now in `path`.
  void mark_saved(const Path& path, std::uint64_t revision);
  /// Starts afresh, with nothing to undo.
  void reset(Project project, const Path& path = {}, bool modified = false);

 signals:
  /// One was added, removed, renamed, replaced, shown or hidden; by undo too, as for all of these.
  void scans_changed();
  /// Another scan is selected, or the selected one has another cloud.
  void selection_changed();
  /// The scanner has delivered a scan, which is now selected. Not emitted by redo.
  void scan_finished(sheetlight::ScanId id);
  /// A scan has got a note or a verdict.
  void notes_changed();
  void rig_changed();
  void plan_changed();
  /// modified(), path() or revision() has changed.
  void state_changed();
  /// reset() has put another project here.
  void replaced();

 private:
  class Change;

  void change(const QString& action, const std::function<void(Project&)>& edit);
  void restore(Project project, ScanId selected);
  [[nodiscard]] std::string unused_name(const QString& name) const;

  Project project_;
  std::string plan_fingerprint_;
  ScanId selected_ = 0;
  ScanId last_id_ = 0;
  QUndoStack* undo_;
  Path path_;
  std::uint64_t revision_ = 0;
  bool modified_ = false;
};

}  // namespace sheetlight::ui
