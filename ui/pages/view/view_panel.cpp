#include "ui/pages/view/view_panel.hpp"

#include <QActionGroup>
#include <QComboBox>
#include <QLabel>
#include <QMenu>
#include <QSettings>
#include <QStandardItemModel>

#include "ui/pages/view/clip_bar.hpp"
#include "ui/pages/view/crop_bar.hpp"
#include "ui/pages/view/lasso_bar.hpp"
#include "ui/session/session.hpp"
#include "ui/widgets/banner.hpp"
#include "ui/widgets/parts.hpp"

namespace sheetlight::ui {

ViewPanel::ViewPanel(Document& document, Session& session, bool remember)
    : document_(document),
      session_(session),
      view_(named("cloud_view", new CloudView)),
      menu_(new QMenu(tr("&View"), this)),
      banner_(named("view_banner", new Banner)) {
  fill_menu(remember);
  auto* clip_bar = new ClipBar(*view_);
  lay_out(
      this, QBoxLayout::TopToBottom, 0, 0,
      {make_toolbar(*clip_bar), new CropBar(document_, session_, *view_, task_, *banner_), clip_bar,
       new LassoBar(document_, *view_, task_, *banner_), rule(Qt::Horizontal), view_, new TaskBar(task_)});
  banner_->float_over(*this);

  connect(&task_, &Task::failed, banner_, &Banner::show_error);
  connect(view_, &CloudView::crop_box_changed, this,
          [this] { crop_tool_->setChecked(view_->crop_box().has_value()); });
  connect(view_, &CloudView::section_changed, this,
          [this] { clip_tool_->setChecked(view_->section().has_value()); });
  connect(view_, &CloudView::colour_mode_changed, this,
          [this] { colours_->setCurrentIndex(static_cast<int>(view_->colour_mode())); });
  connect(&document_, &Document::scans_changed, this, &ViewPanel::follow_scans);
  connect(&document_, &Document::rig_changed, this, &ViewPanel::follow_rig);
  connect(&document_, &Document::replaced, this, [this] {
    view_->set_crop_box({});
    view_->set_section({});
    view_->set_lassoing(false);
    view_->look(StandardView::Isometric);
  });
  connect(&session_, &Session::picture_changed, this, &ViewPanel::follow_rig);
  connect(&session_, &Session::polled, view_, &CloudView::refresh);
  connect(&session_, &Session::scan_began, this, [this] {
    view_->set_crop_box({});
    view_->set_lassoing(false);
    view_->set_live_cloud(session_.live_cloud());
    follow_scans();
  });
  connect(&session_, &Session::scan_ended, this, [this] {
    view_->set_live_cloud(nullptr);
    follow_scans();
  });
  follow_scans();
}

void ViewPanel::fill_menu(bool remember) {
  menu_->addAction(icon("fit"), tr("&Fit"), QKeySequence(Qt::CTRL | Qt::Key_0), view_, &CloudView::fit);
  const QStringList views{tr("&Isometric"), tr("&Top"),  tr("F&ront"), tr("Ri&ght"),
                          tr("&Back"),      tr("&Left"), tr("B&ottom")};
  for (int i = 0; i < views.size(); ++i) {
    menu_->addAction(views[i], QKeySequence(QString("Alt+%1").arg(i + 1)), this,
                     [this, i] { view_->look(static_cast<StandardView>(i)); });
  }
  menu_->addSeparator();

  const auto recall = [remember](const QString& key, const QVariant& usual) {
    return remember ? QSettings().value(key, usual) : usual;
  };
  const auto keep = [remember](const QString& key, const QVariant& value) {
    if (remember) QSettings().setValue(key, value);
  };
  const auto add_switch = [&](const QString& text, const QString& key,
                              const std::function<void(bool)>& apply) {
    QAction* action = menu_->addAction(text);
    action->setCheckable(true);
    action->setChecked(recall(key, true).toBool());
    apply(action->isChecked());
    connect(action, &QAction::toggled, this, [=](bool on) {
      keep(key, on);
      apply(on);
    });
  };
  add_switch(tr("&Eye-dome lighting"), "view/eye_dome",
             [this](bool on) { view_->set_eye_dome_lighting(on); });
  add_switch(tr("&Camera and laser"), "view/rig", [this](bool on) {
    rig_enabled_ = on;
    follow_rig();
  });

  QMenu* budgets = menu_->addMenu(tr("&Point budget"));
  auto* group = new QActionGroup(this);
  for (const int points : {0, 300'000, 1'000'000, 5'000'000, 15'000'000, 50'000'000}) {
    QAction* action = budgets->addAction(
        points == 0 ? tr("Automatic") : tr("%1 points").arg(count_text(points)), this, [=, this] {
          keep("view/budget", points);
          view_->set_point_budget(points);
        });
    action->setCheckable(true);
    group->addAction(action);
    if (recall("view/budget", 0).toInt() == points) action->trigger();
  }
}

QWidget* ViewPanel::make_toolbar(ClipBar& clip_bar) {
  colours_ = named("colour_mode", make_choice({tr("Height"), tr("Intensity"), tr("Texture"), tr("Confidence"),
                                               tr("Deviation"), tr("Plain")}));
  colours_->setToolTip(tr("What the colours show"));
  with_width(colours_, 15);
  connect(colours_, &QComboBox::currentIndexChanged, this,
          [this](int index) { view_->set_colour_mode(static_cast<ColourMode>(index)); });

  QToolButton* views = make_tool("demo", tr("View"), tr("Standard views and display options"));
  views->setMenu(menu_);
  views->setPopupMode(QToolButton::InstantPopup);
  QToolButton* fit = make_tool("fit", tr("Fit"), tr("Bring everything into view (Ctrl+0)"));
  connect(fit, &QToolButton::clicked, view_, &CloudView::fit);

  crop_tool_ = named("crop_tool", make_tool("crop", tr("Crop"), tr("Drag a box around what to keep")));
  crop_tool_->setCheckable(true);
  connect(crop_tool_, &QToolButton::clicked, this, [this](bool on) {
    Eigen::AlignedBox3d box = view_->bounds_mm();
    const Eigen::Vector3d margin = Eigen::Vector3d::Constant(0.005 * box.diagonal().norm());
    view_->set_crop_box(on && !box.isEmpty()
                            ? std::optional(Eigen::AlignedBox3d(box.min() - margin, box.max() + margin))
                            : std::nullopt);
  });
  lasso_tool_ = named("lasso_tool", make_tool("lasso", tr("Lasso"), tr("Drag around points to delete them")));
  lasso_tool_->setCheckable(true);
  connect(lasso_tool_, &QToolButton::clicked, view_, &CloudView::set_lassoing);
  connect(view_, &CloudView::lasso_changed, this, [this] {
    lasso_tool_->setChecked(view_->lassoing());
    if (!view_->lassoing()) banner_->clear();
  });
  clip_tool_ = named("section_tool", make_tool("eye-off", tr("Clip"),
                                               tr("Hide what lies beyond a plane. No point is removed.")));
  clip_tool_->setCheckable(true);
  connect(clip_tool_, &QToolButton::clicked, &clip_bar, &ClipBar::set_clipping);

  QWidget* bar = row(
      {make_caption(tr("Colour")), colours_, nullptr, crop_tool_, lasso_tool_, clip_tool_, fit, views}, 0, 4);
  bar->layout()->setContentsMargins(kPanelMargin, 5, 6, 5);
  return bar;
}

void ViewPanel::set_rig_wanted(bool wanted) {
  rig_wanted_ = wanted;
  follow_rig();
}

void ViewPanel::follow_rig() {
  const std::optional<Rig>& rig = document_.rig();
  const auto& found = session_.latest().found;
  std::optional<int> laser;
  if (rig_wanted_ && rig_enabled_ && found)
    laser = found->info.laser.value_or(session_.settings().options.laser);
  view_->set_rig(rig ? &*rig : nullptr, laser, found ? found->position : 0);
}

void ViewPanel::follow_scans() {
  std::vector<ShownCloud> shown;
  for (const Scan& scan : document_.scans()) {
    if (scan.visible) shown.push_back({scan.id, scan.cloud});
  }
  const bool live = session_.scanning();
  const QStringList lacks{{},
                          tr("These points have no intensity."),
                          tr("These points have no colour. Scan with texture pictures."),
                          tr("These points have no confidence."),
                          tr("Compare with a reference first."),
                          {}};
  for (int i = 0; i < colours_->count(); ++i) {
    const auto mode = static_cast<ColourMode>(i);
    const bool possible = live
                              ? mode != ColourMode::Deviation
                              : lacks[i].isEmpty() || std::ranges::any_of(shown, [mode](const ShownCloud& s) {
                                  return has_values(*s.cloud, mode);
                                });
    QStandardItem* item = static_cast<QStandardItemModel*>(colours_->model())->item(i);
    item->setEnabled(possible);
    item->setToolTip(possible ? QString() : lacks[i]);
    if (!possible && view_->colour_mode() == mode) view_->set_colour_mode(ColourMode::Height);
  }

  const QString nothing = shown.empty() ? tr("There is no scan in view.") : QString();
  for (QWidget* tool : {crop_tool_, lasso_tool_})
    set_unavailable(tool, live ? tr("Wait for the scan to end.") : nothing);
  set_unavailable(clip_tool_, live ? QString() : nothing);
  view_->set_placeholder(live ? tr("Waiting for the first points…")
                         : document_.scans().empty()
                             ? tr("No scan yet. Start one, or drop a cloud here.")
                             : tr("Every scan is hidden. Click an eye in the list to show one."));
  view_->set_clouds(std::move(shown));
}

}  // namespace sheetlight::ui
