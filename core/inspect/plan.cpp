#include "core/inspect/plan.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include "core/base/phrase.hpp"

namespace sheetlight {
namespace {

using enum MeasureKind;

constexpr std::string_view kFormat = "sheetlight-plan";
constexpr std::size_t kMostAnchorPoints = 100'000;
constexpr double kFarthestMm = 1e7;
constexpr double kLargestNumber = 1e15;

std::string joined(std::span<const std::string_view> words) {
  std::string text;
  for (const std::string_view word : words) text.append(text.empty() ? "" : ", ").append(word);
  return text;
}

void require_known_keys(const Json& json, const std::vector<std::string_view>& known) {
  if (!json.is_object()) json.reject(phrase("an object"));
  for (const std::string& key : json.keys()) {
    if (json.has(key) && std::ranges::find(known, key) == known.end()) {
      json[key].reject(phrase("left out: the keys here are {}", joined(known)));
    }
  }
}

std::optional<double> number_if(const Json& json, std::string_view key) {
  if (!json.has(key)) return std::nullopt;
  if (std::abs(json[key].number()) > kLargestNumber) json[key].reject(phrase("between -1e15 and 1e15"));
  return json[key].number();
}

std::vector<double> coordinates(const Json& json, std::size_t count) {
  std::vector<double> values = json.numbers(count);
  if (std::ranges::any_of(values, [](double value) { return std::abs(value) > kFarthestMm; }))
    json.reject(phrase("within 10 km, in mm"));
  return values;
}

Eigen::Vector3d direction_from_json(const Json& json) {
  const Eigen::Vector3d direction(coordinates(json, 3).data());
  if (direction.norm() < 1e-9) json.reject(phrase("a direction, not zero"));
  return direction.normalized();
}

double rounded(double value, double per_unit) { return std::round(value * per_unit) / per_unit + 0.0; }

Json rounded(const Eigen::Vector3d& vector, double per_unit) {
  return Json::array(
      {rounded(vector.x(), per_unit), rounded(vector.y(), per_unit), rounded(vector.z(), per_unit)});
}

Tolerance check_from_json(const Json& json, MeasureKind kind) {
  require_known_keys(json, {"quantity", "nominal", "tolerance", "min", "max"});
  const auto known = quantities_of(kind);
  Tolerance check{json.has("quantity") ? json["quantity"].text() : std::string(known[0]),
                  number_if(json, "nominal"), number_if(json, "min"), number_if(json, "max")};
  if (std::ranges::find(known, check.quantity) == known.end())
    json["quantity"].reject(phrase("one of {}", joined(known)));
  if (const auto tolerance = number_if(json, "tolerance")) {
    if (*tolerance < 0) json["tolerance"].reject(phrase("0 or more"));
    if (!check.nominal || check.min || check.max)
      json.reject(phrase("a nominal with a tolerance, or else a min and a max"));
    check.min = rounded(*check.nominal - *tolerance, 1e9);
    check.max = rounded(*check.nominal + *tolerance, 1e9);
  }
  if (!check.min && !check.max) json.reject(phrase("given a tolerance, a min or a max"));
  if (check.min && check.max && *check.min > *check.max)
    json["min"].reject(phrase("at most its max, {}", *check.max));
  return check;
}

Json to_json(const Tolerance& check) {
  Json json = Json::object({{"quantity", check.quantity}});
  if (check.nominal) json.set("nominal", *check.nominal);
  if (const auto tolerance = check.even_tolerance()) return json.set("tolerance", *tolerance);
  if (check.min) json.set("min", *check.min);
  if (check.max) json.set("max", *check.max);
  return json;
}

std::vector<std::string_view> keys_of(MeasureKind kind) {
  std::vector<std::string_view> keys{"name", "type", "checks", "note"};
  keys.emplace_back(is_relation(kind) ? "between" : "box_mm");
  if (gives_datum(kind) || kind == Step) keys.emplace_back("at_mm");
  if (kind == Hole || kind == Holes) keys.insert(keys.end(), {"min_diameter_mm", "max_diameter_mm", "up"});
  if (kind == Volume) keys.emplace_back("base_z_mm");
  if (kind == Compare) keys.insert(keys.end(), {"reference", "tolerance_mm", "max_distance_mm", "align"});
  return keys;
}

void read_request(const Json& json, MeasureRequest& request) {
  if (json.has("box_mm")) {
    const std::vector<double> corners = coordinates(json["box_mm"], 6);
    request.box_mm =
        Eigen::AlignedBox3d(Eigen::Vector3d(corners.data())).extend(Eigen::Vector3d(corners.data() + 3));
  }
  if (json.has("at_mm") || request.kind == Point) {
    const Json at = json["at_mm"];
    if (request.kind == Step && (at.size() != 2 || !at.is_array()))
      at.reject(phrase("two places, one on each face"));
    for (const Json& place : request.kind == Step ? at.items() : std::vector{at}) {
      request.at_mm.emplace_back(coordinates(place, 3).data());
    }
  }
  request.holes.min_diameter_mm = number_if(json, "min_diameter_mm").value_or(0);
  request.holes.max_diameter_mm = number_if(json, "max_diameter_mm").value_or(request.holes.max_diameter_mm);
  if (request.holes.min_diameter_mm < 0) json["min_diameter_mm"].reject(phrase("0 or more"));
  if (request.holes.max_diameter_mm < request.holes.min_diameter_mm)
    json["max_diameter_mm"].reject(
        phrase("at least the smallest diameter, {}", request.holes.min_diameter_mm));
  if (json.has("up")) request.holes.up = direction_from_json(json["up"]);
  request.base_z_mm = number_if(json, "base_z_mm");
}

PlanItem item_from_json(const Json& json, const Plan& earlier, const Path& folder) {
  PlanItem item;
  item.name = json["name"].text();
  if (item.name.empty() || earlier.find(item.name) != nullptr)
    json["name"].reject(phrase("a name that no other measurement has"));
  const auto kind = measure_kind_named(json["type"].text());
  if (!kind)
    json["type"].reject(
        phrase("point, sphere, plane, cylinder, step, hole, holes, volume, distance, angle or compare"));
  require_known_keys(json, keys_of(*kind));
  item.request.kind = *kind;
  read_request(json, item.request);
  if (json.has("note")) item.note = json["note"].text();
  if (is_relation(*kind)) {
    for (const Json& name : json["between"].items()) {
      const PlanItem* other = earlier.find(name.text());
      if (other == nullptr || !gives_datum(other->request.kind)) {
        name.reject(phrase("the name of an earlier point, sphere, plane, cylinder or hole"));
      }
      item.between.push_back(other->name);
    }
    if (item.between.size() != 2) json["between"].reject(phrase("two names"));
  }
  if (*kind == Compare) {
    item.reference = (folder / json["reference"].text()).lexically_normal();
    item.comparison.tolerance_mm = number_if(json, "tolerance_mm").value_or(item.comparison.tolerance_mm);
    item.comparison.max_distance_mm = number_if(json, "max_distance_mm").value_or(0);
    item.comparison.align = json.has("align") && json["align"].boolean();
    if (item.comparison.tolerance_mm <= 0) json["tolerance_mm"].reject(phrase("above 0"));
    if (item.comparison.max_distance_mm < 0) json["max_distance_mm"].reject(phrase("above 0"));
  }
  for (const Json& check : json.has("checks") ? json["checks"].items() : std::vector<Json>()) {
    item.checks.push_back(check_from_json(check, *kind));
  }
  return item;
}

PartAnchor anchor_from_json(const Json& json) {
  require_known_keys(json, {"up", "points"});
  PartAnchor anchor;
  if (json.has("up")) anchor.up = direction_from_json(json["up"]);
  const Json points = json["points"];
  if (points.size() < 3 || points.size() > kMostAnchorPoints)
    points.reject(phrase("a list of 3 to 100000 points"));
  for (const Json& point : points.items()) {
    const std::vector<double> values = coordinates(point, 6);
    anchor.points_mm.emplace_back(Eigen::Vector3d(values.data()).cast<float>());
    anchor.normals.emplace_back(Eigen::Vector3d(values.data() + 3).cast<float>());
    if (std::abs(anchor.normals.back().norm() - 1) > 0.05F)
      point.reject(phrase("a position and a unit normal"));
  }
  return anchor;
}

Json to_json(const PartAnchor& anchor) {
  Json points = Json::array();
  for (std::size_t i = 0; i < anchor.points_mm.size(); ++i) {
    Json point = rounded(anchor.points_mm[i].cast<double>(), 1e3);
    for (const float part : anchor.normals[i]) point.push(rounded(part, 1e3));
    points.push(point);
  }
  return Json::object({{"up", rounded(anchor.up, 1e4)}, {"points", points}});
}

Path folder_of(const Path& file) { return std::filesystem::absolute(file).lexically_normal().parent_path(); }

}  // namespace

std::optional<double> Tolerance::even_tolerance() const {
  if (!nominal || !min || !max || std::abs(*min + *max - 2 * *nominal) > 1e-8) return std::nullopt;
  return rounded((*max - *min) / 2, 1e9);
}

bool Plan::has_checks() const {
  return std::ranges::any_of(items, [](const PlanItem& item) { return !item.checks.empty(); });
}

const PlanItem* Plan::find(std::string_view item_name) const {
  const auto found = std::ranges::find(items, item_name, &PlanItem::name);
  return found == items.end() ? nullptr : &*found;
}

Plan plan_from_json(const Json& json, const Path& folder) {
  json.require_format(kFormat, kPlanVersion);
  require_known_keys(json, {"format", "version", "name", "note", "measurements", "anchor"});
  Plan plan;
  if (json.has("name")) plan.name = json["name"].text();
  if (json.has("note")) plan.note = json["note"].text();
  for (const Json& item : json["measurements"].items())
    plan.items.push_back(item_from_json(item, plan, folder));
  if (json.has("anchor")) plan.anchor = anchor_from_json(json["anchor"]);
  return plan;
}

Plan read_plan(const Path& path) {
  Plan plan = plan_from_json(Json::read(path), folder_of(path));
  if (plan.name.empty()) plan.name = path.stem().string();
  return plan;
}

Json to_json(const PlanItem& item, const Path& folder) {
  const MeasureRequest& request = item.request;
  Json json = Json::object({{"name", item.name}, {"type", name_of(request.kind)}});
  if (!item.note.empty()) json.set("note", item.note);
  if (request.box_mm) {
    Json corners = rounded(request.box_mm->min(), 1e3);
    for (const double value : request.box_mm->max()) corners.push(rounded(value, 1e3));
    json.set("box_mm", corners);
  }
  if (request.at_mm.size() == 1) json.set("at_mm", rounded(request.at_mm[0], 1e3));
  if (request.at_mm.size() == 2)
    json.set("at_mm", Json::array({rounded(request.at_mm[0], 1e3), rounded(request.at_mm[1], 1e3)}));
  if (request.holes.min_diameter_mm > 0) json.set("min_diameter_mm", request.holes.min_diameter_mm);
  if (std::isfinite(request.holes.max_diameter_mm))
    json.set("max_diameter_mm", request.holes.max_diameter_mm);
  if (request.holes.up) json.set("up", rounded(*request.holes.up, 1e4));
  if (request.base_z_mm) json.set("base_z_mm", *request.base_z_mm);
  if (!item.between.empty()) json.set("between", Json::array_of(item.between));
  if (request.kind == Compare) {
    const Path relative = folder.empty() ? Path() : item.reference.lexically_relative(folder);
    json.set("reference",
             (relative.empty() || *relative.begin() == ".." ? item.reference : relative).string());
    json.set("tolerance_mm", item.comparison.tolerance_mm);
    if (item.comparison.align) json.set("align", true);
    if (item.comparison.max_distance_mm > 0) json.set("max_distance_mm", item.comparison.max_distance_mm);
  }
  Json checks = Json::array();
  for (const Tolerance& check : item.checks) checks.push(to_json(check));
  if (!item.checks.empty()) json.set("checks", checks);
  return json;
}

Json to_json(const Plan& plan, const Path& folder) {
  Json json = Json::object({{"format", kFormat}, {"version", kPlanVersion}, {"name", plan.name}});
  if (!plan.note.empty()) json.set("note", plan.note);
  Json items = Json::array();
  for (const PlanItem& item : plan.items) items.push(to_json(item, folder));
  json.set("measurements", items);
  if (plan.anchor) json.set("anchor", to_json(*plan.anchor));
  return json;
}

void write_plan(const Path& path, const Plan& plan) { to_json(plan, folder_of(path)).write(path); }

std::string plan_hash(const Plan& plan) {
  Plan portable = plan;
  for (PlanItem& item : portable.items) item.reference = item.reference.filename();
  std::uint64_t hash = 0xCBF29CE484222325;
  for (const char byte : to_json(portable).dump())
    hash = (hash ^ static_cast<unsigned char>(byte)) * 0x100000001B3;
  return fmt::format("{:016x}", hash);
}

}  // namespace sheetlight
