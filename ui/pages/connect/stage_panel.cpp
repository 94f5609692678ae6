#include "ui/pages/connect/stage_panel.hpp"

#include <QCheckBox>
#include <QCompleter>
#include <QDir>
#include <QLineEdit>
#include <QPushButton>
#include <QSettings>

#include "acquisition/stage/rig_stage.hpp"
#include "ui/widgets/banner.hpp"
#include "ui/widgets/parts.hpp"

namespace sheetlight::ui {
namespace {

constexpr int kStatusMs = 100;
constexpr int kMostLasers = 8;
constexpr double kFarthest = 1e6;

constexpr const char* kStageKey = "stage/settings";

Bindings bind_controller(StageSettings& settings) {
  return Bindings{{setting::kStagePort, settings.port}} + bind_settings(settings);
}

/// The first release kept the text of each field under a key of its own.
void recall_separate_fields(StageSettings& settings) {
  const auto text = [](const char* name) {
    return QSettings().value(QString("stage/stage_") + name).toString().trimmed();
  };
  const auto number = [&](const char* name, double usual) { return read_number(text(name)).value_or(usual); };
  settings.port = to_path(text("port"));
  settings.baud = qRound(number("baud", settings.baud));
  if (text("firmware") == "GRBL") settings.firmware = Firmware::Grbl;
  if (text("firmware") == "Marlin") settings.firmware = Firmware::Marlin;
  if (text("axis").size() == 1 && QString("XYZABC").contains(text("axis")))
    settings.axis = text("axis").front().toLatin1();
  settings.scale = number("scale", settings.scale);
  settings.speed_per_s = number("speed", settings.speed_per_s);
  settings.min_position = read_number(text("lowest"));
  settings.max_position = read_number(text("highest"));
  for (const QString& pair : text("switches").split(',', Qt::SkipEmptyParts)) {
    settings.lasers.push_back(
        {pair.section('/', 0, 0).trimmed().toStdString(), pair.section('/', 1).trimmed().toStdString()});
  }
}

}  // namespace

StagePanel::StagePanel(Session& session, QWidget& picture, bool remember)
    : session_(session), remember_(remember), banner_(named("stage_banner", new Banner)) {
  banner_->float_over(picture);  // the panel is full
  connect_ = named("stage_connect", make_button({}, "connect"));
  lay_out(this, QBoxLayout::TopToBottom, kPanelMargin, 8, {make_controls(), make_setup(), connect_, nullptr});
  if (remember_) recall_fields();
  connect(connect_, &QPushButton::clicked, this, &StagePanel::toggle_connection);
  connect(&session_, &Session::state_changed, this, &StagePanel::follow_stage);
  connect(&fields_, &SettingControls::edited, this, &StagePanel::show_units);
  timer_.callOnTimeout(this, &StagePanel::follow_status);
  follow_stage();
}

QWidget* StagePanel::make_setup() {
  auto* section = new Section(tr("Controller"));
  // The port is typed, and not chosen in a file dialog.
  port_ = static_cast<QLineEdit*>(
      fields_.add(*section, Binding::through<std::string>(
                                setting::kStagePort, [this] { return settings_.port.string(); },
                                [this](const std::string& port) { settings_.port = port; })));
  port_->setPlaceholderText("/dev/ttyUSB0");
  fields_.add(*section, bind_settings(settings_));
  connect(&fields_, &SettingControls::refused, banner_,
          [this](const QString& why) { banner_->show_error(why); });
  return setup_ = section;
}

QWidget* StagePanel::make_controls() {
  position_ = named("stage_position", make_label({}, Role::Figure));
  position_->setToolTip(tr("Where the stage is, in mm or degrees"));
  condition_ = make_label({}, Role::Muted);
  QPushButton* halt = named("stage_stop", make_button(tr("Stop"), "stop"));
  halt->setToolTip(tr("Halt at once and switch the lasers off (F7)"));
  connect(halt, &QPushButton::clicked, this, [this] { request([](Stage& stage) { stage.stop(); }); });

  NumberBox* distance = jog_ = new NumberBox(0.001, kFarthest, 3);
  distance->setValue(1);
  NumberBox* target = target_ = named("stage_target", new NumberBox(-kFarthest, kFarthest, 3));
  const auto button = [this](QPushButton* made, const QString& tooltip,
                             const std::function<void(Stage&)>& action) {
    made->setToolTip(tooltip);
    made->setAccessibleName(tooltip);
    connect(made, &QPushButton::clicked, this, [this, action] { request(action); });
    return made;
  };
  QWidget* back = button(make_button({}, "back"), tr("Jog backward"),
                         [distance](Stage& stage) { stage.jog(-distance->value()); });
  QWidget* forward = button(named("stage_forward", make_button({}, "next")), tr("Jog forward"),
                            [distance](Stage& stage) { stage.jog(distance->value()); });
  QWidget* go = button(named("stage_go", make_button(tr("Go"))), tr("Move to this position"),
                       [target](Stage& stage) { stage.move_to(target->value()); });
  QWidget* home =
      button(make_button(tr("Home")), tr("Find the home position"), [](Stage& stage) { stage.home(); });

  QWidget* lasers = column({}, 0, 4);
  for (int i = 0; i < kMostLasers; ++i) {
    lasers->layout()->addWidget(lasers_.emplace_back(new QCheckBox(tr("Laser %1").arg(i))));
    connect(lasers_.back(), &QCheckBox::clicked, this, [this] {
      unsigned lit = 0;
      for (int laser = 0; laser < kMostLasers; ++laser) lit |= unsigned{lasers_[laser]->isChecked()} << laser;
      request([this, lit](Stage& stage) {
        stage.set_lasers(lit);
        for (const std::string& doubt : stage.doubts(lit, false))
          banner_->show_message(Banner::Kind::Warning, to_qt(doubt));
      });
    });
  }

  auto* section = new Section(tr("Manual control"));
  section->add(tr("Jog"), row({distance, back, forward}), tr("The length of one jog, in mm or degrees"));
  section->add(tr("Position"), row({target, go, home}), tr("In mm or degrees"));
  section->add(tr("Light"), lasers, tr("Switch the lasers. Never look into one."));
  by_hand_ = section;
  return controls_ = column({row({position_, nullptr, halt}), condition_, by_hand_});
}

void StagePanel::recall_fields() {
  const QVariant stored = QSettings().value(kStageKey);
  try {
    stored.isValid()
        ? load_settings(Json::parse(stored.toString().toStdString(), "settings"), bind_controller(settings_))
        : recall_separate_fields(settings_);
  } catch (const InputError& error) {
    banner_->show_error(tr("The stage's last settings were not all used: %1").arg(to_qt(error.what())));
  }
  fields_.refresh();
}

void StagePanel::showEvent(QShowEvent* /*event*/) {
  QStringList ports;
  for (const QFileInfo& port : QDir("/dev").entryInfoList({"ttyUSB*", "ttyACM*"}, QDir::System))
    ports << port.filePath();
  port_->setCompleter(new QCompleter(ports, port_));
  if (settings_.port.empty()) settings_.port = to_path(ports.value(0));
  fields_.refresh();
}

void StagePanel::toggle_connection() {
  banner_->clear();
  if (session_.stage()) {
    session_.set_stage(nullptr);
    return;
  }
  if (remember_) QSettings().setValue(kStageKey, to_qt(save_settings(bind_controller(settings_)).dump()));
  worker_.post([rig = session_.rig(), settings = settings_] { return open_stage_for(rig, settings); },
               [this](std::shared_ptr<Stage> stage) { session_.set_stage(std::move(stage)); },
               [this](const QString& message) {
                 banner_->show_error(message);
                 follow_stage();
               });
  follow_stage();
}

void StagePanel::request(const std::function<void(Stage&)>& action) {
  banner_->clear();
  try {
    if (session_.stage()) action(*session_.stage());
  } catch (const Error& error) {
    banner_->show_error(to_qt(error.what()));
  }
}

void StagePanel::follow_stage() {
  const std::shared_ptr<Stage>& stage = session_.stage();
  const QString scanning = session_.scanning() ? tr("Stop the scan first.") : QString();
  setup_->setVisible(!stage);
  controls_->setVisible(stage != nullptr);
  connect_->setText(stage ? tr("Disconnect the stage")
                          : (worker_.busy() ? tr("Connecting…") : tr("Connect the stage")));
  set_unavailable(connect_, worker_.busy() ? tr("A controller may take some seconds to start.") : scanning);
  set_unavailable(by_hand_, session_.settings().drive_stage ? scanning : QString());
  for (int i = 0; i < kMostLasers; ++i) lasers_[i]->setVisible(stage && i < stage->laser_count());
  stage ? timer_.start(kStatusMs) : timer_.stop();
  show_units();
  follow_status();
}

void StagePanel::show_units() {
  const std::optional<Rig>& rig = session_.rig();
  const bool turns = rig && rig->motion ? rig->motion->type == MotionType::Turntable : settings_.endless;
  fields_.set_travel_unit(turns ? tr("°") : tr("mm"));
  fields_.refresh();
  const QString suffix = turns ? tr("°") : " " + tr("mm");
  for (NumberBox* box : {jog_, target_}) {
    if (box->suffix() != suffix) box->setSuffix(suffix);  // which would wipe what is being typed
  }
}

void StagePanel::follow_status() {
  if (!session_.stage()) return;
  const StageStatus status = session_.stage()->status();
  position_->setText(number_text(status.position, 3) + target_->suffix());
  condition_->setText(QStringList{to_qt(session_.stage()->name()), status.busy ? tr("moving") : tr("at rest"),
                                  status.homed ? tr("homed") : tr("not homed")}
                          .join(" · "));
  for (int i = 0; i < kMostLasers && !status.busy; ++i)
    lasers_[i]->setChecked((status.lasers >> i & 1U) != 0);
  if (std::exchange(fault_told_, status.fault) != status.fault) banner_->show_error(to_qt(status.fault));
}

}  // namespace sheetlight::ui
