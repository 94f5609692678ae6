#include "ui/session/session.hpp"

#include <QFileInfo>
#include <QSettings>
#include <QUrl>
#include <tuple>

#include "core/geometry/rig_file.hpp"
#include "jobs/scan/stills.hpp"

namespace sheetlight::ui {
namespace {

constexpr int kPollMs = 33;
/// A finished scan is copied into the document, with all its attributes.
constexpr std::int64_t kListedPointBytes = 52;
/// In mm or degrees. The window offers it until the user gives another.
constexpr double kUsualStageTravel = 100;

QString settings_group(const QString& source) {
  const QFileInfo file(source);
  return "sources/" +
         QUrl::toPercentEncoding(!names_demo(source.toStdString()) && file.exists() ? file.absoluteFilePath()
                                                                                    : source) +
         "/";
}

std::optional<ScanSettings> remembered_settings(const QString& source) {
  try {
    return ScanSettings::from_json(Json::parse(
        QSettings().value(settings_group(source) + "choices").toString().toStdString(), "settings"));
  } catch (const InputError&) {
    return {};  // there are none, or another version wrote them
  }
}

}  // namespace

struct Session::Opened {
  std::shared_ptr<FrameSource> source;
  SourceInfo info;
  std::shared_ptr<const Stills> stills;
  std::optional<Rig> rig;
  Path rig_path;
  ScanSettings settings;
  QString warning;

  /// Settings that were `recalled` from another camera must not keep this one from being opened. They are
  /// then taken out of `options`.
  std::shared_ptr<FrameSource> open(const std::string& name, SourceOptions& options, bool recalled) {
    try {
      return open_source(name, options);
    } catch (const UsageError& error) {
      if (!recalled) throw;
      warning = tr("The camera's earlier settings were not used: %1").arg(to_qt(error.what()));
    }
    options.camera = {};
    return open_source(name, options);
  }

  /// A rig that has gone bad must not keep its camera from being opened and calibrated again.
  void recall_rig(const Path& path) {
    try {
      rig = read_rig(path);
      rig_path = path;
    } catch (const Error& error) {
      warning = tr("The rig that was last used with this source was not opened: %1").arg(to_qt(error.what()));
    }
  }
};

Session::Session(Document& document, BackendMaker make_backend, bool remember, QObject* parent)
    : QObject(parent), document_(document), remember_(remember) {
  status_.running = false;
  settings_.stage.travel = kUsualStageTravel;
  timer_.setInterval(kPollMs);
  timer_.callOnTimeout(this, &Session::poll);
  connect(&document_, &Document::rig_changed, this, [this] {
    rig_path_.clear();
    rig_from_source_ = false;
    if (state_ == State::Ready) watch();
    emit state_changed();
  });
  connect(&document_, &Document::replaced, this, &Session::adopt_project_settings);
  devices_.post(
      std::move(make_backend),
      [this](std::shared_ptr<Backend> backend) {
        backend_ = std::move(backend);
        emit backend_chosen();
      },
      [this](const QString& message) {
        backend_failure_ = message;
        emit failed(message);
      });
}

Session::~Session() { remember(); }

void Session::set_state(State state) {
  if (std::exchange(state_, state) != state) emit state_changed();
}

void Session::open(const Connection& connection) {
  if (scanning()) {
    emit warned(tr("Stop the scan before opening another source."));
    return;
  }
  close();
  connection_ = connection;
  set_state(State::Connecting);
  const Path last_rig =
      remember_ ? to_path(QSettings().value(settings_group(connection_.name) + "rig").toString()) : Path();
  const auto work = [wanted = connection_, last_rig, camera = camera_settings_for(connection_.name),
                     remembered = remember_ ? remembered_settings(connection_.name) : std::nullopt] {
    const auto adjusted = [&](const ScanSettings& usual) {
      ScanSettings settings = remembered.value_or(usual);
      if (camera) settings.source.camera = *camera;
      if (wanted.adjust) wanted.adjust(settings);
      settings.source.paced = true;
      if (settings.stage.travel == 0) settings.stage.travel = kUsualStageTravel;
      return settings;
    };
    Opened opened;
    if (wanted.rig) opened.rig = read_rig(opened.rig_path = *wanted.rig);
    const bool recalled =
        camera.value_or(remembered.value_or(ScanSettings{}).source.camera) != CameraSettings{};
    SourceOptions options = adjusted({}).source;
    opened.source =
        wanted.make ? wanted.make() : opened.open(to_path(wanted.name).string(), options, recalled);
    opened.info = opened.source->info();
    opened.settings = adjusted(ScanSettings::for_source(opened.info));
    if (recalled) opened.settings.source.camera = options.camera;
    if (!opened.rig && !opened.info.rig.is_null()) opened.rig = rig_from_json(opened.info.rig);
    if (!opened.rig && !last_rig.empty()) opened.recall_rig(last_rig);
    if (!opened.info.live) opened.stills = std::make_shared<Stills>(opened.source, to_path(wanted.name));
    return opened;
  };
  devices_.post(
      work,
      [this, number = connection_number_](Opened opened) {
        if (number == connection_number_) {
          adopt(std::move(opened));
        } else {
          devices_.dispose(std::move(opened));
        }
      },
      [this, number = connection_number_](const QString& message) {
        if (number != connection_number_) return;
        set_state(State::Disconnected);
        emit failed(message);
      });
}

void Session::reopen() {
  const std::optional<Path> rig = rig_path_.empty() ? std::nullopt : std::optional(rig_path_);
  open({.name = connection_.name,

        .rig = rig,
        .adjust = [kept = settings_](ScanSettings& settings) { settings = kept; },
        .make = connection_.make});
}

void Session::adopt(Opened opened) {
  source_ = std::move(opened.source);
  info_ = std::move(opened.info);
  stills_ = std::move(opened.stills);
  still_count_ = stills_ ? stills_->count() : 0;
  still_number_ = 0;
  status_ = {.running = false};
  status_is_of_scan_ = false;
  if (opened.rig || rig_from_source_) {
    document_.adopt_rig(opened.rig);
    rig_path_ = opened.rig_path;
    rig_from_source_ = opened.rig && rig_path_.empty();
  }
  settings_ = std::move(opened.settings);
  settings_source_ = connection_.name;
  if (source_->camera() != nullptr) project_camera_.reset();
  document_.set_settings(settings_.json());
  set_state(State::Ready);
  emit settings_changed();
  emit source_changed();
  emit polled();
  if (!opened.warning.isEmpty()) emit warned(opened.warning);
  if (connection_.start && why_not_start().isEmpty()) {
    start();
    return;
  }
  watch();
  if (connection_.start) emit failed(why_not_start());
}

void Session::close() {
  if (scanning()) return;
  remember();
  ++connection_number_;
  retire_scanner();
  // Those who hold the source let go first, so that the worker is the one to close it.
  std::shared_ptr<FrameSource> source = std::move(source_);
  info_ = {};
  still_count_ = 0;
  latest_ = {};
  status_.running = false;
  set_state(State::Disconnected);
  if (source) emit source_changed();
  emit picture_changed();
  emit polled();
  devices_.dispose(std::move(source), std::move(stills_));
}

void Session::remember() const {
  if (!remember_ || !source_) return;
  QSettings stored;
  stored.setValue(settings_group(connection_.name) + "choices", to_qt(settings_.json().dump()));
  if (!rig_path_.empty())
    stored.setValue(settings_group(connection_.name) + "rig",
                    QFileInfo(path_text(rig_path_)).absoluteFilePath());
}

void Session::set_stage(std::shared_ptr<Stage> stage) {
  std::swap(stage_, stage);
  if (stage_) settings_.stage.settings = stage_->settings();
  emit stage_changed();
  emit state_changed();
  devices_.dispose(std::move(stage));
}

void Session::set_settings(const ScanSettings& settings) {
  try {
    settings.options.profile.validate();
  } catch (const UsageError& error) {
    emit warned(to_qt(error.what()));
    emit settings_changed();
    return;
  }
  const auto view_of = [](const ScanSettings& some) {
    return std::tie(some.options.laser, some.options.walls, some.roi_px, some.source.camera.binning,
                    some.background, some.ignored_pixels);
  };
  const bool other_view = view_of(settings) != view_of(settings_);
  settings_ = settings;
  document_.set_settings(settings_.json());
  if (scanner_) scanner_->set_profile_options(settings_.options.profile);
  if (state_ == State::Ready && (other_view || !info_.live)) watch();
  emit settings_changed();
  emit state_changed();
}

bool Session::may_add_source(int laser) const {
  return !settings_.drive_stage && laser != settings_.options.laser && document_.rig() &&
         laser < std::ssize(document_.rig()->lasers);
}

ScanDevices Session::scan_devices() const {
  ScanDevices devices{
      .source = source_, .rig = document_.rig(), .stage = stage_, .copy_bytes_per_point = kListedPointBytes};
  if (!rig_path_.empty()) devices.rig_name = rig_path_.string();
  return devices;
}

void Session::adopt_project_settings() {
  project_camera_.reset();
  if (document_.project().settings.is_null()) {
    if (source_) document_.set_settings(settings_.json());
    return;
  }
  try {
    ScanSettings settings = ScanSettings::from_json(document_.project().settings);
    adopt_project_camera(settings.source.camera);
    set_settings(settings);
  } catch (const InputError& error) {
    emit warned(tr("The project's scan settings were not used: %1").arg(to_qt(error.what())));
  }
}

void Session::use_rig(const Rig& rig, const Path& path) {
  document_.set_rig(rig, tr("Change the rig"));
  rig_path_ = path;
  rig_from_source_ = false;
  remember();
  emit state_changed();
}

void Session::lend_source(const std::function<void()>& ready) {
  if (scanning()) return;
  lent_ = true;
  retire_scanner();
  emit state_changed();
  devices_.post([] {},
                [this, ready] {
                  if (lent_) ready();
                });
}

void Session::take_back_source() {
  if (!std::exchange(lent_, false)) return;
  watch();
  emit state_changed();
}

void Session::retire_scanner() {
  if (!scanner_) return;
  timer_.stop();
  scanner_->stop();
  devices_.dispose(std::move(scanner_));
}

}  // namespace sheetlight::ui
