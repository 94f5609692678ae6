#include "ui/pages/connect/camera_panel.hpp"

#include <QComboBox>
#include <QPushButton>

#include "acquisition/camera/stripe_tuning.hpp"
#include "core/base/limits.hpp"
#include "ui/widgets/banner.hpp"
#include "ui/widgets/parts.hpp"
#include "ui/widgets/picture_view.hpp"
#include "ui/widgets/setting_controls.hpp"

namespace sheetlight::ui {
namespace {

constexpr int kReadingMs = 200;

QString lacking(bool present) {
  return present ? QString() : CameraPanel::tr("This camera has no such setting.");
}

void show_number(NumberBox* box, std::optional<double> value) {
  set_unavailable(box, lacking(value.has_value()));
  box->show_value(value.value_or(0));
}

void show_choice(QComboBox* box, const std::vector<std::string>& choices,
                 const std::optional<std::string>& chosen) {
  box->clear();
  for (const std::string& choice : choices) {
    box->addItem(choice == kTriggerOff ? CameraPanel::tr("Free running") : to_qt(choice), to_qt(choice));
  }
  box->setCurrentIndex(box->findData(to_qt(chosen.value_or(""))));
  set_unavailable(box, lacking(!choices.empty()));
}

}  // namespace

CameraPanel::CameraPanel(Session& session, PictureView& picture)
    : session_(session), banner_(named("camera_banner", new Banner)), absent_(make_label({}, Role::Muted)) {
  banner_->float_over(picture);  // the panel is full
  controls_ = column({make_exposure(), make_trigger(), make_region(picture), make_pass()}, 0, 2);
  lay_out(this, QBoxLayout::TopToBottom, kPanelMargin, 6, {absent_, controls_, make_focus(), nullptr});
  connect(&session_, &Session::source_changed, this, [this] {
    tuning_.request_stop();
    banner_->clear();
    read_back();
  });
  connect(&session_, &Session::camera_changed, this, &CameraPanel::read_back);
  connect(&session_, &Session::picture_changed, this, &CameraPanel::judge_picture);
  since_reading_.start();
  read_back();
}

CameraPanel::~CameraPanel() { tuning_.request_stop(); }

Section* CameraPanel::make_exposure() {
  // The camera knows the limits, and says so when a value is beyond them.
  exposure_ = named("exposure", new NumberBox(0, 1e8, 1, tr("µs")));
  gain_ = named("gain", new NumberBox(-100, 1000, 1, tr("dB")));
  rate_ = named("frame_rate", new NumberBox(0, 1e6, 1, tr("frames/s")));
  QPushButton* automatic = named("auto_exposure", make_button(tr("Auto")));
  automatic->setToolTip(
      tr("Make the stripe bright without saturating it. When scans drive the stage, this lights the laser."));
  connect(exposure_, &NumberBox::valueChanged, this, [this](double value) { apply({.exposure_us = value}); });
  connect(gain_, &NumberBox::valueChanged, this, [this](double value) { apply({.gain_db = value}); });
  connect(rate_, &NumberBox::valueChanged, this, [this](double value) { apply({.frames_per_s = value}); });
  connect(automatic, &QPushButton::clicked, this, [this] { tune(tr("Finding the exposure…"), auto_expose); });

  auto* section = new Section(tr("Exposure"));
  add_row(*section, setting::kExposure, row({exposure_, automatic}));
  add_row(*section, setting::kGain, gain_);
  add_row(*section, setting::kFrameRate, rate_);
  return section;
}

Section* CameraPanel::make_trigger() {
  trigger_ = named("trigger", make_choice({}));
  format_ = named("pixel_format", make_choice({}));
  binning_ = new NumberBox(1, 64, 0);
  fire_ = named("fire", make_button(tr("Trigger once")));
  fire_->setToolTip(tr("Take one picture"));
  connect(trigger_, &QComboBox::activated, this,
          [this] { apply({.trigger = trigger_->currentData().toString().toStdString()}); });
  connect(format_, &QComboBox::activated, this,
          [this] { apply({.pixel_format = format_->currentData().toString().toStdString()}); });
  connect(binning_, &NumberBox::valueChanged, this,
          [this](double value) { apply({.binning = qRound(value)}); });
  connect(fire_, &QPushButton::clicked, this, [this] {
    if (!has_camera()) return;
    worker_.post([source = session_.source()] { source->camera()->software_trigger(); }, [] {},
                 [this](const QString& message) { fail(message); });
  });

  auto* section = new Section(tr("Frames"));
  add_row(*section, setting::kTrigger, row({trigger_, fire_}));
  add_row(*section, setting::kPixelFormat, format_);
  add_row(*section, setting::kBinning, binning_);
  return section;
}

Section* CameraPanel::make_region(PictureView& picture) {
  for (NumberBox*& box : region_) {
    box = new NumberBox(0, limits::kPictureSidePx, 0, tr("px"));
    connect(box, &NumberBox::valueChanged, this, [this] {
      const auto at = [this](std::size_t i) { return qRound(region_[i]->value()); };
      apply({.region = CameraRegion{at(0), at(1), at(2), at(3)}});
    });
  }
  QPushButton* drag = named("region_drag", make_button(tr("Drag"), "crop"));
  drag->setCheckable(true);
  drag->setToolTip(tr("Drag the region on the picture. Fewer rows give more frames a second."));
  QPushButton* fit = named("region_fit", make_button(tr("Fit stripe")));
  fit->setToolTip(
      tr("Read out only the band around the stripe. When scans drive the stage, this lights the laser."));
  QPushButton* full = named("region_full", make_button(tr("Full")));
  full->setToolTip(tr("Read out the whole sensor"));
  connect(drag, &QPushButton::toggled, &picture, &PictureView::set_region_dragging);
  connect(&picture, &PictureView::region_dragged, this, [this, drag](QRect dragged) {
    drag->setChecked(false);
    if (!session_.latest().found) return;
    const SensorRegion now = session_.latest().found->info.region;
    apply({.region =
               CameraRegion{now.x_px + dragged.x() * now.binning_x, now.y_px + dragged.y() * now.binning_y,
                            dragged.width() * now.binning_x, dragged.height() * now.binning_y}});
  });
  connect(fit, &QPushButton::clicked, this, [this] {
    tune(tr("Looking for the stripe…"),
         [](FrameSource& source, const Progress& progress, std::optional<double> pass_s) {
           return fit_region(source, kUsualFitMarginPx, progress, pass_s);
         });
  });
  connect(full, &QPushButton::clicked, this, [this] { apply({.region = CameraRegion{}}); });

  auto* section = new Section(tr("Region"));
  section->add(tr("Corner"), row({region_[0], region_[1]}),
               tr("x and y of the region on the sensor, in unbinned pixels"));
  section->add(tr("Size"), row({region_[2], region_[3]}), tr("Its width and height, in unbinned pixels"));
  section->add(row({drag, fit, full}));
  return section;
}

Section* CameraPanel::make_pass() {
  pass_ = named("watch_pass", new NumberBox(0, setting::kWatchPass.range.highest, 1, tr("s")));
  pass_->setSpecialValueText(tr("Snapshot"));
  connect(pass_, &NumberBox::valueChanged, this, [this](double value) {
    ScanSettings settings = session_.settings();
    settings.source.watch_pass_s = value > 0 ? std::optional(value) : std::nullopt;
    session_.set_settings(settings);
  });
  connect(&session_, &Session::settings_changed, this,
          [this] { pass_->show_value(session_.settings().source.watch_pass_s.value_or(0)); });
  auto* section = new Section(tr("Auto and Fit stripe"));
  add_row(*section, setting::kWatchPass, pass_);
  section->add(make_label(
      tr("Enter the seconds that a part takes to pass, so that both suit the whole part."), Role::Muted));
  return section;
}

Section* CameraPanel::make_focus() {
  for (QLabel*& reading : readings_) reading = make_label({});
  auto* section = new Section(tr("Stripe and focus"));
  section->add(tr("Brightness"), readings_[0],
               tr("The stripe's bright parts, in percent of full scale. Aim at 80%."));
  section->add(tr("Width"), readings_[1],
               tr("The stripe's width at half its height, in pixels. The best focus makes it least."));
  section->add(tr("Sharpness"), readings_[2],
               tr("Of the picture's edges, from 0 to 1. The best focus makes it greatest."));
  return section;
}

void CameraPanel::showEvent(QShowEvent* /*event*/) {
  read_back();
  judge_picture();
}

bool CameraPanel::has_camera() const { return session_.source() && session_.source()->camera() != nullptr; }

void CameraPanel::apply(const CameraSettings& settings) {
  session_.set_camera(
      settings, [this](const Warnings& warnings) { conclude(warnings); },
      [this](const QString& message) { fail(message); });
}

void CameraPanel::tune(const QString& notice, const Tuning& work) {
  const std::optional<double> pass_s = session_.settings().source.watch_pass_s;
  banner_->show_message(
      Banner::Kind::Information,
      pass_s ? tr("%1 Let the part pass the laser within %2 s. The picture stands still meanwhile.")
                   .arg(notice, number_text(*pass_s, 1))
             : notice);
  if (tuning_.stop_requested()) tuning_ = {};
  const Progress progress({}, tuning_.get_token());
  session_.tune([=](FrameSource& source) { return work(source, progress, pass_s); },
                [this](const Warnings& warnings) { conclude(warnings); },
                [this, progress](const QString& message) {
                  if (!progress.cancelled()) fail(message);
                });
}

void CameraPanel::conclude(const Warnings& warnings) {
  banner_->show_message(Banner::Kind::Warning, lines_text(warnings));
  read_back();
}

void CameraPanel::fail(const QString& message) {
  banner_->show_error(message);
  read_back();
}

void CameraPanel::read_back() {
  controls_->setVisible(has_camera());
  absent_->setVisible(!has_camera());
  absent_->setText(
      session_.source()
          ? tr("This source is no GenICam camera, so it has no exposure, trigger or region to set.")
          : tr("Connect a camera to set its exposure, trigger and region."));
  if (!has_camera()) return;
  worker_.post([source = session_.source()] { return source->camera()->state(); },
               [this](const CameraState& state) { show_state(state); },
               [this](const QString& message) { banner_->show_error(message); });
}

void CameraPanel::show_state(const CameraState& state) {
  const CameraSettings& settings = state.settings;
  show_number(exposure_, settings.exposure_us);
  show_number(gain_, settings.gain_db);
  if (settings.gain_raw)
    set_unavailable(gain_,
                    tr("This camera counts its gain in steps of its own. Set GainRaw under Features."));
  show_number(rate_, settings.frames_per_s);
  show_number(binning_, settings.binning);
  show_choice(trigger_, state.triggers, settings.trigger);
  show_choice(format_, state.pixel_formats, settings.pixel_format);
  fire_->setVisible(settings.trigger == kTriggerSoftware);
  const CameraRegion region = settings.region.value_or(CameraRegion{});
  const std::array values{region.x_px, region.y_px, region.width_px, region.height_px};
  for (std::size_t i = 0; i < values.size(); ++i) region_[i]->show_value(values[i]);
}

void CameraPanel::judge_picture() {
  const auto& found = session_.latest().found;
  if (!found) {
    for (QLabel* reading : readings_) reading->setText("–");
    set_role(readings_[0], Role::Plain);
    return;
  }
  if (!isVisible() ||
      (session_.status().running && (worker_.busy() || !since_reading_.hasExpired(kReadingMs))))
    return;
  since_reading_.restart();
  const auto judge = [found] {
    return std::pair(advise_exposure(found->image.view(), found->stripe),
                     measure_focus(found->image.view(), found->stripe));
  };
  worker_.post(judge, [this](const std::pair<ExposureAdvice, FocusReading>& result) {
    const auto& [advice, focus] = result;
    const QString verdict =
        advice.settled ? tr("%1%, good") : (advice.factor > 1 ? tr("%1%, dim") : tr("%1%, too bright"));
    readings_[0]->setText(advice.level > 0 ? verdict.arg(qRound(100 * advice.level)) : tr("No stripe"));
    set_role(readings_[0], advice.settled ? Role::Pass : Role::Warning);
    readings_[1]->setText(focus.stripe_width_px > 0 ? tr("%1 px").arg(number_text(focus.stripe_width_px, 1))
                                                    : "–");
    readings_[2]->setText(number_text(focus.sharpness, 2));
  });
}

}  // namespace sheetlight::ui
