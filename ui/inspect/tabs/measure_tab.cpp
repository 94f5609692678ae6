#include "ui/inspect/tabs/measure_tab.hpp"

#include <QCheckBox>
#include <QComboBox>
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
  MeasureRequest request;  ///< With a place for each click, also for a relation.
  std::vector<std::string> between;
};

std::string add_pointed(Plan& plan, const Inspection& so_far, const Pointed& pointed) {
  if (!so_far.part_found()) {
    throw InputError(
        MeasureTab::tr("This is not the plan's part. Start a new plan on the Plan tab to measure it.")
            .toStdString());
  }
  const Eigen::Isometry3d plan_from_scan = so_far.plan_from_scan();
  const auto add = [&](const PlanItem& item) {
    return add_item(plan, item, Wording::kind(item.request.kind).toStdString());
  };
  const MeasureKind kind = pointed.request.kind;
  if (!is_relation(kind)) {
    MeasureRequest request = pointed.request;
    for (Eigen::Vector3d& place : request.at_mm) place = plan_from_scan * place;
    if (request.box_mm) request.box_mm->transform(plan_from_scan);
    if (request.holes.up) request.holes.up = plan_from_scan.linear() * *request.holes.up;
    return add({.request = request});
  }
  PlanItem item{.request = {.kind = kind}, .between = pointed.between};
  for (const Eigen::Vector3d& place : pointed.request.at_mm) {
    const ItemResult* known = feature_at(so_far, place, kind);
    item.between.push_back(
        known != nullptr && std::ranges::count(item.between, known->item.name) == 0
            ? known->item.name
            : add({.request = {.kind = usual_end_of(kind), .at_mm = {plan_from_scan * place}}}));
  }
  return add(item);
}

}  // namespace

MeasureTab::MeasureTab(const Workbench& bench)
    : bench_(bench), results_(new ResultList(bench)), section_(new SectionCard(bench)) {
  QWidget* options = make_options();
  lay_out(this, QBoxLayout::TopToBottom, kPanelMargin, 8, {make_tools(), options, section_, results_})
      ->setStretchFactor(results_, 1);
}

QWidget* MeasureTab::make_options() {
  use_options_ =
      make_tool("sliders", tr("Options"),
                tr("For the next holes, volume or section. They count only while they are shown."));
  use_options_->setCheckable(true);
  const auto make_size = [](const char* name, const QString& none) {
    auto* box = named(name, new NumberBox(0, 10'000, 2, tr("mm")));
    box->setSpecialValueText(none);
    return box;
  };
  least_hole_ = make_size("option_least_hole", tr("Any"));
  most_hole_ = make_size("option_most_hole", tr("Any"));
  up_ = named("option_up", make_choice({tr("Automatic"), "+X", "−X", "+Y", "−Y", "+Z", "−Z"}));
  use_base_ = named("option_use_base", new QCheckBox(tr("At z =")));
  base_ = named("option_base", new NumberBox(-100'000, 100'000, 2, tr("mm")));
  base_->setEnabled(false);
  NumberBox* slice = make_size("option_slice", tr("Automatic"));

  auto* options = new Section(tr("Options"));
  options->add(tr("Hole size"), row({least_hole_, make_caption(tr("to")), most_hole_}),
               tr("Only holes of these diameters, in mm"));
  options->add(tr("Outside"), up_,
               tr("The way out of the part, which tells holes from bosses in a cloud without viewpoints"));
  options->add(tr("Volume base"), row({use_base_, base_}),
               tr("Measure above this height, in mm, and not above the table"));
  options->add(tr("Section slice"), slice,
               tr("The thickness of the slice that is taken from a cloud, in mm"));
  options->hide();

  const auto follow_slice = [this, slice] {
    section_->set_thickness(use_options_->isChecked() ? slice->value() : 0);
  };
  connect(use_options_, &QToolButton::toggled, options, &QWidget::setVisible);
  connect(use_options_, &QToolButton::toggled, this, follow_slice);
  connect(slice, &NumberBox::valueChanged, this, follow_slice);
  connect(use_base_, &QCheckBox::toggled, base_, &QWidget::setEnabled);
  return options;
}

MeasureRequest MeasureTab::request_for(MeasureKind kind) const {
  MeasureRequest request{.kind = kind, .box_mm = bench_.view.crop_box()};
  if (!use_options_->isChecked()) return request;
  if (kind == MeasureKind::Volume && use_base_->isChecked()) request.base_z_mm = base_->value();
  if (kind != MeasureKind::Hole && kind != MeasureKind::Holes) return request;
  HoleOptions& holes = request.holes;
  holes.min_diameter_mm = least_hole_->value();
  if (most_hole_->value() > 0) holes.max_diameter_mm = most_hole_->value();
  if (holes.min_diameter_mm > holes.max_diameter_mm) std::swap(holes.min_diameter_mm, holes.max_diameter_mm);
  if (const int way = up_->currentIndex() - 1; way >= 0)
    holes.up = (way % 2 == 0 ? 1.0 : -1.0) * Eigen::Vector3d::Unit(way / 2);
  return request;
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
  place("options", use_options_);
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
  Pointed pointed{request_for(kind), between};
  for (const Pick& pick : picks) {
    if (pick.id != picks[0].id) {
      bench_.banner.show_error(
          tr("These places are on different scans. Merge them on the Prepare tab, or hide one."));
      return;
    }
    pointed.request.at_mm.push_back(pick.point_mm);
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
