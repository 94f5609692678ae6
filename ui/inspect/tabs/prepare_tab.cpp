#include "ui/inspect/tabs/prepare_tab.hpp"

#include <QComboBox>
#include <QFormLayout>
#include <QPushButton>

#include "core/geometry/pose_json.hpp"
#include "jobs/prepare/prepare.hpp"
#include "ui/inspect/tabs/pair_card.hpp"
#include "ui/inspect/tabs/scan_choice.hpp"
#include "ui/widgets/file_dialogs.hpp"
#include "ui/widgets/parts.hpp"
#include "ui/widgets/text.hpp"

namespace sheetlight::ui {
namespace {

/// A tool's cloud, and what to tell about it.
struct Prepared {
  Workpiece piece;
  QString message;
};

QString counted(std::size_t count) { return count_text(static_cast<std::int64_t>(count)); }

}  // namespace

PrepareTab::PrepareTab(const Workbench& bench)
    : bench_(bench),
      controls_(bench.make_controls(this)),
      unplaced_(bind_settings(cleaning_) + bind_settings(aligning_) + bind_settings(meshing_)) {
  take(setting::kUsedBox);  // the view has its own
  lay_out(this, QBoxLayout::TopToBottom, kPanelMargin, 0,
          {make_cleaning(), make_aligning(), new PairCard(bench), make_meshing(), make_more(), nullptr});
}

Binding PrepareTab::take(const Setting& setting) {
  const auto found =
      std::ranges::find(unplaced_, &setting, [](const Binding& each) { return &each.setting(); });
  Binding binding = *found;
  unplaced_.erase(found);
  return binding;
}

QWidget* PrepareTab::make_more() {
  auto* section = named("prepare_more", new Section(tr("More options"), false));
  controls_->add(*section, std::exchange(unplaced_, {}));
  return section;
}

QWidget* PrepareTab::make_cleaning() {
  QPushButton* apply = named("clean_apply", make_button(tr("Clean"), "clean"));
  apply->setToolTip(tr("Cleans the selected scan. Undo brings it back."));
  auto* section = new Section(tr("Clean"));
  section->add(
      row({controls_->make(take(setting::kRemoveStrays)), controls_->make(take(setting::kRemoveTable))}));
  section->add(tr("%1, mm").arg(to_qt(setting::kVoxel.label.text())),
               row({controls_->make(take(setting::kVoxel)), apply}));

  connect(apply, &QPushButton::clicked, this, &PrepareTab::clean);
  bench_.follow(this, [this, apply] { set_unavailable(apply, bench_.obstacle()); });
  return section;
}

QWidget* PrepareTab::make_aligning() {
  auto* fixed = new ScanChoice(bench_, tr("Click the scan that stays in place"));
  enum Method { kSearch, kRefine, kFromFile, kLeave };
  QComboBox* method =
      named("align_method", make_choice({tr("From any pose"), tr("Refine as they lie"),
                                         tr("Refine a saved pose"), tr("Leave as they lie")}));
  QPushButton* apply = named("align_apply", make_button(tr("Align"), "align"));
  QPushButton* merge = named("align_merge", make_button(tr("Align and merge"), "plus"));
  apply->setToolTip(tr("Moves the selected scan onto the other"));
  merge->setToolTip(tr("Makes one scan of the two"));
  auto* section = new Section(tr("Align"));
  section->add(tr("Onto"), fixed,
               tr("The scan that stays in place. About half of their surface should be in common."));
  section->add(tr("Method"), method,
               tr("Refining suits scans that nearly fit already, and surfaces that can slide"));
  controls_->add(*section, take(setting::kAllowAmbiguous));
  section->add(row({apply, merge}));

  for (QPushButton* button : {apply, merge}) {
    connect(button, &QPushButton::clicked, this, [=, this] {
      AlignOptions options = aligning_;
      if (method->currentIndex() == kRefine)
        options.initial_fixed_from_moving = Eigen::Isometry3d::Identity();
      Path pose_file;
      if (method->currentIndex() == kFromFile) {
        pose_file = ask_file_to_open(this, tr("The pose to start from"), tr("Poses (*.json);;All files (*)"));
        // The scans may have changed while the dialog was open.
        if (pose_file.empty() || !button->isEnabled()) return;
      }
      join(*fixed->chosen(), method->currentIndex() == kLeave ? std::nullopt : std::optional(options),
           pose_file, button == merge);
    });
  }
  const auto update = [=, this] {
    const bool leaves = method->currentIndex() == kLeave;
    const QString obstacle =
        bench_.document.scans().size() < 2 ? tr("Aligning needs a second scan.") : bench_.obstacle();
    set_unavailable(apply, leaves && obstacle.isEmpty() ? tr("This method moves nothing.") : obstacle);
    set_unavailable(merge, obstacle);
    merge->setText(leaves ? tr("Merge") : tr("Align and merge"));
  };
  connect(method, &QComboBox::currentIndexChanged, this, update);
  bench_.follow(this, update);
  return section;
}

QWidget* PrepareTab::make_meshing() {
  take(setting::kWatertight);  // as a choice, which can show what the cloud forces
  QComboBox* method =
      named("mesh_method", make_choice({tr("Surface as scanned"), to_qt(setting::kWatertight.label.text())}));
  QPushButton* apply = named("mesh_apply", make_button(tr("Mesh"), "mesh"));
  apply->setToolTip(tr("Adds a mesh of the selected scan to the list"));
  auto* section = new Section(tr("Mesh"));
  section->add(tr("Kind"), method,
               tr("A surface keeps the gaps that the scan has. A solid closes them, for printing."));
  QWidget* edge = controls_->add(*section, take(setting::kMaxEdge));
  QWidget* resolution = controls_->add(*section, take(setting::kResolution));
  section->add(row({nullptr, apply}));

  const auto follow_method = [=, this] {
    meshing_.watertight = method->currentIndex() == 1;
    show_form_row(*section->form(), edge, !meshing_.watertight);
    show_form_row(*section->form(), resolution, meshing_.watertight);
  };
  connect(method, &QComboBox::currentIndexChanged, this, follow_method);
  follow_method();
  connect(apply, &QPushButton::clicked, this, &PrepareTab::mesh);
  const auto update = [=, this] {
    const Scan* scan = bench_.document.selected();
    const bool gridless = scan != nullptr && scan->cloud->grid.empty();
    // A solid that was forced on one cloud is no choice for the next.
    if (gridless || method->testAttribute(Qt::WA_ForceDisabled)) method->setCurrentIndex(gridless ? 1 : 0);
    set_unavailable(method,
                    gridless ? tr("This cloud has no scan grid, so it can only become a solid.") : QString());
    set_unavailable(apply, bench_.obstacle());
  };
  bench_.follow(this, update);
  return section;
}

void PrepareTab::clean() {
  const Scan scan = *bench_.document.selected();
  const auto work = [scan, options = cleaning_](const Progress& progress) {
    Workpiece piece{scan.name, *scan.cloud};
    clean_scan(piece, options, progress);
    return piece;
  };
  bench_.task.run(tr("Cleaning"), work, [this, scan](Workpiece piece) {
    const QString message =
        tr("Kept %1 of %2 points.").arg(counted(piece.cloud.size()), counted(scan.cloud->size()));
    bench_.replace(scan, std::move(piece.cloud), tr("Clean"));
    bench_.tell(message, piece.warnings);
  });
}

void PrepareTab::join(const Scan& fixed, const std::optional<AlignOptions>& options, const Path& pose_file,
                      bool merge) {
  const Scan moving = *bench_.document.selected();
  const auto work = [=, backend = bench_.inspector.backend()](const Progress& progress) {
    Prepared result{{moving.name, *moving.cloud}, tr("Merged as they lie.")};
    if (std::optional<AlignOptions> posed = options) {
      if (!pose_file.empty()) posed->initial_fixed_from_moving = read_alignment(pose_file);
      const Alignment found =
          align_scan(result.piece, *fixed.cloud, fixed.name, *posed, *backend(), progress);
      result.message = tr("Aligned to %1 mm RMS, with %2% in common.")
                           .arg(number_text(found.rms_mm, 3), number_text(100 * found.overlap, 0));
    }
    if (merge) {
      const Workpiece moved = std::exchange(result.piece, {fixed.name, *fixed.cloud});
      merge_scan(result.piece, moved);
    }
    return result;
  };
  bench_.task.run(tr("Aligning"), work, [this, moving, merge, fixed_id = fixed.id](Prepared result) {
    if (merge) {
      bench_.derive({moving.id, fixed_id}, tr("%1, merged").arg(to_qt(moving.name)),
                    std::move(result.piece.cloud), tr("Merge"));
    } else {
      bench_.replace(moving, std::move(result.piece.cloud), tr("Align"));
      bench_.document.set_visible(fixed_id, true);
    }
    bench_.tell(result.message, result.piece.warnings);
  });
}

void PrepareTab::mesh() {
  const Scan scan = *bench_.document.selected();
  const auto work = [scan, options = meshing_](const Progress& progress) {
    Prepared result{{scan.name, *scan.cloud}};
    const MeshTopology topology = mesh_scan(result.piece, options, progress).topology;
    const QString faces = counted(result.piece.cloud.faces.size());
    result.message =
        topology.watertight()
            ? tr("A watertight solid of %1 faces and %2 mm³.").arg(faces, number_text(topology.volume_mm3, 0))
            : tr("An open surface of %1 faces and %2 mm².").arg(faces, number_text(topology.area_mm2, 0));
    return result;
  };
  bench_.task.run(tr("Meshing"), work, [this, scan](Prepared result) {
    bench_.derive({scan.id}, tr("%1, mesh").arg(to_qt(scan.name)), std::move(result.piece.cloud), tr("Mesh"));
    bench_.tell(result.message, result.piece.warnings);
  });
}

}  // namespace sheetlight::ui
