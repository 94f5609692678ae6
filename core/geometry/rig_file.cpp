#include "core/geometry/rig_file.hpp"

#include <algorithm>
#include <cmath>
#include <span>

#include "core/base/encoding.hpp"
#include "core/base/error.hpp"
#include "core/base/limits.hpp"
#include "core/base/phrase.hpp"
#include "core/geometry/evidence.hpp"
#include "core/geometry/pose_json.hpp"

namespace sheetlight {
namespace {

constexpr std::string_view kEvidenceKey = "calibration";
// Two keys, so that no reader can take a failure for a pass.
constexpr std::string_view kPassedKey = "verification";
constexpr std::string_view kFailedKey = "failed_verification";

/// Moves a key out of `extra` through `read`. One that cannot be read stays there, like a key that is not
/// known, since a rig scans without it.
template <class Read>
auto take_key(Json& extra, std::string_view key, const Read& read) -> std::optional<decltype(read(extra))> {
  try {
    if (!extra.has(key)) return std::nullopt;
    auto value = read(extra[key]);
    extra.erase(key);
    return value;
  } catch (const InputError&) {
    return std::nullopt;
  }
}

std::string take_name(Json& extra, std::string_view key) {
  return take_key(extra, key, [](const Json& name) { return name.is_text() ? name.text() : name.dump(); })
      .value_or("");
}

std::optional<bool> take_switch(Json& extra, std::string_view key) {
  return take_key(extra, key, [](const Json& value) { return value.boolean(); });
}

bool take_stale(Json& extra) { return take_switch(extra, "stale").value_or(false); }

/// It is read from `part`, which knows the file and the path for messages.
SharedEvidence take_evidence(const Json& part, Json& extra, int unknowns) {
  if (!part.has(kEvidenceKey) || !part[kEvidenceKey].is_object()) return nullptr;
  extra.erase(kEvidenceKey);
  return std::make_shared<calibration::Evidence>(
      calibration::evidence_from_json(part[kEvidenceKey], unknowns));
}

Json with_evidence(Json part, const SharedEvidence& evidence, bool stale, const Json& extra) {
  if (evidence) part.set(kEvidenceKey, to_json(*evidence));
  if (stale) part.set("stale", true);
  return part.add_missing(extra);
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
  if (json.has("fisheye")) {
    if (json.has("distortion") || json.has("tilt_rad"))
      json["fisheye"].reject(phrase("the only model of the lens, without distortion or tilt_rad"));
    camera.lens = LensModel::Fisheye;
    std::ranges::copy(json["fisheye"].numbers(4), camera.distortion.begin());
  }
  if (json.has("tilt_rad")) {
    camera.lens = LensModel::Tilted;
    std::ranges::copy(json["tilt_rad"].numbers(2), camera.tilt_rad.begin());
    if (std::hypot(camera.tilt_rad[0], camera.tilt_rad[1]) >= std::numbers::pi / 2)
      json["tilt_rad"].reject(phrase("two angles in radians, below a quarter turn"));
  }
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
  Laser laser{.normal = vector_from_json(json["normal"]) / std::copysign(length, distance_mm),
              .distance_mm = std::abs(distance_mm) / length,
              .extra = json.without({"normal", "distance_mm", "bow"})};
  if (json.has("bow")) {
    Eigen::Vector3d::Map(laser.bow.data()) =
        vector_from_json(json["bow"]) / std::copysign(length, distance_mm);
  }
  laser.stale = take_stale(laser.extra);
  laser.evidence = take_evidence(
      json, laser.extra, laser.curved() ? calibration::kCurvedSheetUnknowns : calibration::kSheetUnknowns);
  return laser;
}

Motion motion_from(const Json& json) {
  Motion motion;
  const std::string type = json["type"].text();
  if (type == "turntable") {
    motion.type = MotionType::Turntable;
    motion.direction = direction_from(json["axis"]);
    motion.origin_mm = vector_from_json(json["origin_mm"]);
    motion.extra = json.without({"type", "axis", "origin_mm", "step"});
  } else if (type == "linear") {
    motion.direction = direction_from(json["direction"]);
    if (json.has("origin_mm") || json.has("up")) {
      motion.origin_mm = vector_from_json(json["origin_mm"]);
      motion.up = direction_from(json["up"]);
    }
    motion.extra = json.without({"type", "direction", "origin_mm", "up", "step"});
  } else {
    json["type"].reject(phrase("{} or {}", R"("turntable", "linear")", R"("robot")"));
  }
  motion.step = json.number_if("step");
  motion.stale = take_stale(motion.extra);
  motion.evidence = take_evidence(json, motion.extra, calibration::kMotionUnknowns);
  motion.refined = take_key(motion.extra, "refined", [](const Json& refined) {
    return AxisCorrection{refined["before_mm"].number(), refined["after_mm"].number(),
                          refined["axis_shift_mm"].number(), refined["axis_tilt_deg"].number()};
  });
  return motion;
}

Json to_json(const Camera& camera) {
  const std::span<const double> all(camera.distortion);
  const bool rational = std::ranges::any_of(all.subspan(5), [](double k) { return k != 0; });
  Json json = Json::object({{"width", camera.width},
                            {"height", camera.height},
                            {"fx", camera.fx},
                            {"fy", camera.fy},
                            {"cx", camera.cx},
                            {"cy", camera.cy}});
  if (camera.lens == LensModel::Fisheye) return json.set("fisheye", Json::array_of(all.first(4)));
  json.set("distortion", Json::array_of(rational ? all : all.first(5)));
  return camera.lens == LensModel::Tilted ? json.set("tilt_rad", Json::array_of(camera.tilt_rad)) : json;
}

Json to_json(const Laser& laser) {
  Json json = Json::object({{"normal", Json::array_of(laser.normal)}, {"distance_mm", laser.distance_mm}});
  return laser.curved() ? json.set("bow", Json::array_of(laser.bow)) : json;
}

RobotMount robot_from(const Json& json) {
  RobotMount robot{.flange_from_camera = pose_from_json(json["flange_from_camera"]),
                   .extra = json.without({"type", "flange_from_camera"})};
  robot.stale = take_stale(robot.extra);
  robot.evidence = take_evidence(json, robot.extra, calibration::kMotionUnknowns);
  return robot;
}

Json geometry_of(const RobotMount& robot) {
  return Json::object({{"type", "robot"}, {"flange_from_camera", pose_to_json(robot.flange_from_camera)}});
}

int version_of(const Rig& rig) {
  const bool mirrored = rig.reverse_x.value_or(false) || rig.reverse_y.value_or(false);
  const bool new_lens = rig.camera.lens != LensModel::Pinhole;
  return rig.robot || mirrored || new_lens || std::ranges::any_of(rig.lasers, &Laser::curved) ? 2 : 1;
}

Json geometry_of(const Motion& motion) {
  const bool turns = motion.type == MotionType::Turntable;
  Json json = Json::object({{"type", turns ? "turntable" : "linear"}});
  if (motion.origin_mm) json.set("origin_mm", Json::array_of(*motion.origin_mm));
  json.set(turns ? "axis" : "direction", Json::array_of(motion.direction));
  if (motion.up && !turns) json.set("up", Json::array_of(*motion.up));
  return json;
}

Json to_json(const Motion& motion) {
  Json json =
      with_evidence(geometry_of(motion).set_if("step", motion.step), motion.evidence, motion.stale, {});
  if (const auto& refined = motion.refined) {
    json.set("refined", Json::object({{"before_mm", refined->before_mm},
                                      {"after_mm", refined->after_mm},
                                      {"axis_shift_mm", refined->axis_shift_mm},
                                      {"axis_tilt_deg", refined->axis_tilt_deg}}));
  }
  return json.add_missing(motion.extra);
}

}  // namespace

Eigen::Vector3d vector_from_json(const Json& json) { return Eigen::Vector3d(json.numbers(3).data()); }

Rig rig_from_json(const Json& json) {
  json.require_format("sheetlight-rig", kRigVersion);
  Rig rig{.camera = camera_from(json["camera"]),
          .camera_extra = json["camera"].without(
              {"width", "height", "fx", "fy", "cx", "cy", "distortion", "fisheye", "tilt_rad"}),
          .extra = json.without({"format", "version", "camera", "lasers", "motion"})};
  rig.camera_serial = take_name(rig.camera_extra, "serial");
  rig.camera_model = take_name(rig.camera_extra, "model");
  rig.reverse_x = take_switch(rig.camera_extra, "reverse_x");
  rig.reverse_y = take_switch(rig.camera_extra, "reverse_y");
  rig.camera_evidence =
      take_evidence(json["camera"], rig.camera_extra, calibration::lens_unknowns(rig.camera.lens));
  // A failure withdraws the pass before it, so where a file holds both, the pass is the later.
  for (const std::string_view key : {kFailedKey, kPassedKey}) {
    const auto read = [&](const Json& stamp) { return verification_from_json(stamp, key == kPassedKey); };
    if (auto verification = take_key(rig.extra, key, read)) rig.verification = std::move(verification);
  }
  if (json.has("lasers")) {
    for (const Json& laser : json["lasers"].items()) rig.lasers.push_back(laser_from(laser));
  }
  if (json.has("motion") && json["motion"]["type"].text() == "robot") {
    rig.robot = robot_from(json["motion"]);
  } else if (json.has("motion")) {
    rig.motion = motion_from(json["motion"]);
  }
  return rig;
}

Rig read_rig(const Path& path) { return rig_from_json(Json::read(path)); }

Json to_json(const Rig& rig) {
  Json camera = with_evidence(to_json(rig.camera), rig.camera_evidence, false, rig.camera_extra);
  if (!rig.camera_serial.empty()) camera.set("serial", rig.camera_serial);
  if (!rig.camera_model.empty()) camera.set("model", rig.camera_model);
  camera.set_if("reverse_x", rig.reverse_x).set_if("reverse_y", rig.reverse_y);
  Json json = Json::object({{"format", "sheetlight-rig"}, {"version", version_of(rig)}, {"camera", camera}});
  Json lasers;
  for (const Laser& laser : rig.lasers)
    lasers.push(with_evidence(to_json(laser), laser.evidence, laser.stale, laser.extra));
  if (!rig.lasers.empty()) json.set("lasers", lasers);
  if (rig.motion) json.set("motion", to_json(*rig.motion));
  if (const auto& robot = rig.robot)
    json.set("motion", with_evidence(geometry_of(*robot), robot->evidence, robot->stale, robot->extra));
  if (rig.verification)
    json.set(rig.verification->passed ? kPassedKey : kFailedKey, to_json(*rig.verification));
  return json.add_missing(rig.extra);
}

Json geometry_to_json(const Rig& rig) {
  Rig bare{.camera = rig.camera};
  for (const Laser& laser : rig.lasers) bare.lasers.push_back({laser.normal, laser.distance_mm, laser.bow});
  if (rig.robot) bare.robot = {rig.robot->flange_from_camera};
  Json json = to_json(bare);
  return rig.motion ? json.set("motion", geometry_of(*rig.motion).set_if("step", rig.motion->step)) : json;
}

void write_rig(const Path& path, const Rig& rig) { to_json(rig).write(path); }

std::string rig_hash(const Rig& rig) {
  Json geometry = Json::array({to_json(rig.camera)});
  for (const Laser& laser : rig.lasers) geometry.push(to_json(laser));
  if (rig.motion) geometry.push(geometry_of(*rig.motion));
  if (rig.robot) geometry.push(geometry_of(*rig.robot));
  return fingerprint(geometry.dump());
}

std::optional<Verification> current_verification(const Rig& rig) {
  return rig.verification && rig.verification->rig_hash == rig_hash(rig) ? rig.verification : std::nullopt;
}

}  // namespace sheetlight
