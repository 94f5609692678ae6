#include "ui/pages/scan/scan_settings_panel.hpp"

#include <QFormLayout>
#include <QPushButton>

#include "core/base/limits.hpp"
#include "ui/session/session.hpp"
#include "ui/widgets/parts.hpp"
#include "ui/widgets/picture_view.hpp"

/// The field, as ChoiceControls takes it, for a member of ScanChoices.
#define CHOICE(member) ([=](ScanChoices& choices) -> auto& { return choices.member; })

namespace sheetlight::ui {
namespace {

constexpr double kFar = 1e6;

}  // namespace

ScanSettingsPanel::ScanSettingsPanel(const Document& document, Session& session, PictureView& picture)
    : document_(document), session_(session), controls_(session, *this) {
  const std::array fixed_while_scanning{make_motion(picture), make_further_sources(), make_limits(),
                                        make_pictures(), make_stage()};
  const auto& [motion, further, limits, pictures, stage] = fixed_while_scanning;
  lay_out(this, QBoxLayout::TopToBottom, kPanelMargin, 2,
          {motion, further, make_stripe(), limits, pictures, stage, nullptr});
  controls_.on_change([this, fixed_while_scanning](const ScanChoices&) {
    for (const Section* section : fixed_while_scanning) {
      set_unavailable(section->form()->parentWidget(),
                      session_.scanning() ? tr("This can be changed between scans.") : QString());
    }
  });
  controls_.follow_session();
}

void ScanSettingsPanel::unfold_when_remembered(Section& section, bool (*in_use)(const ScanChoices&)) {
  connect(&session_, &Session::source_changed, &section, [this, &section, in_use] {
    if (in_use(session_.choices())) section.set_open(true);
  });
}

QString ScanSettingsPanel::travel_unit() const {
  const std::optional<Rig>& rig = document_.rig();
  return rig && rig->motion && rig->motion->type == MotionType::Turntable ? tr("°") : tr(" mm");
}

QWidget* ScanSettingsPanel::make_track_window(PictureView& picture) {
  QPushButton* drag = named("track_drag", make_button({}, "crop"));
  drag->setCheckable(true);
  QToolButton* clear = make_tool("close", {}, tr("Follow the whole picture"));
  connect(drag, &QPushButton::toggled, &picture, &PictureView::set_region_dragging);
  connect(&picture, &PictureView::region_dragged, this, [this, drag](QRectF dragged) {
    drag->setChecked(false);
    controls_.edit([&](ScanChoices& choices) {
      choices.track_window_px = {dragged.x(), dragged.y(), dragged.width(), dragged.height()};
    });
  });
  connect(clear, &QToolButton::clicked, this,
          [this] { controls_.edit([](ScanChoices& choices) { choices.track_window_px.reset(); }); });
  controls_.on_change([=, this](const ScanChoices& choices) {
    const auto& window_px = choices.track_window_px;
    drag->setText(window_px ? tr("%1 × %2 px").arg((*window_px)[2]).arg((*window_px)[3]) : tr("Drag"));
    clear->setVisible(window_px.has_value());
    if (choices.travel_by != TravelBy::Sight || session_.scanning()) drag->setChecked(false);
  });
  return row({drag, clear}, 0, 2);
}

Section* ScanSettingsPanel::make_further_sources() {
  auto* section = named("further_sources", new Section(tr("Other lasers")));
  for (int laser = 0; laser < std::ssize(session_.choices().further_sources); ++laser) {
    QWidget* source = controls_.path(tr("Pictures of laser %1").arg(laser), PathKind::Source,
                                     CHOICE(further_sources[laser].name));
    source->setObjectName(QString("further_source_%1").arg(laser));
    section->add(
        tr("Laser %1").arg(laser), source,
        tr("A folder, a recording or a video of the same pass with this laser lit. Its points join the cloud."));
    QWidget* start =
        controls_.optional_number(tr("Automatic"), -kFar, kFar, CHOICE(further_sources[laser].start_at));
    start->setObjectName(QString("further_start_%1").arg(laser));
    section->add(tr("Start at"), start, tr("The position of its first frame, in mm or degrees"));
    controls_.on_change([=, this](const ScanChoices& choices) {
      const bool offered = document_.rig() && choices.may_add_source(laser, *document_.rig());
      show_form_row(*section->form(), source, offered);
      show_form_row(*section->form(), start, offered && !choices.further_sources[laser].name.empty());
    });
  }
  controls_.on_change([=, this](const ScanChoices& choices) {
    section->setHidden(choices.drive_stage || !document_.rig() || document_.rig()->lasers.size() < 2);
  });
  return section;
}

Section* ScanSettingsPanel::make_motion(PictureView& picture) {
  auto* section = new Section(tr("Motion"));
  section->add(
      tr("Travel"),
      named("travel_by", controls_.choice({tr("From the rig"), tr("Per frame"), tr("Per second"),
                                           tr("Per encoder count"), tr("By sight")},
                                          CHOICE(travel_by))),
      tr("What says how far the part has moved: the rig's, recording's or stage's own step; a step, speed or encoder scale that you give; or the texture of the belt"));
  NumberBox* travel =
      named("travel", controls_.number(new NumberBox(-kFar, kFar, 6), CHOICE(options.positioning.travel)));
  section->add(tr("Amount"), travel,
               tr("In mm, or degrees on a turntable. Negative runs against the rig's direction."));
  QWidget* window = make_track_window(picture);
  section->add(
      tr("Follow"), window,
      tr("Drag a box on the picture around the texture of the belt or table. Otherwise all of it is used."));
  NumberBox* start = controls_.number(new NumberBox(-kFar, kFar, 3), CHOICE(options.positioning.start_at));
  section->add(tr("Start at"), start, tr("The position of the first frame, in mm or degrees"));
  NumberBox* laser = controls_.number(new NumberBox(0, 255, 0), CHOICE(options.laser));
  section->add(tr("Laser"), laser, tr("Which of the rig's lasers is lit, counted from 0"));
  controls_.on_change([=, this](const ScanChoices& choices) {
    travel->setSuffix(travel_unit() + (choices.travel_by == TravelBy::Second ? tr("/s") : QString()));
    start->setSuffix(travel_unit());
    show_form_row(*section->form(), window, choices.travel_by == TravelBy::Sight);
    show_form_row(*section->form(), travel,
                  choices.travel_by != TravelBy::Automatic && choices.travel_by != TravelBy::Sight);
    show_form_row(*section->form(), laser,
                  choices.options.laser > 0 || (document_.rig() && document_.rig()->lasers.size() > 1));
  });
  return section;
}

Section* ScanSettingsPanel::make_stripe() {
  auto* section = new Section(tr("Stripe"));
  section->add(tr("Detector"),
               controls_.choice({tr("Centre of gravity"), tr("Gaussian fit"), tr("Zero crossing")},
                                CHOICE(options.profile.detector)),
               tr("How the stripe's centre is found to a fraction of a pixel"));
  section->add(tr("Peak"),
               controls_.choice({tr("Brightest"), tr("First"), tr("Last"), tr("Most continuous"), tr("All")},
                                CHOICE(options.profile.selection)),
               tr("Which peak becomes a point when reflections give a column several"));
  section->add(tr("Laser colour"),
               controls_.choice({tr("Automatic"), tr("Red"), tr("Green"), tr("Blue"), tr("White")},
                                CHOICE(options.profile.colour)),
               tr("What to look for in a colour picture"));
  const QString automatic = tr("Automatic");
  section->add(
      tr("Threshold"),
      named("threshold", controls_.optional_number(automatic, 1, 65535, CHOICE(options.profile.threshold))),
      tr("The least height of a peak above the ambient light, in grey levels"));
  section->add(tr("Ambient"), controls_.optional_number(automatic, 0, 65535, CHOICE(options.profile.ambient)),
               tr("One ambient level for the whole picture, in grey levels"));
  section->add(tr("Saturation"),
               controls_.optional_number(automatic, 1, 65535, CHOICE(options.profile.saturation)),
               tr("The grey level at which the sensor clips"));
  section->add(
      tr("Width"),
      row({controls_.number(new NumberBox(0, 1000, 1, tr("px")), CHOICE(options.profile.min_width_px)),
           controls_.number(new NumberBox(1, 1000, 1, tr("px")), CHOICE(options.profile.max_width_px))},
          0, 4),
      tr("The narrowest and widest peak that is accepted, in pixels at half its height"));
  section->add(tr("Confidence"),
               controls_.number(new NumberBox(0, 1, 2), CHOICE(options.profile.min_confidence)),
               tr("Peaks less certain than this are rejected, from 0 to 1"));
  return section;
}

Section* ScanSettingsPanel::make_limits() {
  auto* section = new Section(tr("Limits"), false);
  unfold_when_remembered(*section, [](const ScanChoices& choices) {
    return choices.options.frame_limit || choices.scans_kept || !choices.options.crop.keeps_all();
  });
  section->add(
      tr("Frames"),
      named("frame_limit", controls_.optional_number(tr("No limit"), 1, 1e15, CHOICE(options.frame_limit))),
      tr("The scan ends after this many frames, lost ones included"));
  section->add(tr("Height, mm"),
               row({controls_.optional_number(tr("From"), -kFar, kFar, CHOICE(options.crop.min_z_mm)),
                    controls_.optional_number(tr("To"), -kFar, kFar, CHOICE(options.crop.max_z_mm))},
                   0, 4),
               tr("Only points between these heights are kept, in mm"));
  section->add(tr("Radius, mm"),
               controls_.optional_number(tr("No limit"), 0.01, kFar, CHOICE(options.crop.radius_mm)),
               tr("Only points this near the z axis are kept, in mm"));
  section->add(
      tr("Keep scans"), named("scans_kept", controls_.optional_number(tr("All"), 1, 1e6, CHOICE(scans_kept))),
      tr("Only so many of the latest scans stay in the list, which bounds the memory of a long day"));
  QPushButton* box = make_button(tr("Clear the box"));
  section->add(tr("Box"), box, tr("Keep points outside the box again"));
  connect(box, &QPushButton::clicked, this,
          [this] { controls_.edit([](ScanChoices& choices) { choices.options.crop.box_mm.reset(); }); });
  controls_.on_change([box](const ScanChoices& choices) {
    set_unavailable(box, choices.options.crop.box_mm
                             ? QString()
                             : tr("There is no box. Drag one with Crop, then press Limit scans."));
  });
  return section;
}

Section* ScanSettingsPanel::make_pictures() {
  auto* section = new Section(tr("Pictures and recording"), false);
  unfold_when_remembered(*section, [](const ScanChoices& choices) {
    return !(choices.recordings_folder + choices.background + choices.ignored_pixels + choices.texture)
                .empty() ||
           choices.options.region || choices.alternate || choices.options.colour_from_laser_off;
  });
  section->add(tr("Record into"),
               controls_.path(tr("Folder for recordings"), PathKind::Folder, CHOICE(recordings_folder)),
               tr("Each scan's raw frames are kept in this folder, to be scanned again later"));
  section->add(tr("Background"),
               named("background",
                     controls_.path(tr("Picture with the laser off"), PathKind::Picture, CHOICE(background))),
               tr("A picture with the laser off, subtracted from every frame"));
  section->add(tr("Bad pixels"),
               controls_.path(tr("Map of pixels to ignore"), PathKind::Picture, CHOICE(ignored_pixels)),
               tr("A picture that is not black at the pixels to ignore"));
  section->add(tr("Texture"), controls_.path(tr("Texture pictures"), PathKind::Source, CHOICE(texture)),
               tr("Pictures taken at the same positions, which colour the points"));

  const std::array boxes{new NumberBox(0, limits::kPictureSidePx, 0, tr("px")),
                         new NumberBox(0, limits::kPictureSidePx, 0, tr("px")), new NumberBox(1, 16, 0)};
  QWidget* corner = row({boxes[0], boxes[1]}, 0, 4);
  section->add(tr("Corner"), corner,
               tr("Where pictures from files lie on the sensor: x and y in unbinned pixels"));
  section->add(tr("Binning"), boxes[2], tr("Sensor pixels along each side of one pixel of the pictures"));
  for (NumberBox* box : boxes) {
    connect(box, &NumberBox::valueChanged, this, [this, boxes] {
      const SensorRegion region{qRound(boxes[0]->value()), qRound(boxes[1]->value()),
                                qRound(boxes[2]->value()), qRound(boxes[2]->value())};
      controls_.edit([&](ScanChoices& choices) {
        choices.options.region = region == SensorRegion{} ? std::nullopt : std::optional(region);
      });
    });
  }
  controls_.on_change([=, this](const ScanChoices& choices) {
    const SensorRegion region = choices.options.region.value_or(SensorRegion{});
    boxes[0]->show_value(region.x_px);
    boxes[1]->show_value(region.y_px);
    boxes[2]->show_value(region.binning_x);
    for (QWidget* field : {corner, static_cast<QWidget*>(boxes[2])})
      show_form_row(*section->form(), field, !session_.source_info().knows_region);
  });

  section->add(controls_.check_box(tr("Every other frame is unlit"),
                                   tr("The laser blinks, and the frames without it are subtracted"),
                                   CHOICE(alternate)));
  section->add(controls_.check_box(tr("Colour from unlit frames"),
                                   tr("Points take their colour from the frames with the laser off"),
                                   CHOICE(options.colour_from_laser_off)));
  return section;
}

Section* ScanSettingsPanel::make_stage() {
  auto* section = new Section(tr("Stage"), false);
  unfold_when_remembered(*section, [](const ScanChoices& choices) { return choices.drive_stage; });
  section->add(named("drive_stage",
                     controls_.check_box(tr("The scan drives the stage"),
                                         tr("Connect the stage on the Connect page"), CHOICE(drive_stage))));
  section->add(tr("Mode"), controls_.choice({tr("Step and shoot"), tr("Continuous")}, CHOICE(stage_mode)),
               tr("Stop for each picture, or run at the stage's speed"));
  section->add(
      tr("From"),
      named("stage_from", controls_.optional_number(tr("Where it stands"), -kFar, kFar, CHOICE(stage_from))),
      tr("Where the stage goes before the first frame, in mm or degrees"));
  NumberBox* travel =
      named("stage_distance", controls_.number(new NumberBox(-kFar, kFar, 2), CHOICE(stage_travel)));
  section->add(tr("Distance"), travel, tr("How far the stage goes, in mm or degrees"));
  section->add(tr("Settle"), controls_.number(new NumberBox(0, 60'000, 0, tr("ms")), CHOICE(settle_ms)),
               tr("The wait between a move and its picture, in milliseconds"));
  section->add(controls_.check_box(tr("Home first"), tr("Find the home position before each scan"),
                                   CHOICE(home_first)));
  section->add(controls_.check_box(tr("Use every laser"), tr("Light each of the rig's lasers in turn"),
                                   CHOICE(all_lasers)));
  section->add(controls_.check_box(tr("An unlit frame at each stop"),
                                   tr("It is subtracted, which removes the room's light"),
                                   CHOICE(laser_off_frames)));
  controls_.on_change([this, travel](const ScanChoices&) { travel->setSuffix(travel_unit()); });
  return section;
}

}  // namespace sheetlight::ui
