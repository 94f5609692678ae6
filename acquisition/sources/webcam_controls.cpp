#include "acquisition/sources/webcam_controls.hpp"

#include <cmath>

#include "core/base/limits.hpp"
#include "core/base/phrase.hpp"
#include "core/base/text.hpp"

namespace sheetlight {
namespace {

constexpr const char* kCompressedFormat = "MJPG";
constexpr double kManualExposureMode = 1;

double fourcc_of(const std::string& letters) {
  std::uint32_t code = 0;
  for (std::size_t i = 0; i < letters.size(); ++i)
    code |= std::uint32_t{static_cast<std::uint8_t>(letters[i])} << 8 * i;
  return code;
}

bool is_as_asked(double actual, const std::optional<double>& wanted) {
  return !wanted || std::abs(actual - *wanted) <= 1e-3 * std::abs(*wanted);
}

}  // namespace

WebcamControls::WebcamControls(std::string name, CameraSettings settings)
    : name_(std::move(name)), settings_(std::move(settings)) {
  for (const auto& [feature, text] : settings_.features) {
    const std::optional<double> value = parse_number(text);
    if ((feature != "Width" && feature != "Height" && feature != "Focus") || !value) {
      throw UsageError(
          phrase("{} cannot take {}={}; a webcam takes only Width and Height, in pixels, and Focus", name_,
                 feature, text));
    }
    if (feature == "Width") width_px_ = value;
    if (feature == "Height") height_px_ = value;
    if (feature == "Focus") focus_ = value;
  }
  const std::string format = to_lower(settings_.pixel_format.value_or(""));
  if (format == "mjpg" || format == "mjpeg") format_ = kCompressedFormat;
  if (format == "yuyv") format_ = "YUYV";
}

bool WebcamControls::set_stream(VideoReader& reader, const std::optional<std::string>& format) const {
  // The format decides which sizes there are, and the size which rates.
  if (format) reader.set(Property::Fourcc, fourcc_of(*format));
  // A driver takes the nearest size that it has.
  const std::optional<double> largest =
      settings_.region == CameraRegion{} ? std::optional<double>(limits::kPictureSidePx) : std::nullopt;
  if (const auto width = width_px_ ? width_px_ : largest) reader.set(Property::Width, *width);
  if (const auto height = height_px_ ? height_px_ : largest) reader.set(Property::Height, *height);
  if (settings_.frames_per_s) reader.set(Property::FramesPerSecond, *settings_.frames_per_s);
  return is_as_asked(reader.get(Property::Width), width_px_) &&
         is_as_asked(reader.get(Property::Height), height_px_) &&
         is_as_asked(reader.get(Property::FramesPerSecond), settings_.frames_per_s);
}

void WebcamControls::set_control(VideoReader& reader, Property property, double value) {
  if (const double before = reader.get(property); before >= 0) found_.emplace_back(property, before);
  reader.set(property, value);
}

void WebcamControls::hold_focus(VideoReader& reader, std::vector<std::string>& warnings) {
  if (reader.get(Property::Autofocus) > 0) {
    set_control(reader, Property::Autofocus, 0);
    if (reader.get(Property::Autofocus) > 0) {
      warnings.push_back(
          phrase("{} keeps its autofocus on, and each new focus changes the calibration", name_));
    } else if (!focus_ && !held_focus_) {
      held_focus_ = reader.get(Property::Focus);
      warnings.push_back(phrase(
          "the autofocus of {} is switched off at Focus={:g}; a calibration holds for one focus, so give the same one with {} each time",
          name_, *held_focus_, setting::kFeatures));
    }
  }
  if (const auto focus = focus_ ? focus_ : held_focus_) set_control(reader, Property::Focus, *focus);
}

std::vector<std::string> WebcamControls::apply(VideoReader& reader) {
  std::vector<std::string> warnings;
  found_.clear();
  const double usual_format = reader.get(Property::Fourcc);
  // USB 2 carries a large picture at full rate only when it is compressed.
  if (!set_stream(reader, format_) && !format_ && usual_format == fourcc_of("YUYV")) {
    if (set_stream(reader, kCompressedFormat)) {
      warnings.push_back(
          phrase("{} reaches that size and rate only as MJPG, whose compression adds noise", name_));
    } else {
      set_stream(reader, "YUYV");
    }
  }
  if (settings_.pixel_format && (!format_ || reader.get(Property::Fourcc) != fourcc_of(*format_)))
    warnings.push_back(
        phrase("{} does not send {}; webcams offer YUYV or MJPG", name_, *settings_.pixel_format));

  if (settings_.exposure_us) {
    set_control(reader, Property::AutoExposure, kManualExposureMode);
    set_control(reader, Property::ExposureUs, *settings_.exposure_us);
  }
  if (settings_.gain_db) set_control(reader, Property::Gain, *settings_.gain_db);
  hold_focus(reader, warnings);
  if (const double mode = reader.get(Property::AutoExposure); mode >= 0 && mode != kManualExposureMode) {
    warnings.push_back(phrase("{} chooses its own exposure, so the stripe's brightness drifts; set {}", name_,
                              setting::kExposure));
  }

  const auto read_back = [&](Property property, std::string_view what, const std::optional<double>& wanted) {
    if (!wanted) return;
    const double actual = reader.get(property);
    if (actual < 0) {
      warnings.push_back(phrase("{} has no control for {}", name_, what));
    } else if (!is_as_asked(actual, wanted)) {
      warnings.push_back(phrase("{} set {} to {:g}, not {:g}", name_, what, actual, *wanted));
    }
  };
  read_back(Property::Width, "Width", width_px_);
  read_back(Property::Height, "Height", height_px_);
  read_back(Property::FramesPerSecond, phrase("the frame rate"), settings_.frames_per_s);
  read_back(Property::ExposureUs, phrase("the exposure"), settings_.exposure_us);
  read_back(Property::Gain, phrase("the gain"), settings_.gain_db);
  read_back(Property::Focus, "Focus", focus_);
  return warnings;
}

void WebcamControls::restore(VideoReader& reader) {
  // Backwards, since an automatic mode locks the value that it sets.
  for (; !found_.empty(); found_.pop_back()) reader.set(found_.back().first, found_.back().second);
}

}  // namespace sheetlight
