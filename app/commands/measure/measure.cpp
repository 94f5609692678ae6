#include <algorithm>
#include <map>

#include <fmt/core.h>

#include "app/commands/cloud/cloud_arguments.hpp"
#include "core/geometry/rig_file.hpp"
#include "core/measure/kinds/kinds.hpp"
#include "core/measure/nominals.hpp"
#include "jobs/inspect/calibration_error.hpp"
#include "jobs/inspect/measure_once.hpp"

namespace sheetlight::cli {
namespace {

/// A number or a list of them, with the unit that its key ends in.
std::string figure_text(std::string_view key, const Json& value) {
  if (value.is_text()) return value.text();
  const std::string_view unit = quantity_unit(key);
  const int decimals = unit == "mm" ? 4 : value.is_array() && unit.empty() ? 6 : quantity_decimals(key);
  std::string text;
  for (const double number : value.is_array() ? value.numbers() : std::vector{value.number()})
    text += fmt::format("{}{:.{}f}", text.empty() ? "" : ", ", number, decimals);
  return unit.empty() ? text : fmt::format("{} {}", text, unit);
}

/// The quantities, then the places and directions, then a line for each entry of a list such as "holes".
std::string text_of(const MeasureKind& kind, const Measurement& result) {
  const Json& values = result.values;
  std::string text;
  const auto add = [&](std::string_view label, const std::string& value) {
    text += fmt::format("{:<14} {}\n", label, value);
  };
  for (const Quantity& quantity : kind.quantities) {
    if (!values.has(quantity.key) || quantity.role == Quantity::Role::Synonym) continue;
    const ValueUncertainty* known = result.uncertainty(quantity.key);
    add(quantity.label.text(),
        figure_text(quantity.key, values[quantity.key]) +
            (known != nullptr ? fmt::format("  (U {})", figure_text(quantity.key, known->expanded())) : ""));
  }
  std::vector<Json> entries;
  for (const std::string& key : values.keys()) {
    if (!values.has(key) || !values[key].is_array() || values[key].size() == 0) continue;
    if (values[key].at(0).is_number()) add(label_from_key(key), figure_text(key, values[key]));
    if (values[key].at(0).is_object()) entries = values[key].items();
  }
  if (values.has("inliers"))
    add("Points", fmt::format("{} of {}", values["inliers"].integer(), values["points"].integer()));
  for (int number = 1; const Json& entry : entries) {
    std::string line;
    for (const std::string& key : entry.keys()) {
      // A figure that is among the quantities stands there for all of them.
      if (!entry.has(key) || values.has(key)) continue;
      line +=
          fmt::format("{}{} {}", line.empty() ? "" : "; ", label_from_key(key), figure_text(key, entry[key]));
    }
    add(fmt::format("No. {}", number++), line);
  }
  if (!result.method.empty()) add("Method", result.method);
  return text;
}

/// "sphere:1,2,3" for the sphere at a place, or with six numbers for the one in a box.
MeasureRequest parse_feature(const std::string& text, const MeasureKind* usual) {
  const std::size_t colon = text.find(':');
  MeasureRequest request{colon == std::string::npos ? usual : measure_kind_named(text.substr(0, colon))};
  if (request.kind == nullptr || !request.kind->gives_datum() || !request.kind->ends.empty())
    throw UsageError(fmt::format("must start with one of {}, and a colon", measure_kind_names(true)));
  const std::string numbers = text.substr(colon + 1);
  if (std::ranges::count(numbers, ',') == 5 && !request.kind->needs_places) {
    request.box_mm = box_from_corners(parse_numbers(numbers, 6).data());
  } else {
    request.at_mm.emplace_back(parse_numbers(numbers, 3).data());
  }
  return request;
}

class Measure : public Command {
 public:
  explicit Measure(const MeasureKind& kind) : kind_(kind), request_{&kind} {}

  void describe(Arguments& arguments) override {
    arguments.add("cloud", "CLOUD", path_, "A cloud or a mesh").required();
    if (kind_.reads_cloud()) arguments.add(bind_box(setting::kUsedBox, request_.box_mm));
    if (!kind_.places.empty()) {
      Option at = arguments.custom(
          "--at", "X,Y,Z",
          kind_.places.size() > 1
              ? fmt::format("A place on what is meant, in mm; give it {} times", kind_.places.size())
              : "A place on the one that is meant, in mm",
          [this](const std::string& text) { request_.at_mm.emplace_back(parse_numbers(text, 3).data()); });
      kind_.needs_places ? at.repeated().required() : at.repeated();
    }
    describe_ends(arguments, kind_, true);
    arguments.add(bind_settings(request_));
    if (kind_.settings == kinds::hole().settings) describe_diameters(arguments);
    arguments.add("--rig", "RIG", rig_path_,
                  "The rig that scanned it, whose calibration adds to the uncertainty");
    if (has_drawn_size(kind_))
      arguments.add("--model", "MODEL.step", model_,
                    "Also give the drawn size, for a scan that lies on this model");
    input_.describe(arguments);
  }

  Outcome run(Context& context) override {
    const OpenedCloud opened = input_.load(path_, context);
    opened.require_points(path_);
    request_.exact_points_mm = opened.exact_points_mm;
    const std::optional<CalibrationError> calibration = calibration_of(opened.cloud, context);
    LoneResult result =
        measure_once(opened.cloud, with_ends(request_), *context.backend(), context.progress());
    if (!result.measurement.ok()) {
      throw InputError(fmt::format("{}: no {} could be measured: {}; choose the place with {}",
                                   path_.string(), kind_.name, result.measurement.failure, placing_flags()));
    }
    pass_on(result.warnings, context);
    state_calibration(result.measurement, kind_, calibration);
    Outcome outcome{Json(result.measurement.values).add_missing(result.values),
                    text_of(kind_, result.measurement)};
    if (model_) add_nominal(result.measurement, context, outcome);
    return outcome;
  }

 private:
  std::optional<CalibrationError> calibration_of(const PointCloud& cloud, Context& context) const {
    if (!rig_path_) return std::nullopt;
    const Rig rig = read_rig(*rig_path_);
    if (!cloud.facts.rig_hash.empty() && cloud.facts.rig_hash != rig_hash(rig))
      throw InputError(fmt::format("{} was scanned by another rig than {}; name its own, or none",
                                   path_.string(), rig_path_->string()));
    const std::optional<CalibrationError> error = calibration_error_of(rig);
    if (!error)
      context.warn("the rig does not say how certain its calibration is, so the uncertainty leaves that out");
    return error;
  }

  void add_nominal(const Measurement& result, Context& context, Outcome& outcome) const {
    const std::optional<DrawnSize> drawn =
        drawn_size(*read_cad_model(*model_, context.progress()), kind_, result);
    if (!drawn)
      return context.warn(fmt::format("{} has no such feature at that place; align the scan onto it first",
                                      model_->string()));
    const double deviation_mm = *result.quantity(drawn->quantity->key) - drawn->nominal_mm;
    outcome.json.set("nominal_mm", drawn->nominal_mm).set("deviation_mm", deviation_mm);
    outcome.text +=
        fmt::format("{:<14} {:.4f} mm, and it is {:+.4f} mm off\n", "Drawn", drawn->nominal_mm, deviation_mm);
  }

  /// An end that has ends of its own, as a datum frame does, is given by those.
  void describe_ends(Arguments& arguments, const MeasureKind& kind, bool required) {
    for (const MeasureEnd& end : kind.ends) {
      if (!end.usual->ends.empty()) {
        describe_ends(arguments, *end.usual, required && !end.optional);
        continue;
      }
      Option option = arguments.custom(
          fmt::format("--{}", end.name), "KIND:X,Y,Z",
          fmt::format("A feature at X,Y,Z or in a box of six numbers. KIND is one of {}; a {} unless named",
                      measure_kind_names(true), end.usual->name),
          [this, &end](const std::string& text) { features_[end.name] = parse_feature(text, end.usual); });
      if (required) option.required();
      end_flags_ += fmt::format("{}--{}", end_flags_.empty() ? "" : " and ", end.name);
    }
  }

  [[nodiscard]] LoneMeasurement with_ends(const MeasureRequest& request) const {
    LoneMeasurement asked{request};
    for (const MeasureEnd& end : request.kind->ends) {
      if (end.optional && features_.empty()) continue;
      const auto given = features_.find(end.name);
      if (given == features_.end() && end.usual->ends.empty())
        throw UsageError(fmt::format("give all of {}, or none", end_flags_));
      asked.ends.push_back(with_ends(given == features_.end() ? MeasureRequest{end.usual} : given->second));
    }
    return asked;
  }

  void describe_diameters(Arguments& arguments) {
    arguments.custom("--diameter", "MIN:MAX", "Both of those sizes at once, in mm",
                     [this](const std::string& text) {
                       const std::vector<double> range = parse_numbers(text, 2, ':');
                       if (range[0] < 0 || range[0] > range[1])
                         throw UsageError("must be MIN:MAX, with the smaller first");
                       request_.holes.min_diameter_mm = range[0];
                       request_.holes.max_diameter_mm = range[1];
                     });
  }

  [[nodiscard]] std::string placing_flags() const {
    return !kind_.places.empty() ? "--at or --box" : end_flags_.empty() ? "--box" : end_flags_;
  }

  const MeasureKind& kind_;
  MeasureRequest request_;
  std::map<std::string_view, MeasureRequest> features_;
  std::string end_flags_;
  CloudInput input_;
  Path path_;
  std::optional<Path> rig_path_;
  std::optional<Path> model_;
};

struct MeasureRegistrations {
  MeasureRegistrations() {
    for (const MeasureKind* kind : kinds::all()) {
      if (kind->is_tool)
        Registration<Measure>(fmt::format("measure {}", kind->name), kind->summary.text(), std::cref(*kind));
    }
  }
};

const GroupRegistration kGroup("measure", "Measure a shape in a cloud");
const MeasureRegistrations kMeasurements;

}  // namespace
}  // namespace sheetlight::cli
