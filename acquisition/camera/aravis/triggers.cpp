#include "acquisition/camera/aravis/triggers.hpp"

#include <algorithm>
#include <cmath>

#include "acquisition/camera/aravis/features.hpp"
#include "core/base/phrase.hpp"

namespace sheetlight::aravis {
namespace {

constexpr const char* kFrameStart = "FrameStart";
constexpr const char* kFreerun = "Freerun";

bool can_select_frame_trigger(Connection& connection) {
  const std::vector<std::string> selectors = connection.choices("TriggerSelector");
  return std::ranges::find(selectors, kFrameStart) != selectors.end();
}

/// In the camera's own word, or kTriggerOff.
std::string frame_trigger_source(Connection& connection) {
  if (!connection.has("TriggerMode")) return kTriggerOff;
  const std::string selected =
      can_select_frame_trigger(connection) ? connection.text("TriggerSelector") : kFrameStart;
  if (selected != kFrameStart) connection.set_text("TriggerSelector", kFrameStart);
  std::string source =
      connection.text("TriggerMode") == "On" ? connection.text("TriggerSource") : kTriggerOff;
  if (selected != kFrameStart) connection.set_text("TriggerSelector", selected);
  return source;
}

std::optional<double> rate_in(Connection& connection, const char* feature) {
  if (!connection.has(feature)) return std::nullopt;
  try {
    const double rate =
        connection.call(phrase("tell {}", feature), arv_camera_get_float, connection.camera(), feature);
    return rate > 0 && std::isfinite(rate) ? std::optional(rate) : std::nullopt;
  } catch (const Refusal&) {
    return std::nullopt;
  }
}

}  // namespace

std::vector<std::string> triggers_of(Connection& connection) {
  std::vector<std::string> triggers = connection.choices("TriggerSource");
  triggers.insert(triggers.begin(), kTriggerOff);
  return triggers;
}

bool runs_by_itself(const std::string& trigger) {
  return trigger == kTriggerOff || trigger == kFreerun || trigger == "FixedRate";
}

std::string read_trigger(Connection& connection) {
  const std::string source = frame_trigger_source(connection);
  return runs_by_itself(source) ? kTriggerOff : source;
}

void write_trigger(Connection& connection, const std::string& trigger) {
  if (trigger == (trigger == kTriggerOff ? read_trigger(connection) : frame_trigger_source(connection)))
    return;
  if (trigger != kTriggerOff) {
    connection.call(phrase("take its trigger from {}", trigger), arv_camera_set_trigger, connection.camera(),
                    trigger.c_str());
    return;
  }
  connection.call(phrase("switch its trigger off"), arv_camera_clear_triggers, connection.camera());
  // Aravis lifted the limit on the rate when it switched the trigger on.
  if (connection.has("AcquisitionFrameRateEnable"))
    write_feature(connection, "AcquisitionFrameRateEnable", "true");
}

void select_frame_trigger(Connection& connection) {
  if (can_select_frame_trigger(connection)) connection.set_text("TriggerSelector", kFrameStart);
}

bool limits_rate(Connection& connection) {
  for (const char* feature : {"AcquisitionFrameRateEnable", "AcquisitionFrameRateEnabled"}) {
    if (connection.has(feature) && !holds(read_feature(connection, feature), "true")) return false;
  }
  return frame_trigger_source(connection) != kFreerun;
}

std::optional<double> read_real_rate(Connection& connection, std::optional<double> limit) {
  for (const char* feature :
       {"ResultingFrameRate", "ResultingFrameRateAbs", "AcquisitionResultingFrameRate"}) {
    if (const std::optional<double> rate = rate_in(connection, feature)) return rate;
  }
  // Allied Vision tells only the most that it can reach with its present settings.
  const std::optional<double> most = rate_in(connection, "AcquisitionFrameRateLimit");
  return most && limit ? std::min(most, limit) : most;
}

}  // namespace sheetlight::aravis
