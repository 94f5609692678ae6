#include "acquisition/sources/open_source.hpp"

#include "acquisition/camera/aravis/aravis_source.hpp"
#include "acquisition/camera/stripe_tuning.hpp"
#include "acquisition/recording/recording.hpp"
#include "acquisition/simulator/demo.hpp"
#include "acquisition/sources/byte_order.hpp"
#include "acquisition/sources/folder_source.hpp"
#include "acquisition/sources/video_source.hpp"
#include "acquisition/stage/stage.hpp"
#include "core/base/binding.hpp"
#include "core/base/error.hpp"
#include "core/base/phrase.hpp"
#include "core/pictures/pictures.hpp"

namespace sheetlight {
namespace {

constexpr std::string_view kV4l2 = "v4l2:";

/// Adds warnings from the time of opening to a source's own.
class WarnedSource final : public SourceFilter {
 public:
  WarnedSource(std::shared_ptr<FrameSource> inner, std::vector<std::string> warnings)
      : SourceFilter(std::move(inner)), warnings_(std::move(warnings)) {}

  std::vector<std::string> take_warnings() override {
    std::vector<std::string> all = std::exchange(warnings_, {});
    for (std::string& warning : SourceFilter::take_warnings()) all.push_back(std::move(warning));
    return all;
  }

 private:
  std::vector<std::string> warnings_;
};

std::shared_ptr<FrameSource> with_warnings(std::shared_ptr<FrameSource> source,
                                           std::vector<std::string> warnings) {
  if (warnings.empty()) return source;
  return std::make_shared<WarnedSource>(std::move(source), std::move(warnings));
}

std::vector<std::string> warn_of_ignored(const std::string& name, const SourceOptions& options, bool webcam) {
  std::string ignored;
  const auto note = [&](bool given, std::string_view setting) {
    if (given) ignored.append(ignored.empty() ? "" : ", ").append(setting);
  };
  const CameraSettings& camera = options.camera;
  note(!webcam && camera.exposure_us, phrase("exposure"));
  note(!webcam && camera.gain_db, phrase("gain"));
  note(!webcam && camera.frames_per_s, phrase("frame rate"));
  note(!webcam && !camera.features.empty(), phrase("features"));
  note(camera.trigger.has_value(), phrase("trigger"));
  note((camera.region && !(webcam && camera.region == CameraRegion{})) || options.fit_region,
       phrase("region"));
  note(!webcam && camera.pixel_format, phrase("pixel format"));
  note(!options.encoder_chunk.empty(), phrase("encoder chunk"));
  note(options.auto_exposure, phrase("auto-exposure"));
  if (ignored.empty()) return {};
  return {phrase("{} is not a GenICam camera, so these settings are ignored: {}", name, ignored)};
}

std::optional<sim::Demo> demo_named(const std::string& name) {
  if (name == "demo") return sim::Demo::Part;
  if (name == "demo:bad") return sim::Demo::BadPart;
  if (name == "demo:belt") return sim::Demo::Belt;
  return std::nullopt;
}

std::shared_ptr<FrameSource> open_path(const Path& path) {
  std::error_code error;
  const std::filesystem::file_status status = std::filesystem::status(path, error);
  if (error) {
    throw FileError(phrase(
        "cannot read {}: {}; a source is demo, a folder, a video, a recording, gige:ADDRESS, genicam:ID or v4l2:DEVICE",
        path.string(), error.message()));
  }
  if (std::filesystem::is_directory(status)) return open_folder(path);
  if (!std::filesystem::is_regular_file(status)) {
    throw InputError(
        phrase("{} is neither a file nor a folder; name a webcam as v4l2:DEVICE", path.string()));
  }
  if (is_recording(path)) return open_recording(path);
  return has_picture_extension(path) ? open_folder(path) : open_video(path);
}

std::shared_ptr<FrameSource> open_tuned_camera(const std::string& name, const SourceOptions& options) {
  if (options.auto_exposure && (options.camera.exposure_us || options.camera.gain_db)) {
    throw UsageError(phrase("{} sets the exposure and the gain", setting::kAutoExposure),
                     remedy("leave {} and {} out", setting::kExposure, setting::kGain));
  }
  if (options.fit_region && options.camera.region)
    throw UsageError(phrase("{} sets the region", setting::kFitRegion),
                     remedy("leave {} out", setting::kRegion));

  CameraSettings settings = options.camera;
  // The stripe may lie outside the region that the camera was left with.
  if (options.fit_region && options.auto_exposure) settings.region = CameraRegion{};
  // The fitted region may allow a rate that the full sensor does not, so only the last attempt warns.
  const CameraSettings rate{.frames_per_s = settings.frames_per_s};
  if (options.fit_region) settings.frames_per_s.reset();
  std::shared_ptr<FrameSource> source =
      open_camera(name, settings, {options.encoder_chunk, options.encoder_bits},
                  options.sets_up_camera ? CameraPurpose::SetUp : CameraPurpose::Use);
  std::vector<std::string> warnings;
  const auto keep = [&](const std::vector<std::string>& lines) {
    warnings.insert(warnings.end(), lines.begin(), lines.end());
  };
  if (options.fit_region) {
    source->camera()->apply(rate);
    if (options.auto_exposure) auto_expose(*source);
    keep(fit_region(*source, options.fit_margin_px, {}, options.watch_pass_s));
    keep(source->camera()->apply(rate));
  }
  if (options.auto_exposure) keep(auto_expose(*source, {}, options.watch_pass_s));
  return with_warnings(std::move(source), std::move(warnings));
}

}  // namespace

bool names_demo(const std::string& name) { return demo_named(name).has_value(); }

bool names_camera(const std::string& name) {
  return name.starts_with("gige:") || name.starts_with("genicam:") || name.starts_with(kV4l2);
}

std::shared_ptr<FrameSource> open_source(const std::string& name, const SourceOptions& options) {
  if (name.starts_with(kV4l2)) {
    return with_warnings(open_v4l2(name.substr(kV4l2.size()), options.camera),
                         warn_of_ignored(name, options, true));
  }
  if (names_camera(name)) return watch_byte_order(open_tuned_camera(name, options));
  const std::optional<sim::Demo> demo = demo_named(name);
  return with_warnings(demo ? sim::make_demo_source(options.paced, *demo) : watch_byte_order(open_path(name)),
                       warn_of_ignored(name, options, false));
}

std::shared_ptr<FrameSource> open_unattended_source(const std::string& name, const SourceOptions& options) {
  const auto refuse_if_software = [&](const std::optional<std::string>& trigger) {
    if (!is_software_trigger(trigger.value_or(kTriggerOff))) return;
    throw UsageError(phrase("{} would wait for ever for a software trigger, which only a stage fires", name),
                     remedy("give {}, an input such as Line1, or {}", SetTo{setting::kTrigger, kTriggerOff},
                            setting::kStagePort));
  };
  // Before opening too, since a camera keeps the trigger that it was given.
  if (names_camera(name) && !name.starts_with(kV4l2)) refuse_if_software(options.camera.trigger);
  std::shared_ptr<FrameSource> source = open_source(name, options);
  if (CameraControl* camera = source->camera()) refuse_if_software(camera->state().settings.trigger);
  return source;
}

Bindings bind_settings(SourceOptions& options) {
  return bind_settings(options.camera) +
         Bindings{
             {setting::kEncoderChunk, options.encoder_chunk}, {setting::kEncoderBits, options.encoder_bits},
             {setting::kAutoExposure, options.auto_exposure}, {setting::kFitRegion, options.fit_region},
             {setting::kFitMargin, options.fit_margin_px},    {setting::kWatchPass, options.watch_pass_s}};
}

}  // namespace sheetlight
