// The part of Session that runs a scan.

#include <algorithm>

#include "core/scan/scan_output.hpp"
#include "jobs/scan/safekeeping.hpp"
#include "jobs/scan/scan_outcome.hpp"
#include "ui/session/session.hpp"

namespace sheetlight::ui {
namespace {

/// Clouds that were opened from files, such as a reference, do not count and stay.
void keep_latest_scans(Document& document, int count) {
  std::vector<ScanId> scanned;
  for (const Scan& scan : document.scans()) {
    if (scan.origin.has("rig_hash")) scanned.push_back(scan.id);
  }
  for (std::ptrdiff_t i = 0; i < std::ssize(scanned) - count; ++i) document.remove_scan(scanned[i]);
}

}  // namespace

QString Session::why_not_start() const {
  const std::optional<Rig>& rig = document_.rig();
  if (state_ == State::Paused) return {};
  if (scanning()) return tr("A scan is running.");
  if (!backend_failure_.isEmpty()) return backend_failure_;
  if (state_ == State::Connecting) return tr("The source is being opened.");
  if (!source_) return tr("Connect a camera, a recording or the demo rig first.");
  if (lent_) return tr("Calibration is using the camera. Go to Scan first.");
  if (!rig) return tr("%1 has no rig. Calibrate it, or open a rig file.").arg(to_qt(info_.name));
  if (rig->lasers.empty()) return tr("The rig has no laser yet. Calibrate the laser first.");
  if (!rig->motion && !needs_no_travel(settings_, info_)) {
    return rig->robot
               ? tr("Choose the robot's poses under Motion.")
               : tr("The rig has no motion yet. Calibrate the turntable or the stage first, or tick “Nothing moves”.");
  }
  if (settings_.drive_stage && !stage_)
    return tr("Connect the stage first, or do not let the scan drive it.");
  if (!settings_.drive_stage && !knows_travel(scan_devices(), settings_))
    return tr("Say under Motion how far the part moves between frames.");
  return {};
}

void Session::start() {
  if (state_ == State::Paused) {
    scanner_->set_paused(false);
    set_state(State::Scanning);
    return;
  }
  if (!why_not_start().isEmpty()) return;
  retire_scanner();
  remember();
  stop_wanted_ = false;
  set_state(State::Starting);
  ScanSettings settings = settings_;
  std::erase_if(settings.further_sources,
                [this](const FurtherSource& further) { return !may_add_source(further.laser); });
  const auto prepare = [devices = scan_devices(), settings, backend = backend_] {
    return prepare_scan(devices, settings, backend);
  };
  const auto abandon = [this] {
    set_state(State::Ready);
    watch();
  };
  devices_.post(
      prepare,
      [this, abandon](ScanSetup setup) {
        if (stop_wanted_) {
          abandon();
          emit scan_ended(false);
          return;
        }
        cloud_ = setup.cloud;
        scanner_ = std::make_shared<Scanner>(std::move(setup));
        status_ = {};
        status_is_of_scan_ = true;
        warnings_told_ = 0;
        timer_.start();
        set_state(State::Scanning);
        emit scan_began();
      },
      [this, abandon](const QString& message) {
        abandon();
        emit failed(message);
        emit scan_ended(false);
      });
}

void Session::pause() {
  if (state_ != State::Scanning) return;
  scanner_->set_paused(true);
  set_state(State::Paused);
}

void Session::stop() {
  stop_wanted_ = true;
  if (state_ != State::Scanning && state_ != State::Paused) return;
  scanner_->stop();
  set_state(State::Finishing);
}

void Session::poll() {
  const ScanStatus status = scanner_->status();
  if (scanning() || !status_is_of_scan_) {
    status_ = status;
  } else {
    // The last scan's counts stay in view beside the camera's present rates.
    status_.running = status.running;
    status_.frames_per_s = status.frames_per_s;
    status_.latency_ms = status.latency_ms;
    status_.points_per_s = 0;
  }
  if (!pictures_.busy() || !status.running) {
    if (auto found = scanner_->preview(); found && found != latest_.found) present([found] { return found; });
  }
  while (warnings_told_ < status.warnings.size()) emit warned(to_qt(status.warnings[warnings_told_++]));
  emit polled();
  if (status.running || !scanner_) return;
  scanning() ? finish_scan() : end_watch(status);
}

QString Session::next_scan_name(bool complete) {
  const auto name = [this](bool whole) {
    return (whole ? tr("Scan %1") : tr("Scan %1, incomplete")).arg(scan_count_);
  };
  // A project that was opened brings numbers of its own.
  const auto has_number = [&](const Scan& scan) {
    return to_qt(scan.name) == name(true) || to_qt(scan.name) == name(false);
  };
  ++scan_count_;
  while (std::ranges::any_of(document_.scans(), has_number)) ++scan_count_;
  return name(complete);
}

void Session::finish_scan() {
  retire_scanner();
  set_state(State::Finishing);
  QString problem;
  bool lost = false;
  try {
    require_points(status_, info_.name);
  } catch (const std::exception& error) {
    problem = to_qt(error.what());
    lost = info_.live && dynamic_cast<const DeviceError*>(&error) != nullptr &&
           !(stage_ && !stage_->status().fault.empty());
  }
  const auto conclude = [this, lost](const QString& message) {
    set_state(State::Ready);
    if (lost) close();
    if (info_.live) watch();
    if (latest_.found && still_count_ > 1)
      still_number_ = std::min(latest_.found->info.index, still_count_ - 1);
    if (!message.isEmpty()) emit failed(message);
    emit scan_ended(message.isEmpty());
    devices_.dispose(std::move(cloud_));
  };
  const auto copy = [cloud = cloud_] {
    try {
      return std::make_shared<const PointCloud>(to_point_cloud(*cloud));
    } catch (const std::bad_alloc&) {
      throw Error(tr("There is too little memory to list the scan. Its points are kept in %1.")
                      .arg(path_text(rescue_scan(*cloud, "scan")))
                      .toStdString());
    }
  };
  devices_.post(
      copy,
      [this, problem, conclude](std::shared_ptr<const PointCloud> cloud) {
        const std::size_t points = cloud->size();
        if (points > 0) {
          const QString name = next_scan_name(problem.isEmpty());
          if (settings_.scans_kept) keep_latest_scans(document_, *settings_.scans_kept - 1);
          document_.add_finished_scan(name, std::move(cloud),
                                      scan_origin(info_, document_.rig().value_or(Rig{}), status_));
        }
        const bool kept = points > 0 && !problem.isEmpty();
        conclude(kept ? tr("%1. The %2 points scanned until then are kept.")
                            .arg(problem, count_text(static_cast<std::int64_t>(points)))
                      : problem);
      },
      conclude);
}

}  // namespace sheetlight::ui
