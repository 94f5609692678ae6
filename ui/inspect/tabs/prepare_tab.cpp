#include "ui/inspect/tabs/prepare_tab.hpp"

#include <QCheckBox>
#include <QComboBox>
#include <QPushButton>

#include "core/cloud/cloud_edit.hpp"
#include "core/cloud/pose_json.hpp"
#include "core/vision/vision.hpp"
#include "ui/inspect/tabs/scan_choice.hpp"
#include "ui/widgets/file_dialogs.hpp"
#include "ui/widgets/parts.hpp"
#include "ui/widgets/text.hpp"

namespace sheetlight::ui {
namespace {

/// A tool's cloud, and what to tell about it.
struct Prepared {
  PointCloud cloud;
  QString message;
  Banner::Kind kind = Banner::Kind::Success;

  void warn(const QString& sentence) {
    message += " " + sentence;
    kind = Banner::Kind::Warning;
  }
};

QString counted(std::size_t count) { return count_text(static_cast<std::int64_t>(count)); }

QCheckBox* make_option(const char* name, const QString& text, const QString& tooltip, bool on = false) {
  auto* box = named(name, new QCheckBox(text));
  box->setToolTip(tooltip);
  box->setChecked(on);
  return box;
}

Prepared cleaned(const PointCloud& cloud, const CleanOptions& options, const Progress& progress) {
  if (options.min_confidence && cloud.confidence.empty())
    throw InputError(
        PrepareTab::tr("This cloud has no confidence. Set Confidence to Any, under More options.")
            .toStdString());
  Prepared result{cloud};
  const CleanReport report = clean(result.cloud, options, progress);
  if (result.cloud.empty())
    throw InputError(PrepareTab::tr("Nothing would be left, so the scan is unchanged.").toStdString());
  result.message =
      PrepareTab::tr("Kept %1 of %2 points.").arg(counted(result.cloud.size()), counted(cloud.size()));
  if (options.remove_table && !report.table_plane) result.warn(PrepareTab::tr("No table was found."));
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

/// Without `options` it stays where it is.
Prepared joined(const PointCloud& moving, const PointCloud& fixed, std::optional<AlignOptions> options,
                bool merge, const Progress& progress) {
  Prepared result{moving, PrepareTab::tr("Merged as they lie.")};
  if (options) {
    const auto vision = make_cpu_vision();
    options->vision = vision.get();
    const Alignment found = align(moving, fixed, *options, progress);
    if (!found.aligned()) throw InputError(why_not_aligned(found.status).toStdString());
    transform(result.cloud, found.fixed_from_moving);
    result.message = PrepareTab::tr("Aligned to %1 mm RMS, with %2% in common.")
                         .arg(number_text(found.rms_mm, 3), number_text(100 * found.overlap, 0));
    if (found.differs_beyond_noise()) {
      result.warn(PrepareTab::tr(
                      "Their noise is only %1 mm. If they show the same part, check the rig's calibration.")
                      .arg(number_text(found.noise_mm, 3)));
    }
  }
  if (!merge) return result;
  const PointCloud moved = std::exchange(result.cloud, fixed);
  QStringList dropped;
  for (const std::string& name : append(result.cloud, moved)) dropped << to_qt(name);
  if (!dropped.isEmpty())
    result.warn(PrepareTab::tr("What only one of them has was left out: %1.").arg(dropped.join(", ")));
  return result;
}

Prepared meshed(const PointCloud& cloud, const MeshOptions& options, const Progress& progress) {
  MadeMesh made = make_mesh(cloud, options, progress);
  Prepared result{std::move(made.mesh)};
  if (result.cloud.faces.empty()) {
    throw InputError(
        PrepareTab::tr(
            "No neighbours are close enough to join. Raise the size, or make a watertight solid instead.")
            .toStdString());
  }
  const MeshTopology topology = topology_of(result.cloud);
  const QString faces = counted(result.cloud.faces.size());
  result.message = topology.watertight() ? PrepareTab::tr("A watertight solid of %1 faces and %2 mm³.")
                                               .arg(faces, number_text(topology.volume_mm3, 0))
                                         : PrepareTab::tr("An open surface of %1 faces and %2 mm².")
                                               .arg(faces, number_text(topology.area_mm2, 0));
  if (made.grid_too_sparse)
    result.warn(PrepareTab::tr("Too little is left of the scan's grid for a surface."));
  return result;
}

}  // namespace

PrepareTab::PrepareTab(const Workbench& bench) : bench_(bench) {
  lay_out(this, QBoxLayout::TopToBottom, kPanelMargin, 0,
          {make_cleaning(), make_aligning(), make_meshing(), make_more(), nullptr});
}

QWidget* PrepareTab::make_more() {
  const auto make_limit = [](const char* name, double highest, int decimals, const QString& unit,
                             const QString& none) {
    auto* box = named(name, new NumberBox(0, highest, decimals, unit));
    box->setSpecialValueText(none);
    return box;
  };
  radius_ = make_limit("clean_radius", 100'000, 1, tr("mm"), tr("Any"));
  confidence_ = make_limit("clean_confidence", 1, 2, {}, tr("Any"));
  margin_ = make_limit("clean_margin", 1000, 2, tr("mm"), tr("Automatic"));
  normals_ = make_option("clean_normals", tr("Estimate normals when cleaning"),
                         tr("Other programs shade and mesh by them"), CleanOptions().normals);
  overlap_ = named("align_overlap", new NumberBox(1, 100, 0, tr("%")));
  overlap_->setValue(100 * AlignOptions().min_overlap);
  auto* section = named("prepare_more", new Section(tr("More options"), false));
  section->add(tr("Keep radius"), radius_, tr("Cleaning keeps what is this near to the z axis, in mm"));
  section->add(tr("Confidence"), confidence_,
               tr("Cleaning keeps points that are at least this certain, from 0 to 1"));
  section->add(tr("Table margin"), margin_,
               tr("The table is cut off this far above it, in mm; 0 goes by its noise"));
  section->add(normals_);
  section->add(tr("In common"), overlap_,
               tr("Aligning needs at least this share of the smaller scan to lie on the other"));
  return section;
}

QWidget* PrepareTab::make_cleaning() {
  QCheckBox* strays =
      make_option("clean_strays", tr("Remove strays"), tr("Points that lie apart from any surface"),
                  CleanOptions().remove_outliers);
  QCheckBox* table = make_option("clean_table", tr("Remove table"),
                                 tr("The plane that the part stands on, and all beneath it"));
  auto* voxel = named("clean_voxel", new NumberBox(0, 100, 2, tr("mm")));
  voxel->setSpecialValueText(tr("Keep all"));
  QPushButton* apply = named("clean_apply", make_button(tr("Clean"), "clean"));
  auto* section = new Section(tr("Clean"));
  section->add(row({strays, table}));
  section->add(tr("Thin to"), row({voxel, apply}),
               tr("Keeps one point in each cube of this side, in mm; 0 keeps all"));
  apply->setToolTip(tr("Cleans the selected scan. Undo brings it back."));

  connect(apply, &QPushButton::clicked, this, [=, this] {
    const auto limit = [](const NumberBox* box) {
      return box->value() > 0 ? std::optional(box->value()) : std::nullopt;
    };
    clean({.radius_mm = limit(radius_),
           .min_confidence = limit(confidence_),
           .remove_table = table->isChecked(),
           .table_margin_mm = margin_->value(),
           .remove_outliers = strays->isChecked(),
           .voxel_mm = voxel->value(),
           .normals = normals_->isChecked()});
  });
  bench_.follow(this, [this, apply] { set_unavailable(apply, bench_.obstacle()); });
  return section;
}

QWidget* PrepareTab::make_aligning() {
  auto* fixed = new ScanChoice(bench_, tr("Click the scan that stays in place"));
  enum Method { kSearch, kRefine, kFromFile, kLeave };
  QComboBox* method =
      named("align_method", make_choice({tr("From any pose"), tr("Refine as they lie"),
                                         tr("Refine a saved pose"), tr("Leave as they lie")}));
  QCheckBox* symmetric = make_option("align_symmetric", tr("The part is symmetric"),
                                     tr("Take the best pose even when others fit as well"));
  QPushButton* apply = named("align_apply", make_button(tr("Align"), "align"));
  QPushButton* merge = named("align_merge", make_button(tr("Align and merge"), "plus"));
  apply->setToolTip(tr("Moves the selected scan onto the other"));
  merge->setToolTip(tr("Makes one scan of the two"));
  auto* section = new Section(tr("Align"));
  section->add(tr("Onto"), fixed,
               tr("The scan that stays in place. About half of their surface should be in common."));
  section->add(tr("Method"), method,
               tr("Refining suits scans that nearly fit already, and surfaces that can slide"));
  section->add(symmetric);
  section->add(row({apply, merge}));

  for (QPushButton* button : {apply, merge}) {
    connect(button, &QPushButton::clicked, this, [=, this] {
      AlignOptions options{.min_overlap = overlap_->value() / 100, .allow_ambiguous = symmetric->isChecked()};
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

  connect(apply, &QPushButton::clicked, this, [=, this] {
    const bool solid = method->currentIndex() == 1;
    mesh({solid, {solid ? 0 : size->value()}, {solid ? size->value() : 0}});
  });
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

void PrepareTab::join(const Scan& fixed, const std::optional<AlignOptions>& options, const Path& pose_file,
                      bool merge) {
  const Scan moving = *bench_.document.selected();
  const auto work = [=](const Progress& progress) {
    std::optional<AlignOptions> posed = options;
    if (posed && !pose_file.empty()) posed->initial_fixed_from_moving = read_alignment(pose_file);
    return joined(*moving.cloud, *fixed.cloud, posed, merge, progress);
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

void PrepareTab::mesh(const MeshOptions& options) {
  const Scan scan = *bench_.document.selected();
  bench_.task.run(
      tr("Meshing"), [=](const Progress& progress) { return meshed(*scan.cloud, options, progress); },
      [this, scan](Prepared result) {
        bench_.derive({scan.id}, tr("%1, mesh").arg(to_qt(scan.name)), std::move(result.cloud), tr("Mesh"));
        bench_.banner.show_message(result.kind, result.message);
      });
}

}  // namespace sheetlight::ui
