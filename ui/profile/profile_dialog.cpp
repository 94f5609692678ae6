#include "ui/profile/profile_dialog.hpp"

#include <QHeaderView>
#include <QPushButton>
#include <QSlider>
#include <QTreeWidget>
#include <algorithm>
#include <cmath>

#include "core/cloud/cloud_edit.hpp"
#include "core/cloud/cloud_settings.hpp"
#include "core/inspect/editing.hpp"
#include "core/measure/kinds/profile_kinds.hpp"
#include "core/profile_tools/sections.hpp"
#include "ui/document/document.hpp"
#include "ui/profile/profile_plot.hpp"
#include "ui/profile/tool_editor.hpp"
#include "ui/profile/tool_palette.hpp"
#include "ui/profile/trace_view.hpp"
#include "ui/widgets/banner.hpp"
#include "ui/widgets/file_dialogs.hpp"
#include "ui/widgets/parts.hpp"
#include "ui/widgets/text.hpp"

namespace sheetlight::ui {
namespace {

/// About twenty seconds of previews.
constexpr std::size_t kMostLiveProfiles = 600;

ProfileRange rounded_range(const ProfileRange& range_mm, double from_mm) {
  return {std::round(100 * (range_mm[0] - from_mm)) / 100, std::round(100 * (range_mm[1] - from_mm)) / 100};
}

}  // namespace

struct ProfileDialog::Cutting {
  Json asked;  ///< The sectioning and the box.
  Sections sections;
};

ProfileDialog::ProfileDialog(Document& document, QWidget* parent)
    : QDialog(parent),
      document_(document),
      plot_(named("tool_plot", new ProfilePlot)),
      trace_plot_(named("trace_plot", new Plot)),
      slider_(named("profile_slider", new QSlider(Qt::Horizontal))),
      position_(make_caption({})),
      outcome_(named("profile_outcome", make_label({}))),
      list_(named("profile_tools", new QTreeWidget)),
      editor_(new ToolEditor),
      banner_(named("profile_banner", new Banner)) {
  setWindowTitle(tr("Profile tools"));
  setObjectName("profile_dialog");
  resize(1120, 680);
  auto* palette = new ToolPalette;
  plot_->set_placeholder(tr("The profile appears here once the stripe is seen, or a scan is open."));
  trace_plot_->set_placeholder(tr("Drag a tool onto the profile. Its values along the travel appear here."));
  slider_->setAccessibleName(tr("The profile that is shown"));
  QWidget* plots = column(
      {palette, plot_,
       make_label(tr("The wheel zooms, and with Ctrl only the height. Drag the range's sides or its top to "
                     "move it. Double-click to show all."),
                  Role::Muted),
       row({slider_, with_width(position_, 24)}), trace_plot_, banner_},
      0, 4);
  static_cast<QBoxLayout*>(plots->layout())->setStretchFactor(plot_, 2);
  static_cast<QBoxLayout*>(plots->layout())->setStretchFactor(trace_plot_, 1);

  list_->setColumnCount(2);
  list_->setHeaderHidden(true);
  list_->setRootIsDecorated(false);
  list_->setAccessibleName(tr("Profile tools"));
  list_->setFixedHeight(7 * fontMetrics().height());
  list_->header()->setStretchLastSection(false);
  list_->header()->setSectionResizeMode(0, QHeaderView::Stretch);
  list_->header()->setSectionResizeMode(1, QHeaderView::ResizeToContents);
  QToolButton* remove =
      named("profile_remove", make_tool("trash", tr("Remove"), tr("Take the selected tool out of the plan")));
  QPushButton* close = make_button(tr("Close"));
  close->setAutoDefault(false);
  QWidget* scrolling = make_scrolling(column({outcome_, editor_, nullptr}, 0, 6));
  QWidget* side = column(
      {make_label(tr("Tools in the plan"), Role::Heading), list_, scrolling, row({remove, nullptr, close})},
      0, 6);
  lay_out(this, QBoxLayout::LeftToRight, kPanelMargin, kPanelMargin, {plots, with_width(side, 42)});

  connect(close, &QPushButton::clicked, this, &QDialog::close);
  connect(remove, &QToolButton::clicked, this, [this] {
    edit(tr("Remove measurement"), [this](Plan& plan) { remove_item(plan, selected_name_); });
  });
  connect(palette, &ToolPalette::chosen, this, [this](ProfileShape shape) { add_tool(shape, {}); });
  // A master asks for its file, which must not happen inside the drop.
  connect(plot_, &ProfilePlot::tool_dropped, this, [this](ProfileShape shape, ProfileRange range_mm) {
    QMetaObject::invokeMethod(this, [=, this] { add_tool(shape, range_mm); }, Qt::QueuedConnection);
  });
  connect(plot_, &ProfilePlot::range_dragged, this, &ProfileDialog::drag_range);
  connect(slider_, &QSlider::valueChanged, this, &ProfileDialog::show_profile);
  connect(list_, &QTreeWidget::currentItemChanged, this, [this](const QTreeWidgetItem* current) {
    if (current != nullptr) selected_name_ = current->text(0).toStdString();
    follow_selection();
  });
  connect(editor_, &ToolEditor::request_edited, this, &ProfileDialog::change_request);
  connect(editor_, &ToolEditor::limits_edited, this, [this](const Tolerance& check) {
    edit(tr("Set limits"), [&](Plan& plan) { set_check(plan, selected_name_, check); });
  });
  connect(editor_, &ToolEditor::quantity_chosen, this, &ProfileDialog::show_profile);
  connect(editor_, &ToolEditor::refused, banner_, &Banner::show_error);
  connect(&task_, &Task::failed, banner_, &Banner::show_error);
  connect(&document_, &Document::plan_changed, this, &ProfileDialog::follow_plan);
  connect(&document_, &Document::replaced, this, &QDialog::close);
  follow_plan();
}

void ProfileDialog::show_cloud(std::shared_ptr<const PointCloud> cloud,
                               const Eigen::Isometry3d& plan_from_scan,
                               const std::optional<Eigen::Vector3d>& along,
                               const std::optional<Eigen::Vector3d>& start_mm) {
  cloud_ = std::move(cloud);
  plan_from_scan_ = plan_from_scan;
  along_ = along ? std::optional<Eigen::Vector3d>(plan_from_scan.linear() * *along) : std::nullopt;
  start_mm_ = start_mm ? std::optional<Eigen::Vector3d>(plan_from_scan * *start_mm) : std::nullopt;
  cutting_.reset();
  live_.clear();
  // A section that was drawn is for a new tool, and the others have their own directions.
  if (along) selected_name_.clear();
  follow_plan();
}

void ProfileDialog::show_live(std::span<const ProfilePoint> points, std::uint64_t frame) {
  if (!live_.empty() && frame <= live_.back().frame) clear_live();
  const bool following = slider_->value() == slider_->maximum();
  live_.push_back({frame, {points.begin(), points.end()}});
  if (const ShownTool* tool = selected()) {
    gauge_.take(points);
    trace_.profiles.push_back({frame, static_cast<double>(frame), gauge_.measure(tool->tool)});
  }
  if (live_.size() > kMostLiveProfiles) live_.pop_front();
  if (trace_.profiles.size() > live_.size()) trace_.profiles.erase(trace_.profiles.begin());
  const QSignalBlocker quiet(slider_);
  slider_->setRange(0, static_cast<int>(live_.size()) - 1);
  if (following) slider_->setValue(slider_->maximum());
  show_profile();
}

void ProfileDialog::clear_live() {
  live_.clear();
  trace_.profiles.clear();
  slider_->setRange(0, 0);
}

const ProfileDialog::ShownTool* ProfileDialog::selected() const {
  const auto found = std::ranges::find_if(
      tools_, [this](const ShownTool& each) { return each.item->name == selected_name_; });
  return found == tools_.end() ? nullptr : &*found;
}

std::span<const ProfilePoint> ProfileDialog::shown_points() const {
  const auto shown = static_cast<std::size_t>(slider_->value());
  if (cutting_ && shown < cutting_->sections.size()) return cutting_->sections.points(shown);
  return shown < live_.size() ? std::span(live_[shown].points) : std::span<const ProfilePoint>();
}

void ProfileDialog::gauge_shown() {
  const auto shown = static_cast<std::size_t>(slider_->value());
  const bool is_section = cutting_ && shown < cutting_->sections.size();
  gauge_.take(shown_points(), is_section ? cutting_->sections.reaches_mm(shown) : std::span<const float>());
}

void ProfileDialog::follow_plan() {
  tools_.clear();
  plan_ = {};
  try {
    if (!document_.plan().is_null()) plan_ = plan_from_json(document_.plan());
  } catch (const Error& error) {
    banner_->show_error(tr("The plan cannot be used: %1").arg(to_qt(error.what())));
  }
  for (const PlanItem& item : plan_.items) {
    const std::optional<ProfileShape> shape = kinds::profile_shape_of(item.kind());
    if (!shape) continue;
    tools_.push_back({&item, {*shape}});
    try {
      tools_.back().tool = kinds::profile_tool_of(item.request);
    } catch (const Error& error) {
      banner_->show_error(to_qt(error.what()));
    }
  }
  if (selected() == nullptr && !tools_.empty() && !along_) selected_name_ = tools_.back().item->name;
  const QSignalBlocker quiet(list_);
  list_->clear();
  for (const ShownTool& tool : tools_) {
    auto* line = new QTreeWidgetItem(list_, {to_qt(tool.item->name)});
    if (&tool == selected()) list_->setCurrentItem(line);
  }
  follow_selection();
}

void ProfileDialog::follow_selection() {
  editor_->show_item(selected() != nullptr ? selected()->item : nullptr);
  findChild<QToolButton*>("profile_remove")->setEnabled(selected() != nullptr);
  retrace();
  show_profile();
}

void ProfileDialog::edit(const QString& action, const std::function<void(Plan&)>& change) {
  banner_->clear();
  try {
    Plan plan = document_.plan().is_null() ? Plan() : plan_from_json(document_.plan());
    change(plan);
    document_.set_plan(plan.items.empty() && plan.name.empty() ? Json() : to_json(plan), action);
  } catch (const Error& error) {
    follow_plan();
    banner_->show_error(to_qt(error.what()));
  }
}

void ProfileDialog::add_tool(ProfileShape shape, const std::optional<ProfileRange>& range_mm) {
  PlanItem item{.request = {&kinds::profile_tool(shape)}};
  if (range_mm) item.request.profile.tool.range_mm = rounded_range(*range_mm, 0);
  // It is cut as the sections are that it was put on.
  if (cutting_) item.request.profile.sectioning.along = cutting_->sections.along();
  if (shape == ProfileShape::Master) {
    item.request.reference = ask_file_to_open(
        this, tr("The master profile"), tr("Tables and clouds (*.csv *.txt *.xyz *.ply);;All files (*)"));
    if (item.request.reference.empty()) return;
  }
  edit(tr("Measure: %1").arg(to_qt(item.kind().label.text())), [&](Plan& plan) {
    kinds::profile_tool_of(item.request);
    selected_name_ = add_item(plan, item);
  });
}

double ProfileDialog::anchor_x_mm(const ProfileTool& tool) {
  if (!tool.anchor) return 0;
  gauge_shown();
  return gauge_
      .measure(
          {.shape = *tool.anchor, .range_mm = tool.anchor_range_mm, .feature = tool.feature})[ProfileValue::X]
      .value_or(0);
}

void ProfileDialog::drag_range(const ProfileRange& range_mm, bool finished) {
  if (selected() == nullptr) return;
  ShownTool& dragged = tools_[static_cast<std::size_t>(selected() - tools_.data())];
  dragged.tool.range_mm = rounded_range(range_mm, anchor_x_mm(dragged.tool));
  if (!finished) return show_profile();
  MeasureRequest request = dragged.item->request;
  request.profile.tool.range_mm = dragged.tool.range_mm;
  change_request(request);
}

void ProfileDialog::change_request(MeasureRequest request) {
  if (selected() == nullptr) return;
  // A range stays where it is seen when it gets another anchor.
  ProfileTool& tool = request.profile.tool;
  const ProfileTool& before = selected()->item->request.profile.tool;
  if (tool.range_mm && tool.range_mm == before.range_mm)
    tool.range_mm = rounded_range(*tool.range_mm, anchor_x_mm(tool) - anchor_x_mm(before));
  edit(tr("Change settings"), [&](Plan& plan) {
    require_valid(request);
    std::ranges::find(plan.items, selected_name_, &PlanItem::name)->request = request;
  });
}

void ProfileDialog::retrace() {
  const std::optional<ProfileTool> tool =
      selected() != nullptr ? std::optional(selected()->tool) : std::nullopt;
  trace_ = {tool ? tool->shape : ProfileShape::Line};
  if (!cloud_) {
    for (std::size_t i = 0; tool && i < live_.size(); ++i) {
      gauge_.take(live_[i].points);
      trace_.profiles.push_back({live_[i].frame, static_cast<double>(live_[i].frame), gauge_.measure(*tool)});
    }
    return;
  }
  MeasureRequest request =
      tool ? selected()->item->request : MeasureRequest{.profile = {.sectioning = {along_}}};
  const Json asked = save_settings(bind_settings(request.profile.sectioning) +
                                   Bindings{bind_box(setting::kUsedBox, request.box_mm)});
  task_.run(
      tr("Measuring"),
      [tool, request, asked, cloud = cloud_, pose = plan_from_scan_,
       cutting = cutting_](const Progress& progress) mutable {
        if (!cutting || cutting->asked != asked) {
          PointCloud placed = *cloud;
          if (!pose.isApprox(Eigen::Isometry3d::Identity())) transform(placed, pose);
          if (request.box_mm) placed = crop(placed, *request.box_mm);
          cutting = std::make_shared<const Cutting>(
              Cutting{asked, Sections::of(placed, request.profile.sectioning)});
        }
        return std::pair(cutting, tool ? trace_sections(cutting->sections, *tool, progress) : ProfileTrace());
      },
      [this](std::pair<std::shared_ptr<const Cutting>, ProfileTrace> result) {
        const std::shared_ptr<const Cutting> before = std::exchange(cutting_, result.first);
        trace_ = std::move(result.second);
        if (before != cutting_) go_to_section(before.get());
        show_profile();
      });
}

void ProfileDialog::go_to_section(const Cutting* before) {
  const Sections& sections = cutting_->sections;
  const bool same_way = before != nullptr && before->sections.size() > 0 &&
                        before->sections.along().dot(sections.along()) > 0.9999;
  std::size_t shown = sections.size() / 2;
  if (same_way || start_mm_) {
    const double wanted_mm = same_way
                                 ? before->sections.position_mm(static_cast<std::size_t>(slider_->value()))
                                 : sections.along().dot(*start_mm_);
    for (shown = 0; shown + 1 < sections.size() && sections.position_mm(shown) < wanted_mm;) ++shown;
  }
  const QSignalBlocker quiet(slider_);
  slider_->setRange(0, std::max(static_cast<int>(sections.size()) - 1, 0));
  slider_->setValue(static_cast<int>(shown));
  if (same_way) return;
  plot_->show_profile(shown_points(), {});
  plot_->show_all();
}

void ProfileDialog::show_profile() {
  const auto shown = static_cast<std::size_t>(slider_->value());
  std::optional<double> position;
  if (cutting_ && shown < cutting_->sections.size()) position = cutting_->sections.position_mm(shown);
  if (shown < live_.size()) position = static_cast<double>(live_[shown].frame);
  position_->setText(!position ? QString()
                     : cloud_  ? tr("Section at %1 mm").arg(number_text(*position, 2))
                               : tr("Frame %1").arg(number_text(*position, 0)));
  gauge_shown();
  std::vector<ToolMark> marks;
  for (int row = 0; const ShownTool& tool : tools_) {
    QTreeWidgetItem& line = *list_->topLevelItem(row++);
    const std::optional<Eigen::Vector3d>& along = tool.item->request.profile.sectioning.along;
    if (cutting_ && along && along->dot(cutting_->sections.along()) < 0.9999) {
      line.setText(1, tr("another direction"));
      continue;
    }
    ToolMark& mark = marks.emplace_back();
    const ProfileReading reading = gauge_.measure(tool.tool, &mark.sketch);
    mark.selected = &tool == selected();
    mark.tint = reading_tint(*tool.item, reading);
    if (reading[ProfileValue::X])
      mark.place_mm = QPointF(*reading[ProfileValue::X], reading[ProfileValue::Z].value_or(0));
    const QString value =
        reading_text(reading, tool.tool.shape, mark.selected ? editor_->quantity() : std::string());
    mark.label = tr("%1: %2").arg(to_qt(tool.item->name), value);
    line.setText(1, value);
    line.setForeground(1, colour(mark.tint));
  }
  plot_->show_profile(shown_points(), std::move(marks));
  show_trace(*trace_plot_, *outcome_,
             {trace_, selected() != nullptr ? selected()->item : nullptr, editor_->quantity(), position,
              cloud_ == nullptr});
}

}  // namespace sheetlight::ui
