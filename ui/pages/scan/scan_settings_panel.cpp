#include "ui/pages/scan/scan_settings_panel.hpp"

#include <QFormLayout>
#include <QLineEdit>
#include <QPushButton>
#include <array>

#include "core/scan/surface_settings.hpp"
#include "ui/widgets/parts.hpp"
#include "ui/widgets/picture_view.hpp"

namespace sheetlight::ui {

namespace {

/// The lasers for which a further source can be chosen.
constexpr int kOfferedLasers = 8;

/// One choice and one amount stand for the flags that say how the part moves.
constexpr SettingChoice kWaysToTravel[]{{"automatic", Words("From the rig")},
                                        {"frame", Words("Per frame")},
                                        {"second", Words("Per second")},
                                        {"count", Words("Per encoder count")},
                                        {"sight", Words("Visual tracking")}};
constexpr Setting kTravelBy{
    .name = "travel_by",
    .label = Words("Travel"),
    .help = Words(
        "What says how far the part has moved: the rig's, recording's or stage's own step; a step, speed or encoder scale that you give; or the texture of the belt"),
    .choices = kWaysToTravel};
constexpr Setting kAmount{.name = "travel",
                          .label = Words("Amount"),
                          .help = Words("Negative runs against the rig's direction"),
                          .unit = kTravelUnit,
                          .decimals = 6};
constexpr Setting kFurtherSource{
    .name = "further_source",
    .label = Words("Pictures"),
    .help = Words(
        "A folder, a recording or a video of the same pass with this laser lit. Its points join the cloud."),
    .shape = "SOURCE"};

FurtherSource* further_source(ScanSettings& settings, int laser) {
  const auto found = std::ranges::find(settings.further_sources, laser, &FurtherSource::laser);
  return found == settings.further_sources.end() ? nullptr : &*found;
}

void set_further_source(ScanSettings& settings, int laser, const Path& name) {
  const FurtherSource* old = further_source(settings, laser);
  const FurtherSource chosen{name.string(), laser, old != nullptr ? old->start_at : std::nullopt};
  std::erase_if(settings.further_sources, [laser](const FurtherSource& each) { return each.laser == laser; });
  if (!name.empty()) settings.further_sources.push_back(chosen);
  std::ranges::sort(settings.further_sources, {}, &FurtherSource::laser);
}

}  // namespace

ScanSettingsPanel::ScanSettingsPanel(const Document& document, Session& session, PictureView& picture)
    : document_(document), session_(session) {
  auto* stripe = new Section(tr("Stripe"));
  controls_.add(*stripe, bind_settings(settings_.options.profile));
  Section* surface = make_folded(tr("Surface"), bind_surface(settings_.options));
  controls_.add(*surface, bind_surface(settings_.options));
  const std::array fixed_while_scanning{make_motion(picture), make_further_sources(), surface,
                                        make_limits(),        make_pictures(),        make_stage()};
  const auto& [motion, further, surface_section, limits, pictures, stage] = fixed_while_scanning;
  lay_out(this, QBoxLayout::TopToBottom, kPanelMargin, 2,
          {motion, further, stripe, surface_section, limits, pictures, stage, nullptr});
  followers_.emplace_back([this, fixed_while_scanning] {
    for (const Section* section : fixed_while_scanning) {
      set_unavailable(section->form()->parentWidget(),
                      session_.scanning() ? tr("This can be changed between scans.") : QString());
    }
  });
  connect(&controls_, &SettingControls::edited, this, &ScanSettingsPanel::hand_over);
  connect(&controls_, &SettingControls::refused, &session_, &Session::warned);
  for (const auto changed : {&Session::settings_changed, &Session::state_changed})
    connect(&session_, changed, this, &ScanSettingsPanel::follow_session);
  follow_session();
}

void ScanSettingsPanel::hand_over() { session_.set_settings(settings_); }

void ScanSettingsPanel::follow_session() {
  settings_ = session_.settings();
  const std::optional<Rig>& rig = document_.rig();
  controls_.set_travel_unit(rig && rig->motion && rig->motion->type == MotionType::Turntable ? tr("°")
                                                                                             : tr("mm"));
  controls_.refresh();
  for (const auto& follow : followers_) follow();
}

Section* ScanSettingsPanel::make_folded(const QString& heading, const Bindings& bindings) {
  auto* section = new Section(heading, false);
  connect(&session_, &Session::source_changed, section, [section, bindings, usual = save_settings(bindings)] {
    if (save_settings(bindings) != usual) section->set_open(true);
  });
  return section;
}

QWidget* ScanSettingsPanel::make_track_window(PictureView& picture) {
  QPushButton* drag = named("track_drag", make_button({}, "crop"));
  drag->setCheckable(true);
  QToolButton* clear = make_tool("close", {}, tr("Follow the whole picture"));
  connect(drag, &QPushButton::toggled, &picture, &PictureView::set_region_dragging);
  connect(&picture, &PictureView::region_dragged, this, [this, drag](QRectF dragged) {
    drag->setChecked(false);
    settings_.track_window_px = {dragged.x(), dragged.y(), dragged.width(), dragged.height()};
    hand_over();
  });
  connect(clear, &QToolButton::clicked, this, [this] {
    settings_.track_window_px.reset();
    hand_over();
  });
  followers_.emplace_back([=, this] {
    const auto& window_px = settings_.track_window_px;
    drag->setText(window_px ? tr("%1 × %2 px").arg((*window_px)[2]).arg((*window_px)[3]) : tr("Drag"));
    clear->setVisible(window_px.has_value());
    if (settings_.travel_by != TravelBy::Sight || session_.scanning()) drag->setChecked(false);
  });
  return row({drag, clear}, 0, 2);
}

Section* ScanSettingsPanel::make_motion(PictureView& picture) {
  auto* section = new Section(tr("Motion"));
  controls_.add(*section, Binding{kTravelBy, settings_.travel_by});
  auto* amount = static_cast<NumberBox*>(
      controls_.add(*section, Binding{kAmount, settings_.options.positioning.travel}));
  QWidget* window = make_track_window(picture);
  add_row(*section, setting::kTrackWindow, window);
  controls_.add(*section, Binding{setting::kStartAt, settings_.options.positioning.start_at});
  QWidget* laser = controls_.add(*section, Binding{setting::kLaser, settings_.options.laser});
  controls_.add(*section, Binding{setting::kStill, settings_.options.still});
  const std::array robot_rows{controls_.add(*section, Binding{setting::kPoses, settings_.poses}),
                              controls_.add(*section, Binding{setting::kPoseFormat, settings_.pose_format})};
  followers_.emplace_back([=, this] {
    for (QWidget* robot_row : robot_rows)
      show_form_row(*section->form(), robot_row,
                    !settings_.poses.empty() || (document_.rig() && document_.rig()->robot));
    const TravelBy by = settings_.travel_by;
    if (by == TravelBy::Second) amount->setSuffix(amount->suffix() + tr("/s"));
    show_form_row(*section->form(), window, by == TravelBy::Sight);
    show_form_row(*section->form(), amount, by != TravelBy::Automatic && by != TravelBy::Sight);
    show_form_row(*section->form(), laser,
                  settings_.options.laser > 0 || (document_.rig() && document_.rig()->lasers.size() > 1));
  });
  return section;
}

Section* ScanSettingsPanel::make_further_sources() {
  using Start = std::optional<double>;
  auto* section = named("further_sources", new Section(tr("Other lasers")));
  for (int laser = 0; laser < kOfferedLasers; ++laser) {
    const auto entry = [this, laser] { return further_source(settings_, laser); };
    QWidget* source = controls_.make(Binding::through<Path>(
        kFurtherSource, [entry] { return entry() != nullptr ? entry()->name : ""; },
        [this, laser](const Path& name) { set_further_source(settings_, laser, name); }));
    source->setObjectName(QString("further_source_%1").arg(laser));
    section->add(tr("Laser %1").arg(laser), source, source->toolTip());
    QWidget* start = controls_.add(
        *section, Binding::through<Start>(
                      setting::kStartAt, [entry] { return entry() != nullptr ? entry()->start_at : Start(); },
                      [entry](const Start& start_at) {
                        if (entry() != nullptr) entry()->start_at = start_at;
                      }));
    start->setObjectName(QString("further_start_%1").arg(laser));
    static_cast<QLineEdit*>(start)->setPlaceholderText(tr("Automatic"));
    followers_.emplace_back([=, this] {
      const bool offered = session_.may_add_source(laser);
      show_form_row(*section->form(), source, offered);
      show_form_row(*section->form(), start, offered && entry() != nullptr);
    });
  }
  followers_.emplace_back([=, this] {
    section->setHidden(settings_.drive_stage || !document_.rig() || document_.rig()->lasers.size() < 2);
  });
  return section;
}

Section* ScanSettingsPanel::make_limits() {
  const Bindings limits = Bindings{{setting::kScansKept, settings_.scans_kept}} + bind_limits(settings_);
  Section* section = make_folded(tr("Limits"), limits);
  for (const Binding& binding : limits) {
    if (&binding.setting() != &setting::kBox) controls_.add(*section, binding);
  }
  QPushButton* box = make_button(tr("Clear the box"));
  section->add(to_qt(setting::kBox.label.text()), box, tr("Keep points outside the box again"));
  connect(box, &QPushButton::clicked, this, [this] {
    settings_.options.crop.box_mm.reset();
    hand_over();
  });
  followers_.emplace_back([this, box] {
    set_unavailable(box, settings_.options.crop.box_mm
                             ? QString()
                             : tr("There is no box. Drag one with Crop, then press Limit scans."));
  });
  return section;
}

Section* ScanSettingsPanel::make_pictures() {
  const Bindings pictures =
      bind_pictures(settings_) + Bindings{{setting::kBinning, settings_.source.camera.binning}};
  Section* section = make_folded(tr("Pictures and recording"), pictures);
  for (const Binding& binding : pictures) {
    QWidget* control = controls_.add(*section, binding);
    if (&binding.setting() != &setting::kRoi && &binding.setting() != &setting::kBinning) continue;
    followers_.emplace_back(
        [=, this] { show_form_row(*section->form(), control, !session_.source_info().knows_region); });
  }
  return section;
}

Section* ScanSettingsPanel::make_stage() {
  const Bindings drive{{setting::kDriveStage, settings_.drive_stage}};
  Section* section = make_folded(tr("Stage"), drive);
  controls_.add(*section, drive + bind_stage(settings_));
  return section;
}

}  // namespace sheetlight::ui
