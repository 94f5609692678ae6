#include "ui/inspect/tabs/compare_tab.hpp"

#include <QCheckBox>
#include <QLabel>
#include <QPushButton>

#include "core/cloud/cloud_edit.hpp"
#include "core/cloud/cloud_file.hpp"
#include "core/inspect/editing.hpp"
#include "ui/inspect/tabs/scan_choice.hpp"
#include "ui/inspect/wording.hpp"
#include "ui/widgets/file_dialogs.hpp"
#include "ui/widgets/parts.hpp"
#include "ui/widgets/plot.hpp"
#include "ui/widgets/text.hpp"

namespace sheetlight::ui {
namespace {

/// The figures are of the points in the box, but every point gets its deviation.
std::pair<PointCloud, Comparison> compared_in(const std::optional<Eigen::AlignedBox3d>& box_mm,
                                              const PointCloud& cloud, const PointCloud& reference,
                                              const CompareOptions& options, const Progress& progress) {
  std::pair result(cloud, box_mm ? compare(crop(cloud, box_mm->cast<float>()), reference, options, progress)
                                 : compare(cloud, reference, options, progress));
  result.first.deviation_mm = std::move(result.second.deviation_mm);
  if (box_mm) {
    PointCloud placed{.points_mm = cloud.points_mm};
    transform(placed, result.second.reference_from_cloud);
    result.first.deviation_mm = compare(placed, reference, {}, progress).deviation_mm;
  }
  return result;
}

/// Empty unless the scan was opened from a file that still gives it as it is now.
Path file_that_holds(const Scan& scan, const Progress& progress) {
  if (!scan.origin.has("file")) return {};
  try {
    const Path path = scan.origin["file"].text();
    const PointCloud stored = read_cloud(path, progress);
    return stored.points_mm == scan.cloud->points_mm && stored.faces == scan.cloud->faces ? path : Path();
  } catch (const Error&) {
    progress.throw_if_cancelled();
    return {};
  }
}

/// An anchored plan moves the part back before it compares, so a reference that lies on this part would miss.
void require_in_place(const Inspection& inspection, const CompareOptions& options) {
  const std::optional<PartPose>& pose = inspection.pose;
  if (options.align || !pose || !pose->found || (pose->shift_mm < 0.5 && pose->turn_deg < 0.5)) return;
  throw InputError(
      CompareTab::tr(
          "This part does not lie where the plan was made. Tick \"Find the best fit first\", or select the scan that the plan was made on.")
          .toStdString());
}

}  // namespace

CompareTab::CompareTab(const Workbench& bench)
    : bench_(bench),
      reference_(new ScanChoice(bench, tr("Click the reference"))),
      tolerance_(named("compare_tolerance", new NumberBox(0.001, 1000, 3, tr("mm")))),
      farthest_(new NumberBox(0, 1000, 2, tr("mm"))),
      align_(named("compare_align", new QCheckBox(tr("Find the best fit first")))),
      share_(named("compare_share", make_label({}, Role::Figure))),
      figures_(make_label({}, Role::Muted)),
      histogram_(new Plot) {
  tolerance_->setPrefix("± ");
  tolerance_->setValue(CompareOptions().tolerance_mm);
  farthest_->setSpecialValueText(tr("Nothing"));
  align_->setToolTip(
      tr("For a reference that lies elsewhere, such as a CAD model. The scan itself is not moved."));
  histogram_->set_axis_titles(tr("Deviation, mm"), tr("Points, %"));
  QToolButton* open =
      named("compare_open", make_tool("folder", {}, tr("Open a mesh or cloud as the reference")));
  QPushButton* apply = named("compare_apply", make_button(tr("Compare"), "compare", Role::Primary));
  QPushButton* plan = named("compare_plan", make_button(tr("Add to plan"), "plan"));
  apply->setToolTip(tr("Colours the selected scan by its deviation. A crop box limits the figures."));
  plan->setToolTip(tr("Compare every scan with this reference, which is saved to a file if it has none"));

  auto* section = new Section(tr("Compare with a reference"));
  QWidget* choice = row({reference_, open}, 0, 4);
  section->add(tr("Reference"), choice, tr("A mesh or cloud of what the part should be"));
  section->add(tr("Tolerance"), tolerance_,
               tr("How far a point may lie from the reference to either side, in mm"));
  section->add(tr("Ignore beyond"), farthest_,
               tr("Farther points, such as the table's, stay out of the figures; in mm"));
  section->add(align_);
  section->add(row({apply, plan}));
  result_ = column({share_, figures_, histogram_}, 0, 4);
  lay_out(this, QBoxLayout::TopToBottom, kPanelMargin, 0, {section, result_, nullptr});

  connect(open, &QToolButton::clicked, this, &CompareTab::open_reference);
  connect(apply, &QPushButton::clicked, this, &CompareTab::compare);
  connect(plan, &QPushButton::clicked, this, &CompareTab::add_to_plan);
  bench_.follow(this, [=, this] {
    const Scan* scan = bench_.document.selected();
    const bool alone = bench_.document.scans().size() == 1;
    set_unavailable(open, bench_.obstacle());
    for (QWidget* button : {apply, plan})
      set_unavailable(button, alone ? tr("Open a reference first.") : bench_.obstacle());
    result_->setVisible(scan != nullptr && scan->cloud == compared_.lock());
  });
}

CompareOptions CompareTab::options() const {
  return {.tolerance_mm = tolerance_->value(),
          .max_distance_mm = farthest_->value(),
          .align = align_->isChecked()};
}

void CompareTab::open_reference() {
  const Path path =
      ask_file_to_open(this, tr("Open a reference"),
                       tr("Meshes and clouds (*.stl *.obj *.ply *.pcd *.xyz *.csv *.png);;All files (*)"));
  if (path.empty()) return;
  bench_.task.run(
      tr("Opening"),
      [path](const Progress& progress) {
        LoadedCloud loaded = load_cloud(path, {}, progress);
        loaded.require_points(path);
        return loaded;
      },
      [this, path](LoadedCloud loaded) {
        Document& document = bench_.document;
        const ScanId part = document.selected() != nullptr ? document.selected()->id : 0;
        const ScanId id = document.add_scan(path_text(path.stem()),
                                            std::make_shared<const PointCloud>(std::move(loaded.cloud)),
                                            tr("Open reference"), Json::object({{"file", path.string()}}));
        document.select(part);
        reference_->choose(id);
        QStringList warnings;
        for (const std::string& warning : loaded.warnings) warnings << to_qt(warning);
        if (!warnings.isEmpty()) bench_.banner.show_message(Banner::Kind::Warning, warnings.join('\n'));
      });
}

void CompareTab::compare() {
  const Scan scan = *bench_.document.selected();
  const Scan reference = *reference_->chosen();
  bench_.task.run(
      tr("Comparing"),
      [scan, reference, options = options(), box_mm = bench_.view.crop_box()](const Progress& progress) {
        return compared_in(box_mm, *scan.cloud, *reference.cloud, options, progress);
      },
      [this, scan, reference_id = reference.id](std::pair<PointCloud, Comparison> result) {
        bench_.replace(scan, std::move(result.first), tr("Compare"));
        bench_.document.set_visible(reference_id, false);
        bench_.view.set_deviation_range(2 * result.second.tolerance_mm);
        bench_.view.set_colour_mode(ColourMode::Deviation);
        compared_ = bench_.document.find(scan.id)->cloud;
        show_result(result.second);
      });
}

void CompareTab::show_result(const Comparison& comparison) {
  const auto mm = [](double value) { return number_text(value, 3); };
  share_->setText(tr("%1% within ± %2 mm")
                      .arg(number_text(100 * comparison.within_share, 1), mm(comparison.tolerance_mm)));
  figures_->setText(tr("Mean %1 mm, RMS %2 mm.\n%3% lie above and %4% below.")
                        .arg(mm(comparison.mean_mm), mm(comparison.rms_mm),
                             number_text(100 * comparison.above_share, 1),
                             number_text(100 * comparison.below_share, 1)));
  const DeviationHistogram& histogram = comparison.histogram;
  Series bars{.style = Series::Style::Bars};
  for (std::size_t i = 0; i < histogram.counts.size(); ++i) {
    bars.points.emplace_back(histogram.middle_mm(i), 100 * static_cast<double>(histogram.counts[i]) /
                                                         static_cast<double>(comparison.compared));
  }
  histogram_->set_series({bars});
  histogram_->set_marks({{Qt::Vertical, -comparison.tolerance_mm, Colour::Fail},
                         {Qt::Vertical, comparison.tolerance_mm, Colour::Fail}});
  result_->show();
}

void CompareTab::add_to_plan() {
  const Scan reference = *reference_->chosen();
  bench_.task.run(
      tr("Checking the reference"),
      [reference](const Progress& progress) { return file_that_holds(reference, progress); },
      [this, reference](const Path& file) { add_with_file(reference, file); });
}

void CompareTab::add_with_file(const Scan& reference, const Path& file) {
  // Early, so that no file is asked for in vain.
  if (const auto& run = bench_.inspector.run()) require_in_place(run->inspection, options());
  const bool unsaved = file.empty();
  const Path path = !unsaved ? file
                             : ask_file_to_save(this, tr("Save the reference, for the plan to read"),
                                                tr("Cloud or mesh (*.ply)"), tr("reference.ply"));
  if (path.empty()) return;
  const PlanItem item{.request = {.kind = MeasureKind::Compare, .box_mm = bench_.view.crop_box()},
                      .reference = path,
                      .comparison = options()};
  bench_.inspector.edit_slowly(
      tr("Add a comparison"),
      [=, cloud = reference.cloud](Plan& plan, const PlanRun& run, const Progress& progress) {
        require_in_place(run.inspection, item.comparison);
        if (unsaved) write_cloud(path, *cloud, {}, progress);
        PlanItem placed = item;
        if (placed.request.box_mm) placed.request.box_mm->transform(run.inspection.plan_from_scan());
        return add_item(plan, placed, Wording::kind(MeasureKind::Compare).toStdString());
      });
}

}  // namespace sheetlight::ui
