#include "core/geometry/rig_file.hpp"

#include <algorithm>
#include <cmath>
#include <span>

#include <fmt/core.h>

#include "core/base/limits.hpp"
#include "core/base/phrase.hpp"

namespace sheetlight {
namespace {

Json without(Json object, std::initializer_list<std::string_view> keys) {
  for (const std::string_view key : keys) object.erase(key);
  return object;
}

Json with_extra(Json object, const Json& extra) {
  if (!extra.is_object()) return object;
  for (const std::string& key : extra.keys()) {
    if (!object.has(key)) object.set(key, extra[key]);
  }
  return object;
}

double positive(const Json& json) {
  if (json.number() <= 0) json.reject(phrase("above 0"));
  return json.number();
}

/// 1 for a vector that is already a unit up to rounding, so that rewriting a rig changes no digit.
double length_of_direction(const Json& json) {
  const double length = vector_from_json(json).norm();
  if (length < 1e-9 || !std::isfinite(length)) json.reject(phrase("a direction, not a zero vector"));
  return std::abs(length - 1) < 1e-14 ? 1 : length;
}

Eigen::Vector3d direction_from(const Json& json) {
  return vector_from_json(json) / length_of_direction(json);
}

Camera camera_from(const Json& json) {
  Camera camera{.width = json["width"].integer_in(1, limits::kPictureSidePx),
                .height = json["height"].integer_in(1, limits::kPictureSidePx),
                .fx = positive(json["fx"]),
                .fy = positive(json["fy"]),
                .cx = json["cx"].number(),
                .cy = json["cy"].number()};
  if (!json.has("distortion")) return camera;
  std::vector<double> distortion = json["distortion"].numbers();
  // OpenCV pads the rational model with zeros for terms that it did not fit.
  while (distortion.size() > camera.distortion.size() && distortion.back() == 0) distortion.pop_back();
  if (distortion.size() > camera.distortion.size()) {
    json["distortion"].reject(phrase("at most 8 numbers (k1 k2 p1 p2 k3 k4 k5 k6)"));
  }
  std::ranges::copy(distortion, camera.distortion.begin());
  return camera;
}

Laser laser_from(const Json& json) {
  const double length = length_of_direction(json["normal"]);
  const double distance_mm = json["distance_mm"].number();
  if (distance_mm == 0)
    json["distance_mm"].reject(phrase("above 0: a sheet through the lens gives no depth"));
  if (!std::isnormal(distance_mm / length)) json["distance_mm"].reject(phrase("a distance in mm"));
  return {.normal = vector_from_json(json["normal"]) / std::copysign(length, distance_mm),
          .distance_mm = std::abs(distance_mm) / length,
          .extra = without(json, {"normal", "distance_mm"})};
}

Motion motion_from(const Json& json) {
  Motion motion;
  const std::string type = json["type"].text();
  if (type == "turntable") {
    motion.type = MotionType::Turntable;
    motion.direction = direction_from(json["axis"]);
    motion.origin_mm = vector_from_json(json["origin_mm"]);
    motion.extra = without(json, {"type", "axis", "origin_mm", "step"});
  } else if (type == "linear") {
    motion.direction = direction_from(json["direction"]);
    if (json.has("origin_mm") || json.has("up")) {
      motion.origin_mm = vector_from_json(json["origin_mm"]);
      motion.up = direction_from(json["up"]);
    }
    motion.extra = without(json, {"type", "direction", "origin_mm", "up", "step"});
  } else {
    json["type"].reject(phrase("{} or {}", R"("turntable")", R"("linear")"));
  }
  if (json.has("step")) motion.step = json["step"].number();
  return motion;
}

Json to_json(const Camera& camera) {
  const std::span<const double> all(camera.distortion);
  const bool rational = std::ranges::any_of(all.subspan(5), [](double k) { return k != 0; });
  return Json::object({{"width", camera.width},
                       {"height", camera.height},
                       {"fx", camera.fx},
                       {"fy", camera.fy},
                       {"cx", camera.cx},
                       {"cy", camera.cy},
                       {"distortion", Json::array_of(rational ? all : all.first(5))}});
}

Json to_json(const Laser& laser) {
  return Json::object({{"normal", Json::array_of(laser.normal)}, {"distance_mm", laser.distance_mm}});
}

Json geometry_of(const Motion& motion) {
  const bool turns = motion.type == MotionType::Turntable;
  Json json = Json::object({{"type", turns ? "turntable" : "linear"}});
  if (motion.origin_mm) json.set("origin_mm", Json::array_of(*motion.origin_mm));
  json.set(turns ? "axis" : "direction", Json::array_of(motion.direction));
  if (motion.up && !turns) json.set("up", Json::array_of(*motion.up));
  return json;
}

}  // namespace

Eigen::Vector3d vector_from_json(const Json& json) { return Eigen::Vector3d(json.numbers(3).data()); }

Rig rig_from_json(const Json& json) {
  json.require_format("sheetlight-rig", kRigVersion);
  Rig rig{.camera = camera_from(json["camera"]),
          .camera_extra = without(json["camera"], {"width", "height", "fx", "fy", "cx", "cy", "distortion"}),
          .extra = without(json, {"format", "version", "camera", "lasers", "motion"})};
  if (json.has("lasers")) {
    for (const Json& laser : json["lasers"].items()) rig.lasers.push_back(laser_from(laser));
  }
  if (json.has("motion")) rig.motion = motion_from(json["motion"]);
  return rig;
}

Rig read_rig(const Path& path) { return rig_from_json(Json::read(path)); }

Json to_json(const Rig& rig) {
  Json json = Json::object({{"format", "sheetlight-rig"},
                            {"version", kRigVersion},
                            {"camera", with_extra(to_json(rig.camera), rig.camera_extra)}});
  Json lasers;
  for (const Laser& laser : rig.lasers) lasers.push(with_extra(to_json(laser), laser.extra));
  if (!rig.lasers.empty()) json.set("lasers", lasers);
  if (rig.motion) {
    Json motion = geometry_of(*rig.motion);
    if (rig.motion->step) motion.set("step", *rig.motion->step);
    json.set("motion", with_extra(motion, rig.motion->extra));
  }
  return with_extra(json, rig.extra);
}

void write_rig(const Path& path, const Rig& rig) { to_json(rig).write(path); }

bool is_stale(const Json& extra) { return extra.has("stale") && extra["stale"] == Json(true); }

std::string rig_hash(const Rig& rig) {
  Json geometry = Json::array({to_json(rig.camera)});
  for (const Laser& laser : rig.lasers) geometry.push(to_json(laser));
  if (rig.motion) geometry.push(geometry_of(*rig.motion));
  std::uint64_t fnv1a = 0xCBF29CE484222325;
  for (const char c : geometry.dump()) fnv1a = (fnv1a ^ static_cast<unsigned char>(c)) * 0x100000001B3;
  return fmt::format("{:016x}", fnv1a);
}

}  // namespace sheetlight
