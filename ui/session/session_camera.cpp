// The part of Session that sets the camera, and keeps what was set.

#include "acquisition/camera/kept_settings.hpp"
#include "acquisition/stage/laser_light.hpp"
#include "ui/session/session.hpp"

namespace sheetlight::ui {

void Session::set_camera(const CameraSettings& asked,
                         const std::function<void(std::vector<std::string>)>& done,
                         const Worker::Failed& failed) {
  if (!source_ || source_->camera() == nullptr) return;
  edit_camera(asked, [asked](FrameSource& source) { return source.camera()->apply(asked); }, done, failed);
}

void Session::tune(std::function<std::vector<std::string>(FrameSource&)> work,
                   const std::function<void(std::vector<std::string>)>& done, const Worker::Failed& failed) {
  if (state_ != State::Ready || lent_) {
    failed(tr("The camera is in use. Stop the scan first."));
    return;
  }
  retire_scanner();
  const auto tune_in_light = [work = std::move(work), stage = settings_.drive_stage ? stage_ : nullptr,
                              lasers = settings_.stage_lasers(document_.rig())](FrameSource& source) {
    std::optional<LaserLight> light;
    if (stage && stage->status().lasers == 0) light.emplace(*stage, lasers);
    return work(source);
  };
  edit_camera({}, tune_in_light, done, failed);
  watch();
}

void Session::edit_camera(const CameraSettings& asked,
                          std::function<std::vector<std::string>(FrameSource&)> work,
                          const std::function<void(std::vector<std::string>)>& done,
                          const Worker::Failed& failed) {
  using Outcome = std::pair<CameraEdit, std::vector<std::string>>;
  const auto edit = [source = source_, asked, work = std::move(work)]() -> Outcome {
    CameraControl* camera = source->camera();
    if (camera == nullptr) return {{}, work(*source)};
    CameraEdit made{asked, camera->state()};
    // A command is done once, and not at each connection.
    std::erase_if(made.asked.features, [&](const auto& feature) {
      return camera->feature(feature.first).type == FeatureType::Command;
    });
    std::vector<std::string> warnings = work(*source);
    made.after = camera->state();
    return {std::move(made), std::move(warnings)};
  };
  const auto keep = [this, done, number = connection_number_](Outcome outcome) {
    if (number == connection_number_ && source_->camera() != nullptr) {
      ScanSettings settings = settings_;
      SourceOptions& source = settings.source;
      source.camera = with_edit(source.camera, outcome.first);
      // A value that was chosen replaces tuning at each connection.
      if (source.camera.exposure_us || source.camera.gain_db) source.auto_exposure = false;
      if (source.camera.region) source.fit_region = false;
      set_settings(settings);
      remember();
    }
    done(std::move(outcome.second));
  };
  devices_.post(edit, keep, failed);
}

void Session::adopt_project_camera(CameraSettings& camera) {
  const bool connected = source_ && source_->camera() != nullptr;
  if (camera == CameraSettings{}) {
    if (connected) camera = settings_.source.camera;
    return;
  }
  if (!connected) {
    project_camera_ = camera;
    return;
  }
  devices_.post([source = source_, camera] { return source->camera()->apply(camera); },
                [this](const std::vector<std::string>& warnings) {
                  if (!warnings.empty()) emit warned(lines_text(warnings));
                  emit camera_changed();
                },
                [this](const QString& message) {
                  emit warned(tr("The project's camera settings were not used: %1").arg(message));
                  emit camera_changed();
                });
}

std::optional<CameraSettings> Session::camera_settings_for(const QString& name) const {
  if (!names_camera(name.toStdString())) return std::nullopt;
  if (project_camera_) return project_camera_;
  return name == settings_source_ ? std::optional(settings_.source.camera) : std::nullopt;
}

}  // namespace sheetlight::ui
