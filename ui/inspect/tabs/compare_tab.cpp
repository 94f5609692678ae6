#include "ui/inspect/tabs/compare_tab.hpp"

#include <QCheckBox>
#include <QLabel>
#include <QPushButton>

#include "core/cloud/cloud_file.hpp"
#include "core/inspect/editing.hpp"
#include "ui/inspect/tabs/scan_choice.hpp"
#include "ui/inspect/wording.hpp"
#include "ui/widgets/file_dialogs.hpp"
#include "ui/widgets/parts.hpp"
#include "ui/widgets/plot.hpp"
#include "ui/widgets/text.hpp"

namespace sheetlight::ui {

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
  QToolButton* open = make_tool("folder", {}, tr("Open a mesh or cloud as the reference"));
  QPushButton* apply = named("compare_apply", make_button(tr("Compare"), "compare", Role::Primary));
  QPushButton* plan = named("compare_plan", make_button(tr("Add to plan"), "plan"));
  plan->setToolTip(tr("Compare every scan with this reference"));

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
                       tr("Meshes and clouds (*.stl *.obj *.ply *.pcd *.xyz *.csv);;All files (*)"));
  if (path.empty()) return;
  bench_.task.run(
      tr("Opening"),
      [path](const Progress& progress) {
        return std::make_shared<const PointCloud>(read_cloud(path, progress));
      },
      [this, path](std::shared_ptr<const PointCloud> cloud) {
        Document& document = bench_.document;
        const ScanId part = document.selected() != nullptr ? document.selected()->id : 0;
        const ScanId id = document.add_scan(path_text(path.stem()), std::move(cloud), tr("Open reference"),
                                            Json::object({{"file", path.string()}}));
        document.select(part);
        reference_->choose(id);
      });
}

void CompareTab::compare() {
  const Scan scan = *bench_.document.selected();
  const Scan reference = *reference_->chosen();
  bench_.task.run(
      tr("Comparing"),
      [scan, reference, options = options()](const Progress& progress) {
        std::pair result(*scan.cloud, sheetlight::compare(*scan.cloud, *reference.cloud, options, progress));
        result.first.deviation_mm = std::move(result.second.deviation_mm);
        return result;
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
  const Json& origin = reference_->chosen()->origin;
  if (!origin.has("file")) {
    bench_.banner.show_error(
        tr("A plan reads its reference from a file. Export the reference, and open that file here."));
    return;
  }
  const PlanItem item{
      .request = {.kind = MeasureKind::Compare}, .reference = origin["file"].text(), .comparison = options()};
  bench_.inspector.edit_slowly(tr("Add a comparison"), [item](Plan& plan, const PlanRun&, const Progress&) {
    return add_item(plan, item, Wording::kind(MeasureKind::Compare).toStdString());
  });
}

}  // namespace sheetlight::ui
