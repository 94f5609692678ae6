#include "app/commands/camera/camera_arguments.hpp"

#include <cmath>

#include <fmt/core.h>

#include "core/base/limits.hpp"
#include "core/base/text.hpp"

namespace sheetlight::cli {
namespace {

using Take = std::function<void(const std::string&)>;

Take positive(std::optional<double>& target) {
  return [&target](const std::string& text) {
    parse_value(text, target);
    if (*target <= 0) throw UsageError("must be above 0");
  };
}

template <class Target>
Take whole(Target& target, int lowest, int highest) {
  return [&target, lowest, highest](const std::string& text) {
    const std::optional<std::int64_t> number = parse_integer(text);
    if (!number || *number < lowest || *number > highest) {
      throw UsageError(fmt::format("must be a whole number from {} to {}", lowest, highest));
    }
    target = static_cast<int>(*number);
  };
}

CameraRegion parse_region(const std::string& text) {
  if (text == "full") return {};
  std::vector<int> pixels;
  for (const double number : parse_numbers(text, 4)) {
    if (number < 0 || number > limits::kPictureSidePx || number != std::floor(number)) {
      throw UsageError("must be four whole numbers of pixels, or full");
    }
    pixels.push_back(static_cast<int>(number));
  }
  return {pixels[0], pixels[1], pixels[2], pixels[3]};
}

}  // namespace

void describe_source_options(Arguments& arguments, SourceOptions& options) {
  CameraSettings& camera = options.camera;
  const auto set_region = [&camera](const std::string& text) { camera.region = parse_region(text); };
  const auto add_feature = [&camera](const std::string& text) {
    const std::size_t equals = text.find('=');
    if (equals == 0 || equals == std::string::npos)
      throw UsageError("must be NAME=VALUE, or NAME= for a command");
    camera.features.emplace_back(trim(text.substr(0, equals)), trim(text.substr(equals + 1)));
  };
  for (Option option : {
           arguments.custom("--exposure", "US", "The exposure, in microseconds",
                            positive(camera.exposure_us)),
           arguments.add("--gain", "DB", camera.gain_db, "The gain"),
           arguments.custom("--fps", "N", "Frames a second", positive(camera.frames_per_s)),
           arguments.add("--trigger", "SOURCE", camera.trigger, "off, software, or an input such as Line1"),
           arguments.custom("--region", "X,Y,W,H",
                            "The part of the sensor to read, in unbinned pixels, or full", set_region),
           arguments.custom("--binning", "N", "Bin NxN pixels; for files, how they were binned",
                            whole(camera.binning, 1, 64)),
           arguments.add("--pixel-format", "NAME", camera.pixel_format, "Such as Mono8, Mono12p or BayerRG8"),
           arguments.custom("--set", "NAME=VALUE", "Any GenICam feature; may be repeated", add_feature)
               .repeated(),
           arguments.add("--encoder-chunk", "NAME", options.encoder_chunk,
                         "The chunk with the encoder's count, such as EncoderValue"),
           arguments.custom("--encoder-bits", "N", "The width at which that count wraps (default 32)",
                            whole(options.encoder_bits, 2, 64)),
           arguments.flag("--auto-exposure", options.auto_exposure,
                          "First set the exposure and gain for the stripe"),
           arguments.flag("--fit-region", options.fit_region, "First fit the region to the stripe"),
           arguments.custom("--fit-margin", "PX", "What the fitted region keeps on each side (default 48)",
                            whole(options.fit_margin_px, 0, limits::kPictureSidePx)),
       }) {
    option.group("Camera");
  }
}

}  // namespace sheetlight::cli
