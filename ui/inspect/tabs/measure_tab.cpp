#include "ui/inspect/tabs/measure_tab.hpp"

#include <QGridLayout>
#include <QPushButton>

#include "core/inspect/editing.hpp"
#include "ui/inspect/tabs/result_list.hpp"
#include "ui/inspect/tabs/section_card.hpp"
#include "ui/inspect/wording.hpp"
#include "ui/widgets/parts.hpp"
#include "ui/widgets/text.hpp"

namespace sheetlight::ui {
namespace {

struct MeasuringTool {
  MeasureKind kind;
  const char* icon;
  QString tooltip;
  QStringList prompts;
};

/// What was pointed at, in the scan's frame.
struct Pointed {
  MeasureKind kind = MeasureKind::Point;
  std::vector<Eigen::Vector3d> places_mm;
  std::optional<Eigen::AlignedBox3d> box_mm;
  std::vector<std::string> between;
};

bool is_relation(MeasureKind kind) { return kind == MeasureKind::Distance || kind == MeasureKind::Angle; }

std::string add_pointed(Plan& plan, const Inspection& so_far, const Pointed& pointed) {
  if (!so_far.part_found()) {
    throw InputError(
        MeasureTab::tr("This is not the plan's part. Start a new plan on the Plan tab to measure it.")
            .toStdString());
  }
  const Eigen::Isometry3d plan_from_scan =
      so_far.pose ? so_far.pose->scan_from_plan.inverse() : Eigen::Isometry3d::Identity();
  const auto add = [&](const PlanItem& item) {
    return add_item(plan, item, Wording::kind(item.request.kind).toStdString());
  };
  PlanItem item{.request = {.kind = pointed.kind}, .between = pointed.between};
  if (!is_relation(pointed.kind)) {
    for (const Eigen::Vector3d& place : pointed.places_mm)
      item.request.at_mm.push_back(plan_from_scan * place);
    if (pointed.box_mm) item.request.box_mm = pointed.box_mm->transformed(plan_from_scan);
    return add(item);
  }
  const MeasureKind otherwise = pointed.kind == MeasureKind::Angle ? MeasureKind::Plane : MeasureKind::Point;
  for (const Eigen::Vector3d& place : pointed.places_mm) {
    const ItemResult* known = feature_at(so_far, place, pointed.kind);
    item.between.push_back(known != nullptr && std::ranges::count(item.between, known->item.name) == 0
                               ? known->item.name
                               : add({.request = {.kind = otherwise, .at_mm = {plan_from_scan * place}}}));
  }
  return add(item);
}

}  // namespace

MeasureTab::MeasureTab(const Workbench& bench) : bench_(bench), results_(new ResultList(bench)) {
  lay_out(this, QBoxLayout::TopToBottom, kPanelMargin, 8, {make_tools(), new SectionCard(bench), results_})
      ->setStretchFactor(results_, 1);
}

QWidget* MeasureTab::make_tools() {
  using enum MeasureKind;
  const std::vector<MeasuringTool> tools{
      {Plane, "plane", tr("A face's flatness, in mm"), {tr("Click a flat face")}},
      {Step,
       "step",
       tr("The height between two parallel faces, in mm"),
       {tr("Click one face"), tr("Click the other face")}},
      {Point, "pick", tr("A place on the surface, in mm"), {tr("Click the surface")}},
      {Sphere, "sphere", tr("A ball's diameter and form, in mm"), {tr("Click the ball")}},
      {Cylinder, "cylinder", tr("A cylinder's diameter and form, in mm"), {tr("Click the cylinder's side")}},
      {Hole, "target", tr("A round hole's diameter and depth, in mm"), {tr("Click the hole's rim")}},
      {Holes, "holes", tr("Every round hole in the flat faces, in mm. A crop box limits the search."), {}},
      {Distance,
       "distance",
       tr("Between two places, or measured holes, balls and cylinders, in mm. Two rows that are selected in the list serve too."),
       {tr("Click a place, or a measured hole or ball"), tr("Click the other end")}},
      {Angle,
       "angle",
       tr("Between two faces, or measured holes and cylinders, in degrees. Two rows that are selected in the list serve too."),
       {tr("Click a face, or a measured hole or cylinder"), tr("Click the other one")}},
      {Volume, "volume", tr("Above the table, or inside a closed mesh, in mm³. A crop box limits it."), {}}};

  auto* widget = new QWidget;
  auto* grid = new QGridLayout(widget);
  grid->setContentsMargins(0, 0, 0, 0);
  grid->setSpacing(2);
  const auto place = [&](const QString& name, QToolButton* button) {
    constexpr int kColumns = 4;
    button->setObjectName("measure_" + name);
    button->setToolButtonStyle(Qt::ToolButtonTextUnderIcon);
    button->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
    grid->addWidget(button, grid->count() / kColumns, grid->count() % kColumns);
    bench_.follow(this, [this, button] { set_unavailable(button, bench_.obstacle()); });
    return button;
  };
  for (const MeasuringTool& tool : tools) {
    QToolButton* button =
        place(to_qt(name_of(tool.kind)), make_tool(tool.icon, Wording::kind(tool.kind), tool.tooltip));
    button->setCheckable(!tool.prompts.isEmpty());
    connect(button, &QToolButton::clicked, this,
            [this, button, tool] { start(button, tool.kind, tool.prompts); });
  }
  QToolButton* section = place(
      "section",
      make_tool("section", tr("Section"), tr("The profile along an upright cut through two places, in mm")));
  section->setCheckable(true);
  connect(section, &QToolButton::clicked, this, [this, section] {
    bench_.pointer.ask(section, {tr("Click where the cut starts"), tr("Click where it ends")},
                       [this](const std::vector<Pick>& picks) { cut(picks); });
  });
  return widget;
}

void MeasureTab::start(QAbstractButton* tool, MeasureKind kind, const QStringList& prompts) {
  bench_.banner.clear();
  const std::vector<std::string> chosen = results_->selected_names();
  const bool listed =
      is_relation(kind) && chosen.size() == 2 && std::ranges::all_of(chosen, [this](const std::string& name) {
        const PlanItem* item = bench_.inspector.plan().find(name);
        return item != nullptr && gives_datum(item->request.kind);
      });
  if (!prompts.isEmpty() && !listed) {
    bench_.pointer.ask(tool, prompts, [this, kind](const std::vector<Pick>& picks) { add(kind, picks, {}); });
    return;
  }
  bench_.pointer.cancel();
  tool->setChecked(false);
  add(kind, {}, listed ? chosen : std::vector<std::string>());
}

void MeasureTab::add(MeasureKind kind, const std::vector<Pick>& picks,
                     const std::vector<std::string>& between) {
  Pointed pointed{kind, {}, bench_.view.crop_box(), between};
  for (const Pick& pick : picks) {
    if (pick.id != picks[0].id) {
      bench_.banner.show_error(
          tr("These places are on different scans. Merge them on the Prepare tab, or hide one."));
      return;
    }
    pointed.places_mm.push_back(pick.point_mm);
  }
  if (!picks.empty()) bench_.document.select(picks[0].id);
  bench_.inspector.edit_slowly(tr("Measure: %1").arg(Wording::kind(kind)),
                               [pointed](Plan& plan, const PlanRun& run, const Progress&) {
                                 return add_pointed(plan, run.inspection, pointed);
                               });
}

void MeasureTab::cut(const std::vector<Pick>& picks) {
  const Eigen::Vector3d normal = Eigen::Vector3d::UnitZ().cross(picks[1].point_mm - picks[0].point_mm);
  if (normal.norm() < 1e-3) {
    bench_.banner.show_error(tr("Click two places that lie side by side."));
    return;
  }
  bench_.document.select(picks[0].id);
  // The half that is hidden is the one on the right of the clicks, which faces someone who cuts left to
  // right.
  bench_.view.set_section(SectionPlane{(picks[0].point_mm + picks[1].point_mm) / 2, -normal.normalized()});
}

}  // namespace sheetlight::ui
