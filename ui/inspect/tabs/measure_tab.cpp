#include "ui/inspect/tabs/measure_tab.hpp"

#include <QGridLayout>
#include <QTabBar>
#include <map>

#include "core/cloud/cloud_settings.hpp"
#include "core/inspect/editing.hpp"
#include "core/measure/kinds/kinds.hpp"
#include "core/measure/section.hpp"
#include "ui/inspect/tabs/profile_opener.hpp"
#include "ui/inspect/tabs/result_list.hpp"
#include "ui/inspect/tabs/section_card.hpp"
#include "ui/widgets/parts.hpp"
#include "ui/widgets/text.hpp"

namespace sheetlight::ui {

MeasureTab::MeasureTab(const Workbench& bench)
    : bench_(bench),
      results_(new ResultList(bench)),
      section_(new SectionCard(bench)),
      sets_(named("tool_sets", new QTabBar)) {
  QWidget* options = make_options();
  lay_out(this, QBoxLayout::TopToBottom, kPanelMargin, 8, {make_tools(), options, section_, results_})
      ->setStretchFactor(results_, 1);
}

QWidget* MeasureTab::make_options() {
  use_options_ = make_tool("sliders", tr("Options"),
                           tr("For the next measurement or section. They count only while they are shown."));
  use_options_->setCheckable(true);
  auto* options = new Section(tr("Options"));
  SettingControls* controls = bench_.make_controls(this);
  std::map<const Setting*, QWidget*> fields;
  std::multimap<QWidget*, ToolSet> uses;
  for (const MeasureKind* kind : kinds::all()) {
    if (!kind->is_tool || kind->settings == nullptr) continue;
    for (const Binding& binding : kind->settings(options_)) {
      QWidget*& field = fields[&binding.setting()];
      if (field == nullptr) field = controls->add(*options, binding);
      uses.emplace(field, kind->tool_set);
    }
  }
  uses.emplace(controls->add(*options, bind_unless(setting::kSliceThickness, slice_mm_)), ToolSet::Shapes);
  connect(sets_, &QTabBar::currentChanged, options, [options, uses](int shown) {
    for (const auto& [field, set] : uses) show_form_row(*options->form(), field, false);
    for (const auto& [field, set] : uses) {
      if (set == static_cast<ToolSet>(shown)) show_form_row(*options->form(), field, true);
    }
  });
  options->hide();

  const auto follow_slice = [this] { section_->set_thickness(use_options_->isChecked() ? slice_mm_ : 0); };
  connect(use_options_, &QToolButton::toggled, options, &QWidget::setVisible);
  connect(use_options_, &QToolButton::toggled, this, follow_slice);
  connect(controls, &SettingControls::edited, this, follow_slice);
  return options;
}

QWidget* MeasureTab::make_tools() {
  use_options_->setObjectName("measure_options");
  use_options_->setToolButtonStyle(Qt::ToolButtonIconOnly);
  bench_.follow(this, [this] { set_unavailable(use_options_, bench_.obstacle()); });
  sets_->setAccessibleName(tr("Sets of tools"));
  sets_->setUsesScrollButtons(false);
  QWidget* all = column({row({sets_, nullptr, use_options_})}, 0, 4);
  for (const ToolSet set : {ToolSet::Shapes, ToolSet::Sizes, ToolSet::Tolerances}) {
    QWidget* tools = make_tool_set(set);
    all->layout()->addWidget(tools);
    connect(sets_, &QTabBar::currentChanged, tools,
            [tools, set](int shown) { tools->setVisible(static_cast<ToolSet>(shown) == set); });
  }
  for (const QString& title : {tr("Shapes"), tr("Sizes"), tr("ISO 1101")}) sets_->addTab(title);
  connect(sets_, &QTabBar::currentChanged, this, [this] { bench_.pointer.cancel(); });
  return all;
}

QWidget* MeasureTab::make_tool_set(ToolSet set) {
  auto* widget = new QWidget;
  auto* grid = new QGridLayout(widget);
  grid->setContentsMargins(0, 0, 0, 0);
  grid->setSpacing(2);
  const auto place = [&](const QString& name, QToolButton* button) {
    // The tolerances have long names.
    const int columns = set == ToolSet::Tolerances ? 2 : 4;
    button->setObjectName("measure_" + name);
    if (set != ToolSet::Tolerances) button->setToolButtonStyle(Qt::ToolButtonTextUnderIcon);
    // A column grows for a long name, which would otherwise be cut.
    button->setSizePolicy(QSizePolicy::Minimum, QSizePolicy::Fixed);
    grid->setColumnStretch(grid->count() % columns, 1);
    grid->addWidget(button, grid->count() / columns, grid->count() % columns);
    bench_.follow(this, [this, button] { set_unavailable(button, bench_.obstacle()); });
    return button;
  };
  for (const MeasureKind* kind : kinds::all()) {
    if (!kind->is_tool || kind->tool_set != set) continue;
    const QString hint = !kind->ends.empty()    ? tr("%1. Rows that are selected in the list serve too.")
                         : kind->places.empty() ? tr("%1. A crop box limits it.")
                                                : "%1";
    QToolButton* button = place(to_qt(kind->name), make_tool(to_qt(kind->icon), to_qt(kind->label.text()),
                                                             hint.arg(to_qt(kind->summary.text()))));
    button->setCheckable(!kind->places.empty() || !kind->ends.empty());
    connect(button, &QToolButton::clicked, this, [this, button, kind] { start(button, *kind); });
  }
  if (set != ToolSet::Shapes) return widget;
  open_profiles_with(
      place("profiles", make_tool("profile-groove", tr("Profiles"),
                                  tr("Steps, grooves, gaps and beads in every section of the scan"))),
      bench_);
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

void MeasureTab::start(QAbstractButton* tool, const MeasureKind& kind) {
  bench_.banner.clear();
  std::vector<std::string> between = results_->selected_names();
  const auto gives_datum = [this](const std::string& name) {
    const PlanItem* item = bench_.inspector.plan().find(name);
    return item != nullptr && item->kind().gives_datum();
  };
  if (!std::ranges::all_of(between, gives_datum)) between.clear();
  // A selected frame comes first, and leaves the other ends to be clicked.
  const auto others = std::ranges::stable_partition(between, [&](const std::string& name) {
    return kind.ends_in_frame() && &bench_.inspector.plan().find(name)->kind() == kind.ends[0].usual;
  });
  if (kind.ends_in_frame() && between.size() - others.size() != 1) between.clear();
  if (between.size() != kind.ends.size() && !(kind.ends_in_frame() && between.size() == 1)) between.clear();
  QStringList prompts;
  for (const Words& prompt : kind.places) prompts << to_qt(prompt.text());
  for (const MeasureEnd& end : std::span(kind.ends).subspan(between.size())) {
    if (!end.prompt.empty()) prompts << to_qt(end.prompt.text());
  }
  if (!prompts.isEmpty()) {
    bench_.pointer.ask(
        tool, prompts, [this, &kind, between](const std::vector<Pick>& picks) { add(kind, picks, between); },
        true);
    return;
  }
  bench_.pointer.cancel();
  tool->setChecked(false);
  add(kind, {}, between);
}

void MeasureTab::add(const MeasureKind& kind, const std::vector<Pick>& picks,
                     const std::vector<std::string>& between) {
  PlanItem item{.request = use_options_->isChecked() ? options_ : MeasureRequest{}, .between = between};
  item.request.kind = &kind;
  item.request.box_mm = bench_.view.crop_box();
  for (const Pick& pick : picks) {
    if (pick.id != picks[0].id) {
      bench_.banner.show_error(
          tr("These places are on different scans. Merge them on the Prepare tab, or hide one."));
      return;
    }
    item.request.at_mm.push_back(pick.point_mm);
  }
  if (!picks.empty()) bench_.document.select(picks[0].id);
  bench_.inspector.edit_slowly(tr("Measure: %1").arg(to_qt(kind.label.text())),
                               [item](Plan& plan, const PlanRun& run, const Progress&) {
                                 return add_pointed(plan, run.inspection, item);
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
