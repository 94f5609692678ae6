#include "acquisition/camera/aravis/features.hpp"

#include <charconv>
#include <cmath>

#include <fmt/core.h>

#include "core/base/phrase.hpp"
#include "core/base/text.hpp"

namespace sheetlight::aravis {
namespace {

constexpr UserTask kListFeatures{"camera SOURCE --features", Words("Features")};

/// A description whose categories contain each other must not be followed for ever.
constexpr int kDeepestCategory = 8;
/// Aravis gives the extremes of a double for a range that the description leaves open.
constexpr double kUnbounded = 1e300;

std::optional<FeatureType> type_of(ArvGcNode* node) {
  if (ARV_IS_GC_CATEGORY(node)) return FeatureType::Category;
  if (ARV_IS_GC_COMMAND(node)) return FeatureType::Command;
  if (ARV_IS_GC_BOOLEAN(node)) return FeatureType::Boolean;
  // An enumeration is an integer and a string too.
  if (ARV_IS_GC_ENUMERATION(node)) return FeatureType::Enumeration;
  if (ARV_IS_GC_INTEGER(node)) return FeatureType::Integer;
  if (ARV_IS_GC_FLOAT(node)) return FeatureType::Float;
  if (ARV_IS_GC_STRING(node)) return FeatureType::Text;
  return std::nullopt;
}

std::optional<std::int64_t> parse_whole(std::string_view text) {
  if (!text.starts_with("0x") && !text.starts_with("0X")) return parse_integer(text);
  std::int64_t value = 0;
  const auto [end, error] = std::from_chars(text.data() + 2, text.data() + text.size(), value, 16);
  if (error != std::errc() || end != text.data() + text.size()) return std::nullopt;
  return value;
}

std::optional<bool> parse_truth(const std::string& text) {
  const std::string word = to_lower(text);
  if (word == "true" || word == "on" || word == "1") return true;
  if (word == "false" || word == "off" || word == "0") return false;
  return std::nullopt;
}

void read_value(Connection& connection, ArvGcNode* node, CameraFeature& feature) {
  const auto ask = [&](auto function, auto* object) {
    return connection.call(phrase("tell {}", feature.name), function, object);
  };
  if (feature.type == FeatureType::Integer) {
    ArvGcInteger* integer = ARV_GC_INTEGER(node);
    feature.unit = text_of(arv_gc_integer_get_unit(integer));
    if (feature.readable) feature.value = std::to_string(ask(arv_gc_integer_get_value, integer));
    if (!feature.writable) return;
    feature.range = {static_cast<double>(ask(arv_gc_integer_get_min, integer)),
                     static_cast<double>(ask(arv_gc_integer_get_max, integer))};
    feature.increment = static_cast<double>(ask(arv_gc_integer_get_inc, integer));
  } else if (feature.type == FeatureType::Float) {
    ArvGcFloat* real = ARV_GC_FLOAT(node);
    feature.unit = text_of(arv_gc_float_get_unit(real));
    if (feature.readable) feature.value = fmt::format("{:.10g}", ask(arv_gc_float_get_value, real));
    if (!feature.writable) return;
    const ValueRange range{ask(arv_gc_float_get_min, real), ask(arv_gc_float_get_max, real)};
    if (range.lowest < range.highest && range.highest < kUnbounded) feature.range = range;
  } else if (feature.type == FeatureType::Boolean) {
    if (feature.readable)
      feature.value = ask(arv_gc_boolean_get_value, ARV_GC_BOOLEAN(node)) != 0 ? "true" : "false";
  } else if (feature.type == FeatureType::Enumeration || feature.type == FeatureType::Text) {
    if (feature.type == FeatureType::Enumeration) feature.choices = connection.choices(feature.name);
    if (feature.readable) feature.value = connection.text(feature.name);
  }
}

std::optional<CameraFeature> describe(Connection& connection, const std::string& name, int depth) {
  ArvGcNode* node = arv_device_get_feature(connection.device(), name.c_str());
  const std::optional<FeatureType> type = type_of(node);
  if (!type || depth > kDeepestCategory || !connection.has(name)) return std::nullopt;
  ArvGcFeatureNode* facts = ARV_GC_FEATURE_NODE(node);
  if (depth > 0 && arv_gc_feature_node_get_visibility(facts) == ARV_GC_VISIBILITY_INVISIBLE)
    return std::nullopt;

  CameraFeature feature{.name = name,
                        .label = text_of(arv_gc_feature_node_get_display_name(facts)),
                        .description = std::string(trim(text_of(arv_gc_feature_node_get_description(facts)))),
                        .type = *type};
  if (feature.label.empty()) feature.label = name;
  if (feature.description.empty())
    feature.description = trim(text_of(arv_gc_feature_node_get_tooltip(facts)));
  if (type == FeatureType::Category) {
    for (const GSList* entry = arv_gc_category_get_features(ARV_GC_CATEGORY(node)); entry != nullptr;
         entry = entry->next) {
      try {
        std::optional<CameraFeature> child =
            describe(connection, static_cast<const char*>(entry->data), depth + 1);
        if (child && (child->type != FeatureType::Category || !child->children.empty()))
          feature.children.push_back(std::move(*child));
      } catch (const Refusal&) {
        // Descriptions are shared by a family of cameras, and name registers that some lack.
        continue;
      }
    }
    return feature;
  }

  const ArvGcAccessMode access = arv_gc_feature_node_get_actual_access_mode(facts);
  feature.readable = access != ARV_GC_ACCESS_MODE_WO && type != FeatureType::Command;
  feature.writable = access != ARV_GC_ACCESS_MODE_RO || type == FeatureType::Command;
  try {
    read_value(connection, node, feature);
  } catch (const Refusal&) {
    feature.readable = !feature.value.empty();
  }
  return feature;
}

[[noreturn]] void reject(const Connection& connection, const CameraFeature& feature, const std::string& value,
                         const std::string& expected) {
  throw UsageError(
      phrase("{} of {} cannot be \"{}\"; it must be {}", feature.name, connection.name(), value, expected));
}

void require_in_range(const Connection& connection, const CameraFeature& feature, const std::string& value,
                      double number) {
  if (!feature.range || (number >= feature.range->lowest && number <= feature.range->highest)) return;
  reject(connection, feature, value,
         phrase("from {:.10g} to {:.10g}", feature.range->lowest, feature.range->highest));
}

void write_value(Connection& connection, const CameraFeature& feature, const std::string& value) {
  const char* name = feature.name.c_str();
  const std::string doing = phrase("set {} to {}", name, value);
  if (feature.type == FeatureType::Integer) {
    std::optional<std::int64_t> number = parse_whole(value);
    if (!number) reject(connection, feature, value, phrase("a whole number"));
    require_in_range(connection, feature, value, static_cast<double>(*number));
    // Cameras refuse a value between two steps.
    if (feature.range && feature.range->lowest >= 0 && feature.increment.value_or(1) > 1) {
      *number -= (*number - std::llround(feature.range->lowest)) % std::llround(*feature.increment);
    }
    connection.set_integer(name, *number);
  } else if (feature.type == FeatureType::Float) {
    const std::optional<double> number = parse_number(value);
    if (!number) reject(connection, feature, value, phrase("a number"));
    require_in_range(connection, feature, value, *number);
    connection.call(doing, arv_camera_set_float, connection.camera(), name, *number);
  } else if (feature.type == FeatureType::Boolean) {
    const std::optional<bool> truth = parse_truth(value);
    if (!truth) reject(connection, feature, value, phrase("true or false"));
    connection.call(doing, arv_camera_set_boolean, connection.camera(), name, *truth ? TRUE : FALSE);
  } else if (feature.type == FeatureType::Command) {
    connection.call(phrase("execute {}", feature.name), arv_camera_execute_command, connection.camera(),
                    name);
  } else {
    const bool listed = feature.type == FeatureType::Enumeration;
    connection.set_text(name, listed ? choose(connection, name, feature.choices, value) : value);
  }
}

}  // namespace

std::vector<CameraFeature> read_feature_tree(Connection& connection) {
  return describe(connection, "Root", 0).value_or(CameraFeature{}).children;
}

CameraFeature read_feature(Connection& connection, const std::string& name) {
  if (std::optional<CameraFeature> feature = describe(connection, name, 0)) return std::move(*feature);
  throw UsageError(
      phrase("{} has no feature \"{}\", or not with its present settings", connection.name(), name),
      remedy("{} lists them", kListFeatures));
}

CameraFeature write_feature(Connection& connection, const std::string& name, const std::string& value) {
  const CameraFeature feature = read_feature(connection, name);
  if (!feature.writable) {
    throw UsageError(phrase("{} of {} can only be read, so it cannot be \"{}\"; leave it out", name,
                            connection.name(), value));
  }
  write_value(connection, feature, value);
  // After a command such as DeviceReset there may be no camera to ask.
  return feature.type == FeatureType::Command ? feature : read_feature(connection, name);
}

bool holds(const CameraFeature& feature, const std::string& value) {
  if (!feature.readable) return true;
  if (feature.type == FeatureType::Integer) return parse_whole(value) == parse_whole(feature.value);
  if (feature.type == FeatureType::Boolean) return parse_truth(value) == parse_truth(feature.value);
  if (feature.type != FeatureType::Float) return to_lower(value) == to_lower(feature.value);
  const double wanted = parse_number(value).value_or(0);
  return std::abs(parse_number(feature.value).value_or(0) - wanted) <= 1e-4 * std::abs(wanted);
}

std::string choose(const Connection& connection, const std::string& what,
                   const std::vector<std::string>& choices, const std::string& value) {
  for (const std::string& choice : choices) {
    if (to_lower(choice) == to_lower(value)) return choice;
  }
  throw UsageError(phrase(
      "{} of {} cannot be \"{}\"; {}", what, connection.name(), value,
      choices.empty() ? phrase("the camera offers no choice") : phrase("choose from {}", join(choices))));
}

}  // namespace sheetlight::aravis
