#include "ui/inspect/workbench.hpp"

#include <QUndoStack>

#include "ui/widgets/text.hpp"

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

SettingControls* Workbench::make_controls(QObject* owner) const {
  auto* controls = new SettingControls(owner);
  QObject::connect(controls, &SettingControls::refused, &banner, &Banner::show_error);
  return controls;
}

void Workbench::tell(const QString& message, const std::vector<std::string>& warnings) const {
  QStringList lines{message};
  for (const std::string& warning : warnings) lines << Inspector::tr("Note: %1.").arg(to_qt(warning));
  banner.show_message(warnings.empty() ? Banner::Kind::Success : Banner::Kind::Warning, lines.join('\n'));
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
