#include "ui/pages/scan/scan_settings_panel.hpp"

#include <QCheckBox>
#include <QComboBox>
#include <QFileInfo>
#include <QFormLayout>
#include <QLineEdit>
#include <QPushButton>

#include "core/base/limits.hpp"
#include "ui/session/session.hpp"
#include "ui/widgets/parts.hpp"

/// The Field for a member of ScanChoices.
#define CHOICE(member) (+[](ScanChoices& choices) -> auto& { return choices.member; })

namespace sheetlight::ui {
namespace {

constexpr double kFar = 1e6;

/// A number that may be left empty.
class OptionalNumber final : public QLineEdit {
 public:
  explicit OptionalNumber(const QString& none) { setPlaceholderText(none); }
  [[nodiscard]] QSize sizeHint() const override { return minimumSizeHint(); }
};

}  // namespace

ScanSettingsPanel::ScanSettingsPanel(const Document& document, Session& session)
    : document_(document), session_(session) {
  const std::array fixed_while_scanning{make_motion(), make_limits(), make_pictures(), make_stage()};
  const auto& [motion, limits, pictures, stage] = fixed_while_scanning;
  lay_out(this, QBoxLayout::TopToBottom, kPanelMargin, 2,
          {motion, make_stripe(), limits, pictures, stage, nullptr});
  showers_.emplace_back([this, fixed_while_scanning](ScanChoices&) {
    for (const Section* section : fixed_while_scanning) {
      set_unavailable(section->form()->parentWidget(),
                      session_.scanning() ? tr("This can be changed between scans.") : QString());
    }
  });
  connect(&session_, &Session::choices_changed, this, &ScanSettingsPanel::follow_session);
  connect(&session_, &Session::state_changed, this, &ScanSettingsPanel::follow_session);
  follow_session();
}

void ScanSettingsPanel::edit(const std::function<void(ScanChoices&)>& change) {
  ScanChoices choices = session_.choices();
  change(choices);
  session_.set_choices(choices);
}

void ScanSettingsPanel::follow_session() {
  ScanChoices choices = session_.choices();
  for (const auto& show : showers_) show(choices);
}

QString ScanSettingsPanel::travel_unit() const {
  const std::optional<Rig>& rig = document_.rig();
  return rig && rig->motion && rig->motion->type == MotionType::Turntable ? tr("°") : tr(" mm");
}

template <class T>
NumberBox* ScanSettingsPanel::bind(NumberBox* box, Field<T> field) {
  connect(box, &NumberBox::valueChanged, this, [this, field](double value) {
    edit([=](ScanChoices& choices) { field(choices) = static_cast<T>(value); });
  });
  showers_.emplace_back([=](ScanChoices& choices) { box->show_value(field(choices)); });
  return box;
}

template <class T>
QWidget* ScanSettingsPanel::bind_optional(const QString& none, double lowest, double highest,
                                          Field<std::optional<T>> field) {
  auto* box = new OptionalNumber(none);
  connect(box, &QLineEdit::editingFinished, this, [=, this] {
    if (!box->isModified()) return;
    box->setModified(false);
    const std::optional<double> value = read_number(box->text());
    edit([&](ScanChoices& choices) {
      if (value) field(choices) = static_cast<T>(std::clamp(*value, lowest, highest));
      if (box->text().trimmed().isEmpty()) field(choices).reset();
    });
  });
  showers_.emplace_back([=](ScanChoices& choices) {
    const std::optional<T> value = field(choices);
    if (!box->isModified())
      box->setText(value ? number_text(static_cast<double>(*value), std::is_integral_v<T> ? 0 : 2)
                         : QString());
  });
  return box;
}

template <class T>
QWidget* ScanSettingsPanel::bind_choice(const QStringList& names, Field<T> field) {
  QComboBox* box = make_choice(names);
  connect(box, &QComboBox::activated, this, [this, field](int index) {
    edit([=](ScanChoices& choices) { field(choices) = static_cast<T>(index); });
  });
  showers_.emplace_back(
      [=](ScanChoices& choices) { box->setCurrentIndex(static_cast<int>(field(choices))); });
  return box;
}

QWidget* ScanSettingsPanel::bind_switch(const QString& text, const QString& tooltip, Field<bool> field) {
  auto* box = new QCheckBox(text);
  box->setToolTip(tooltip);
  connect(box, &QCheckBox::clicked, this,
          [this, field](bool on) { edit([=](ScanChoices& choices) { field(choices) = on; }); });
  showers_.emplace_back([=](ScanChoices& choices) { box->setChecked(field(choices)); });
  return box;
}

QWidget* ScanSettingsPanel::bind_path(const QString& title, bool folder, Field<std::string> field) {
  QPushButton* choose = make_button({});
  choose->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
  QToolButton* clear = make_tool("close", {}, tr("Use none"));
  connect(choose, &QPushButton::clicked, this, [=, this] {
    const Path path =
        folder
            ? ask_folder(this, title)
            : ask_file_to_open(this, title,
                               tr("Pictures (*.png *.jpg *.jpeg *.tif *.tiff *.bmp *.pgm);;All files (*)"));
    if (!path.empty()) edit([&](ScanChoices& choices) { field(choices) = path.string(); });
  });
  connect(clear, &QToolButton::clicked, this,
          [this, field] { edit([=](ScanChoices& choices) { field(choices).clear(); }); });
  showers_.emplace_back([=](ScanChoices& choices) {
    const QString path = path_text(field(choices));
    choose->setText(path.isEmpty() ? tr("Choose…") : QFileInfo(path).fileName().replace("&", "&&"));
    clear->setVisible(!path.isEmpty());
  });
  return row({choose, clear}, 0, 2);
}

Section* ScanSettingsPanel::make_motion() {
  auto* section = new Section(tr("Motion"));
  section->add(
      tr("Travel"),
      bind_choice(
          {tr("From the rig"), tr("Per frame"), tr("Per second"), tr("Per encoder count"), tr("By sight")},
          CHOICE(travel_by)),
      tr("What says how far the part has moved: the rig's, recording's or stage's own step; a step, speed or encoder scale that you give; or the texture of the belt"));
  NumberBox* travel =
      named("travel", bind(new NumberBox(-kFar, kFar, 6), CHOICE(options.positioning.travel)));
  section->add(tr("Amount"), travel,
               tr("In mm, or degrees on a turntable. Negative runs against the rig's direction."));
  NumberBox* start = bind(new NumberBox(-kFar, kFar, 3), CHOICE(options.positioning.start_at));
  section->add(tr("Start at"), start, tr("The position of the first frame, in mm or degrees"));
  NumberBox* laser = bind(new NumberBox(0, 255, 0), CHOICE(options.laser));
  section->add(tr("Laser"), laser, tr("Which of the rig's lasers is lit, counted from 0"));
  showers_.emplace_back([=, this](ScanChoices& choices) {
    travel->setSuffix(travel_unit() + (choices.travel_by == TravelBy::Second ? tr("/s") : QString()));
    start->setSuffix(travel_unit());
    section->form()->setRowVisible(
        travel, choices.travel_by != TravelBy::Automatic && choices.travel_by != TravelBy::Sight);
    section->form()->setRowVisible(
        laser, choices.options.laser > 0 || (document_.rig() && document_.rig()->lasers.size() > 1));
  });
  return section;
}

Section* ScanSettingsPanel::make_stripe() {
  auto* section = new Section(tr("Stripe"));
  section->add(tr("Detector"),
               bind_choice({tr("Centre of gravity"), tr("Gaussian fit"), tr("Zero crossing")},
                           CHOICE(options.profile.detector)),
               tr("How the stripe's centre is found to a fraction of a pixel"));
  section->add(tr("Peak"),
               bind_choice({tr("Brightest"), tr("First"), tr("Last"), tr("Most continuous"), tr("All")},
                           CHOICE(options.profile.selection)),
               tr("Which peak becomes a point when reflections give a column several"));
  section->add(tr("Laser colour"),
               bind_choice({tr("Automatic"), tr("Red"), tr("Green"), tr("Blue"), tr("White")},
                           CHOICE(options.profile.colour)),
               tr("What to look for in a colour picture"));
  const QString automatic = tr("Automatic");
  section->add(tr("Threshold"),
               named("threshold", bind_optional(automatic, 1, 65535, CHOICE(options.profile.threshold))),
               tr("The least height of a peak above the ambient light, in grey levels"));
  section->add(tr("Ambient"), bind_optional(automatic, 0, 65535, CHOICE(options.profile.ambient)),
               tr("One ambient level for the whole picture, in grey levels"));
  section->add(tr("Saturation"), bind_optional(automatic, 1, 65535, CHOICE(options.profile.saturation)),
               tr("The grey level at which the sensor clips"));
  section->add(tr("Width"),
               row({bind(new NumberBox(0, 1000, 1, tr("px")), CHOICE(options.profile.min_width_px)),
                    bind(new NumberBox(1, 1000, 1, tr("px")), CHOICE(options.profile.max_width_px))},
                   0, 4),
               tr("The narrowest and widest peak that is accepted, in pixels at half its height"));
  section->add(tr("Confidence"), bind(new NumberBox(0, 1, 2), CHOICE(options.profile.min_confidence)),
               tr("Peaks less certain than this are rejected, from 0 to 1"));
  return section;
}

Section* ScanSettingsPanel::make_limits() {
  auto* section = new Section(tr("Limits"), false);
  section->add(tr("Frames"),
               named("frame_limit", bind_optional(tr("No limit"), 1, 1e15, CHOICE(options.frame_limit))),
               tr("The scan ends after this many frames, lost ones included"));
  section->add(tr("Height, mm"),
               row({bind_optional(tr("From"), -kFar, kFar, CHOICE(options.crop.min_z_mm)),
                    bind_optional(tr("To"), -kFar, kFar, CHOICE(options.crop.max_z_mm))},
                   0, 4),
               tr("Only points between these heights are kept, in mm"));
  section->add(tr("Radius, mm"), bind_optional(tr("No limit"), 0.01, kFar, CHOICE(options.crop.radius_mm)),
               tr("Only points this near the z axis are kept, in mm"));
  section->add(
      tr("Keep scans"), named("scans_kept", bind_optional(tr("All"), 1, 1e6, CHOICE(scans_kept))),
      tr("Only so many of the latest scans stay in the list, which bounds the memory of a long day"));
  QPushButton* box = make_button(tr("Clear the box"));
  section->add(tr("Box"), box, tr("Keep points outside the box again"));
  connect(box, &QPushButton::clicked, this,
          [this] { edit([](ScanChoices& choices) { choices.options.crop.box_mm.reset(); }); });
  showers_.emplace_back([box](ScanChoices& choices) {
    set_unavailable(box, choices.options.crop.box_mm
                             ? QString()
                             : tr("There is no box. Drag one with Crop, then press Limit scans."));
  });
  return section;
}

Section* ScanSettingsPanel::make_pictures() {
  auto* section = new Section(tr("Pictures and recording"), false);
  section->add(tr("Record into"), bind_path(tr("Folder for recordings"), true, CHOICE(recordings_folder)),
               tr("Each scan's raw frames are kept in this folder, to be scanned again later"));
  section->add(tr("Background"), bind_path(tr("Picture with the laser off"), false, CHOICE(background)),
               tr("A picture with the laser off, subtracted from every frame"));
  section->add(tr("Bad pixels"), bind_path(tr("Map of pixels to ignore"), false, CHOICE(ignored_pixels)),
               tr("A picture that is not black at the pixels to ignore"));
  section->add(tr("Texture"), bind_path(tr("Folder of texture pictures"), true, CHOICE(texture)),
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
      edit([&](ScanChoices& choices) {
        choices.options.region = region == SensorRegion{} ? std::nullopt : std::optional(region);
      });
    });
  }
  showers_.emplace_back([=, this](ScanChoices& choices) {
    const SensorRegion region = choices.options.region.value_or(SensorRegion{});
    boxes[0]->show_value(region.x_px);
    boxes[1]->show_value(region.y_px);
    boxes[2]->show_value(region.binning_x);
    for (QWidget* field : {corner, static_cast<QWidget*>(boxes[2])})
      section->form()->setRowVisible(field, !session_.source_info().knows_region);
  });

  section->add(bind_switch(tr("Every other frame is unlit"),
                           tr("The laser blinks, and the frames without it are subtracted"),
                           CHOICE(alternate)));
  section->add(bind_switch(tr("Colour from unlit frames"),
                           tr("Points take their colour from the frames with the laser off"),
                           CHOICE(options.colour_from_laser_off)));
  return section;
}

Section* ScanSettingsPanel::make_stage() {
  auto* section = new Section(tr("Stage"), false);
  section->add(
      named("drive_stage", bind_switch(tr("The scan drives the stage"),
                                       tr("Connect the stage on the Connect page"), CHOICE(drive_stage))));
  section->add(tr("Mode"), bind_choice({tr("Step and shoot"), tr("Continuous")}, CHOICE(stage_mode)),
               tr("Stop for each picture, or run at the stage's speed"));
  NumberBox* travel = bind(new NumberBox(-kFar, kFar, 2), CHOICE(stage_travel));
  section->add(tr("Distance"), travel, tr("How far the stage goes, in mm or degrees"));
  section->add(tr("Settle"), bind(new NumberBox(0, 60'000, 0, tr("ms")), CHOICE(settle_ms)),
               tr("The wait between a move and its picture, in milliseconds"));
  section->add(
      bind_switch(tr("Home first"), tr("Find the home position before each scan"), CHOICE(home_first)));
  section->add(
      bind_switch(tr("Use every laser"), tr("Light each of the rig's lasers in turn"), CHOICE(all_lasers)));
  section->add(bind_switch(tr("An unlit frame at each stop"),
                           tr("It is subtracted, which removes the room's light"), CHOICE(laser_off_frames)));
  showers_.emplace_back([this, travel](ScanChoices&) { travel->setSuffix(travel_unit()); });
  return section;
}

}  // namespace sheetlight::ui
