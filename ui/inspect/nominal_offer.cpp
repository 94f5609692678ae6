#include "ui/inspect/nominal_offer.hpp"

#include "core/inspect/editing.hpp"
#include "core/measure/nominals.hpp"
#include "ui/widgets/text.hpp"

namespace sheetlight::ui {
namespace {

struct NominalSource {
  Path file;
  std::shared_ptr<const PointCloud> mesh;  ///< For one that is open, and may have been moved.
  Eigen::Isometry3d model_from_scan = Eigen::Isometry3d::Identity();
};

std::vector<NominalSource> nominal_sources(const Document& document, const Inspection& inspection) {
  std::vector<NominalSource> sources;
  for (const Scan& scan : document.scans()) {
    if (scan.origin.has("file") && names_step_file(scan.origin["file"].text()))
      sources.push_back({scan.origin["file"].text(), scan.cloud});
  }
  for (const ItemResult& result : inspection.items) {
    if (result.measurement.comparison && names_step_file(result.item.request.reference))
      sources.push_back({result.item.request.reference, nullptr,
                         result.measurement.comparison->reference_from_cloud * inspection.plan_from_scan()});
  }
  return sources;
}

}  // namespace

NominalOffer::NominalOffer(const Workbench& bench, QObject* parent) : QObject(parent), bench_(bench) {
  connect(&bench_.inspector, &Inspector::added, this, &NominalOffer::look_up);
  connect(&bench_.document, &Document::selection_changed, &task_, &Task::cancel);
  connect(&task_, &Task::failed, this, [this](const QString& message) {
    bench_.banner.show_message(Banner::Kind::Warning, tr("No drawn size can be offered: %1").arg(message));
  });
}

void NominalOffer::look_up(const std::string& name) {
  const std::shared_ptr<const PlanRun> run = bench_.inspector.run();
  const ItemResult* result = run ? run->inspection.find(name) : nullptr;
  if (result == nullptr || !has_drawn_size(result->item.kind())) return;
  const std::vector<NominalSource> sources = nominal_sources(bench_.document, run->inspection);
  if (sources.empty()) return;
  const auto work = [run, result, sources](const Progress& progress) {
    std::optional<DrawnSize> drawn;
    for (auto source = sources.begin(); source != sources.end() && !drawn; ++source) {
      const std::shared_ptr<const CadModel> model = read_cad_model(source->file, progress);
      if (const auto pose = source->mesh ? model_from_mesh(*model, *source->mesh) : source->model_from_scan)
        drawn = drawn_size(*model, result->item.kind(), result->measurement, *pose);
    }
    return drawn;
  };
  task_.run({}, work, [this, name](const std::optional<DrawnSize>& drawn) {
    if (!drawn) {
      bench_.banner.show_message(
          Banner::Kind::Information,
          tr("The model has nothing like %1 at its place. Align the scan onto the model to get drawn sizes.")
              .arg(to_qt(name)));
      return;
    }
    bench_.banner.show_message(Banner::Kind::Information,
                               tr("%1 is drawn with a %2 of %3 mm.")
                                   .arg(to_qt(name), to_qt(drawn->quantity->label.text()).toLower(),
                                        number_text(drawn->nominal_mm, 3)));
    Tolerance check = suggest_check(*drawn->quantity, drawn->nominal_mm);
    const double tolerance_mm = check.even_tolerance().value_or(0);
    check = {check.quantity, drawn->nominal_mm, drawn->nominal_mm - tolerance_mm,
             drawn->nominal_mm + tolerance_mm};
    bench_.banner.offer(tr("Use as nominal"),
                        [this, name, check] { bench_.inspector.set_limits(name, check); });
  });
}

}  // namespace sheetlight::ui
