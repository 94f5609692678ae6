#include "ui/document/document.hpp"

#include <QThreadPool>
#include <QUndoStack>
#include <algorithm>
#include <utility>

#include "core/base/encoding.hpp"
#include "core/geometry/rig_file.hpp"

namespace sheetlight::ui {
namespace {

/// Each step may hold a whole cloud.
constexpr int kUndoSteps = 20;

template <class Scans>
auto* find_in(Scans& scans, ScanId id) {
  const auto found = std::ranges::find(scans, id, &Scan::id);
  return found == scans.end() ? nullptr : &*found;
}

/// Freeing a large cloud takes long, and its last owner is often on the GUI thread.
std::shared_ptr<const PointCloud> freed_elsewhere(std::shared_ptr<const PointCloud> cloud) {
  constexpr std::size_t kLargePoints = 1'000'000;
  if (cloud->size() < kLargePoints) return cloud;
  const PointCloud* const points = cloud.get();
  return {points,
          [owner = std::make_shared<std::shared_ptr<const PointCloud>>(std::move(cloud))](const PointCloud*) {
            QThreadPool::globalInstance()->start([owner] { owner->reset(); });
          }};
}

Json json_of(const std::optional<Rig>& rig) { return rig ? to_json(*rig) : Json(); }

bool same_scans(const std::vector<Scan>& left, const std::vector<Scan>& right) {
  return std::ranges::equal(left, right, [](const Scan& a, const Scan& b) {
    return a.id == b.id && a.cloud == b.cloud && a.name == b.name && a.visible == b.visible;
  });
}

}  // namespace

/// A step between two states. It puts back only what differs between them, so that it leaves alone what
/// was since changed without a step: the adopted rig, the settings, the notes, and which scans are shown.
class Document::Change final : public QUndoCommand {
 public:
  Change(Document& document, const QString& action, Project after)
      : QUndoCommand(action), document_(document), before_(document.project_), after_(std::move(after)) {}

  void undo() override { move(after_, before_); }
  void redo() override { move(before_, after_); }

 private:
  void move(Project& from, const Project& to) {
    // A scan that this step takes away comes back with the notes that it has by now.
    for (Scan& scan : from.scans) {
      if (const Scan* now = document_.find(scan.id)) scan.origin = now->origin;
    }
    Project next = document_.project_;
    next.scans = to.scans;
    next.plan = to.plan;
    if (json_of(from.rig) != json_of(to.rig)) next.rig = to.rig;
    ScanId selected = document_.selected_;
    for (Scan& scan : next.scans) {
      const Scan* was = find_in(from.scans, scan.id);
      const Scan* now = document_.find(scan.id);
      if (was == nullptr) selected = scan.id;
      if (was != nullptr && now != nullptr && was->visible == scan.visible) scan.visible = now->visible;
      if (now != nullptr) scan.origin = now->origin;
      if (now != nullptr && now->cloud != scan.cloud && scan.origin.has("verdict"))
        scan.origin.erase("verdict");
    }
    document_.restore(std::move(next), selected);
  }

  Document& document_;
  Project before_;
  Project after_;
};

Document::Document(QObject* parent) : QObject(parent), undo_(new QUndoStack(this)) {
  undo_->setUndoLimit(kUndoSteps);
}

Document::~Document() { undo_->disconnect(); }

const Scan* Document::find(ScanId id) const { return find_in(project_.scans, id); }

void Document::select(ScanId id) {
  if (id == selected_ || find(id) == nullptr) return;
  selected_ = id;
  emit selection_changed();
}

std::string Document::unused_name(const QString& name) const {
  std::string candidate = name.toStdString();
  for (int number = 2; std::ranges::count(project_.scans, candidate, &Scan::name) > 0; ++number) {
    candidate = name.toStdString() + " (" + std::to_string(number) + ")";
  }
  return candidate;
}

ScanId Document::add_scan(const QString& name, std::shared_ptr<const PointCloud> cloud, const QString& action,
                          Json origin) {
  const ScanId id = ++last_id_;
  if (origin.has("verdict")) origin.erase("verdict");  // that was on another cloud
  change(action, [&](Project& project) {
    project.scans.push_back(
        {id, unused_name(name), freed_elsewhere(std::move(cloud)), true, std::move(origin)});
  });
  return id;
}

ScanId Document::add_finished_scan(const QString& name, std::shared_ptr<const PointCloud> cloud,
                                   Json origin) {
  const ScanId id = ++last_id_;
  change(tr("Scan"), [&](Project& project) {
    for (Scan& scan : project.scans) scan.visible = false;
    project.scans.push_back(
        {id, unused_name(name), freed_elsewhere(std::move(cloud)), true, std::move(origin)});
  });
  emit scan_finished(id);
  return id;
}

void Document::replace_cloud(ScanId id, std::shared_ptr<const PointCloud> cloud, const QString& action) {
  if (find(id) == nullptr) return;
  change(action,
         [&](Project& project) { find_in(project.scans, id)->cloud = freed_elsewhere(std::move(cloud)); });
}

void Document::remove_scan(ScanId id) {
  if (find(id) == nullptr) return;
  change(tr("Remove scan"), [&](Project& project) {
    std::erase_if(project.scans, [id](const Scan& scan) { return scan.id == id; });
  });
}

void Document::rename_scan(ScanId id, const QString& name) {
  if (find(id) == nullptr || name.trimmed().isEmpty() || find(id)->name == name.toStdString()) return;
  change(tr("Rename scan"), [&](Project& project) { find_in(project.scans, id)->name = unused_name(name); });
}

void Document::set_visible(ScanId id, bool visible) {
  Scan* scan = find_in(project_.scans, id);
  if (scan == nullptr || std::exchange(scan->visible, visible) == visible) return;
  emit scans_changed();
}

void Document::note_on(ScanId id, std::string_view key, const std::string& text) {
  Scan* scan = find_in(project_.scans, id);
  if (scan == nullptr || (scan->origin.has(key) ? scan->origin[key] == Json(text) : text.empty())) return;
  if (!scan->origin.is_object()) scan->origin = Json::object();
  scan->origin.set(key, text);
  emit notes_changed();
}

void Document::note_verdict(ScanId id, const std::string& verdict) {
  note_on(id, "verdict", verdict);
  note_on(id, "judged_by", plan_fingerprint_);
}

std::string Document::verdict_of(const Scan& scan) const {
  const Json& notes = scan.origin;
  const bool holds = notes.has("verdict") && notes["verdict"].is_text() && notes.has("judged_by") &&
                     notes["judged_by"] == Json(plan_fingerprint_);
  return holds ? notes["verdict"].text() : std::string();
}

void Document::set_rig(std::optional<Rig> rig, const QString& action) {
  if (json_of(rig) == json_of(project_.rig)) return;
  change(action, [&](Project& project) { project.rig = std::move(rig); });
}

void Document::adopt_rig(std::optional<Rig> rig) {
  if (json_of(rig) == json_of(project_.rig)) return;
  project_.rig = std::move(rig);
  emit rig_changed();
}

void Document::set_plan(Json plan, const QString& action) {
  if (plan == project_.plan) return;
  change(action, [&](Project& project) { project.plan = std::move(plan); });
}

void Document::set_settings(Json settings) { project_.settings = std::move(settings); }

void Document::mark_saved(const Path& path, std::uint64_t revision) {
  path_ = path;
  modified_ = revision != revision_;
  emit state_changed();
}

void Document::reset(Project project, const Path& path, bool modified) {
  undo_->clear();
  for (Scan& scan : project.scans) {
    scan.id = ++last_id_;
    scan.cloud = freed_elsewhere(std::move(scan.cloud));
  }
  restore(std::move(project), 0);
  path_ = path;
  modified_ = modified;
  emit replaced();
  emit state_changed();
}

void Document::change(const QString& action, const std::function<void(Project&)>& edit) {
  Project after = project_;
  edit(after);
  undo_->push(new Change(*this, action, std::move(after)));
}

void Document::restore(Project project, ScanId selected_id) {
  const auto selection = [this] {
    return std::pair(selected_, selected() != nullptr ? selected()->cloud : nullptr);
  };
  const auto old_selection = selection();
  const Project old = std::exchange(project_, std::move(project));
  selected_ = selected_id;
  if (selected() == nullptr) selected_ = project_.scans.empty() ? 0 : project_.scans.back().id;
  if (old.plan != project_.plan) plan_fingerprint_ = fingerprint(project_.plan.dump());
  ++revision_;
  modified_ = true;

  if (!same_scans(old.scans, project_.scans)) emit scans_changed();
  if (old_selection != selection()) emit selection_changed();
  if (json_of(old.rig) != json_of(project_.rig)) emit rig_changed();
  if (old.plan != project_.plan) emit plan_changed();
  emit state_changed();
}

}  // namespace sheetlight::ui
