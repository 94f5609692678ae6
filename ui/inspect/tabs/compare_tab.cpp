#include "ui/inspect/tabs/compare_tab.hpp"

#include <QLabel>
#include <QPushButton>

#include "core/inspect/editing.hpp"
#include "core/measure/kinds/kinds.hpp"
#include "jobs/inspect/compare_scan.hpp"
#include "jobs/prepare/open_cloud.hpp"
#include "ui/document/cloud_patterns.hpp"
#include "ui/inspect/tabs/scan_choice.hpp"
#include "ui/widgets/file_dialogs.hpp"
#include "ui/widgets/parts.hpp"
#include "ui/widgets/plot.hpp"
#include "ui/widgets/text.hpp"

namespace sheetlight::ui {
namespace {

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
      share_(named("compare_share", make_label({}, Role::Figure))),
      figures_(make_label({}, Role::Muted)),
      histogram_(new Plot) {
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
  bench_.make_controls(this)->add(*section, bind_settings(options_));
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

void CompareTab::open_reference() {
  const Path path =
      ask_file_to_open(this, tr("Open a reference"),
                       tr("Meshes, clouds and height maps (%1);;All files (*)").arg(cloud_patterns()));
  if (path.empty()) return;
  bench_.task.run(
      tr("Opening"),
      [path](const Progress& progress) {
        OpenedCloud opened = open_cloud(path, {}, progress);
        opened.require_points(path);
        return opened;
      },
      [this](OpenedCloud opened) {
        const QString warnings = lines_text(opened.warnings);
        const Scan scan = std::move(opened).into_scan();
        Document& document = bench_.document;
        const ScanId part = document.selected() != nullptr ? document.selected()->id : 0;
        const ScanId id = document.add_scan(to_qt(scan.name), scan.cloud, tr("Open reference"), scan.origin);
        document.select(part);
        reference_->choose(id);
        if (!warnings.isEmpty()) bench_.banner.show_message(Banner::Kind::Warning, warnings);
      });
}

void CompareTab::compare() {
  const Scan scan = *bench_.document.selected();
  const Scan reference = *reference_->chosen();
  bench_.task.run(
      tr("Comparing"),
      [scan, reference,
       request = CompareRequest{options_, bench_.view.crop_box(), true}](const Progress& progress) {
        Workpiece piece{scan.name, *scan.cloud};
        Comparison comparison = compare_scan(piece, *reference.cloud, reference.name, request, progress);
        return std::pair(std::move(piece.cloud), std::move(comparison));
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
                      .arg(number_text(100 * comparison.conforming_share(), 1), mm(comparison.tolerance_mm)));
  QString figures =
      tr("Mean %1 mm, RMS %2 mm.\n%3% lie above and %4% below.")
          .arg(mm(comparison.mean_mm), mm(comparison.rms_mm), number_text(100 * comparison.above_share, 1),
               number_text(100 * comparison.below_share, 1));
  if (comparison.table_points + comparison.strays > 0)
    figures += "\n" + tr("Grey points are the table or strays, and do not count.");
  for (const std::string& warning : comparison.warnings)
    figures += "\n" + tr("Note: %1.").arg(to_qt(warning));
  figures_->setText(figures);
  const DeviationHistogram& histogram = comparison.histogram;
  Series bars{.style = Series::Style::Bars};
  for (std::size_t i = 0; i < histogram.counts.size(); ++i) {
    bars.points.emplace_back(histogram.middle_mm(i), 100 * static_cast<double>(histogram.counts[i]) /
                                                         static_cast<double>(comparison.counted()));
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
  if (const auto& run = bench_.inspector.run()) require_in_place(run->inspection, options_);
  const bool unsaved = file.empty();
  const Path path = !unsaved ? file
                             : ask_file_to_save(this, tr("Save the reference, for the plan to read"),
                                                tr("Cloud or mesh (*.ply)"), tr("reference.ply"));
  if (path.empty()) return;
  const PlanItem item{.request = {.kind = &kinds::comparison(),
                                  .box_mm = bench_.view.crop_box(),
                                  .reference = path,
                                  .comparison = options_}};
  bench_.inspector.edit_slowly(
      tr("Add a comparison"),
      [=, cloud = reference.cloud](Plan& plan, const PlanRun& run, const Progress& progress) {
        require_in_place(run.inspection, item.request.comparison);
        if (unsaved) write_cloud(path, *cloud, {}, progress);
        return add_pointed(plan, run.inspection, item);
      });
}

}  // namespace sheetlight::ui
