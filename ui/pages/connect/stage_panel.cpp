#include "ui/pages/connect/stage_panel.hpp"

#include <QCheckBox>
#include <QComboBox>
#include <QCompleter>
#include <QDir>
#include <QLineEdit>
#include <QMetaProperty>
#include <QPushButton>
#include <QSettings>

#include "ui/widgets/banner.hpp"
#include "ui/widgets/parts.hpp"

namespace sheetlight::ui {
namespace {

constexpr int kStatusMs = 100;
constexpr int kMostLasers = 8;
constexpr double kFarthest = 1e6;

QLineEdit* make_field(const char* name, const QString& placeholder) {
  auto* field = named(name, new QLineEdit);
  field->setPlaceholderText(placeholder);
  field->setMinimumWidth(40);
  return field;
}

/// The named fields under `form`, each of which has one value that the user sets.
QList<QWidget*> fields_of(const QWidget& form) {
  QList<QWidget*> fields = form.findChildren<QWidget*>();
  fields.removeIf([](const QWidget* field) { return !field->objectName().startsWith("stage_"); });
  return fields;
}

std::optional<double> limit_in(const QLineEdit& field) {
  const std::optional<double> limit = read_number(field.text());
  if (!limit && !field.text().trimmed().isEmpty()) {
    throw UsageError(StagePanel::tr("The limit \"%1\" is no number.").arg(field.text()).toStdString());
  }
  return limit;
}

}  // namespace

StagePanel::StagePanel(Session& session, bool remember)
    : session_(session), remember_(remember), banner_(named("stage_banner", new Banner)) {
  connect_ = named("stage_connect", make_button({}, "connect"));
  lay_out(this, QBoxLayout::TopToBottom, kPanelMargin, 8,
          {banner_, make_controls(), make_setup(), connect_, nullptr});
  if (remember_) recall_fields();
  connect(connect_, &QPushButton::clicked, this, &StagePanel::toggle_connection);
  connect(&session_, &Session::state_changed, this, &StagePanel::follow_stage);
  timer_.callOnTimeout(this, &StagePanel::follow_status);
  follow_stage();
}

QWidget* StagePanel::make_setup() {
  const StageSettings usual;
  port_ = make_field("stage_port", "/dev/ttyUSB0");
  baud_ = named("stage_baud", new NumberBox(300, 4e6, 0));
  baud_->setValue(usual.baud);
  firmware_ = named("stage_firmware", make_choice({tr("Ask the controller"), "GRBL", "Marlin"}));
  axis_ = named("stage_axis", make_choice({"X", "Y", "Z", "A", "B", "C"}));
  scale_ = named("stage_scale", new NumberBox(-kFarthest, kFarthest, 5));
  scale_->setValue(usual.scale);
  speed_ = named("stage_speed", new NumberBox(0.001, kFarthest, 3, tr("/s")));
  speed_->setValue(usual.speed_per_s);
  lowest_ = make_field("stage_lowest", tr("From"));
  highest_ = make_field("stage_highest", tr("To"));
  switches_ = make_field("stage_switches", tr("The usual outputs"));

  auto* section = new Section(tr("Controller"));
  section->add(tr("Port"), port_, tr("The serial port of a GRBL or Marlin controller"));
  section->add(tr("Baud"), baud_, tr("The port's rate, in bits a second"));
  section->add(tr("Firmware"), firmware_);
  section->add(tr("Axis"), axis_, tr("The axis that moves the part"));
  section->add(tr("Scale"), scale_,
               tr("The controller's units for each mm or degree. Negative reverses it."));
  section->add(tr("Speed"), speed_, tr("In mm or degrees a second"));
  section->add(tr("Limits"), row({lowest_, highest_}),
               tr("A move beyond these is refused, in mm or degrees"));
  section->add(tr("Lasers"), switches_,
               tr("G-code that switches each laser on and off, such as M8/M9, M3 S1000/M5"));
  return setup_ = section;
}

QWidget* StagePanel::make_controls() {
  position_ = named("stage_position", make_label({}, Role::Figure));
  position_->setToolTip(tr("Where the stage is, in mm or degrees"));
  condition_ = make_label({}, Role::Muted);
  QPushButton* halt = named("stage_stop", make_button(tr("Stop"), "stop"));
  halt->setToolTip(tr("Halt at once and switch the lasers off (F7)"));
  connect(halt, &QPushButton::clicked, this, [this] { request([](Stage& stage) { stage.stop(); }); });

  auto* distance = new NumberBox(0.001, kFarthest, 3);
  distance->setValue(1);
  auto* target = named("stage_target", new NumberBox(-kFarthest, kFarthest, 3));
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
      request([lit](Stage& stage) { stage.set_lasers(lit); });
    });
  }

  auto* section = new Section(tr("By hand"));
  section->add(tr("Jog"), row({distance, back, forward}), tr("The length of one jog, in mm or degrees"));
  section->add(tr("Position"), row({target, go, home}), tr("In mm or degrees"));
  section->add(tr("Light"), lasers, tr("Switch the lasers. Never look into one."));
  by_hand_ = section;
  return controls_ = column({row({position_, nullptr, halt}), condition_, by_hand_});
}

void StagePanel::recall_fields() {
  for (QWidget* field : fields_of(*setup_)) {
    const QVariant value = QSettings().value("stage/" + field->objectName());
    if (value.isValid()) field->metaObject()->userProperty().write(field, value);
  }
}

void StagePanel::showEvent(QShowEvent* /*event*/) {
  QStringList ports;
  for (const QFileInfo& port : QDir("/dev").entryInfoList({"ttyUSB*", "ttyACM*"}, QDir::System))
    ports << port.filePath();
  port_->setCompleter(new QCompleter(ports, port_));
  if (port_->text().isEmpty()) port_->setText(ports.value(0));
}

StageSettings StagePanel::settings() const {
  StageSettings settings{.port = to_path(port_->text().trimmed()),
                         .baud = qRound(baud_->value()),
                         .axis = axis_->currentText().front().toLatin1(),
                         .scale = scale_->value(),
                         .min_position = limit_in(*lowest_),
                         .max_position = limit_in(*highest_),
                         .speed_per_s = speed_->value()};
  if (settings.port.empty())
    throw UsageError(tr("Give the controller's port, such as /dev/ttyUSB0.").toStdString());
  if (firmware_->currentIndex() > 0) settings.firmware = static_cast<Firmware>(firmware_->currentIndex() - 1);
  for (const QString& pair : switches_->text().trimmed().split(',', Qt::SkipEmptyParts)) {
    const QStringList codes = pair.split('/');
    if (codes.size() != 2)
      throw UsageError(tr("\"%1\" must be two commands with a slash between them, such as M8/M9.")
                           .arg(pair)
                           .toStdString());
    settings.lasers.push_back({codes[0].trimmed().toStdString(), codes[1].trimmed().toStdString()});
  }
  return settings;
}

void StagePanel::toggle_connection() {
  banner_->clear();
  if (session_.stage()) {
    session_.set_stage(nullptr);
    return;
  }
  for (const QWidget* field : fields_of(*setup_)) {
    if (remember_)
      QSettings().setValue("stage/" + field->objectName(), field->metaObject()->userProperty().read(field));
  }
  try {
    worker_.post([settings = settings()] { return open_stage(settings); },
                 [this](std::shared_ptr<Stage> stage) { session_.set_stage(std::move(stage)); },
                 [this](const QString& message) {
                   banner_->show_error(message);
                   follow_stage();
                 });
  } catch (const UsageError& error) {
    banner_->show_error(to_qt(error.what()));
  }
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
  set_unavailable(by_hand_, session_.choices().drive_stage ? scanning : QString());
  for (int i = 0; i < kMostLasers; ++i) lasers_[i]->setVisible(stage && i < stage->laser_count());
  stage ? timer_.start(kStatusMs) : timer_.stop();
  follow_status();
}

void StagePanel::follow_status() {
  if (!session_.stage()) return;
  const StageStatus status = session_.stage()->status();
  position_->setText(number_text(status.position, 3));
  condition_->setText(QStringList{to_qt(session_.stage()->name()), status.busy ? tr("moving") : tr("at rest"),
                                  status.homed ? tr("homed") : tr("not homed")}
                          .join(" · "));
  for (int i = 0; i < kMostLasers && !status.busy; ++i)
    lasers_[i]->setChecked((status.lasers >> i & 1U) != 0);
  if (std::exchange(fault_told_, status.fault) != status.fault) banner_->show_error(to_qt(status.fault));
}

}  // namespace sheetlight::ui
