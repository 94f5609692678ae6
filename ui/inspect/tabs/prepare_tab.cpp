#include "ui/inspect/tabs/prepare_tab.hpp"

#include <QCheckBox>
#include <QComboBox>
#include <QPushButton>

#include "core/cloud/cloud_edit.hpp"
#include "core/surface/align.hpp"
#include "core/surface/clean.hpp"
#include "core/surface/mesh.hpp"
#include "core/vision/vision.hpp"
#include "ui/inspect/tabs/scan_choice.hpp"
#include "ui/widgets/parts.hpp"
#include "ui/widgets/text.hpp"

namespace sheetlight::ui {
namespace {

/// A tool's cloud, and what to tell about it.
struct Prepared {
  PointCloud cloud;
  QString message;
  Banner::Kind kind = Banner::Kind::Success;
};

QString counted(std::size_t count) { return count_text(static_cast<std::int64_t>(count)); }

QCheckBox* make_option(const char* name, const QString& text, const QString& tooltip, bool on = false) {
  auto* box = named(name, new QCheckBox(text));
  box->setToolTip(tooltip);
  box->setChecked(on);
  return box;
}

Prepared cleaned(const PointCloud& cloud, const CleanOptions& options, const Progress& progress) {
  Prepared result{cloud};
  const CleanReport report = clean(result.cloud, options, progress);
  if (result.cloud.empty())
    throw InputError(PrepareTab::tr("Nothing would be left, so the scan is unchanged.").toStdString());
  result.message =
      PrepareTab::tr("Kept %1 of %2 points.").arg(counted(result.cloud.size()), counted(cloud.size()));
  if (options.remove_table && !report.table_plane) {
    result.message += " " + PrepareTab::tr("No table was found.");
    result.kind = Banner::Kind::Warning;
  }
  return result;
}

/// The library's own words name the commands' options.
QString why_not_aligned(AlignStatus status) {
  if (status == AlignStatus::TooFewPoints)
    return PrepareTab::tr("One of the scans has too few points to align.");
  if (status == AlignStatus::Ambiguous) {
    return PrepareTab::tr(
        "The scans fit in more than one way. Scan a feature that both show, or tick \"The part is symmetric\".");
  }
  return PrepareTab::tr(
      "The scans do not fit each other. Remove the table from both, and see that about half of their surface is in common.");
}

Prepared meshed(const PointCloud& cloud, bool watertight, double size_mm, const Progress& progress) {
  Prepared result{watertight ? mesh_watertight(cloud, {size_mm}, progress)
                             : mesh_grid(cloud, {size_mm}, progress)};
  if (result.cloud.faces.empty()) {
    throw InputError(
        PrepareTab::tr("No neighbours are close enough to join. Make a watertight solid instead.")
            .toStdString());
  }
  const MeshTopology topology = topology_of(result.cloud);
  const QString faces = counted(result.cloud.faces.size());
  result.message = topology.watertight() ? PrepareTab::tr("A watertight solid of %1 faces and %2 mm³.")
                                               .arg(faces, number_text(topology.volume_mm3, 0))
                                         : PrepareTab::tr("An open surface of %1 faces and %2 mm².")
                                               .arg(faces, number_text(topology.area_mm2, 0));
  return result;
}

}  // namespace

PrepareTab::PrepareTab(const Workbench& bench) : bench_(bench) {
  lay_out(this, QBoxLayout::TopToBottom, kPanelMargin, 0,
          {make_cleaning(), make_aligning(), make_meshing(), nullptr});
}

QWidget* PrepareTab::make_cleaning() {
  QCheckBox* strays =
      make_option("clean_strays", tr("Remove strays"), tr("Points that lie apart from any surface"), true);
  QCheckBox* table = make_option("clean_table", tr("Remove table"),
                                 tr("The plane that the part stands on, and all beneath it"));
  auto* voxel = named("clean_voxel", new NumberBox(0, 100, 2, tr("mm")));
  voxel->setSpecialValueText(tr("Keep all"));
  QPushButton* apply = named("clean_apply", make_button(tr("Clean"), "clean"));
  auto* section = new Section(tr("Clean"));
  section->add(row({strays, table}));
  section->add(tr("Thin to"), row({voxel, apply}),
               tr("Keeps one point in each cube of this side, in mm; 0 keeps all"));
  apply->setToolTip(tr("Cleans the selected scan, and estimates its normals. Undo brings it back."));

  connect(apply, &QPushButton::clicked, this, [=, this] {
    clean({.remove_table = table->isChecked(),
           .remove_outliers = strays->isChecked(),
           .voxel_mm = voxel->value()});
  });
  bench_.follow(this, [this, apply] { set_unavailable(apply, bench_.obstacle()); });
  return section;
}

QWidget* PrepareTab::make_aligning() {
  auto* fixed = new ScanChoice(bench_, tr("Click the scan that stays in place"));
  QCheckBox* symmetric = make_option("align_symmetric", tr("The part is symmetric"),
                                     tr("Take the best pose even when others fit as well"));
  QPushButton* apply = named("align_apply", make_button(tr("Align"), "align"));
  QPushButton* merge = named("align_merge", make_button(tr("Align and merge"), "plus"));
  apply->setToolTip(tr("Moves the selected scan onto the other, from any pose"));
  merge->setToolTip(tr("The same, and then makes one scan of the two"));
  auto* section = new Section(tr("Align"));
  section->add(tr("Onto"), fixed,
               tr("The scan that stays in place. About half of their surface should be in common."));
  section->add(symmetric);
  section->add(row({apply, merge}));

  for (QPushButton* button : {apply, merge}) {
    connect(button, &QPushButton::clicked, this,
            [=, this] { align(*fixed->chosen(), button == merge, symmetric->isChecked()); });
    bench_.follow(this, [this, button] {
      set_unavailable(button, bench_.document.scans().size() < 2 ? tr("Aligning needs a second scan.")
                                                                 : bench_.obstacle());
    });
  }
  return section;
}

QWidget* PrepareTab::make_meshing() {
  QComboBox* method = named("mesh_method", make_choice({tr("Surface as scanned"), tr("Watertight solid")}));
  auto* size = named("mesh_size", new NumberBox(0, 100, 2, tr("mm")));
  size->setSpecialValueText(tr("Automatic"));
  QPushButton* apply = named("mesh_apply", make_button(tr("Mesh"), "mesh"));
  auto* section = new Section(tr("Mesh"));
  section->add(tr("Kind"), method,
               tr("A surface keeps the gaps that the scan has. A solid closes them, for printing."));
  section->add(tr("Size"), row({size, apply}),
               tr("A surface's longest edge, or a solid's smallest detail, in mm; 0 chooses it"));
  apply->setToolTip(tr("Adds a mesh of the selected scan to the list"));

  connect(apply, &QPushButton::clicked, this,
          [=, this] { mesh(method->currentIndex() == 1, size->value()); });
  const auto update = [=, this] {
    const Scan* scan = bench_.document.selected();
    const bool gridless = scan != nullptr && scan->cloud->grid.empty();
    if (gridless) method->setCurrentIndex(1);
    set_unavailable(method,
                    gridless ? tr("This cloud has no scan grid, so it can only become a solid.") : QString());
    set_unavailable(apply, bench_.obstacle());
  };
  bench_.follow(this, update);
  return section;
}

void PrepareTab::clean(const CleanOptions& options) {
  const Scan scan = *bench_.document.selected();
  bench_.task.run(
      tr("Cleaning"),
      [scan, options](const Progress& progress) { return cleaned(*scan.cloud, options, progress); },
      [this, scan](Prepared result) {
        bench_.replace(scan, std::move(result.cloud), tr("Clean"));
        bench_.banner.show_message(result.kind, result.message);
      });
}

void PrepareTab::align(const Scan& fixed, bool merge, bool allow_ambiguous) {
  const Scan moving = *bench_.document.selected();
  const auto work = [=](const Progress& progress) {
    const auto vision = make_cpu_vision();
    const Alignment found = sheetlight::align(
        *moving.cloud, *fixed.cloud, {.allow_ambiguous = allow_ambiguous, .vision = vision.get()}, progress);
    if (!found.aligned()) throw InputError(why_not_aligned(found.status).toStdString());
    Prepared result{*moving.cloud,
                    tr("Aligned to %1 mm RMS, with %2% in common.")
                        .arg(number_text(found.rms_mm, 3), number_text(100 * found.overlap, 0))};
    transform(result.cloud, found.fixed_from_moving);
    if (merge) append(result.cloud, *fixed.cloud);
    return result;
  };
  bench_.task.run(tr("Aligning"), work, [this, moving, merge, fixed_id = fixed.id](Prepared result) {
    if (merge) {
      bench_.derive({moving.id, fixed_id}, tr("%1, merged").arg(to_qt(moving.name)), std::move(result.cloud),
                    tr("Merge"));
    } else {
      bench_.replace(moving, std::move(result.cloud), tr("Align"));
      bench_.document.set_visible(fixed_id, true);
    }
    bench_.banner.show_message(result.kind, result.message);
  });
}

void PrepareTab::mesh(bool watertight, double size_mm) {
  const Scan scan = *bench_.document.selected();
  bench_.task.run(
      tr("Meshing"),
      [=](const Progress& progress) { return meshed(*scan.cloud, watertight, size_mm, progress); },
      [this, scan](Prepared result) {
        bench_.derive({scan.id}, tr("%1, mesh").arg(to_qt(scan.name)), std::move(result.cloud), tr("Mesh"));
        bench_.banner.show_message(result.kind, result.message);
      });
}

}  // namespace sheetlight::ui
