#include "acquisition/camera/aravis/found_settings.hpp"

#include <ranges>

#include <fmt/core.h>

#include "core/base/phrase.hpp"
#include "core/base/text.hpp"

namespace sheetlight::aravis {
namespace {

/// In the order in which they are put back: each before the feature that locks it.
constexpr const char* kCommonFeatures[]{"AcquisitionMode",
                                        "ArvGevSCPSPacketSize",
                                        "GevSCPSBigEndian",
                                        "pgrPixelBigEndian",
                                        "ReverseX",
                                        "ReverseY",
                                        "PixelFormat",
                                        "BinningVertical",
                                        "BinningHorizontal",
                                        "Width",
                                        "Height",
                                        "OffsetX",
                                        "OffsetY",
                                        "CenterX",
                                        "CenterY",
                                        "Gain",
                                        "GainAbs",
                                        "GainRaw",
                                        "GainAuto",
                                        "ExposureMode",
                                        "ExposureTimeBaseAbs",
                                        "ExposureTime",
                                        "ExposureTimeAbs",
                                        "ExposureTimeRaw",
                                        "ExposureAuto",
                                        "BalanceWhiteAuto",
                                        "Gamma",
                                        "GammaEnable",
                                        "LUTEnable",
                                        "AcquisitionFrameRate",
                                        "AcquisitionFrameRateAbs",
                                        "FPS",
                                        "AcquisitionFrameRateAuto"};

/// A feature can be written only while another has a certain value.
struct FeatureLock {
  std::string_view locked;  ///< The start of its name.
  const char* by;
  const char* open_at;
};

constexpr FeatureLock kFeatureLocks[]{
    {"OffsetX", "CenterX", "false"},
    {"OffsetY", "CenterY", "false"},
    {"Gain", "GainAuto", "Off"},
    {"ExposureTime", "ExposureAuto", "Off"},
    {"Gamma", "GammaEnable", "true"},
    {"AcquisitionFrameRate", "AcquisitionFrameRateEnable", "true"},
    {"AcquisitionFrameRate", "AcquisitionFrameRateEnabled", "true"},
    {"AcquisitionFrameRate", "AcquisitionFrameRateAuto", "Off"},
    {"TriggerSource", "TriggerMode", "Off"},
};

/// A size waits for its offset and an exposure for its rate, so some values go back only at a later attempt.
constexpr int kRestoringRounds = 3;
/// Aravis cuts a real number off on its way into a whole register, so the value that was read from one may
/// give the step beside it. This share is enough to cross the edge.
constexpr double kNudge = 1e-9;

ArvGcFeatureNode* node_named(const Connection& connection, const std::string& feature) {
  return ARV_GC_FEATURE_NODE(arv_device_get_feature(connection.device(), feature.c_str()));
}

bool is_real(ArvGcFeatureNode* node) { return ARV_IS_GC_FLOAT(node) && !ARV_IS_GC_INTEGER(node); }

std::string exact_value(Connection& connection, const std::string& feature) {
  ArvGcFeatureNode* node = node_named(connection, feature);
  const std::string doing = phrase("tell {}", feature);
  if (is_real(node))
    return fmt::format("{}", connection.call(doing, arv_gc_float_get_value, ARV_GC_FLOAT(node)));
  return text_of(connection.call(doing, arv_gc_feature_node_get_value_as_string, node));
}

/// Whether the camera took it.
bool offer(Connection& connection, const std::string& feature, const std::string& value) {
  try {
    connection.call(phrase("set {} to {}", feature, value), arv_gc_feature_node_set_value_from_string,
                    node_named(connection, feature), value.c_str());
    return true;
  } catch (const Refusal&) {
    return false;
  }
}

}  // namespace

void FoundSettings::add(Connection& connection, std::vector<Value>& values, const std::string& feature,
                        const std::string& trigger) {
  try {
    if (connection.has(feature)) values.push_back({feature, exact_value(connection, feature), trigger});
  } catch (const Refusal&) {
    return;  // a command, or a feature that cannot be read, has nothing to put back
  }
}

void FoundSettings::add_timing(Connection& connection) {
  std::vector<Value> selected;
  add(connection, selected, "TriggerSelector");
  std::vector<std::string> triggers = connection.choices("TriggerSelector");
  if (triggers.empty()) triggers.emplace_back();
  for (const std::string& trigger : triggers) {
    if (!trigger.empty() && !offer(connection, "TriggerSelector", trigger)) continue;
    for (const char* feature : {"TriggerSource", "TriggerActivation", "TriggerMode"})
      add(connection, common_, feature, trigger);
  }
  for (const Value& value : selected) {
    put_back(connection, value);
    common_.push_back(value);
  }
  for (const char* feature : {"AcquisitionFrameRateEnable", "AcquisitionFrameRateEnabled"})
    add(connection, common_, feature);
}

FoundSettings FoundSettings::all(Connection& connection) {
  FoundSettings found;
  for (const char* feature : kCommonFeatures) add(connection, found.common_, feature);
  found.add_timing(connection);
  return found;
}

FoundSettings FoundSettings::timing(Connection& connection) {
  FoundSettings found;
  found.add_timing(connection);
  return found;
}

void FoundSettings::note(Connection& connection, const std::string& feature) {
  if (noted_.empty() || noted_.back().feature != feature) add(connection, noted_, feature);
}

/// Returns whether it differed.
bool FoundSettings::put_back(Connection& connection, const Value& value) {
  const std::string& feature = value.feature;
  try {
    if (!value.trigger.empty()) connection.set_text("TriggerSelector", value.trigger);
    const auto differs = [&] { return exact_value(connection, feature) != value.text; };
    if (!differs()) return false;
    if (!offer(connection, feature, value.text)) {
      for (const FeatureLock& lock : kFeatureLocks) {
        if (feature.starts_with(lock.locked) && connection.has(lock.by))
          offer(connection, lock.by, lock.open_at);
      }
      offer(connection, feature, value.text);
    }
    if (!is_real(node_named(connection, feature))) return true;
    for (const double factor : {1 + kNudge, 1 - kNudge}) {
      if (differs())
        offer(connection, feature, fmt::format("{}", parse_number(value.text).value_or(0) * factor));
    }
    return true;
  } catch (const Refusal&) {
    return true;
  }
}

void FoundSettings::restore(Connection& connection) const {
  // Backwards, each feature meets its selectors as they were when it was written.
  for (const Value& value : std::views::reverse(noted_)) put_back(connection, value);
  bool differed = true;
  for (int round = 0; differed && round < kRestoringRounds; ++round) {
    differed = false;
    for (const Value& value : common_) {
      // Reading the triggers moves their selector, which is no reason for another round.
      differed = (put_back(connection, value) && value.feature != "TriggerSelector") || differed;
    }
  }
}

}  // namespace sheetlight::aravis
