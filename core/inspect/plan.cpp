#include "core/inspect/plan.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include <fmt/core.h>

#include "core/base/encoding.hpp"
#include "core/base/phrase.hpp"
#include "core/cloud/cloud_settings.hpp"
#include "core/inspect/whole_part.hpp"

namespace sheetlight {
namespace {

constexpr std::string_view kFormat = "sheetlight-plan";
constexpr std::size_t kMostAnchorPoints = 100'000;
constexpr double kFarthestMm = 1e7;
constexpr double kLargestNumber = 1e15;

std::string joined(const std::vector<std::string>& words) {
  std::string text;
  for (const std::string_view word : words) text.append(text.empty() ? "" : ", ").append(word);
  return text;
}

void require_known_keys(const Json& json, const std::vector<std::string>& known) {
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

Tolerance check_from_json(const Json& json, const MeasureKind& kind) {
  require_known_keys(json, {"quantity", "nominal", "tolerance", "min", "max", "guard"});
  std::vector<std::string> known;
  for (const Quantity& quantity : kind.quantities) known.emplace_back(quantity.key);
  Tolerance check{json.has("quantity") ? json["quantity"].text() : known[0], number_if(json, "nominal"),
                  number_if(json, "min"), number_if(json, "max"),
                  json.has("guard") && json["guard"].boolean()};
  if (kind.find(check.quantity) == nullptr) json["quantity"].reject(phrase("one of {}", joined(known)));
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
  if (check.guarded) json.set("guard", true);
  if (check.nominal) json.set("nominal", *check.nominal);
  if (const auto tolerance = check.even_tolerance()) return json.set("tolerance", *tolerance);
  if (check.min) json.set("min", *check.min);
  if (check.max) json.set("max", *check.max);
  return json;
}

std::vector<std::string> keys_of(MeasureRequest request) {
  const MeasureKind& kind = *request.kind;
  std::vector<std::string> keys{"name", "type", "checks", "note"};
  if (kind.reads_cloud()) keys.emplace_back("box_mm");
  if (!kind.places.empty()) keys.emplace_back("at_mm");
  if (kind.follows_edges) keys.emplace_back("edge");
  if (!kind.ends.empty()) keys.emplace_back("between");
  for (const Binding& binding : bind_settings(request)) keys.push_back(binding.setting().key());
  return keys;
}

void read_request(const Json& json, const Path& folder, MeasureRequest& request) {
  const MeasureKind& kind = *request.kind;
  if (json.has("box_mm")) request.box_mm = box_from_corners(coordinates(json["box_mm"], 6).data());
  if (json.has("at_mm") || kind.needs_places) {
    const Json at = json["at_mm"];
    const bool several = kind.places.size() > 1;
    if (several && (at.size() != kind.places.size() || !at.is_array()))
      at.reject(phrase("a list of {} places", kind.places.size()));
    for (const Json& place : several ? at.items() : std::vector{at})
      request.at_mm.emplace_back(coordinates(place, 3).data());
  }
  if (json.has("edge")) {
    const Json edge = json["edge"];
    require_known_keys(edge, {"outward", "inset_mm"});
    direction_from_json(edge["outward"]);
    request.edge = {Eigen::Vector3d(edge["outward"].numbers(3).data()),
                    number_if(edge, "inset_mm").value_or(0)};
  }
  const Bindings settings = bind_settings(request);
  load_settings(json, settings);
  for (const Binding& binding : settings) {
    if (binding.type() == Binding::Type::Path)
      binding.set((folder / json[binding.setting().key()].text()).lexically_normal().string());
  }
  if (const auto conflict = kind.conflict == nullptr ? std::nullopt : kind.conflict(request))
    json[conflict->setting.key()].reject(conflict->must_be);
}

PlanItem item_from_json(const Json& json, const Plan& earlier, const Path& folder) {
  PlanItem item{.name = json["name"].text(), .request = {measure_kind_named(json["type"].text())}};
  if (item.name.empty() || earlier.find(item.name) != nullptr)
    json["name"].reject(phrase("a name that no other measurement has"));
  if (item.request.kind == nullptr) json["type"].reject(phrase("one of {}", measure_kind_names()));
  const MeasureKind& kind = item.kind();
  require_known_keys(json, keys_of(item.request));
  read_request(json, folder, item.request);
  if (json.has("note")) item.note = json["note"].text();
  if (!kind.ends.empty()) {
    const bool left_out = !json.has("between") && kind.takes_ends(0);
    for (const Json& name : left_out ? std::vector<Json>() : json["between"].items()) {
      const PlanItem* other = earlier.find(name.text());
      if (other == nullptr || !other->kind().gives_datum())
        name.reject(
            phrase("the name of an earlier measurement of one of these types: {}", measure_kind_names(true)));
      item.between.push_back(other->name);
    }
    if (!kind.takes_ends(item.between.size())) json["between"].reject(phrase("{} names", kind.ends.size()));
  }
  for (const Json& check : json.has("checks") ? json["checks"].items() : std::vector<Json>()) {
    item.checks.push_back(check_from_json(check, kind));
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
    anchor.points_mm.emplace_back(values.data());
    anchor.normals.emplace_back(Eigen::Vector3d(values.data() + 3).cast<float>());
    if (std::abs(anchor.normals.back().norm() - 1) > 0.05F)
      point.reject(phrase("a position and a unit normal"));
  }
  return anchor;
}

Json to_json(const PartAnchor& anchor) {
  Json points = Json::array();
  for (std::size_t i = 0; i < anchor.points_mm.size(); ++i) {
    Json point = rounded(anchor.points_mm[i], 1e3);
    for (const float part : anchor.normals[i]) point.push(rounded(part, 1e3));
    points.push(point);
  }
  return Json::object({{"up", rounded(anchor.up, 1e4)}, {"points", points}});
}

bool is_of_version_1(const PlanItem& item) {
  constexpr std::array<std::string_view, 11> kFirstKinds{"plane",    "step",   "point",  "sphere",
                                                         "cylinder", "hole",   "holes",  "distance",
                                                         "angle",    "volume", "compare"};
  return std::ranges::count(kFirstKinds, item.kind().name) > 0 && !item.request.edge &&
         !item.request.drawing.fit && std::ranges::none_of(item.checks, &Tolerance::guarded);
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
  require_known_keys(json, {"format", "version", "name", "note", "part_number", "revision", "measurements",
                            "anchor", "master"});
  Plan plan;
  if (json.has("name")) plan.name = json["name"].text();
  if (json.has("note")) plan.note = json["note"].text();
  if (json.has("part_number")) plan.drawing.part_number = json["part_number"].text();
  if (json.has("revision")) plan.drawing.revision = json["revision"].text();
  for (const Json& item : json["measurements"].items())
    plan.items.push_back(item_from_json(item, plan, folder));
  if (json.has("anchor")) plan.anchor = anchor_from_json(json["anchor"]);
  if (json.has("master")) {
    require_known_keys(json["master"], {"tolerance_mm", "up", "base_mm", "on_table", "in_view", "cell_mm",
                                        "lowest_mm", "heights"});
    if (!plan.anchor) json["master"].reject(phrase("left out of a plan that has no anchor"));
    plan.master = std::make_shared<const Master>(master_from_json(json["master"]));
  }
  return plan;
}

Plan read_plan(const Path& path) {
  Plan plan = plan_from_json(Json::read(path), folder_of(path));
  if (plan.name.empty()) plan.name = path.stem().string();
  return plan;
}

Json to_json(const PlanItem& item, const Path& folder) {
  MeasureRequest request = item.request;
  Json json = Json::object({{"name", item.name}, {"type", item.kind().name}});
  if (!item.note.empty()) json.set("note", item.note);
  if (request.box_mm) {
    Json corners = rounded(request.box_mm->min(), 1e3);
    for (const double value : request.box_mm->max()) corners.push(rounded(value, 1e3));
    json.set("box_mm", corners);
  }
  Json places = Json::array();
  for (const Eigen::Vector3d& place : request.at_mm) places.push(rounded(place, 1e3));
  if (!request.at_mm.empty()) json.set("at_mm", places.size() == 1 ? places.at(0) : places);
  for (const Binding& binding : bind_settings(request)) {
    Json value = binding.get();
    if (binding.type() == Binding::Type::Path && !folder.empty()) {
      const Path relative = Path(value.text()).lexically_relative(folder);
      if (!relative.empty() && *relative.begin() != "..") value = relative.string();
    }
    if (!value.is_null() && value != Json(false)) json.set(binding.setting().key(), value);
  }
  if (request.edge)
    json.set("edge", Json::object({{"outward", rounded(request.edge->outward, 1e4)},
                                   {"inset_mm", rounded(request.edge->inset_mm, 1e3)}}));
  if (!item.between.empty()) json.set("between", Json::array_of(item.between));
  Json checks = Json::array();
  for (const Tolerance& check : item.checks) checks.push(to_json(check));
  if (!item.checks.empty()) json.set("checks", checks);
  return json;
}

Json to_json(const Plan& plan, const Path& folder) {
  const bool has_master = plan.anchor && plan.master;
  Json json = Json::object(
      {{"format", kFormat},
       {"version", has_master || !std::ranges::all_of(plan.items, is_of_version_1) ? kPlanVersion : 1},
       {"name", plan.name}});
  if (!plan.note.empty()) json.set("note", plan.note);
  if (plan.drawing != PartDrawing()) json.set("version", kPlanVersion);
  if (!plan.drawing.part_number.empty()) json.set("part_number", plan.drawing.part_number);
  if (!plan.drawing.revision.empty()) json.set("revision", plan.drawing.revision);
  Json items = Json::array();
  for (const PlanItem& item : plan.items) items.push(to_json(item, folder));
  json.set("measurements", items);
  if (plan.anchor) json.set("anchor", to_json(*plan.anchor));
  if (has_master) json.set("master", to_json(*plan.master));
  return json;
}

void write_plan(const Path& path, const Plan& plan) { to_json(plan, folder_of(path)).write(path); }

std::string plan_hash(const Plan& plan) {
  Plan portable = plan;
  for (PlanItem& item : portable.items) item.request.reference = item.request.reference.filename();
  return fingerprint(to_json(portable).dump());
}

}  // namespace sheetlight
