#include "acquisition/camera/camera_output.hpp"

#include <algorithm>
#include <cstdint>
#include <optional>
#include <vector>

#include <fmt/ranges.h>

#include "core/base/error.hpp"
#include "core/base/phrase.hpp"

namespace sheetlight {
namespace {

/// None for a feature that the camera lacks.
std::vector<std::string> choices_of_feature(CameraControl& camera, const std::string& feature) {
  try {
    return camera.feature(feature).choices;
  } catch (const UsageError&) {
    return {};
  }
}

void select_output_line(CameraControl& camera, const std::string& selector, const std::string& line) {
  const std::vector<std::string> lines = choices_of_feature(camera, selector);
  const auto found =
      std::ranges::find(lines, to_lower(line), [](const auto& name) { return to_lower(name); });
  if (found == lines.end()) {
    throw UsageError(phrase("{} has no line {}; it has {}", camera.identity().source, line,
                            fmt::format("{}", fmt::join(lines, ", "))));
  }
  camera.set_feature(selector, *found);
}

}  // namespace

CameraOutput::CameraOutput(CameraControl& camera, const std::string& line) : camera_(camera) {
  if (!choices_of_feature(camera, "LineSelector").empty()) {
    take_user_output(line);
  } else if (!choices_of_feature(camera, "SyncOutSelector").empty()) {
    take_sync_output(line);
  } else {
    throw UsageError(phrase("{} has no digital output", camera.identity().source));
  }
}

CameraOutput::~CameraOutput() {
  try {
    if (high_) set(false);
  } catch (const std::exception&) {
    return;  // the camera has gone
  }
}

void CameraOutput::set(bool high) {
  high_ = high_ || high;  // a write whose answer is lost may have been done
  camera_.set_feature(feature_, high ? high_value_ : low_value_);
  high_ = high;
}

void CameraOutput::take_user_output(const std::string& line) {
  const auto refuse = [&] {
    return UsageError(
        phrase("{} of {} cannot be an output; choose another line", line, camera_.identity().source));
  };
  select_output_line(camera_, "LineSelector", line);
  if (const CameraFeature mode = camera_.feature("LineMode"); mode.value != "Output") {
    if (!mode.writable || std::ranges::find(mode.choices, "Output") == mode.choices.end()) throw refuse();
    camera_.set_feature("LineMode", "Output");
  }
  // Some cameras wire each line to one user output, and offer only that.
  const std::vector<std::string> sources = choices_of_feature(camera_, "LineSource");
  const std::vector<std::string> outputs = choices_of_feature(camera_, "UserOutputSelector");
  const auto source = std::ranges::find_first_of(sources, outputs);
  if (source == sources.end()) throw refuse();
  feature_ = "UserOutputValue";
  high_value_ = "true";
  low_value_ = "false";
  camera_.set_feature("UserOutputSelector", *source);
  set(false);
  camera_.set_feature("LineSource", *source);
}

/// Allied Vision's outputs share one word of levels, from bit 0 for SyncOut1.
void CameraOutput::take_sync_output(const std::string& line) {
  select_output_line(camera_, "SyncOutSelector", line);
  const std::int64_t bit = std::int64_t{1} << std::clamp(line.back() - '1', 0, 8);
  feature_ = "SyncOutLevels";
  const std::int64_t levels = parse_integer(camera_.feature(feature_).value).value_or(0);
  high_value_ = std::to_string(levels | bit);
  low_value_ = std::to_string(levels & ~bit);
  set(false);
  camera_.set_feature("SyncOutSource", "GPO");
}

}  // namespace sheetlight
