#include <algorithm>

#include <fmt/core.h>

#include "app/commands/cloud/cloud_arguments.hpp"
#include "core/measure/measurement.hpp"

namespace sheetlight::cli {
namespace {

using enum MeasureKind;

std::string vector_text(const Json& json, int decimals) {
  std::string text;
  for (const double value : json.numbers())
    text += fmt::format("{}{:.{}f}", text.empty() ? "" : ", ", value, decimals);
  return text;
}

std::string text_of(MeasureKind kind, const Measurement& measurement) {
  const Json& values = measurement.values;
  std::string text;
  const auto add = [&](std::string_view label, const std::string& value) {
    text += fmt::format("{}{:<12} {}", text.empty() ? "" : "\n", label, value);
  };
  for (const std::string_view key : quantities_of(kind)) {
    const auto value = measurement.quantity(key);
    if (!value || (kind == Plane && key == "form_mm")) continue;
    add(quantity_label(key),
        fmt::format("{:.{}f} {}", *value, key.ends_with("_mm") ? 4 : quantity_decimals(key),
                    quantity_unit(key)));
  }
  for (const std::string_view key : {"centre_mm", "base_mm", "levels_mm"}) {
    if (values.has(key)) add(quantity_label(key), vector_text(values[key], 4) + " mm");
  }
  for (const std::string_view key : {"normal", "axis"}) {
    if (values.has(key)) add(quantity_label(key), vector_text(values[key], 6));
  }
  if (values.has("inliers"))
    add("Points", fmt::format("{} of {}", values["inliers"].integer(), values["points"].integer()));
  for (const Json& hole : values.has("holes") ? values["holes"].items() : std::vector<Json>()) {
    add("Hole",
        fmt::format("{:.3f} mm across at {}{}", hole["diameter_mm"].number(),
                    vector_text(hole["centre_mm"], 3),
                    hole.has("depth_mm") ? fmt::format("; {:.3f} mm deep", hole["depth_mm"].number()) : ""));
  }
  return text;
}

Outcome outcome_of(const Path& path, MeasureKind kind, const Measurement& measurement, Context& context) {
  if (!measurement.ok()) {
    throw InputError(fmt::format("{}: no {} could be measured: {}; choose the place with {}", path.string(),
                                 name_of(kind), measurement.failure,
                                 is_relation(kind)                 ? "--from and --to"
                                 : kind == Holes || kind == Volume ? "--box"
                                                                   : "--at or --box"));
  }
  for (const std::string& warning : measurement.warnings) context.warn(warning);
  return {measurement.values, text_of(kind, measurement)};
}

class MeasureShape : public Command {
 public:
  explicit MeasureShape(MeasureKind kind) { request_.kind = kind; }

  void describe(Arguments& arguments) override {
    const MeasureKind kind = request_.kind;
    arguments.add("cloud", "CLOUD", path_, "A cloud or a mesh").required();
    add_box(arguments, box_);
    if (gives_datum(kind) || kind == Step) {
      arguments
          .custom(
              "--at", "X,Y,Z",
              kind == Step ? "A place on a face, in mm; give it once for each"
                           : "A place on the one that is meant, in mm",
              [this](const std::string& text) { request_.at_mm.emplace_back(parse_numbers(text, 3).data()); })
          .repeated();
    }
    if (kind == Holes || kind == Hole) {
      arguments.custom("--diameter", "MIN:MAX", "Only holes of this size, in mm",
                       [this](const std::string& text) {
                         const std::vector<double> range = parse_numbers(text, 2, ':');
                         if (range[0] < 0 || range[0] > range[1])
                           throw UsageError("must be MIN:MAX, with the smaller first");
                         request_.holes.min_diameter_mm = range[0];
                         request_.holes.max_diameter_mm = range[1];
                       });
      arguments.custom("--up", "X,Y,Z", "The way out of the part, for a cloud without viewpoints or normals",
                       [this](const std::string& text) {
                         request_.holes.up = Eigen::Vector3d(parse_numbers(text, 3).data());
                         if (request_.holes.up->isZero())
                           throw UsageError("must be a direction, such as 0,0,1");
                       });
    }
    if (kind == Volume)
      arguments.add("--base-z", "MM", request_.base_z_mm, "Measure above this height, not above the table");
    input_.describe(arguments);
  }

  Outcome run(Context& context) override {
    request_.box_mm = box_of(box_);
    const PointCloud cloud = input_.points(path_, context);
    const Measurement measurement =
        measure(cloud, request_, *context.backend()->make_vision(), context.progress());
    return outcome_of(path_, request_.kind, measurement, context);
  }

 private:
  CloudInput input_;
  Path path_;
  std::optional<std::array<double, 6>> box_;
  MeasureRequest request_;
};

/// "sphere:1,2,3" for the sphere at a place, or with six numbers for the one in a box.
MeasureRequest parse_feature(const std::string& text, MeasureKind otherwise) {
  const std::size_t colon = text.find(':');
  const auto kind = colon == std::string::npos ? otherwise : measure_kind_named(text.substr(0, colon));
  if (!kind || !gives_datum(*kind))
    throw UsageError("must start with point:, sphere:, plane:, cylinder: or hole:");
  const std::string numbers = text.substr(colon + 1);
  MeasureRequest request;
  request.kind = *kind;
  if (std::ranges::count(numbers, ',') == 5 && *kind != Point) {
    std::optional<std::array<double, 6>> corners;
    parse_value(numbers, corners);
    request.box_mm = box_of(corners);
  } else {
    request.at_mm.emplace_back(parse_numbers(numbers, 3).data());
  }
  return request;
}

class MeasureRelation : public Command {
 public:
  explicit MeasureRelation(MeasureKind kind) : kind_(kind) {}

  void describe(Arguments& arguments) override {
    arguments.add("cloud", "CLOUD", path_, "A cloud or a mesh").required();
    const MeasureKind otherwise = usual_end_of(kind_);
    const std::string help = fmt::format(
        "A point, sphere, plane, cylinder or hole at X,Y,Z or in a box of six numbers; a {} unless named",
        name_of(otherwise));
    arguments
        .custom("--from", "KIND:X,Y,Z", help,
                [this, otherwise](const std::string& text) { from_ = parse_feature(text, otherwise); })
        .required();
    arguments
        .custom("--to", "KIND:X,Y,Z", "The same for the other end",
                [this, otherwise](const std::string& text) { to_ = parse_feature(text, otherwise); })
        .required();
    input_.describe(arguments);
  }

  Outcome run(Context& context) override {
    const PointCloud cloud = input_.points(path_, context);
    const auto vision = context.backend()->make_vision();
    const Measurement from = measure(cloud, from_, *vision, context.progress());
    const Measurement to = measure(cloud, to_, *vision, context.progress());
    if (!from.ok() || !to.ok()) return outcome_of(path_, kind_, from.ok() ? to : from, context);
    for (const Measurement* end : {&from, &to}) {
      for (const std::string& warning : end->warnings) context.warn(warning);
    }
    Outcome outcome = outcome_of(path_, kind_, relate(kind_, from, to), context);
    outcome.json.set("from", from.values).set("to", to.values);
    return outcome;
  }

 private:
  CloudInput input_;
  MeasureKind kind_;
  Path path_;
  MeasureRequest from_;
  MeasureRequest to_;
};

const GroupRegistration kGroup("measure", "Measure a shape in a cloud");
const Registration<MeasureShape> kSphere("measure sphere", "A ball's diameter, centre and form", Sphere);
const Registration<MeasureShape> kPlane("measure plane", "A face's normal and flatness", Plane);
const Registration<MeasureShape> kCylinder("measure cylinder", "A cylinder's diameter, axis and form",
                                           Cylinder);
const Registration<MeasureShape> kStep("measure step", "The height between two parallel faces", Step);
const Registration<MeasureShape> kHoles("measure holes", "Every round hole in the flat faces", Holes);
const Registration<MeasureShape> kHole("measure hole", "The round hole at one place", Hole);
const Registration<MeasureShape> kVolume("measure volume",
                                         "The volume above the table, or inside a closed mesh", Volume);
const Registration<MeasureRelation> kDistance("measure distance", "The distance between two features",
                                              Distance);
const Registration<MeasureRelation> kAngle("measure angle", "The angle between two faces or axes", Angle);

}  // namespace
}  // namespace sheetlight::cli
