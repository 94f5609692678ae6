#include "ui/inspect/workbench.hpp"

#include <QUndoStack>

namespace sheetlight::ui {
namespace {

class HideScan final : public QUndoCommand {
 public:
  HideScan(Document& document, ScanId id) : document_(document), id_(id) {}
  void redo() override { document_.set_visible(id_, false); }
  void undo() override { document_.set_visible(id_, true); }

 private:
  Document& document_;
  ScanId id_;
};

}  // namespace

QString Workbench::obstacle() const {
  if (document.selected() == nullptr) return Inspector::tr("Scan a part or open a cloud first.");
  return task.busy() || inspector.editing() ? Inspector::tr("Wait for the work under way, or cancel it.")
                                            : QString();
}

void Workbench::follow(QObject* owner, const std::function<void()>& update) const {
  QObject::connect(&inspector, &Inspector::changed, owner, update);
  QObject::connect(&document, &Document::scans_changed, owner, update);
  QObject::connect(&task, &Task::busy_changed, owner, update);
  update();
}

void Workbench::replace(const Scan& from, PointCloud cloud, const QString& action) const {
  const Scan* now = document.find(from.id);
  if (now == nullptr || now->cloud != from.cloud) {
    throw Error(Inspector::tr("The scan was changed meanwhile. Try again.").toStdString());
  }
  document.replace_cloud(from.id, std::make_shared<const PointCloud>(std::move(cloud)), action);
}

void Workbench::derive(const std::vector<ScanId>& sources, const QString& name, PointCloud cloud,
                       const QString& action) const {
  const Scan* first = document.find(sources.at(0));
  Json origin = first != nullptr ? first->origin : Json();
  if (origin.has("file")) origin.erase("file");
  QUndoStack& steps = document.undo_stack();
  steps.beginMacro(action);
  document.add_scan(name, std::make_shared<const PointCloud>(std::move(cloud)), action, origin);
  for (const ScanId id : sources) steps.push(new HideScan(document, id));
  steps.endMacro();
}

}  // namespace sheetlight::ui
