#include "acquisition/sources/open_source.hpp"

#include <fmt/core.h>

#include "acquisition/sources/folder_source.hpp"
#include "acquisition/sources/video_source.hpp"
#include "core/base/error.hpp"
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
  note(!webcam && camera.exposure_us, "exposure");
  note(!webcam && camera.gain_db, "gain");
  note(!webcam && camera.frames_per_s, "frame rate");
  note(!webcam && !camera.features.empty(), "features");
  note(camera.trigger.has_value(), "trigger");
  note(camera.region || options.fit_region, "region");
  note(camera.pixel_format.has_value(), "pixel format");
  note(!options.encoder_chunk.empty(), "encoder chunk");
  note(options.auto_exposure, "auto-exposure");
  if (ignored.empty()) return {};
  return {fmt::format("{} is not a GenICam camera, so these settings are ignored: {}", name, ignored)};
}

std::shared_ptr<FrameSource> open_path(const Path& path) {
  std::error_code error;
  const std::filesystem::file_status status = std::filesystem::status(path, error);
  if (error) {
    throw FileError(fmt::format(
        "cannot read {}: {}; a source is demo, a folder, a video, a recording, gige:ADDRESS, genicam:ID or v4l2:DEVICE",
        path.string(), error.message()));
  }
  if (std::filesystem::is_directory(status)) return open_folder(path);
  if (!std::filesystem::is_regular_file(status)) {
    throw InputError(
        fmt::format("{} is neither a file nor a folder; name a webcam as v4l2:DEVICE", path.string()));
  }
  return has_picture_extension(path) ? open_folder(path) : open_video(path);
}

}  // namespace

bool names_camera(const std::string& name) {
  return name.starts_with("gige:") || name.starts_with("genicam:") || name.starts_with(kV4l2);
}

std::shared_ptr<FrameSource> open_source(const std::string& name, const SourceOptions& options) {
  if (name.starts_with(kV4l2)) {
    return with_warnings(open_v4l2(name.substr(kV4l2.size()), options.camera),
                         warn_of_ignored(name, options, true));
  }
  return with_warnings(open_path(name), warn_of_ignored(name, options, false));
}

}  // namespace sheetlight
